/* Cheapest paths from one source, by Dijkstra's method. */
#ifndef ALGORITHMS_COLLECTIVES_DIJKSTRA_H
#define ALGORITHMS_COLLECTIVES_DIJKSTRA_H

#include <hopstep/graph.h>

typedef struct dijkstra {
    const hop_adjacency *graph;
    double *weights; /* for each link, positive; the caller sets them */

    /* For each node in `order`: */
    double *distance;
    uint32_t *parent, *link; /* the last hop */

    uint32_t *order; /* the nodes whose paths are final, nearest first */
    uint32_t settled;
    uint32_t *heap, *place; /* the others that were reached, and where each node is in the heap */
    uint32_t waiting;
} dijkstra;

hop_status dijkstra_open(hop_scope *scope, const hop_adjacency *graph, dijkstra *self);
void dijkstra_close(hop_scope *scope, dijkstra *self);

void dijkstra_from(dijkstra *self, uint32_t source);

#endif
