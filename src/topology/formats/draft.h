/* A graph as its file gives it: what a format's reader fills in. */
#ifndef TOPOLOGY_FORMATS_DRAFT_H
#define TOPOLOGY_FORMATS_DRAFT_H

#include <math.h>

#include "io/table.h"
#include "topology/formats/name_table.h"

enum { FILE_MOST_NODES = 1 << 24, FILE_MOST_EDGES = 1 << 27, LONGEST_NODE_NAME = 255 };

/* What formats with attributes say about a node. */
typedef struct node_facts {
    double xy[2];       /* NAN if not given; y grows downwards */
    const char *label;  /* or NULL */
    uint64_t mentioned; /* the line of the first edge at it */
    bool declared, terminal;
    bool is_group; /* it only holds other nodes, and is none itself */
} node_facts;

typedef struct draft_edge {
    uint32_t from, to : 31, inter : 1;
} draft_edge;

typedef struct graph_draft {
    hop_scope *scope;
    const char *path;
    const hop_options *options; /* or NULL */
    line_reader *source;
    bool format_is_given;   /* by the user, so that a file which resembles another is no doubt */
    bool lists_both_ways;   /* a repeated edge is then no surprise */
    const char *class_name; /* --link-class, or NULL */
    uint64_t line;          /* for messages: the reader keeps it current, or leaves it 0 */
    name_table names;
    name_table groups;
    hop_vector facts; /* of node_facts; may be shorter than the names */
    hop_vector edges; /* of draft_edge, without loops */
    uint64_t loops;
    uint64_t unreadable_label; /* the line of the first that is not UTF-8, or 0 */
} graph_draft;

/* Fails with HOP_BAD_INPUT and "PATH:LINE: message". */
hop_status draft_fail(const graph_draft *draft, const char *format, ...) HOP_PRINTF(2);

/* For a format that is a table: table_sample on the draft's file. */
hop_status draft_sample_table(const graph_draft *draft, const table_layout *layout, hop_table **in);

/* Refuses sizes past the limits. */
hop_status draft_require_fit(const graph_draft *draft, uint64_t nodes, uint64_t edges);

/* The node of that name, which may be new. */
hop_status draft_node(graph_draft *draft, const char *name, uint32_t *node);

/* Instead of draft_node: the nodes 0..count-1 get the names 1..count. */
hop_status draft_number_nodes(graph_draft *draft, uint32_t count);

/* The node whose name is this number. */
hop_status draft_numbered_node(graph_draft *draft, uint64_t number, uint32_t *node);

/* `link_class` is the edge's value of the attribute `class_name`, or NULL. */
hop_status draft_edge_add(graph_draft *draft, uint32_t from, uint32_t to, const char *link_class);

/* NULL after a failure. */
node_facts *draft_facts(graph_draft *draft, uint32_t node);

#define NO_FACTS ((node_facts){.xy = {NAN, NAN}})

/* Takes note of a label, a coordinate or a terminal, and ignores other attributes. */
hop_status draft_attribute(graph_draft *draft, node_facts *facts, const char *name,
                           const char *value);

/* For formats that declare their nodes, before or after the edges. */
hop_status draft_declare(graph_draft *draft, const char *id, const node_facts *facts);
hop_status draft_connect(graph_draft *draft, const char *from, const char *to,
                         const char *link_class);
hop_status draft_require_declared(graph_draft *draft);

/* The nodes' labels, if all have one that is fit for a name and no two are equal; else empty. */
hop_status draft_labels(const graph_draft *draft, name_table *labels);

#endif
