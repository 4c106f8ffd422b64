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

#endif
