/* The ports on shortest paths, from this rank's nodes to every destination, in two bits for each
 * destination and each of those nodes and their neighbours. Nothing here is collective. */
#ifndef GRAPH_ROUTE_TABLES_H
#define GRAPH_ROUTE_TABLES_H

#include "graph/adjacency.h"

typedef struct route_tables route_tables;

/* The entries for all of so many nodes, and what one rank needs to fill its own. */
double route_tables_bytes(double nodes);

/* `is_local` marks this rank's nodes. The graph must outlive the tables. NULL after recording a
 * failure. */
route_tables *route_tables_build(hop_scope *scope, const hop_adjacency *graph,
                                 const bool *is_local);
void route_tables_free(hop_scope *scope, route_tables *tables);

/* Lists them, ascending, from a local node to another; returns how many there are. */
hop_port route_tables_ports(const route_tables *tables, uint32_t at, uint32_t to, hop_port *ports);

/* Starts to fetch what that will read. */
void route_tables_prefetch(const route_tables *tables, uint32_t at, uint32_t to);

#endif
