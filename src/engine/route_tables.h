/* For each of this rank's nodes and every destination, the lowest port on a shortest path. An
 * entry has only the bits that a port needs. Nothing here is collective. */
#ifndef ENGINE_ROUTE_TABLES_H
#define ENGINE_ROUTE_TABLES_H

#include "engine/network.h"
#include "graph/adjacency.h"

typedef struct route_tables route_tables;

/* The entries of all ranks together, and what one rank needs to fill its own. */
double route_tables_bytes(const hop_topology *topology);

/* NULL after recording a failure. */
route_tables *route_tables_build(const network *net, const adjacency *graph);

/* From this rank's node `index`; HOP_NO_PORT if no path leads there. */
hop_port route_tables_port(const route_tables *tables, size_t index, hop_id to);

#endif
