/* A topology as SVG, with what is to be shown on it. Nothing here is collective. */
#ifndef OUTPUT_PICTURE_H
#define OUTPUT_PICTURE_H

#include <stdio.h>

#include <hopstep/vector.h>

#include "graph/adjacency.h"
#include "output/layout.h"

/* Arrays are indexed by the nodes and links of `graph`, and are NULL for what is not shown. */
typedef struct picture {
    const hop_topology *topology;
    hop_adjacency graph;
    layout places;       /* of the intact topology, so that failed parts can be shown too */
    hop_vector captions; /* of const char *, in UTF-8; the first is the title */

    const uint32_t *groups; /* a colour for each node; edges between colours are marked */
    uint32_t *link_paths;   /* which path takes the link, from 1; 0 for none */
    hop_id path_ends[2];
    uint64_t *link_loads;
} picture;

void picture_write(const picture *shown, FILE *stream);

#endif
