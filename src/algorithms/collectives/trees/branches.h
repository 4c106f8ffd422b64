/* A tree of quickest paths that reaches a collective's members, as this rank's nodes see it: each
 * knows the ports of its parent and of its children. */
#ifndef ALGORITHMS_COLLECTIVES_TREES_BRANCHES_H
#define ALGORITHMS_COLLECTIVES_TREES_BRANCHES_H

#include "algorithms/collectives/trees/paths.h"

/* The first two are computed, and span the whole network. */
typedef enum tree_form { BINOMIAL, OF_RULE, LISTED } tree_form;

typedef struct branches {
    tree_form form;
    const hop_topology *topology;
    hop_id root;
    hop_port dimension; /* BINOMIAL */

    /* LISTED, by index. A node's children are at down[first[index]..first[index + 1] - 1]. */
    hop_port *up, *down;
    size_t *first;
} branches;

/* For `plan`: declares their memory and that of the paths. */
hop_status branches_plan(const collective *call);

/* Collective. */
hop_status branches_grow(quickest_paths *paths, branches *self);

/* HOP_NO_PORT at the root, and at a node outside the tree. */
hop_port branches_up(const branches *self, const hop_node *node);

/* The ports of a node's children in turn, and then HOP_NO_PORT. `cursor` starts at 0. */
hop_port branches_down(const branches *self, const hop_node *node, hop_port *cursor);

#endif
