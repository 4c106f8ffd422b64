/* The reader of every table that users bring: keys, edge lists, pairs, maps, matrices.
 *
 * It streams. From the first rows it finds the separator (blanks, tabs, commas or semicolons),
 * and a title and a header; it skips those, blank rows, and comments that start with # or %.
 * What is uncertain fails with HOP_BAD_INPUT and "PATH:LINE: cause". Nothing is collective.
 *
 *     table *in;
 *     HOP_TRY(table_open(scope, path, &(table_layout){.row = "FROM TO", .least = 2}, &in));
 *     while (table_next(in))
 *         HOP_TRY(table_signed(in, 0, &value));
 *     return scope->status;
 */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/lines.h"

#define NO_FIELD SIZE_MAX

/* What the caller expects. */
typedef struct table_layout {
    const char *row;     /* a row, for messages: "FROM TO [STEP]" */
    size_t least, most;  /* fields in a row; `most` 0 for any number */
    bool rectangular;    /* every row has as many fields as the first */
    bool names;          /* a row may be all words, as an edge between named nodes is */
    const char *heading; /* of a column that the user asked for, or NULL */
} table_layout;

typedef struct table {
    line_reader *source; /* with the scope, the path and the progress */
    uint64_t line;       /* of the current row */
    size_t count;        /* its fields, without the empty ones at the end */
    char **fields;       /* unquoted and trimmed; they last until the next row */
    struct table_state *state;
} table;

hop_status table_open(hop_scope *scope, const char *path, const table_layout *layout, table **in);

/* Opens a list of values, which the getters then find in field 0. `column` is the text of
 * --column: a name in the header, a number from 1, or NULL if the file must have one column. */
hop_status table_open_column(hop_scope *scope, const char *path, const char *column, table **in);

/* Moves to the next row. False at the end and after a failure: see the scope's status. */
bool table_next(table *in);

/* The field that `option` (such as "--link-class") names, by its header or its number from 1. */
hop_status table_find_column(const table *in, const char *option, const char *column,
                             size_t *field);

/* The comments above the first row, each with its mark and newline. */
const char *table_comments(const table *in);

/* How many fields the header names, and its name for one; "" if there is none. Without a header,
 * the last of those comments serves if it has a word for each field, as numpy and SNAP write it. */
size_t table_headings(const table *in);
const char *table_heading(const table *in, size_t field);

/* The first field with that heading, in any letter case, or else `otherwise`. */
size_t table_field_headed(const table *in, const char *heading, size_t otherwise);

/* The getters fail on a field that is missing or empty. */
hop_status table_text(const table *in, size_t field, const char **text);
hop_status table_signed(const table *in, size_t field, int64_t *value);
hop_status table_unsigned(const table *in, size_t field, uint64_t *value);
hop_status table_real(const table *in, size_t field, double *value); /* infinities, and no NaN */

/* Fails with "PATH:LINE: message". */
hop_status table_fail(const table *in, const char *format, ...) HOP_PRINTF(2);

/* "PATH:LINE", for topology_parse_node. It lasts until the next call. */
const char *table_where(const table *in);

#endif
