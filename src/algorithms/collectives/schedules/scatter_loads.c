/* How many of a scatter's values each link should carry: a maximum flow without times. A link that
 * begins d hops from the root is idle for the first d steps, which gives its capacity. The horizon
 * grows from the lower bound until all nodes are served. */
#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/scatter.h"

enum { MOST_WORK = 1 << 28 }; /* of all attempts together */

/* A node in the last search. */
typedef struct visit {
    bool is_reached;
    uint32_t parent, link;
    uint32_t room;   /* on that link */
    uint32_t values; /* that its subtree could take, and then that it has left to give */
} visit;

typedef struct flow {
    const scatter_search *goal;
    unsigned attempt;
    uint32_t horizon, unserved;
    bool *served; /* by node */

    visit *nodes;
    uint32_t *order, count; /* of the nodes reached */
} flow;

static void reach_neighbors(flow *self, uint32_t node)
{
    const hop_adjacency *const graph = &self->goal->graph;
    const uint32_t first = graph->first[node], degree = hop_adjacency_degree(graph, node);
    const uint32_t shift = self->attempt ? (uint32_t)(hop_hash(self->attempt, node) % degree) : 0;
    const uint32_t usable = self->horizon - self->goal->branches->depth[node];
    for (uint32_t i = shift; i < shift + degree; i++) {
        const uint32_t link = first + (i < degree ? i : i - degree), next = graph->neighbors[link];
        const uint64_t capacity = usable - hop_min(usable, self->goal->detours[link]);
        const int32_t room = (int32_t)capacity - self->goal->loads[link];
        if (room == 0 || self->nodes[next].is_reached)
            continue;
        self->nodes[next] =
            (visit){true, node, link, (uint32_t)room, .values = !self->served[next]};
        self->order[self->count++] = next;
    }
}

/* Breadth first, over the links that have room. */
static void search_room(flow *self)
{
    memset(self->nodes, 0, self->goal->graph.nodes * sizeof *self->nodes);
    self->nodes[tree_root(self->goal->branches)].is_reached = true;
    self->order[0] = tree_root(self->goal->branches);
    self->count = 1;
    for (uint32_t i = 0; i < self->count; i++)
        reach_neighbors(self, self->order[i]);
}

/* Sends as much as fits down the search's tree. Returns whether that was anything. */
static bool fill_room(flow *self)
{
    const uint32_t unserved = self->unserved;
    for (uint32_t i = self->count - 1; i > 0; i--) {
        visit *const child = &self->nodes[self->order[i]];
        child->values = (uint32_t)hop_min(child->values, child->room);
        self->nodes[child->parent].values += child->values;
    }
    for (uint32_t i = 1; i < self->count; i++) {
        const uint32_t node = self->order[i];
        visit *const child = &self->nodes[node], *const parent = &self->nodes[child->parent];
        child->values = (uint32_t)hop_min(child->values, parent->values);
        parent->values -= child->values;
        self->goal->loads[child->link] += (int32_t)child->values;
        self->goal->loads[self->goal->opposite[child->link]] -= (int32_t)child->values;
        if (child->values > 0 && !self->served[node]) {
            self->served[node] = true;
            self->unserved--;
            child->values--;
        }
    }
    return self->unserved < unserved;
}

/* The full links that cut the unserved nodes off. */
static uint32_t cut_links(const flow *self)
{
    const hop_adjacency *const graph = &self->goal->graph;
    uint32_t count = 0;
    for (const uint32_t *node = self->order; node < self->order + self->count; node++)
        for (uint32_t link = graph->first[*node]; link < graph->first[*node + 1]; link++)
            count += !self->nodes[graph->neighbors[link]].is_reached;
    return count;
}

hop_status scatter_find_loads(hop_scope *scope, scatter_search *goal, unsigned attempt, bool *found)
{
    const hop_adjacency *const graph = &goal->graph;
    flow self = {.goal = goal,
                 .attempt = attempt,
                 .horizon = (uint32_t)goal->lower_steps,
                 .unserved = graph->nodes - 1,
                 .served = hop_alloc(scope, graph->nodes, sizeof(bool)),
                 .nodes = hop_alloc(scope, graph->nodes, sizeof(visit)),
                 .order = hop_alloc(scope, graph->nodes, sizeof(uint32_t))};
    HOP_TRY(hop_scope_status(scope));
    memset(goal->loads, 0, graph->links * sizeof *goal->loads);
    for (; self.unserved > 0 && goal->work < MOST_WORK; goal->work += graph->links) {
        search_room(&self);
        /* One more step takes one more value over each link of the cut. */
        if (!fill_room(&self))
            self.horizon += (uint32_t)hop_ceil_div(self.unserved, cut_links(&self));
    }
    if (attempt == 0) /* no detour has narrowed a link yet */
        goal->lower_steps = self.horizon;
    if (self.horizon > goal->lower_steps) /* the detours cost a step, so the next starts afresh */
        memset(goal->detours, 0, graph->links * sizeof *goal->detours);
    *found = self.unserved == 0;
    HOP_FREE_ALL(scope, self.served, self.nodes, self.order);
    return HOP_OK;
}
