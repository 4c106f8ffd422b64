/* The ports on quickest paths where links differ in delay. Dijkstra's search finds every node's
 * time to a destination when that is first asked for. Nothing here is collective. */
#ifndef GRAPH_DELAY_TABLES_H
#define GRAPH_DELAY_TABLES_H

#include "graph/backbone.h"

typedef struct delay_tables delay_tables;

double delay_tables_bytes(const hop_adjacency *graph, double destinations);

/* The backbone must have delays, and outlive the tables. NULL after recording a failure. */
delay_tables *delay_tables_open(hop_scope *scope, const backbone *network);
void delay_tables_close(delay_tables *self);

/* Lists them, ascending, between two connected nodes of the backbone; returns how many there are. A
 * lack of memory fails the scope. */
hop_port delay_tables_ports(delay_tables *self, uint32_t at, uint32_t to, hop_port *ports);

#endif
