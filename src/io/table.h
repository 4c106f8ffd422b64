/* The reader of every table that users bring: keys, edge lists, pairs, maps, matrices.
 *
 * It streams. The first rows (sample.c) show the separator, the header (header.c) and the columns
 * to read (columns.c), by the rules in doc/input-files.md. Every row is then held to that shape.
 * What is in doubt fails with HOP_BAD_INPUT and "PATH:LINE: cause". Nothing is collective.
 *
 *     HOP_TRY(table_open(&file, &(table_layout){.fields = fields}, &in));
 *     while (table_next(in))
 *         HOP_TRY(hop_table_int(in, 0, &value));
 *     return scope->status;
 */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include <hopstep/table.h>

#include "base/text.h"
#include "io/cells.h"
#include "io/lines.h"

#define NO_COLUMN SIZE_MAX
enum { MOST_FIELDS = 64 }; /* in a layout */

/* What the caller expects. A column is a place in the file, and a field one that the caller reads.
 */
typedef struct table_layout {
    const char *const *fields;          /* as in hop_input; NULL for all columns */
    const char *const *optional_fields; /* as there */
    const char *ignorable;              /* as there */
    bool ignores_others;                /* no further column can change the answer */
    bool reads_others;                  /* the caller sees to them, and says which it did not use */
    bool unordered;
    bool has_labels; /* a first row with an empty corner is a header, whatever it holds */
    bool ragged;     /* rows have any length, and there is no header */

    const char *column; /* a column that the user has named in another option than --columns */
    /* The two fields are the ends of an edge, and any word may be a node. These are then the words
     * that begin usual headings of such a table. */
    const char *edge_headings;
    bool names_are_literal; /* a node may then be called like a heading */
    /* Optional: whether a word is data all the same, as the name of a known node is. */
    bool (*is_name)(const void *user, const char *text);
    const void *user;
} table_layout;

/* One of a table's first lines. */
typedef struct sample_row {
    uint64_t line;
    char *text;  /* as in the file */
    cells cells; /* cut from a copy */
} sample_row;

typedef enum header_choice { HEADER_UNSAID, HEADER_YES, HEADER_NO } header_choice;

struct hop_table {
    /* The current row. Its texts last until the next. */
    uint64_t line, rows; /* `rows` counts it too */
    cells row;
    const size_t *columns; /* of each field */
    size_t field_count;
    size_t optional_count; /* the fields after those, whose column may be NO_COLUMN */

    /* What the first lines have shown. */
    input_file file;
    table_layout layout;
    hop_vector sample;   /* of sample_row: those with cells, from the first of the data on */
    hop_vector comments; /* of sample_row: those that start with # or % */
    bool sample_is_all;
    char separator;
    size_t margin, width;     /* the columns before `margin` are empty, or number the rows */
    uint64_t value_columns;   /* a bit for each of the first 64 that holds numbers or known names */
    const sample_row *header; /* or NULL */
    header_choice header_choice;
    bool header_is_comment, header_is_guess, has_index;
    bool columns_are_named, columns_are_chosen; /* by the header or the user; by the user */
    bool weights_are_optional;                  /* numbers after the fields may be missing */

    line_reader *source;
    struct table_progress *progress;
};

hop_status table_open(const input_file *file, const table_layout *layout, hop_table **in);

/* The same in two steps, for a file that is open already. The first reads the sample. The second
 * may follow with another layout, if the sample shows a file of another kind. */
hop_status table_sample(const input_file *file, line_reader *source, const table_layout *layout,
                        hop_table **table);
hop_status table_start(hop_table *in, const table_layout *layout);

/* Moves to the next row. False at the end and after a failure: see the scope's status. */
bool table_next(hop_table *in);

/* The column that `option` (such as "--link-class") names, by its heading or its number from 1. */
hop_status table_find_column(const hop_table *in, const char *option, const char *name,
                             size_t *column);

/* A cell's text, or between semicolons a copy with a point for its decimal comma. The copy lasts
 * until the next call. */
hop_status table_with_decimal_point(const hop_table *in, const char **text);

/* The same for a time, size or rate, which there is refused if it looks like 2.000. */
hop_status table_quantity_text(const hop_table *in, const char **text);

/* The last word of a heading such as "time (us)" or "size_KiB", if it is a unit; else "". */
excerpt heading_unit(const char *heading, hop_dimension dimension);

/* Whether a bare number was rounded up to steps. In a file it mostly stands for seconds or ms. */
bool is_fraction_of_step(const char *text, hop_quantity value);

/* Whether a row has a heading for each of the layout's fields. */
bool row_names_fields(const hop_table *in, const cells *row);

/* "" if there is none. */
const char *table_heading(const hop_table *in, size_t column);

/* The first comment above the data that has this text, from there on; or NULL. */
const char *table_comment(const hop_table *in, const char *text);

/* As hop_table_fail, and a warning, for any line. */
hop_status table_fail_at(const hop_table *in, uint64_t line, const char *format, ...) HOP_PRINTF(3);
void table_warn_at(const hop_table *in, uint64_t line, const char *format, ...) HOP_PRINTF(3);

static inline sample_row *row_in(const hop_vector *rows, size_t index)
{
    return (sample_row *)rows->items + index;
}

#endif
