/* Turns the links' loads into paths and times, by a dry run of the gather. There any value may take
 * any link that has load left, and each node serves first the links that have most to do. */
#include <stdlib.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/scatter.h"

/* A loaded link, in the direction of the gather. */
typedef struct outlet {
    uint32_t link, left;
    uint32_t urgency; /* its load and the hops that follow: the least steps of the gather */
    uint32_t last_value, last_hops; /* the last that it carried, and that one's hops until then */
} outlet;

/* The values at a node, which are named by their sources. */
typedef struct pile {
    uint32_t first, last, count;
} pile;

typedef struct move {
    uint32_t value, to;
} move;

typedef struct gather_trial {
    scatter_search *goal;
    const path_table *table; /* NULL in the first run, which measures the paths */
    uint32_t step;
    outlet *outlets; /* in the places of a node's links, the most urgent first; then zeros */
    pile *piles;
    uint32_t *behind; /* for each value, the next in its pile */
    uint32_t *hops;   /* for each value, so far */
    uint32_t *awake, awake_count;
    move *moves;
    uint32_t move_count;
} gather_trial;

static int compare_outlets(const void *left, const void *right)
{
    const outlet *const a = left, *const b = right;
    if (a->urgency != b->urgency)
        return a->urgency < b->urgency ? 1 : -1;
    return a->link < b->link ? -1 : 1;
}

static void add_value(gather_trial *self, uint32_t node, uint32_t value)
{
    pile *const here = &self->piles[node];
    if (node == tree_root(self->goal->branches))
        return;
    if (here->count++ == 0)
        self->awake[self->awake_count++] = node;
    *(here->count == 1 ? &here->first : &self->behind[here->last]) = value;
    here->last = value;
}

static void begin(gather_trial *self)
{
    const int32_t *const loads = self->goal->loads;
    const hop_adjacency *const graph = &self->goal->graph;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        outlet *const outlets = self->outlets + graph->first[node];
        size_t count = 0;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t load = (uint32_t)-loads[link];
            if (loads[link] < 0)
                outlets[count++] =
                    (outlet){link, load,
                             .urgency = load + self->goal->branches->depth[graph->neighbors[link]]};
        }
        qsort(outlets, count, sizeof *outlets, compare_outlets);
        self->hops[node] = 0;
        add_value(self, node, node);
    }
}

/* A scatter takes the gather's paths from their ends, and its steps from the last. */
static void note_hop(const gather_trial *self, uint32_t value, uint32_t link)
{
    const scatter_search *const goal = self->goal;
    const path_table *const table = self->table;
    const uint32_t made = self->hops[value]++;
    if (!table)
        return;
    const path *const way = &table->paths[value];
    const uint32_t hop = goal->gathers ? made : way->length - 1 - made;
    const uint32_t step = goal->gathers ? self->step : (uint32_t)goal->steps - 1 - self->step;
    table->ports[way->first + hop] = goal->graph.ports[goal->gathers ? link : goal->opposite[link]];
    table->steps[way->first + hop] = step;
}

static void send_values(gather_trial *self, uint32_t node)
{
    const hop_adjacency *const graph = &self->goal->graph;
    pile *const here = &self->piles[node];
    for (uint32_t i = graph->first[node]; i < graph->first[node + 1] && here->count > 0; i++) {
        outlet *const out = &self->outlets[i];
        if (out->urgency == 0)
            return;
        if (out->left == 0)
            continue;
        out->left--;
        note_hop(self, here->first, out->link);
        out->last_value = here->first;
        out->last_hops = self->hops[here->first];
        self->moves[self->move_count++] = (move){here->first, graph->neighbors[out->link]};
        here->first = self->behind[here->first];
        here->count--;
    }
}

static void play(gather_trial *self)
{
    begin(self);
    for (self->step = 0; self->awake_count > 0; self->step++) {
        const uint32_t awake = self->awake_count;
        self->awake_count = self->move_count = 0;
        for (uint32_t i = 0; i < awake; i++) {
            send_values(self, self->awake[i]);
            if (self->piles[self->awake[i]].count > 0)
                self->awake[self->awake_count++] = self->awake[i];
        }
        for (uint32_t i = 0; i < self->move_count; i++)
            add_value(self, self->moves[i].to, self->moves[i].value);
        self->goal->work += self->move_count;
    }
}

/* Where full links meet, the last value of one may have to go a longer way, and so come late. */
static void note_detours(const gather_trial *self)
{
    const scatter_search *const goal = self->goal;
    for (const outlet *out = self->outlets; out < self->outlets + goal->graph.links; out++) {
        if (out->urgency == 0)
            continue;
        const uint32_t onward = self->hops[out->last_value] - out->last_hops;
        const uint32_t detour = onward - goal->branches->depth[goal->graph.neighbors[out->link]];
        if (out->urgency + detour > goal->lower_steps)
            goal->detours[goal->opposite[out->link]] = detour;
    }
}

hop_status scatter_renew_table(hop_scope *scope, bool gathers, path *paths, size_t hops,
                               path_table *table)
{
    HOP_FREE_ALL(scope, table->paths, table->ports, table->steps);
    *table = (path_table){gathers, !gathers, paths, hop_alloc(scope, hops, sizeof(hop_port)),
                          hop_alloc(scope, hops, sizeof(uint32_t))};
    return hop_scope_status(scope);
}

/* Gives each path the room for its hops in the last run. */
static hop_status make_room(hop_scope *scope, const gather_trial *self, path_table *table)
{
    const uint32_t nodes = self->goal->graph.nodes;
    path *const paths = hop_alloc(scope, nodes, sizeof *paths);
    uint32_t hops = 0;
    for (uint32_t node = 0; paths && node < nodes; hops += self->hops[node++])
        paths[node] = (path){.first = hops, .length = self->hops[node]};
    return scatter_renew_table(scope, self->goal->gathers, paths, hops, table);
}

hop_status scatter_time_loads(hop_scope *scope, scatter_search *goal, path_table *table)
{
    const uint32_t nodes = goal->graph.nodes;
    gather_trial self = {.goal = goal,
                         .outlets = hop_alloc(scope, goal->graph.links, sizeof(outlet)),
                         .piles = hop_alloc(scope, nodes, sizeof(pile)),
                         .behind = hop_alloc(scope, nodes, sizeof(uint32_t)),
                         .hops = hop_alloc(scope, nodes, sizeof(uint32_t)),
                         .awake = hop_alloc(scope, nodes, sizeof(uint32_t)),
                         .moves = hop_alloc(scope, nodes, sizeof(move))};
    HOP_TRY(hop_scope_status(scope));
    play(&self);
    note_detours(&self);
    const bool is_quicker = self.step < goal->steps;
    goal->steps = hop_min(goal->steps, self.step);
    if (is_quicker) {
        HOP_TRY(make_room(scope, &self, table));
        self.table = table;
        play(&self);
    }
    HOP_FREE_ALL(scope, self.outlets, self.piles, self.behind, self.hops, self.awake, self.moves);
    return HOP_OK;
}
