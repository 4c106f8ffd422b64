/* Lower bounds on the steps of collectives on a connected network. Where trying every node or cut
 * would take too long they try fewer, so they always hold. Nothing here is collective. */
#ifndef ALGORITHMS_COLLECTIVES_BOUNDS_H
#define ALGORITHMS_COLLECTIVES_BOUNDS_H

#include <hopstep/graph.h>

/* For scatter and gather: the values of the c terminals at distance j or more must all pass the
 * root's links, and the last of them has j-1 hops more. `order` has the root and then the other
 * nodes, nearest first. */
uint64_t funnel_bound(const hop_topology *topology, const uint32_t *order,
                      const uint32_t *distance);

/* For allgather and reduce-scatter: the largest funnel bound of any terminal. */
hop_status allgather_bound(hop_scope *scope, const hop_topology *topology,
                           const hop_adjacency *graph, uint64_t *steps);

typedef struct exchange_bound {
    uint64_t steps;
    double link_load; /* the values on the busiest link are no fewer */
    uint64_t hops;    /* the sum of the distances between terminals, or HOP_UNKNOWN */
} exchange_bound;

/* For total exchange, also: all hops over all links, and the pairs that a cut separates over its
 * edges. */
hop_status alltoall_bound(hop_scope *scope, const hop_topology *topology,
                          const hop_adjacency *graph, exchange_bound *bound);

#endif
