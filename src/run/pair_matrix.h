/* A matrix in place of a table of FROM TO VALUE. Nothing here is collective. */
#ifndef RUN_PAIR_MATRIX_H
#define RUN_PAIR_MATRIX_H

#include "io/table.h"

/* Opens the file with the layout of such a table, or as a matrix if its first rows look like one.
 * The table then has no `layout.fields`. */
hop_status pair_matrix_open(const input_file *file, const table_layout *pairs, hop_id side,
                            hop_table **table);

/* Shows each cell of the current row that is not empty as a row of three fields. Where the matrix
 * has no labels, its rows and columns are the first `side` terminals. */
hop_status pair_matrix_read_row(const hop_table *in, const hop_topology *topology, hop_id side,
                                hop_status (*read)(void *user, const hop_table *row), void *user);

/* After the last row: refuses a matrix without labels that has too few. */
hop_status pair_matrix_close(const hop_table *in, hop_id side);

#endif
