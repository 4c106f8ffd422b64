/* A mesh or torus, cut into a box for each part by recursive bisection. Nothing is collective. */
#ifndef GRAPH_TILES_H
#define GRAPH_TILES_H

#include "graph/partition.h"

/* Its memory grows with the parts, not with the nodes. */
typedef struct tiling tiling;

/* NULL after a failure. Free it with hop_free. */
tiling *tiles_cut(hop_scope *scope, const hop_topology *grid, const partition_request *request);

/* As a family's `part` and `part_below`. */
int tiles_part(const tiling *tiles, hop_id node);
hop_id tiles_part_below(const tiling *tiles, int part, hop_id node);

#endif
