/* The fewest edges between two halves of floor(N/2) and ceil(N/2) nodes. Nothing here is
 * collective, and all searches end after a counted amount of work. */
#ifndef ANALYSIS_BISECTION_H
#define ANALYSIS_BISECTION_H

#include "graph/adjacency.h"

typedef struct bisection {
    uint64_t lower, upper; /* proved, and found; equal when the width is known */
    uint8_t *side;         /* 0 or 1 for each node: a balanced cut of `upper` edges */
    const char *lower_method, *upper_method;
} bisection;

/* A good cut, quickly, and the same with or without METIS. `lower` is 0. */
hop_status bisection_cut(hop_scope *scope, const hop_topology *topology, const hop_adjacency *graph,
                         bisection *best);

/* What bisection_bound needs beside the adjacency. */
double bisection_bytes(const hop_topology *topology);

/* The best bounds within the budget. They meet up to 32 nodes, whatever the budget. */
hop_status bisection_bound(hop_scope *scope, const hop_topology *topology,
                           const hop_adjacency *graph, uint64_t budget, bisection *best);

/* The cut of shuffle-exchange:D along the real axis, when node x lies at the sum of
 * exp(2 pi i k / D) over its set bits k. */
void cut_in_complex_plane(uint32_t nodes, uint8_t *side);

#endif
