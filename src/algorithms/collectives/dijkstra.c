#include "algorithms/collectives/dijkstra.h"

#include <math.h>

hop_status dijkstra_open(hop_scope *scope, const hop_adjacency *graph, dijkstra *self)
{
    *self = (dijkstra){
        .graph = graph,
        .weights = hop_alloc(scope, graph->links, sizeof(double)),
        .distance = hop_alloc(scope, graph->nodes, sizeof(double)),
        .parent = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .link = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .order = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .heap = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
        .place = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
    };
    return hop_scope_status(scope);
}

void dijkstra_close(hop_scope *scope, dijkstra *self)
{
    HOP_FREE_ALL(scope, self->weights, self->distance, self->parent, self->link, self->order,
                 self->heap, self->place);
}

static void put(const dijkstra *self, uint32_t node, uint32_t at)
{
    self->heap[at] = node;
    self->place[node] = at;
}

/* Places a node in the heap's hole at `at`, or above it. */
static void rise(const dijkstra *self, uint32_t node, uint32_t at)
{
    for (; at > 0 && self->distance[node] < self->distance[self->heap[(at - 1) / 2]];
         at = (at - 1) / 2)
        put(self, self->heap[(at - 1) / 2], at);
    put(self, node, at);
}

/* The hole at the top sinks to a leaf, and the last node rises from there. */
static uint32_t take_nearest(dijkstra *self)
{
    const uint32_t *const heap = self->heap, nearest = heap[0], count = --self->waiting;
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && self->distance[heap[child + 1]] < self->distance[heap[child]];
        put(self, heap[child], at);
        at = child;
    }
    rise(self, heap[count], at);
    return nearest;
}

void dijkstra_from(dijkstra *self, uint32_t source)
{
    const hop_adjacency *const graph = self->graph;
    for (uint32_t node = 0; node < graph->nodes; node++)
        self->distance[node] = INFINITY;
    self->distance[source] = 0;
    put(self, source, 0);
    self->waiting = 1;
    self->settled = 0;
    while (self->waiting > 0) {
        const uint32_t node = self->order[self->settled++] = take_nearest(self);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t next = graph->neighbors[link];
            const double distance = self->distance[node] + self->weights[link];
            if (distance >= self->distance[next])
                continue;
            const uint32_t at = isinf(self->distance[next]) ? self->waiting++ : self->place[next];
            self->distance[next] = distance;
            self->parent[next] = node;
            self->link[next] = link;
            rise(self, next, at);
        }
    }
}
