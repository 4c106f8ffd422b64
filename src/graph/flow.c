#include "graph/flow.h"

#include <string.h>

/* A search moves between states. For node-disjoint paths a node is split into an entrance and an
 * exit, with room for one path between them; edge-disjoint paths use only the exits. */
static uint32_t entrance_of(uint32_t node)
{
    return 2 * node;
}

static uint32_t exit_of(uint32_t node)
{
    return 2 * node + 1;
}

#define NO_STATE UINT32_MAX

typedef struct visit {
    uint32_t stamp; /* of the search that last reached the state */
    uint32_t from;  /* the state before */
    uint32_t link;  /* HOP_NO_LINK between a node's two states */
    int32_t cost;
    bool queued;
} visit;

double flow_bytes(const hop_topology *topology)
{
    return (double)topology->nodes * (2 * (sizeof(visit) + sizeof(uint32_t)) + 2) +
           2 * (double)topology->edges * (3 * sizeof(uint32_t));
}

hop_status flow_open(hop_scope *scope, const hop_adjacency *graph, disjointness kind, flow *paths)
{
    const size_t states = 2 * (size_t)graph->nodes;
    *paths = (flow){.scope = scope, .graph = graph, .kind = kind};
    paths->reverse = hop_adjacency_reverse_links(scope, graph);
    paths->is_sink = hop_alloc(scope, graph->nodes, sizeof *paths->is_sink);
    paths->carries = hop_alloc(scope, graph->links, sizeof *paths->carries);
    paths->occupied = hop_alloc(scope, graph->nodes, sizeof *paths->occupied);
    paths->visits = hop_alloc(scope, states, sizeof *paths->visits);
    paths->queue = hop_alloc(scope, states, sizeof *paths->queue);
    return scope->status;
}

void flow_close(flow *paths)
{
    HOP_FREE_ALL(paths->scope, paths->reverse, paths->is_sink, paths->carries, paths->occupied,
                 paths->visits, paths->queue);
    hop_vector_free(paths->scope, &paths->used);
}

/* Breadth-first for any path; for the cheapest, states are queued again when they get cheaper. */
typedef struct augmenting_search {
    flow *paths;
    uint32_t head, tail, size;
    uint32_t goal;
} augmenting_search;

static bool is_goal(const flow *paths, uint32_t state)
{
    const uint32_t node = state / 2;
    return paths->is_sink[node] &&
           (paths->kind == DISJOINT_EDGES || paths->shared_sinks || !paths->occupied[node]);
}

static inline void offer(augmenting_search *self, uint32_t from, uint32_t link, uint32_t state,
                         int32_t step)
{
    flow *const paths = self->paths;
    visit *const next = &paths->visits[state];
    const int32_t cost = paths->visits[from].cost + step;
    const bool known = next->stamp == paths->stamp;
    if ((known && (!paths->cheapest || next->cost <= cost)) || state / 2 == paths->source)
        return;
    const bool queued = known && next->queued;
    *next = (visit){paths->stamp, from, link, cost, true};
    if (is_goal(paths, state)) {
        self->goal = state;
    } else if (!queued) {
        paths->queue[self->tail] = state;
        self->tail = self->tail + 1 == self->size ? 0 : self->tail + 1;
    }
}

static void leave_entrance(augmenting_search *self, uint32_t node)
{
    flow *const paths = self->paths;
    const hop_adjacency *const graph = paths->graph;
    if (!paths->occupied[node]) {
        offer(self, entrance_of(node), HOP_NO_LINK, exit_of(node), 0);
        return;
    }
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
        if (paths->carries[paths->reverse[link]])
            offer(self, entrance_of(node), link, exit_of(graph->neighbors[link]), -1);
    paths->work += hop_adjacency_degree(graph, node);
}

