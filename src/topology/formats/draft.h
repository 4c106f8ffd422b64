/* A graph as its file gives it: what a format's reader fills in. */
#ifndef TOPOLOGY_FORMATS_DRAFT_H
#define TOPOLOGY_FORMATS_DRAFT_H

#include <math.h>

#include <hopstep/family.h>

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

/* What a format says about an edge. Zeroed, it says nothing. */
typedef struct edge_facts {
    hop_link_speed speed;
    bool has_class, inter;
    bool has_delay, has_latency; /* attributes of these names */
} edge_facts;

typedef enum edge_role { EDGE_CLASS, EDGE_DELAY, EDGE_BANDWIDTH, EDGE_ROLES } edge_role;
extern const char *const edge_role_options[EDGE_ROLES];

/* The column or attribute for one role. */
typedef struct edge_attribute {
    const char *name, *unit; /* as the role's option gives them, or NULL */
    const char *usual_names; /* without the option: words between blanks, or NULL */
    bool found;
} edge_attribute;

/* What it means if a file has both "a b" and "b a". */
typedef enum edge_direction {
    UNSAID,        /* one cable; the repeat is reported unless it has a delay or a bandwidth */
    AT_EITHER_END, /* one cable, and no repeat is a surprise */
    BOTH_WAYS,     /* the same, and it is no surprise either that some edges have no repeat */
    ARCS,          /* one cable, and an arc without its reverse is reported */
    TWO_WAY        /* two parallel cables */
} edge_direction;

typedef struct draft_edge {
    uint32_t from, to : 31, inter : 1;
} draft_edge;

typedef struct graph_draft {
    hop_scope *scope;
    const char *path;
    const hop_options *options; /* or NULL */
    line_reader *source;
    bool format_is_given; /* by the user, so that a file which resembles another is no doubt */
    edge_direction direction;
    edge_attribute attributes[EDGE_ROLES];
    hop_quantity usual_delay; /* the format's, for the edges that lack one if others have one */
    uint64_t line;            /* for messages: the reader keeps it current, or leaves it 0 */
    name_table names;
    name_table groups;
    hop_vector facts;  /* of node_facts; may be shorter than the names */
    hop_vector edges;  /* of draft_edge, without loops */
    hop_vector speeds; /* of hop_link_speed, up to the last edge that has one */
    name_table unused; /* columns and numeric attributes of the edges */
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

/* Instead of draft_node: the nodes 0..count-1 get the numbers from `first` on as names. */
hop_status draft_number_nodes(graph_draft *draft, uint32_t first, uint32_t count);

/* The node whose name is this number. */
hop_status draft_numbered_node(graph_draft *draft, uint64_t number, uint32_t *node);

/* `facts` may be NULL. */
hop_status draft_edge_add(graph_draft *draft, uint32_t from, uint32_t to, const edge_facts *facts);

/* The same for a format whose edges have one number, the attribute "weight"; "" if it has none. */
hop_status draft_weighted_edge_add(graph_draft *draft, uint32_t from, uint32_t to,
                                   const char *weight);

/* Before reading: `option` is the text of the role's option, or NULL. */
hop_status draft_choose_attribute(graph_draft *draft, edge_role role, const char *option);

/* Takes note of a class, a delay or a bandwidth, or of the name of another number. */
hop_status draft_edge_attribute(graph_draft *draft, edge_facts *facts, const char *name,
                                const char *value);

/* Whether the name is one of these, alone or with the role's unit, as in "delay (us)". */
bool edge_name_is_among(const char *name, edge_role role, const char *names);

/* The unit of bare numbers under that name: the option's, the name's own, or "". */
excerpt draft_edge_unit(const graph_draft *draft, edge_role role, const char *name);

/* The two parts of draft_edge_attribute, for a reader that knows an attribute's role. */
hop_status draft_edge_value(graph_draft *draft, edge_facts *facts, edge_role role, const char *unit,
                            const char *value);
hop_status draft_note_unused(graph_draft *draft, const char *name);

/* After reading: fails if an option has named an attribute that never came. */
hop_status draft_require_attributes(const graph_draft *draft);

/* "km, cost and weight". */
typedef struct unused_list {
    char text[512];
} unused_list;
unused_list draft_list_unused(const graph_draft *draft);

/* NULL after a failure. */
node_facts *draft_facts(graph_draft *draft, uint32_t node);

#define NO_FACTS ((node_facts){.xy = {NAN, NAN}})

/* Takes note of a label, a coordinate or a terminal, and ignores other attributes. */
hop_status draft_attribute(graph_draft *draft, node_facts *facts, const char *name,
                           const char *value);

/* For formats that declare their nodes, before or after the edges. */
hop_status draft_declare(graph_draft *draft, const char *id, const node_facts *facts);
hop_status draft_connect(graph_draft *draft, const char *from, const char *to,
                         const edge_facts *facts);
hop_status draft_require_declared(graph_draft *draft);

/* The nodes' labels, if all have one that is fit for a name and no two are equal; else empty. */
hop_status draft_labels(const graph_draft *draft, name_table *labels);

#endif
