/* What a column does with its keys. `combine` functions and batch kernels for the operations of
 * schedule.h, on states that are keys. */
#ifndef ALGORITHMS_SORTING_KERNELS_H
#define ALGORITHMS_SORTING_KERNELS_H

#include <hopstep/normal.h>

static inline size_t pair_offset(const hop_pairs *pairs, size_t pair)
{
    return pair + (pair >> pairs->operation.bit << pairs->operation.bit);
}

/* One key to a column: compare-exchange. `user` is not used. */
void combine_keys(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                  const hop_word *received);
size_t combine_key_pairs(void *user, const hop_pairs *pairs);

/* Sorted blocks: compare-split. `user` points to one of these. */
typedef struct block_space {
    size_t keys;      /* in a block; below 2^32 */
    int64_t *scratch; /* room for one block, which keeps nothing between calls */
} block_space;

void combine_blocks(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received);
size_t combine_block_pairs(void *user, const hop_pairs *pairs);

void sort_block(const block_space *space, hop_word *block);

#endif
