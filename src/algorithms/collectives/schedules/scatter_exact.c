/* The quickest scatter on any graph, as a maximum flow through time. A state is a node at a step,
 * and a slot is a link in a step, which leads from one state to the next and carries one value.
 * The flow starts as a tree's, and the horizon grows from the lower bound until all are served. */
#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/scatter.h"

enum { MOST_SLOTS = 1 << 24, MOST_WORK = 1 << 28 }; /* the work is in slots scanned */

#define NO_SLOT UINT32_MAX
#define UNSERVED 0

/* How a search reached a state. States of step 0 are never reached, so 0 means none. */
typedef struct visit {
    uint32_t from;
    uint32_t slot;   /* whose use changes; NO_SLOT where a node is served at another step instead */
    uint32_t origin; /* the state after the root's free slot from which this one descends */
} visit;

typedef struct flow {
    const hop_adjacency *graph;
    const uint32_t *opposite;
    uint32_t root, horizon, unserved;
    uint64_t work;
    bool *used;          /* by slot: step * links + link */
    uint32_t *served_at; /* by node */

    visit *visits; /* by state: step * nodes + node */
    uint32_t *queue, queued;
    bool *met; /* by node, in this search */
} flow;

/* Serves the first nodes of each branch, as many as the horizon has steps. */
static void follow_tree(flow *self, const tree *branches)
{
    const hop_adjacency *const graph = self->graph;
    for (uint32_t i = 1; i < graph->nodes; i++) {
        const uint32_t node = branches->order[i];
        uint32_t top = node;
        while (branches->depth[top] > 1)
            top = branches->parent[top];
        const uint32_t position = branches->label[node] - branches->label[top];
        if (position >= self->horizon)
            continue;
        uint32_t step = self->horizon - 1 - position + branches->depth[node];
        self->served_at[node] = step;
        self->unserved--;
        for (uint32_t at = node; at != self->root; at = branches->parent[at])
            self->used[--step * graph->links +
                       hop_adjacency_link(graph, branches->parent[at], at)] = true;
    }
}

static void reach(flow *self, uint32_t node, uint32_t step, visit how)
{
    const uint32_t state = step * self->graph->nodes + node;
    if (node == self->root || self->visits[state].origin)
        return;
    self->visits[state] = (visit){how.from, how.slot, how.origin ? how.origin : state};
    self->queue[self->queued++] = state;
}

static void augment(flow *self, uint32_t state)
{
    const uint32_t nodes = self->graph->nodes;
    self->served_at[state % nodes] = state / nodes;
    self->unserved--;
    self->visits[self->visits[state].origin].from = UINT32_MAX; /* that slot is spent */
    for (bool more = true; more; state = self->visits[state].from) {
        const visit how = self->visits[state];
        if (how.slot == NO_SLOT)
            self->served_at[state % nodes] = how.from / nodes;
        else
            self->used[how.slot] ^= true;
        more = state != how.origin;
    }
}

/* Goes on along free slots, and back along used ones. */
static void expand(flow *self, uint32_t state)
{
    const hop_adjacency *const graph = self->graph;
    const uint32_t node = state % graph->nodes, step = state / graph->nodes;
    const uint32_t origin = self->visits[state].origin;
    if (self->visits[origin].from == UINT32_MAX)
        return;
    if (!self->met[node]) {
        self->met[node] = true;
        if (self->served_at[node] == UNSERVED) {
            augment(self, state);
            return;
        }
        reach(self, node, self->served_at[node], (visit){state, NO_SLOT, origin});
    }
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
        const uint32_t onward = step * graph->links + link;
        const uint32_t back = (step - 1) * graph->links + self->opposite[link];
        if (step < self->horizon && !self->used[onward])
            reach(self, graph->neighbors[link], step + 1, (visit){state, onward, origin});
        if (self->used[back])
            reach(self, graph->neighbors[link], step - 1, (visit){state, back, origin});
    }
    self->work += hop_adjacency_degree(graph, node);
}

/* One breadth-first search from all the root's free slots, each of which may serve one more node.
 * Returns whether any did; if not, the flow is a maximum. */
