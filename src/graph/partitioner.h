/* Graph partitioning by METIS, where the build has it. Nothing here is collective. */
#ifndef GRAPH_PARTITIONER_H
#define GRAPH_PARTITIONER_H

#include "graph/adjacency.h"

bool partitioner_available(void);

typedef struct partitioner_method {
    unsigned seed;
    /* Up to so many neighbouring nodes go to METIS as one. That saves most of its time and memory,
     * and leaves a rougher cut. */
    uint32_t cluster_nodes;
} partitioner_method;

/* What partitioner_cut needs beside the adjacency, at most. */
double partitioner_bytes(const hop_topology *topology, uint32_t cluster_nodes);

/* Cuts a graph of two or more nodes so that side 1 has about `ones` of them, which is neither none
 * nor all. The same method gives the same cut. */
hop_status partitioner_cut(hop_scope *scope, const hop_adjacency *graph, uint32_t ones,
                           partitioner_method method, uint8_t *side);

#endif
