/* mmt and omult as a square array of cells, in which a tree of links joins each row and each
 * column. It stands for part 0 of a biswapped network: a row is a group, and a column a processor.
 */
#ifndef ALGORITHMS_BISWAPPED_ARRAY_H
#define ALGORITHMS_BISWAPPED_ARRAY_H

#include "algorithms/biswapped/phases.h"

/* For network.c. */
hop_id array_node(const biswapped *net, hop_id row, hop_id column);
site array_site(const biswapped *net, hop_id node);
double array_bytes(const biswapped *net);
hop_status array_plan_tree(biswapped *net);

/* Cells send a word to all of their row, or column, or both. */
typedef struct line_phase {
    const void *user;
    bool (*sends)(const void *user, site at, const void *state); /* NULL for all cells */
    size_t along[OWN_COLUMN + 1]; /* by reach: the word's offset in a state, or 0 for none */
    bool gathers;                 /* that is an array, with a word for each cell of the line */
    const hop_keys *keys;         /* for traces, if it is one of these */
} line_phase;

/* Collective. The second leaves in each cell the sum of its row's words, which is below 2^32. */
hop_status array_spread(const biswapped *net, const line_phase *what);
hop_status array_sum_rows(const biswapped *net, size_t offset);

#endif
