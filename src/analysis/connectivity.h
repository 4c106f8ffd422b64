/* The fewest nodes or edges whose loss disconnects a graph. */
#ifndef ANALYSIS_CONNECTIVITY_H
#define ANALYSIS_CONNECTIVITY_H

#include "graph/effort.h"
#include "graph/flow.h"

/* Not collective. The graph is connected; a complete one has the connectivity N-1. */
hop_status connectivity_measure(hop_scope *scope, const hop_adjacency *graph, disjointness kind,
                                uint64_t budget, interval *connectivity);

#endif
