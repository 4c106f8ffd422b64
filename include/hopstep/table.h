/* An algorithm's input from a table, as people save them: see "Input files" in the manual. */
#ifndef HOPSTEP_TABLE_H
#define HOPSTEP_TABLE_H

#include <hopstep/algorithm.h>
#include <hopstep/vector.h>

/* A table at one of its rows. It is valid during one call of `read_item`. */
typedef struct hop_table hop_table;

/* Which ranks get an item. */
typedef enum hop_recipient {
    HOP_TO_ALL,  /* every rank gets every item; the table must have one */
    HOP_TO_NODE, /* an item begins with a hop_id: that node's rank, or none for HOP_NO_NODE */
    HOP_IN_TURN  /* the ranks take the items of HOP_TURN_ROWS rows in turn, from rank 0 on */
} hop_recipient;

enum { HOP_TURN_ROWS = 1 << 16 };

typedef struct hop_input {
    size_t size; /* sizeof(hop_input) */
    const char *path;
    /* For each field of a row, 1 to 64, the headings that it may have, as in {"time step", "node",
     * NULL}; the heading * lets it take a column that no other field has. A single field is also
     * chosen by the algorithm's option --column. NULL reads a matrix: each cell is then an item,
     * and is field 0. */
    const char *const *fields;
    /* Further fields, likewise, that a row has only if a heading or --columns gives them. */
    const char *const *optional_fields;
    const char *ignorable; /* the headings of numbers that cannot change the answer, or NULL */
    /* In place of `fields`: a row is a node and a list of any length, as in "4: {1, 2, 5}". Each
     * entry of the list is an item, with the node as field 0 and itself as field 1. */
    bool lists;
    /* With this, a table of two nodes and a value may be a matrix instead, whose cells are then
     * shown as such rows. Without labels its rows and columns are so many first terminals. */
    hop_id matrix_side;
    bool unordered; /* a row's position means nothing, so an empty line is no lost value */

    hop_recipient recipient;
    size_t item_size;
    uint64_t most_items; /* 0 for any number */
    void *user;
    /* Called on rank 0, in the order of the file. NULL reads an int64_t. */
    hop_status (*read_item)(void *user, const hop_table *table, void *item);

    /* Optional, for a second format that is no table. If the first says so of the file's beginning,
     * the second gets each line, which it may change, and at the end NULL. It appends any number of
     * items. Both are called on rank 0. */
    bool (*is_no_table)(void *user, const char *beginning);
    hop_status (*read_line)(void *user, char *line, hop_vector *items);
} hop_input;

typedef struct hop_items {
    void *items; /* this rank's, in the order of the file and in the scope's memory */
    size_t count;
    uint64_t rows; /* of the whole table */
} hop_items;

/* Collective; for `setup`, and with HOP_TO_ALL for `plan` too. Rank 0 streams the file. What is
 * malformed or in doubt fails with HOP_BAD_INPUT and "PATH:LINE: cause". */
HOP_API hop_status hop_run_read(hop_run *run, const hop_input *input, hop_items *read);

/* For `plan`: the rows of a text file, judged by its size and its first lines; 0 for a pipe or a
 * file that cannot be read. Neither this nor any call below is collective. */
HOP_API double hop_table_likely_rows(const char *path);

/* A field of the row, from 0. They fail on a cell that is empty or of another kind. */
HOP_API hop_status hop_table_text(const hop_table *table, size_t field, const char **text);
HOP_API hop_status hop_table_int(const hop_table *table, size_t field, int64_t *value);
HOP_API hop_status hop_table_count(const hop_table *table, size_t field, uint64_t *value);
HOP_API hop_status hop_table_real(const hop_table *table, size_t field, double *value); /* no NaN */
HOP_API hop_status hop_table_node(const hop_table *table, size_t field,
                                  const hop_topology *topology, hop_id *node);
HOP_API hop_status hop_table_terminal(const hop_table *table, size_t field,
                                      const hop_topology *topology, hop_id *node);

/* A bare number takes the unit that its heading ends with, as in time_us. Without one, a time
 * must be a whole number of steps. */
HOP_API hop_status hop_table_quantity(const hop_table *table, size_t field, hop_dimension dimension,
                                      hop_quantity *value);

HOP_API bool hop_table_has(const hop_table *table, size_t field);
HOP_API uint64_t hop_table_line(const hop_table *table); /* in the file, from 1 */

/* Fails with HOP_BAD_INPUT and "PATH:LINE: message". */
HOP_API hop_status hop_table_fail(const hop_table *table, const char *format, ...) HOP_PRINTF(2);

#endif
