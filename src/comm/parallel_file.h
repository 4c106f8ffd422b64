/* Files of which each rank reads or writes a part. An output file appears whole or not at all:
 * it gets its name when every rank has reported success. All calls are collective. */
#ifndef COMM_PARALLEL_FILE_H
#define COMM_PARALLEL_FILE_H

#include "comm/comm.h"
#include "io/file.h"

/* Binary files hold little-endian words. Each rank opens them, so all ranks must see them. */

hop_status comm_count_words(const comm *ranks, const char *path, uint64_t *count);
hop_status comm_read_words(const comm *ranks, const char *path, uint64_t first, hop_word *words,
                           size_t count);

/* Writes all ranks' words in the order of the ranks. */
hop_status comm_write_words(const comm *ranks, const char *path, const hop_word *words,
                            size_t count);

/* Text goes through rank 0, so the file may be a pipe, or on a disk that only that rank sees.
 * Rank 0 creates `out`, and the others pass NULL. */

typedef struct text_piece {
    uint64_t position; /* first, to sort the pieces of one call by; no two have the same */
    uint64_t length;
    uint64_t offset; /* among all ranks' bytes; rank 0 fills it in */
} text_piece;

/* Appends all ranks' pieces. `bytes` has this rank's one after another. */
hop_status comm_append_text(const comm *ranks, output_file *out, const text_piece *pieces,
                            size_t count, const char *bytes);

/* Commits the file once all ranks have succeeded. */
hop_status comm_commit_file(const comm *ranks, output_file *out);

#endif
