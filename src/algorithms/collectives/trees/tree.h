/* Spanning trees, which every rank holds whole. Nothing here is collective. */
#ifndef ALGORITHMS_COLLECTIVES_TREES_TREE_H
#define ALGORITHMS_COLLECTIVES_TREES_TREE_H

#include <hopstep/graph.h>

#include "algorithms/collectives/collective.h"

/* Arrays are by node. A node that is not in the tree has the depth HOP_UNREACHED. */
typedef struct tree {
    const hop_topology *topology;
    uint64_t nodes;  /* of the topology */
    uint32_t count;  /* of nodes in the tree */
    uint32_t *order; /* the root, then the others, nearest first */
    uint32_t *depth, *parent;
    hop_port *down;    /* the parent's port to the node */
    hop_id *neighbors; /* by port: those of the node in hand */

    /* From tree_list_children: v's children are children[first_child[v]..first_child[v+1]-1]. */
    uint32_t *first_child, *children;

    /* From tree_label: the terminals of v's subtree have the labels label[v]..label[v]+size[v]-1,
     * in preorder. */
    uint32_t *label, *size;
} tree;

enum { TREE_BYTES = 24, LABELLED_TREE_BYTES = 32 }; /* for each node */

static inline uint32_t tree_root(const tree *self)
{
    return self->order[0];
}

/* Not for the root. */
static inline hop_port tree_up(const tree *self, hop_id node)
{
    return hop_topology_return_port(self->topology, self->parent[node], self->down[node]);
}

hop_status tree_open(hop_scope *scope, const hop_topology *topology, tree *self);
void tree_close(hop_scope *scope, tree *self);

/* Makes it a breadth-first tree of the connected topology. */
void tree_search(tree *self, hop_id root);

/* The same by the steps that a message of this length takes over each link. `arrival` gets those
 * from the root, by node. */
hop_status tree_search_by_time(const hop_run *run, tree *self, hop_id root, uint64_t bytes,
                               hop_time *arrival);

/* Moves nodes to other parents of the same depth, to even out the root's branches. */
hop_status tree_balance(hop_scope *scope, tree *self);

/* Keeps only the paths from the root to the collective's members. */
hop_status tree_prune(const collective *call, tree *self);

/* Both follow `order`, so children ascend by label. */
hop_status tree_list_children(hop_scope *scope, tree *self);
hop_status tree_label(hop_scope *scope, tree *self);

#endif
