#include "algorithms/collectives/schedules/chain.h"

hop_status chain_walk(hop_scope *scope, const hop_adjacency *graph, chain *self)
{
    const uint32_t nodes = graph->nodes;
    *self = (chain){
        .nodes = nodes,
        .closed = graph->min_degree == 2,
        .order = hop_alloc(scope, nodes, 2 * sizeof(uint32_t)),
        .reversed = hop_alloc(scope, nodes, 2 * sizeof(uint32_t)),
        .position = hop_alloc(scope, nodes, sizeof(uint32_t)),
    };
    if (!self->order || !self->reversed || !self->position)
        return HOP_NO_RESOURCE;
    uint32_t node = 0;
    while (hop_adjacency_degree(graph, node) > graph->min_degree)
        node++;
    for (uint32_t i = 0; i < nodes; i++) {
        self->order[i] = self->order[nodes + i] = node;
        self->reversed[nodes - 1 - i] = self->reversed[2 * nodes - 1 - i] = node;
        self->position[node] = i;
        const uint32_t *const neighbors = graph->neighbors + graph->first[node];
        if (i + 1 < nodes)
            node = neighbors[i > 0 && neighbors[0] == self->order[i - 1]];
    }
    return HOP_OK;
}
