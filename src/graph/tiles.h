/* Recursive bisection of a mesh or torus into boxes. Nothing here is collective. */
#ifndef GRAPH_TILES_H
#define GRAPH_TILES_H

#include "graph/partition.h"

/* Gives each node its part, unless `part_of` is NULL. Returns the nodes of the largest tile. */
hop_id tiles_cut(const hop_topology *grid, const partition_request *request, uint32_t *part_of);

#endif
