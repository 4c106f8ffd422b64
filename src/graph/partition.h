/* Recursive bisection of a graph into parts of equal size. Nothing here is collective. */
#ifndef GRAPH_PARTITION_H
#define GRAPH_PARTITION_H

#include "graph/adjacency.h"

typedef struct partition_request {
    uint32_t parts;
    /* For each part, the weight of the border between it and the part before; NULL if all are
     * alike. The heaviest borders are cut first, and so cross the fewest edges. */
    const uint8_t *borders;
    bool with_metis;  /* better cuts, if partitioner_available */
    unsigned growths; /* further cuts to try for each piece, grown from random nodes */
} partition_request;

/* Where the parts first..end-1, at least two, are divided: the first part of the later group. */
uint32_t partition_border(const partition_request *request, uint32_t first, uint32_t end);

/* What partition_graph needs beside the adjacency and the result. */
double partition_bytes(const hop_topology *topology, bool with_metis);

/* Gives each node its part. Sizes differ by one at most, and close parts are close in the graph. */
hop_status partition_graph(hop_scope *scope, const hop_adjacency *graph,
                           const partition_request *request, uint32_t *part_of);

#endif
