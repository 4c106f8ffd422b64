/* Writes an algorithm's answer, of which each rank holds a part. The file appears whole or not at
 * all, and is the same on any number of ranks. All calls are collective, for the `write` stage. */
#ifndef ENGINE_OUTPUT_H
#define ENGINE_OUTPUT_H

#include <stdio.h>

#include <hopstep/algorithm.h>

/* This rank's items, by ascending index. Indices may have gaps, and may repeat within a rank. */
typedef struct indexed_text {
    const char *heading; /* precedes the items, as rank 0 gives it; may be NULL */
    size_t count;
    const void *user;
    /* NULL if the items are this rank's nodes, which are then their indices. */
    uint64_t (*index)(const void *user, size_t item);
    /* Prints a short text, with the separator or the end of line that follows it. */
    void (*print)(const void *user, size_t item, FILE *out);
} indexed_text;

/* Writes all ranks' items in the order of their indices. */
hop_status run_write_text(hop_run *run, const char *path, const indexed_text *text);

/* Writes all ranks' words, little-endian, in the order of the ranks. */
hop_status run_write_words(hop_run *run, const char *path, const hop_word *words, size_t count);

#endif
