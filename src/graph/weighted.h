/* Cheapest paths from one source, by Dijkstra's method. */
#ifndef GRAPH_WEIGHTED_H
#define GRAPH_WEIGHTED_H

#include "graph/adjacency.h"

typedef struct weighted_search {
    const adjacency *graph;
    double *weights; /* for each link, positive; the caller sets them */

    /* For each node in `order`: */
    double *distance;
    uint32_t *parent, *link; /* the last hop */

    uint32_t *order; /* the nodes whose paths are final, nearest first */
    uint32_t settled;
    uint32_t *heap, *place; /* the others that were reached, and where each node is in the heap */
    uint32_t waiting;
} weighted_search;

static inline double weighted_bytes(const hop_topology *topology)
{
    return (double)topology->nodes * (sizeof(double) + 5 * sizeof(uint32_t)) +
           (double)topology->edges * 2 * sizeof(double);
}

hop_status weighted_open(hop_scope *scope, const adjacency *graph, weighted_search *self);
void weighted_close(hop_scope *scope, weighted_search *self);

void weighted_from(weighted_search *self, uint32_t source);

#endif
