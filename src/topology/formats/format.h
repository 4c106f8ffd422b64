/* A format of graph files: one file in this folder with one descriptor. */
#ifndef TOPOLOGY_FORMATS_FORMAT_H
#define TOPOLOGY_FORMATS_FORMAT_H

#include <stdio.h>

#include "topology/formats/draft.h"
#include "topology/topology.h"

typedef struct graph_format {
    const char *name;
    const char *extensions; /* ".dot .gv" */
    const char *summary;
    bool bare; /* holds neither names nor link classes */
    bool writes_classes;
    bool is_table; /* read by io/table.h, whose options apply */
    /* Optional: whether a file that begins so is certainly of this format. */
    bool (*recognises)(const char *text);
    hop_status (*read)(graph_draft *draft);
    hop_status (*write)(hop_scope *scope, const hop_topology *topology, FILE *out);
} graph_format;

/* The format called `name`, or if that is NULL the one with the path's extension. `option` is
 * where the name comes from; NULL if no option could give one. */
hop_status graph_format_choose(hop_scope *scope, const char *option, const char *name,
                               const char *path, const graph_format **format);

/* "intra" or "inter". */
const char *edge_walk_class(const edge_walk *walk);

/* False if the topology has no layout. The unit is the point, with close nodes an inch apart. */
bool graph_position(const hop_topology *topology, hop_id node, double xy[2]);

/* Whether a node is to be marked as a terminal. */
bool graph_marks_terminal(const hop_topology *topology, hop_id node);

#endif
