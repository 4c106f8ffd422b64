/* Reading and showing nodes' names, beyond the public calls. */
#ifndef TOPOLOGY_NAMES_H
#define TOPOLOGY_NAMES_H

#include <hopstep/names.h>

#include "base/record.h"
#include "topology/topology.h"

/* A new reference; NULL if memory runs out. */
json_t *topology_name_json(const hop_topology *topology, hop_id node);

/* Shows a family's nodes by their labels from now on, and takes labels as well as ids: binary
 * ones always, others up to 2^16 nodes. */
hop_status topology_use_labels(hop_scope *scope, hop_topology *topology);

/* HOP_NO_NODE if the text names none. */
hop_id topology_find_node(const hop_topology *topology, const char *text);

/* For a table's `is_name`: whether the text names a node, be it one that has failed. */
bool topology_has_name(const void *topology, const char *text);

/* As hop_topology_parse_node, but it refuses a switch. */
hop_status topology_parse_terminal(hop_scope *scope, const hop_topology *topology,
                                   const char *where, const char *text, hop_id *node);

/* Reads two nodes with a colon between them. */
hop_status topology_parse_pair(hop_scope *scope, const hop_topology *topology, const char *where,
                               const char *text, hop_id ends[2]);

enum { MOST_LISTED = 1 << 24 }; /* members of a set other than `all` */

typedef enum set_kind {
    SET_OF_TERMINALS, /* a switch is refused by its name, and passed over in a range */
    SET_OF_FAULTS,    /* any nodes, but random:K draws among the switches if there are some */
} set_kind;

/* Reads `all`, `roots`, a list such as `0,1,11-13`, or `random:K`. */
hop_status topology_parse_set(hop_scope *scope, const hop_topology *topology, const char *where,
                              const char *text, set_kind kind, hop_stream stream,
                              hop_node_set *set);

/* The K of "random:K", or NULL for other text. */
const char *random_count_text(const char *text);

/* Reads that K: a count, or a share such as 10%, which is rounded to the nearest count. `noun`
 * says what is drawn from. */
hop_status parse_random_count(hop_scope *scope, const char *where, const char *text,
                              uint64_t choices, const char *noun, uint64_t *count);

#endif
