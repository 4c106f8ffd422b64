/* A topology's backbone: all but its leaves, such as the terminals of a switched network. No path
 * passes through a leaf, so routes are found among far fewer nodes. Nothing here is collective. */
#ifndef GRAPH_BACKBONE_H
#define GRAPH_BACKBONE_H

#include "graph/adjacency.h"
#include "topology/timing.h"

/* Where a node of the topology is in the backbone, or hangs on it. */
typedef struct anchor {
    uint32_t node, component;
    hop_port up, down; /* from a leaf and to it; HOP_NO_PORT for a node of the backbone */
} anchor;

typedef struct backbone {
    hop_adjacency graph; /* with numbers of its own for the nodes, and the topology's ports */
    anchor *anchors;     /* for each node of the topology */
    hop_time *delays;    /* for each link; NULL if they are all the same */
} backbone;

static inline bool anchor_is_leaf(anchor place)
{
    return place.up != HOP_NO_PORT;
}

/* At most, without the delays. */
double backbone_bytes(const hop_topology *topology);

/* Without `timing` all links are alike. */
hop_status backbone_open(hop_scope *scope, const hop_topology *topology, const link_timing *timing,
                         backbone *self);
void backbone_close(hop_scope *scope, backbone *self);

#endif
