/* For each of this rank's nodes and every destination, the lowest port on a shortest path. An
 * entry has only the bits that a port needs. Nothing here is collective. */
#ifndef GRAPH_ROUTE_TABLES_H
#define GRAPH_ROUTE_TABLES_H

#include "graph/adjacency.h"

typedef struct route_tables route_tables;

/* This rank's nodes. */
typedef struct local_nodes {
    size_t count;
    const void *owner;
    hop_id (*node)(const void *owner, size_t index);
} local_nodes;

/* The entries of all ranks together, and what one rank needs to fill its own. */
double route_tables_bytes(const hop_topology *topology);

/* NULL after recording a failure. */
route_tables *route_tables_build(hop_scope *scope, const hop_adjacency *graph, hop_port ports,
                                 const local_nodes *nodes);

/* From one of those nodes; HOP_NO_PORT if no path leads there. */
hop_port route_tables_port(const route_tables *tables, hop_id at, hop_id to);

#endif