static bool improve(flow *self)
{
    const hop_adjacency *const graph = self->graph;
    const uint32_t unserved = self->unserved;
    for (uint32_t step = 0; step < self->horizon; step++)
        for (uint32_t link = graph->first[self->root]; link < graph->first[self->root + 1]; link++)
            if (!self->used[step * graph->links + link])
                reach(self, graph->neighbors[link], step + 1,
                      (visit){.slot = step * graph->links + link});
    for (uint32_t i = 0; i < self->queued && self->unserved > 0; i++)
        expand(self, self->queue[i]);
    self->work += graph->nodes + self->horizon * hop_adjacency_degree(graph, self->root);
    memset(self->met, 0, graph->nodes * sizeof *self->met);
    while (self->queued > 0)
        self->visits[self->queue[--self->queued]].origin = 0;
    return self->unserved < unserved;
}

/* Takes a node's path out of the flow, from its end. A path that passes the node ends there. */
static hop_status take_path(hop_scope *scope, const flow *self, uint32_t node, hop_vector *links,
                            path *way)
{
    const hop_adjacency *const graph = self->graph;
    uint32_t step = self->served_at[node];
    way->first = (uint32_t)links->count;
    for (uint32_t at = node; at != self->root;) {
        if (at == node) {
            links->count = way->first;
            self->served_at[node] = step;
        }
        uint32_t link = graph->first[at];
        for (step--; !self->used[step * graph->links + self->opposite[link]];)
            link++;
        self->used[step * graph->links + self->opposite[link]] = false;
        HOP_TRY(hop_vector_append(scope, links, &link, sizeof link));
        at = graph->neighbors[link];
    }
    way->length = (uint32_t)links->count - way->first;
    return HOP_OK;
}

/* The paths come out towards the root. A gather keeps that, and reverses time instead. */
static hop_status fill_table(hop_scope *scope, const flow *self, bool gathers, path_table *table)
{
    const hop_adjacency *const graph = self->graph;
    path *const paths = hop_alloc(scope, graph->nodes, sizeof *paths);
    hop_vector links = {0};
    for (uint32_t node = 0; node < graph->nodes && paths; node++)
        HOP_TRY(take_path(scope, self, node, &links, &paths[node]));
    HOP_TRY(scatter_renew_table(scope, gathers, paths, links.count, table));
    for (uint32_t node = 0; node < graph->nodes; node++) {
        const path way = paths[node];
        const uint32_t *const inward = (const uint32_t *)links.items + way.first;
        const uint32_t arrival = self->served_at[node];
        for (uint32_t hop = 0; hop < way.length; hop++) {
            table->ports[way.first + hop] =
                graph->ports[gathers ? inward[hop] : self->opposite[inward[way.length - 1 - hop]]];
            table->steps[way.first + hop] =
                hop + (gathers ? self->horizon - arrival : arrival - way.length);
        }
    }
    hop_vector_free(scope, &links);
    return HOP_OK;
}

bool scatter_exact_is_affordable(const scatter_search *goal)
{
    return scatter_slots(goal) <= MOST_SLOTS;
}

hop_status scatter_exactly(hop_scope *scope, scatter_search *goal, path_table *table)
{
    const hop_adjacency *const graph = &goal->graph;
    flow self = {
        .graph = graph,
        .opposite = goal->opposite,
        .root = tree_root(goal->branches),
        .horizon = (uint32_t)goal->lower_steps,
        .unserved = graph->nodes - 1,
        .used = hop_alloc(scope, goal->steps, graph->links * sizeof(bool)),
        .served_at = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .visits = hop_alloc(scope, goal->steps, graph->nodes * sizeof(visit)),
        .queue = hop_alloc(scope, goal->steps, graph->nodes * sizeof(uint32_t)),
        .met = hop_alloc(scope, graph->nodes, sizeof(bool)),
    };
    HOP_TRY(hop_scope_status(scope));
    follow_tree(&self, goal->branches);
    /* One more step serves at most one more node for each of the root's links. */
    while (self.unserved > 0 && self.horizon < goal->steps && self.work < MOST_WORK)
        if (!improve(&self))
            self.horizon +=
                (uint32_t)hop_ceil_div(self.unserved, hop_adjacency_degree(graph, self.root));
    if (self.unserved == 0) {
        goal->steps = self.horizon;
        HOP_TRY(fill_table(scope, &self, goal->gathers, table));
    }
    HOP_FREE_ALL(scope, self.used, self.served_at, self.visits, self.queue, self.met);
    return HOP_OK;
}
