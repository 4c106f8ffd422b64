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
    seat seat;        /* where they are now */
    size_t first;     /* the index of this rank's first node in that seat */
    size_t count;     /* of this rank's nodes in that seat */
    hop_word *states; /* in the order of those nodes */
};

/* Every column goes to its node in the seat `to` (see topology.h), which may be the one that it is
 * on. With an operation, it also sends its leading words to its partner's node there, and combines.
 * Each of these is one link away, or on a graph that is not cube-like, routed. */
typedef struct lockstep_move {
    seat to;
    const hop_operation *operation; /* or NULL */
} lockstep_move;

/* Collective. Runs the moves as one phase, with the kernels of `normal` but not its operations. */
hop_status lockstep_run(hop_run *run, hop_columns *columns, const hop_normal *normal,
                        const lockstep_move *moves, size_t move_count);

/* The node on which a column rests between normal programs, and the reverse: the column that
 * rests on a node, or HOP_NO_NODE. */
hop_id column_home(const hop_topology *topology, hop_id column);
hop_id column_at_home(const hop_topology *topology, hop_id node);

/* Declares the memory of columns and of running a program on them; for the `plan` stage. */
void columns_expect_memory(hop_run *run, size_t state_words);

/* Pairs of states that the fast executor combines in one call. Its arrays are ordered by node,
 * so it gives the operation in terms of positions in them, not of columns: `bit`, `mask`, `match`
 * and `reverse` are rotated as the seat is. Pair i, from 0 to count-1, has the offset
 * i + (i >> bit << bit), in states, from `low` and from `high`; its low position is `position`
 * plus that offset. `count` is a power of two, and `position` is a multiple of it, and of twice
 * it if count > 2^bit, in which case `high` is 2^bit states after `low`. */
typedef struct state_pairs {
    hop_operation operation;
    hop_id position;
    hop_word *low, *high;
    size_t count;
} state_pairs;

/* Does for both states of each pair that takes part what `combine` would, and returns how many
 * pairs took part. It can only serve a program that sends whole states and that asks no more of
 * a column than its bits `bit` and `reverse`. */
typedef struct hop_batch_kernel {
    size_t (*combine_pairs)(void *user, const state_pairs *pairs);
} hop_batch_kernel;

#endif
