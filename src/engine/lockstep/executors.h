/* Lockstep programs: all columns make the same move at the same time. A normal algorithm is
 * compiled to one for the network that hosts it. */
#ifndef ENGINE_LOCKSTEP_EXECUTORS_H
#define ENGINE_LOCKSTEP_EXECUTORS_H

#include <hopstep/normal.h>

#include "engine/network.h"
#include "graph/column_order.h"

struct hop_columns {
    network *network;
    unsigned dimension;
    size_t state_words;
    unsigned row;       /* where they are now */
    hop_column_map map; /* of that row */
    size_t first;       /* the index of this rank's first node on that row */
    size_t count;       /* of this rank's nodes on that row */
    hop_word *states;   /* in the order of those nodes */

    /* Where the columns have an order of their own, this rank's states ascend by column instead. */
    const column_order *order; /* or NULL */
    uint32_t *ids;             /* for each state */
    uint32_t *slots;           /* for each of this rank's nodes: its state, or NO_COLUMN */
};

/* Every column goes to its node by the map `to` (see family.h), which may be the one that it is
 * on. With an operation, it also sends its leading words to its partner's node there, and combines.
 * Each of these is one link away, or on a graph that is not cube-like, routed. */
typedef struct lockstep_move {
    hop_column_map to;
    const hop_operation *operation; /* or NULL */
} lockstep_move;

/* Collective. Runs the moves as one phase, with the kernels of `normal` but not its operations. */
hop_status lockstep_run(hop_run *run, hop_columns *columns, const hop_normal *normal,
                        const lockstep_move *moves, size_t move_count);

/* What an executor is given. Something happens in each of its moves. */
typedef struct lockstep {
    hop_run *run;
    hop_columns *columns;
    const hop_normal *normal;
    size_t sent_words; /* never 0 */
    const lockstep_move *moves;
    size_t move_count;
} lockstep;

static inline bool same_map(hop_column_map one, hop_column_map other)
{
    return one.base == other.base && one.rotation == other.rotation;
}

static inline bool takes_part(const hop_operation *operation, hop_id column)
{
    return (column & operation->mask) == operation->match;
}

/* On a graph that is not cube-like, where the columns never move: a column's node, a node's column,
 * and the state of one of this rank's nodes. The last is `count` or more if it has none. */
static inline hop_id columns_home(const hop_columns *columns, hop_id column)
{
    return columns->order ? columns->order->homes[column] : column;
}

static inline hop_id columns_at(const hop_columns *columns, hop_id node)
{
    return columns->order ? columns->order->columns[node] : node;
}

static inline size_t columns_slot(const hop_columns *columns, size_t index)
{
    return columns->order ? columns->slots[index] : index;
}

/* Notes that this map gives the columns' nodes now. */
void columns_set_map(hop_columns *columns, hop_column_map where);

/* adapter.c: the program as a node program, which defines what it means. */
hop_status lockstep_adapt(const lockstep *program);

/* fast.c. It needs each rank to hold one range of positions, the same on every row. */
bool lockstep_fits_fast(const network *net);
hop_status lockstep_execute(const lockstep *program);

/* routed.c, for graphs that are not cube-like. */
hop_status lockstep_route(const lockstep *program);

/* rotation.c: shuffles the states, or unshuffles them, among the positions of all ranks. `spare`
 * is as large as the states, and may be swapped with them. Returns how many changed their node. */
uint64_t columns_rotate(hop_columns *columns, bool left, hop_word **spare);

/* The positions that a rank holds, for the fast executor. */
hop_id_range columns_range(const hop_columns *columns, int rank);

#endif
