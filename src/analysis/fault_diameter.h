/* The largest distance that remains when any one node is lost. */
#ifndef ANALYSIS_FAULT_DIAMETER_H
#define ANALYSIS_FAULT_DIAMETER_H

#include "graph/effort.h"
#include "graph/search.h"

/* Collective. No single node disconnects the graph. */
hop_status fault_diameter_measure(const comm *ranks, const hop_adjacency *graph, uint64_t budget,
                                  interval *diameter);

#endif
