/* The tree of the quickest paths, by Dijkstra's method. */
#include "algorithms/collectives/trees/tree.h"

/* The nodes that have been reached, but whose paths are not final. */
typedef struct frontier {
    hop_time *arrival;      /* by node; 0 at the root, and until it is reached */
    uint32_t *heap, *place; /* the nodes, and where each is among them */
    uint32_t count;
    uint64_t bytes;
} frontier;

static void put(const frontier *self, uint32_t node, uint32_t at)
{
    self->heap[at] = node;
    self->place[node] = at;
}

/* Places a node in the heap's hole at `at`, or above it. */
static void rise(const frontier *self, uint32_t node, uint32_t at)
{
    for (; at > 0 && self->arrival[node] < self->arrival[self->heap[(at - 1) / 2]];
         at = (at - 1) / 2)
        put(self, self->heap[(at - 1) / 2], at);
    put(self, node, at);
}

/* The hole at the top sinks to a leaf, and the last node rises from there. */
static uint32_t take_nearest(frontier *self)
{
    const uint32_t *const heap = self->heap, nearest = heap[0], count = --self->count;
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && self->arrival[heap[child + 1]] < self->arrival[heap[child]];
        put(self, heap[child], at);
        at = child;
    }
    rise(self, heap[count], at);
    return nearest;
}

static void reach_neighbors(const hop_run *run, tree *self, frontier *open, uint32_t node)
{
    const hop_port ports = hop_topology_neighbors(self->topology, node, self->neighbors);
    for (hop_port port = 0; port < ports; port++) {
        const hop_id child = self->neighbors[port];
        if (child == HOP_NO_NODE || child == tree_root(self))
            continue;
        const hop_time arrival = open->arrival[node] + link_steps(run, node, port, open->bytes);
        const bool is_new = open->arrival[child] == 0;
        if (!is_new && arrival >= open->arrival[child])
            continue;
        open->arrival[child] = arrival;
        self->depth[child] = self->depth[node] + 1;
        self->parent[child] = node;
        self->down[child] = port;
        rise(open, (uint32_t)child, is_new ? open->count++ : open->place[child]);
    }
}

hop_status tree_search_by_time(const hop_run *run, tree *self, hop_id root, uint64_t bytes,
                               hop_time *arrival)
{
    hop_scope *const scope = hop_run_scope(run);
    frontier open = {.arrival = memset(arrival, 0, self->nodes * sizeof *arrival),
                     .heap = hop_alloc(scope, self->nodes, sizeof(uint32_t)),
                     .place = hop_alloc(scope, self->nodes, sizeof(uint32_t)),
                     .count = 1,
                     .bytes = bytes};
    HOP_TRY(hop_scope_status(scope));
    self->count = self->depth[root] = 0;
    put(&open, (uint32_t)root, 0);
    while (open.count > 0) {
        const uint32_t node = self->order[self->count++] = take_nearest(&open);
        reach_neighbors(run, self, &open, node);
    }
    HOP_FREE_ALL(scope, open.heap, open.place);
    return HOP_OK;
}
