/* Which terminals of a graph file hold the columns of a normal algorithm. A file's numbering says
 * nothing about its structure, so they are chosen such that partners lie close together, and
 * closest across the low bits, which a sort crosses most often. */
#ifndef GRAPH_COLUMN_ORDER_H
#define GRAPH_COLUMN_ORDER_H

#include "topology/topology.h"

#define NO_COLUMN UINT32_MAX

typedef struct column_order {
    uint32_t *homes;   /* for each column */
    uint32_t *columns; /* for each node, or NO_COLUMN */
} column_order;

/* NULL where column x is on node x, and after recording a failure in the topology's scope. It is
 * computed at the first call, alike on every rank and in every build. */
const column_order *column_order_of(const hop_topology *topology);

/* The most that this takes on a rank. */
double column_order_bytes(const hop_topology *topology);

#endif
