/* The least length within which every two nodes have `width` node-disjoint paths. */
#ifndef ANALYSIS_WIDE_DIAMETER_H
#define ANALYSIS_WIDE_DIAMETER_H

#include "graph/adjacency.h"
#include "graph/effort.h"

enum { WIDE_DIAMETER_MOST_NODES = 4096 };

/* Collective. The vertex connectivity is at least `width`, and `diameter->lower` comes with a
 * proved lower bound. The problem is NP-hard: a larger graph gets only bounds. */
hop_status wide_diameter_measure(const comm *ranks, const hop_adjacency *graph, uint32_t width,
                                 uint64_t budget, interval *diameter);

#endif
