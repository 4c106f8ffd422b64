/* Reads an algorithm's input so that no rank holds all of it. For the `setup` stage. */
#ifndef RUN_INPUT_H
#define RUN_INPUT_H

#include <hopstep/table.h>
#include <hopstep/vector.h>

/* Items on their way to the ranks. Start with {.run = ..., .item_size = ...}. */
typedef struct item_batch {
    hop_run *run;
    size_t item_size;
    hop_vector items, owners;
    int spare_rank; /* takes this batch's items that name no node */
} item_batch;

/* Adds a copy of an item for the rank of `node`. With HOP_NO_NODE, the ranks take the batches in
 * turn, from rank 0 on. Not collective. */
hop_status item_batch_add(item_batch *batch, hop_id node, const void *item);

/* Collective. Empties all ranks' batches. What arrives is in the order of the senders and then in
 * the order added, in the scope's memory. */
hop_status item_batch_deal(item_batch *batch, void **received, size_t *count);

/* Not collective. */
void item_batch_free(item_batch *batch);

/* Collective. The length of a binary file in words, and the little-endian words from `first` on. */
hop_status run_count_words(hop_run *run, const char *path, uint64_t *count);
hop_status run_read_words(hop_run *run, const char *path, uint64_t first, hop_word *words,
                          size_t count);

#endif
