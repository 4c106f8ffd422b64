/* Reads an algorithm's input so that no rank holds all of it. For the `setup` stage. */
#ifndef ENGINE_INPUT_H
#define ENGINE_INPUT_H

#include <hopstep/algorithm.h>

#include "base/vector.h"
#include "io/table.h"

/* Rank 0 deals items out once it has this many. */
enum { INPUT_BATCH = 1 << 16 };

/* Items on their way to the ranks. Start with {.run = ..., .item_size = ...}. */
typedef struct item_batch {
    hop_run *run;
    size_t item_size;
    vector items, owners;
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

typedef struct table_source {
    const char *path;
    const table_layout *layout; /* NULL for a list of values, as in table_open_column */
    const char *column;
    size_t item_size;
    void *user;
    /* Called on rank 0 for each row, numbered from 0. It adds any number of items. */
    hop_status (*read_row)(void *user, const table *in, uint64_t row, item_batch *batch);
} table_source;

/* Collective. Rank 0 streams the table. Every rank gets its items, in the order of the file and
 * appended to `mine`, and the number of rows. */
hop_status run_read_table(hop_run *run, const table_source *source, vector *mine, uint64_t *rows);

/* For the `plan` stage: the rows of a text file, judged by its size and its first lines; 0 for a
 * pipe or a file that cannot be read. Not collective. */
double estimate_rows(const char *path);

/* Collective. The length of a binary file in words, and the little-endian words from `first` on. */
hop_status run_count_words(hop_run *run, const char *path, uint64_t *count);
hop_status run_read_words(hop_run *run, const char *path, uint64_t first, hop_word *words,
                          size_t count);

#endif
