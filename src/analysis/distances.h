/* Diameters and mean distances, with the sources of the searches shared among the ranks. */
#ifndef ANALYSIS_DISTANCES_H
#define ANALYSIS_DISTANCES_H

#include "graph/effort.h"
#include "graph/search.h"
#include "graph/wavefront.h"

/* What the calls below need on each rank, beside the adjacency. */
double distances_bytes(double nodes);

/* Collective. The diameter of the component of the node `member`. */
hop_status distances_diameter(const comm *ranks, const hop_adjacency *graph, uint32_t member,
                              uint64_t budget, interval *diameter);

typedef struct mean_distance {
    bool exact;
    double value; /* from random sources, unless it is exact */
    double lower, upper;
    uint64_t diameter; /* a lower bound, unless it is exact */
    uint32_t nodes;    /* whose pairs count */
} mean_distance;

/* Collective. Over the pairs of distinct nodes in the component of `member`; 0 if it has none.
 * `among`, unless NULL, marks the only nodes that count. */
hop_status distances_mean(const comm *ranks, const hop_adjacency *graph, uint32_t member,
                          const bool *among, uint64_t budget, mean_distance *mean);

#endif
