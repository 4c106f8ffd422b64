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

/* Collective. In the first, cells send a word to all of their row, or column, or both. The second
 * leaves in each cell the sum of its row's words, which is below 2^32. */
hop_status array_spread(const biswapped *net, const phase *what);
hop_status array_sum_rows(const biswapped *net, size_t offset);

#endif
