/* A format of graph files: one file in this folder with one descriptor. */
#ifndef TOPOLOGY_FORMATS_FORMAT_H
#define TOPOLOGY_FORMATS_FORMAT_H

#include <stdio.h>

#include "topology/formats/draft.h"
#include "topology/timing.h"

/* What a format can hold beside the graph. */
enum {
    KEEPS_CLASSES = 1 << EDGE_CLASS,
    KEEPS_DELAYS = 1 << EDGE_DELAY,
    KEEPS_BANDWIDTHS = 1 << EDGE_BANDWIDTH,
    KEEPS_TERMINALS = 1 << EDGE_ROLES,
    KEEPS_ALL = 2 * KEEPS_TERMINALS - 1
};

typedef struct graph_format {
    const char *name;
    const char *extensions; /* ".dot .gv" */
    const char *summary;
    bool bare; /* holds no names */
    unsigned keeps;
    bool is_table; /* read by io/table.h, whose options apply */
    /* Optional: whether a file that begins so is certainly of this format. */
    bool (*recognises)(const char *text);
    hop_status (*read)(graph_draft *draft);
    /* NULL for a format that is only read. */
    hop_status (*write)(hop_scope *scope, const link_timing *network, FILE *out);
} graph_format;

/* The format called `name`, or if that is NULL the one with the path's extension. `option` is
 * where the name comes from; NULL if no option could give one. */
hop_status graph_format_choose(hop_scope *scope, const char *option, const char *name,
                               const char *path, const graph_format **format);

/* For `recognises`: the text from its first line that is neither blank nor a # comment. */
const char *first_statement(const char *text);

/* Visits the attributes that an edge has. */
typedef struct attribute_walk {
    const link_timing *network;
    const edge_walk *edge;
    const char *name;
    hop_quantity_text value; /* needs no escapes in any format */
    bool is_number;
    edge_role role, next_role;
} attribute_walk;

static inline attribute_walk attributes_of(const link_timing *network, const edge_walk *edge)
{
    return (attribute_walk){.network = network, .edge = edge};
}

bool attribute_walk_next(attribute_walk *walk);

extern const char *const attribute_names[EDGE_ROLES];

/* The conditions of a writer's loops over the nodes and the edges. They report progress, and are
 * false after a signal, which has then failed the topology's scope. */
bool graph_writes_node(const hop_topology *topology, hop_id node);
bool graph_writes_edge(edge_walk *edge);

/* The KEEPS_ bits for what the network has. */
unsigned graph_contents(const link_timing *network);

/* False if the topology has no layout. The unit is the point, with close nodes an inch apart. */
bool graph_position(const hop_topology *topology, hop_id node, double xy[2]);

/* Whether a node is to be marked as a terminal. */
bool graph_marks_terminal(const hop_topology *topology, hop_id node);

#endif
