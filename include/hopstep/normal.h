/* Normal algorithms: 2^D columns that combine their states across one bit at a time. Written
 * once, they run on the cube-like networks directly and on any other connected graph routed. */
#ifndef HOPSTEP_NORMAL_H
#define HOPSTEP_NORMAL_H

#include <hopstep/algorithm.h>

/* The columns' states. Between programs each rests on its home node, unless told otherwise. */
typedef struct hop_columns hop_columns;

/* D: the family's dimension, or floor(log2 T) on a graph of T terminals that is not cube-like. */
HOP_API unsigned hop_columns_dimension(const hop_topology *topology);

/* Where a network lets the columns cross a bit. A cube-like one has the rows 0..D, of which row D
 * is the columns' home. */
typedef enum hop_crossing {
    HOP_CROSS_ANY_BIT,    /* hypercube: every bit, on any row */
    HOP_CROSS_ON_THE_WAY, /* butterfly, de Bruijn: bit D-r, while moving between rows r and r-1 */
    HOP_CROSS_ON_ROW,     /* shuffle-exchange, CCC: bit D-r, on row r */
    HOP_CROSS_ROUTED      /* any other graph: every bit, over the routes */
} hop_crossing;

typedef struct hop_rows {
    hop_crossing crossing;
    bool cyclic; /* row 0 is row D */
} hop_rows;

/* How the topology hosts the columns; a column's home node; and the column whose home a node is,
 * or HOP_NO_NODE. None of these is collective or can fail. */
HOP_API hop_rows hop_columns_rows(const hop_topology *topology);
HOP_API hop_id hop_column_home(const hop_topology *topology, hop_id column);
HOP_API hop_id hop_column_at_home(const hop_topology *topology, hop_id node);

/* For `plan`, before the next call. A graph file's numbering may be arbitrary, so this lets the
 * run choose the columns' nodes by the graph's structure. They are then those of hop_columns_node,
 * and not the homes above. hop_keys_plan calls it. */
HOP_API void hop_columns_place_freely(hop_run *run);

/* For `plan`: declares the memory of such columns, and of running a program on them. */
HOP_API void hop_columns_expect_memory(hop_run *run, size_t state_words);

/* Creates zeroed states, which the run owns. Not collective; NULL after recording a failure. */
HOP_API hop_columns *hop_columns_create(hop_run *run, size_t state_words);

/* Where columns may start and end. The two differ only on a butterfly. */
typedef enum hop_outer_row { HOP_HOME_ROW, HOP_ROW_0 } hop_outer_row;

HOP_API hop_columns *hop_columns_create_on(hop_run *run, size_t state_words, hop_outer_row row);

/* The node on which any column rests now. It is not collective and cannot fail. */
HOP_API hop_id hop_columns_node(const hop_columns *columns, hop_id column);

/* This rank's columns, in ascending order, and their states one after another. Ask for the
 * states again after each program. These are not collective and cannot fail. */
HOP_API size_t hop_columns_local(const hop_columns *columns);
HOP_API hop_id hop_columns_id(const hop_columns *columns, size_t index);
HOP_API hop_word *hop_columns_states(const hop_columns *columns);

/* Columns x and x ^ 2^bit send each other their states, and each combines the two. */
typedef struct hop_operation {
    unsigned bit;
    hop_id mask, match; /* only columns with (x & mask) == match take part; `bit` is not in it */
    hop_id reverse;     /* for the program: one bit of x that reverses a pair's roles, or 0 */
    uint64_t kind;      /* for the program */
} hop_operation;

/* Pairs of states for one call of a batch kernel. The arrays are ordered by node, so the operation
 * is given in terms of positions in them: its `bit`, `mask`, `match` and `reverse` are rotated as
 * the columns are. Pair i, from 0 to count-1, has the offset i + (i >> bit << bit), in states, from
 * `low` and from `high`; its low position is `position` plus that offset. `count` is a power of
 * two, and `position` is a multiple of it, and of twice it if count > 2^bit, in which case `high`
 * is 2^bit states after `low`. */
typedef struct hop_pairs {
    hop_operation operation;
    hop_id position;
    hop_word *low, *high;
    size_t count;
} hop_pairs;

typedef struct hop_normal {
    size_t size; /* sizeof(hop_normal) */
    void *user;
    const hop_operation *operations;
    size_t operation_count;
    size_t sent_words; /* the leading words of a state that its partner needs; 0 for all */

    void (*combine)(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received);

    /* Optional, for traces: a state in a few words. */
    void (*describe)(const void *user, const hop_word *state, char *text, size_t size);

    /* Optional, for speed: the batch kernel. It does for both states of each pair that takes part
     * what `combine` would, and returns how many pairs took part. It needs a program that sends
     * whole states, and that asks no more of a column than its bits `bit` and `reverse`. */
    size_t (*combine_pairs)(void *user, const hop_pairs *pairs);

    uint64_t bytes;        /* optional: the length of every packet, as in a hop_message */
    hop_outer_row end_row; /* optional: where hop_run_normal leaves the columns */
} hop_normal;

/* Collective. Runs the operations as one phase. Fails at --max-steps, for an operation that
 * names no bit of the columns, or for lack of memory. */
HOP_API hop_status hop_run_normal(hop_run *run, hop_columns *columns, const hop_normal *normal);

/* One step of all columns: to the next row (+1), to the previous (-1) or neither (0), with an
 * operation that the network can do in that step. */
typedef struct hop_move {
    int rows;
    const hop_operation *operation; /* or NULL */
} hop_move;

/* As hop_run_normal, but makes these moves instead of planning them from the program's operations,
 * and fails for one that the network cannot make. The columns stay where they end, with their
 * states in the order of their nodes, until hop_run_normal takes them home. */
HOP_API hop_status hop_run_moves(hop_run *run, hop_columns *columns, const hop_normal *normal,
                                 const hop_move *moves, size_t count);

#endif
