/* Where the nodes and edges of a picture go. Close nodes are about 1 apart, and y grows
 * downwards. Nothing here is collective. */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "topology/topology.h"

enum { LAYOUT_MOST_NODES = 1 << 12, LAYOUT_MOST_EDGES = 1 << 15 };

#define LAYOUT_NODE_RADIUS 0.27 /* discs of this size do not touch */

typedef struct spot {
    double x, y;
} spot;

typedef struct drawn_edge {
    hop_id from, to;  /* from < to */
    hop_port port;    /* of `from` */
    bool curved;      /* since a straight line would run through another node */
    spot controls[2]; /* of a cubic Bezier curve, also when it is straight */
} drawn_edge;

typedef struct layout {
    const char *method; /* "family", "file", "graphviz" or "circle" */
    spot *nodes;        /* from (0,0) to `size`, as are the edges */
    drawn_edge *edges;  /* by `from`, then by port */
    spot size;
} layout;

/* Fails with HOP_NO_RESOURCE past the limits above, before any work. */
hop_status layout_require_fit(hop_scope *scope, const hop_topology *topology);

/* Takes the family's or the file's positions, else Graphviz's. It checks the limits itself. */
hop_status layout_build(hop_scope *scope, const hop_topology *topology, layout *out);

/* Bends one edge until it passes well clear of all other nodes, or as clear as it can. */
void layout_steer_clear(const layout *self, size_t nodes, drawn_edge *edge);

/* For layout_build: Graphviz sets the nodes of a layout whose edges are listed. False after a
 * warning that says what is missing, or after a failure. */
bool springs_place(hop_scope *scope, const hop_topology *topology, layout *out);

#endif
