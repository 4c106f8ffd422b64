/* Between the parts of the table reader: the steps that find a table's shape. */
#ifndef IO_SHAPE_H
#define IO_SHAPE_H

#include "io/table.h"

enum { PROFILED_COLUMNS = 64 };

/* What a table's reader remembers of the rows so far. */
struct table_progress {
    size_t next_row, next_comment; /* of the sample, which is read first */
    hop_vector joined;             /* of char: a row that spans lines */
    hop_vector plain;              /* of char: a number with a point for its comma */
    uint64_t first_line, first_value, last_row_line, last_line;
    uint64_t total_line, comma_line, point_line; /* of a row of totals; of each decimal mark */
    uint64_t unlabelled_rows;                    /* of a list: those with nothing but their value */
    bool last_is_unlabelled;
    size_t unused; /* the first column that held an unread cell */
    bool spoke_of_comment, spoke_of_total;
};

/* sample.c. The next line that is not empty, or NULL. */
hop_status table_next_line(hop_table *in, char **line, line_kind *kind);

/* Whether a cell is a number or a known name; a bit for each such cell of a row. */
bool table_is_value(const hop_table *in, const char *text);
uint64_t table_values_in(const hop_table *in, const cells *row);

/* headings.c. Gives each field its column, or NO_COLUMN, and returns how many have one. */
size_t headings_match(const cells *header, const char *const *fields, size_t *columns);
size_t heading_column(const cells *header, const char *names); /* the one best, or NO_COLUMN */
bool heading_has(const char *heading, const char *names);
bool heading_is_usual(const hop_table *in, const char *text); /* in an edge list */
size_t stem_length(const char *text); /* the "node" of "node 1", "node_a" and "node" */

static inline bool column_is_among(size_t column, const size_t *columns, size_t count)
{
    for (size_t field = 0; field < count; field++)
        if (columns[field] == column)
            return true;
    return false;
}

/* header.c. Takes titles and the header out of the sample. */
hop_status table_find_header(hop_table *in, const char *chosen);

/* columns.c. `chosen` is the user's list, or NULL. */
hop_status table_choose_columns(hop_table *in, const char *chosen);

/* Whether numbers in a column that is no field cannot change the answer. */
bool table_may_ignore(const hop_table *in, size_t column);

/* Whether a row has the heading that the user's list starts with. */
bool row_names_chosen(const cells *row, const char *chosen);

#endif
