/* Which terminals hold the columns of a normal algorithm, on a graph that is not cube-like: the
 * first ones, or those chosen by its structure. Then partners lie close together, and closest
 * across the low bits, which a sort crosses most often. */
#ifndef GRAPH_COLUMN_ORDER_H
#define GRAPH_COLUMN_ORDER_H

#include "topology/topology.h"

#define NO_COLUMN UINT32_MAX

typedef struct column_order {
    uint32_t *homes;   /* for each column */
    uint32_t *columns; /* for each node, or NO_COLUMN */
} column_order;

/* Leaves NULL where column x is on node x. It is the same on every rank and in every build. */
hop_status column_order_create(hop_scope *scope, const hop_topology *topology, bool by_structure,
                               const column_order **order);

/* The most that this takes on a rank. */
double column_order_bytes(const hop_topology *topology, bool by_structure);

#endif
