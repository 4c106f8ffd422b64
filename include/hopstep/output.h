/* Writing an algorithm's answer for --output. A file appears whole or not at all, and is the same
 * on any number of ranks. */
#ifndef HOPSTEP_OUTPUT_H
#define HOPSTEP_OUTPUT_H

#include <stdio.h>

#include <hopstep/algorithm.h>

/* This rank's items, by ascending index. Indices may have gaps, and may repeat within a rank. */
typedef struct hop_indexed_text {
    const char *heading; /* precedes the items, as rank 0 gives it; may be NULL */
    size_t count;
    const void *user;
    /* NULL if the items are this rank's nodes, which are then their indices. */
    uint64_t (*index)(const void *user, size_t item);
    /* Prints a short text, with the separator or the end of line that follows it. */
    void (*print)(const void *user, size_t item, FILE *out);
} hop_indexed_text;

/* These two are collective, for the `write` stage, and fail if the file cannot be written. */

/* All ranks' items in the order of their indices. No rank holds more than a few at a time. */
HOP_API hop_status hop_run_write_text(hop_run *run, const char *path, const hop_indexed_text *text);

/* An answer that rank 0 holds whole: `print` is called once, there. */
HOP_API hop_status hop_run_write_whole(hop_run *run, const char *path, const void *user,
                                       void (*print)(const void *user, FILE *out));

/* The rest is not collective, and a failed write shows in the calls above. */

/* For the fields of a line: a comma if the file's name ends in .csv, and else `otherwise`. */
HOP_API char hop_separator_for(const char *path, char otherwise);

/* A node's name as a field. Between commas it is quoted if need be, and never a formula. */
HOP_API void hop_print_node(FILE *out, const hop_topology *topology, hop_id node, char separator);

/* With as few of 15 to 17 digits as read back to the same bits. */
HOP_API void hop_print_real(FILE *out, double value);

#endif