static void leave_exit(augmenting_search *self, uint32_t node)
{
    flow *const paths = self->paths;
    const hop_adjacency *const graph = paths->graph;
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
        const bool opposed = paths->carries[paths->reverse[link]];
        const uint32_t neighbor = graph->neighbors[link];
        if (paths->carries[link])
            continue;
        if (paths->kind == DISJOINT_EDGES)
            offer(self, exit_of(node), link, exit_of(neighbor), opposed ? -1 : 1);
        else if (!opposed)
            offer(self, exit_of(node), link, entrance_of(neighbor), 1);
    }
    if (paths->occupied[node])
        offer(self, exit_of(node), HOP_NO_LINK, entrance_of(node), 0);
    paths->work += hop_adjacency_degree(graph, node);
}

static void next_stamp(flow *paths)
{
    if (++paths->stamp == 0) {
        memset(paths->visits, 0, 2 * (size_t)paths->graph->nodes * sizeof *paths->visits);
        paths->stamp = 1;
    }
}

/* Returns the state at which a path reaches a sink, or NO_STATE. */
static uint32_t find_augmenting_path(flow *paths)
{
    next_stamp(paths);
    augmenting_search self = {paths, .tail = 1, .size = 2 * paths->graph->nodes, .goal = NO_STATE};
    paths->queue[0] = exit_of(paths->source);
    paths->visits[exit_of(paths->source)] = (visit){.stamp = paths->stamp};
    while (self.head != self.tail && (paths->cheapest || self.goal == NO_STATE)) {
        const uint32_t state = paths->queue[self.head];
        self.head = self.head + 1 == self.size ? 0 : self.head + 1;
        paths->visits[state].queued = false;
        if (state == exit_of(state / 2))
            leave_exit(&self, state / 2);
        else
            leave_entrance(&self, state / 2);
    }
    return self.goal;
}

static bool augment(flow *paths, uint32_t goal)
{
    paths->occupied[goal / 2] = paths->kind == DISJOINT_NODES;
    for (uint32_t state = goal; state != exit_of(paths->source);) {
        const visit *const step = &paths->visits[state];
        if (step->link == HOP_NO_LINK) {
            paths->occupied[state / 2] = state == exit_of(state / 2);
        } else if (paths->carries[paths->reverse[step->link]]) {
            paths->carries[paths->reverse[step->link]] = false;
        } else {
            if (hop_vector_append(paths->scope, &paths->used, &step->link, sizeof step->link) !=
                HOP_OK)
                return false;
            paths->carries[step->link] = true;
        }
        state = step->from;
    }
    return true;
}

uint32_t flow_from(flow *paths, uint32_t source, uint32_t most, uint64_t budget)
{
    const uint32_t *const used = paths->used.items;
    for (size_t i = 0; i < paths->used.count; i++) {
        paths->carries[used[i]] = false;
        paths->occupied[paths->graph->neighbors[used[i]]] = false;
    }
    paths->used.count = 0;
    paths->source = source;
    uint32_t found = 0;
    for (; found < most && paths->work <= budget; found++) {
        const uint32_t goal = find_augmenting_path(paths);
        if (goal == NO_STATE || !augment(paths, goal))
            break;
    }
    return found;
}

/* A flow may hold cycles; a walk that closes one is cut back to where it began. */
hop_status flow_take_path(flow *paths, hop_vector *nodes)
{
    next_stamp(paths);
    for (uint32_t node = paths->source;;) {
        visit *const seen = &paths->visits[node];
        if (seen->stamp == paths->stamp && seen->from < nodes->count &&
            ((const hop_id *)nodes->items)[seen->from] == node)
            nodes->count = seen->from;
        *seen = (visit){.stamp = paths->stamp, .from = (uint32_t)nodes->count};
        HOP_TRY(hop_vector_append(paths->scope, nodes, &(hop_id){node}, sizeof(hop_id)));
        if (paths->is_sink[node])
            return HOP_OK;
        uint32_t link = paths->graph->first[node];
        while (!paths->carries[link])
            link++;
        paths->carries[link] = false;
        node = paths->graph->neighbors[link];
    }
}
