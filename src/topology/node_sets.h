/* Sets of nodes, as users write them. */
#ifndef TOPOLOGY_NODE_SETS_H
#define TOPOLOGY_NODE_SETS_H

#include "topology/names.h"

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
