/* Improves a cut of a graph into two sides of given sizes. Nothing here is collective. */
#ifndef GRAPH_CUT_H
#define GRAPH_CUT_H

#include "graph/adjacency.h"

/* `side` is 0 or 1 for each node. */
uint64_t cut_edges(const hop_adjacency *graph, const uint8_t *side);

/* Moves nodes until side 1 has `ones` of them, and then for as long as that cuts fewer edges
 * (Fiduccia and Mattheyses). Adds the links scanned to `*work`. */
hop_status cut_refine(hop_scope *scope, const hop_adjacency *graph, uint32_t ones, uint8_t *side,
                      uint64_t *work);

enum { CUT_BYTES_PER_NODE = 17 };

#endif
