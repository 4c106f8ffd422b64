/* A connected network in which no node has more than two neighbours: a line or a ring, however
 * its nodes are numbered. */
#ifndef ALGORITHMS_COLLECTIVES_SCHEDULES_CHAIN_H
#define ALGORITHMS_COLLECTIVES_SCHEDULES_CHAIN_H

#include <hopstep/graph.h>

typedef struct chain {
    uint32_t nodes;
    bool closed;
    uint32_t *order;    /* the nodes from one end to the other, twice */
    uint32_t *reversed; /* the same, backwards */
    uint32_t *position; /* of each node in `order` */
} chain;

static inline bool is_chain(const hop_adjacency *graph)
{
    return graph->max_degree <= 2;
}

hop_status chain_walk(hop_scope *scope, const hop_adjacency *graph, chain *self);

#endif
