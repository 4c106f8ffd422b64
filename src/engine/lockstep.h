/* Lockstep programs: all columns make the same move at the same time. A normal algorithm is
 * compiled to one for the network that hosts it. */
#ifndef ENGINE_LOCKSTEP_H
#define ENGINE_LOCKSTEP_H

#include <hopstep/normal.h>

#include "engine/network.h"

struct hop_columns {
    network *network;
    unsigned dimension;
    size_t state_words;
    unsigned row;       /* where they are now */
    hop_column_map map; /* of that row */
    size_t first;       /* the index of this rank's first node on that row */
    size_t count;       /* of this rank's nodes on that row */
    hop_word *states;   /* in the order of those nodes */
};

/* Every column goes to its node by the map `to` (see topology.h), which may be the one that it is
 * on. With an operation, it also sends its leading words to its partner's node there, and combines.
 * Each of these is one link away, or on a graph that is not cube-like, routed. */
typedef struct lockstep_move {
    hop_column_map to;
    const hop_operation *operation; /* or NULL */
} lockstep_move;

/* Collective. Runs the moves as one phase, with the kernels of `normal` but not its operations. */
hop_status lockstep_run(hop_run *run, hop_columns *columns, const hop_normal *normal,
                        const lockstep_move *moves, size_t move_count);

#endif
