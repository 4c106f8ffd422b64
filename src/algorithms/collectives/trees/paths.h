/* The quickest paths from one node to all others. On a family with a rule no rank holds them
 * whole. Unless they are WHOLE, the calls that return a status are collective, for `setup`. */
#ifndef ALGORITHMS_COLLECTIVES_TREES_PATHS_H
#define ALGORITHMS_COLLECTIVES_TREES_PATHS_H

#include "algorithms/collectives/collective.h"
#include "algorithms/collectives/trees/tree.h"

typedef enum path_source {
    BY_RULE, /* computed by a rule that takes shortest paths */
    SPREAD,  /* searched by all ranks, each of which keeps its own nodes */
    WHOLE    /* searched by every rank for itself */
} path_source;

typedef struct quickest_paths {
    const collective *call;
    path_source source;
    uint64_t bytes; /* of the message that is to be quickest; 0 counts the delays alone */
    hop_id root;

    hop_id farthest; /* of the collective's members */
    hop_time steps;  /* to that one */

    hop_time hop_steps; /* of any link, unless there is `arrival` */
    uint32_t *depth;    /* SPREAD: by index */
    hop_port *up;
    tree whole;
    hop_time *arrival; /* WHOLE, where links differ: by node */
} quickest_paths;

/* Its whole tree takes a rank under 2 MB, and its extent is found without the other ranks. */
static inline bool is_small(const collective *call)
{
    return call->facts.nodes <= 1 << 16;
}

path_source paths_source(const collective *call);

/* For `plan`: declares their memory, or refuses a network that is too large to search. */
hop_status paths_plan(const collective *call);

hop_status paths_open(const collective *call, path_source source, uint64_t bytes,
                      quickest_paths *self);
void paths_close(quickest_paths *self);

hop_status paths_from(quickest_paths *self, hop_id root);

/* The port towards the root of another node, which is one of this rank's. */
hop_port paths_up(const quickest_paths *self, hop_id node);

/* Between the root and any node, if the paths are WHOLE. */
hop_time paths_steps_to(const quickest_paths *self, hop_id node);

/* What limited work finds of the members' positions. */
typedef struct extent {
    hop_id centre;     /* from which the farthest member is nearest */
    hop_time diameter; /* the steps between two members that are far apart */
} extent;

hop_status paths_find_extent(const collective *call, uint64_t bytes, extent *found);

#endif
