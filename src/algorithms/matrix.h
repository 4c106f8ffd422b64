/* A matrix of finite reals that every rank knows: read from a table, or drawn. */
#ifndef ALGORITHMS_MATRIX_H
#define ALGORITHMS_MATRIX_H

#include <hopstep/table.h>

enum { MATRIX_MOST_ENTRIES = 1 << 24 };

typedef struct matrix {
    uint64_t rows, columns;
    const double *entries; /* row by row; NULL to draw whole numbers from -9 to 9 */
    hop_stream stream;
    struct {
        uint64_t top, left, rows, columns;
        double *entries;
    } drawn; /* a part that need not be drawn again */
} matrix;

/* Collective, from the `plan` stage on. With --column, only that one. */
hop_status matrix_read(hop_run *run, const char *path, matrix *read);

/* Likewise, a list of at most so many int64_t. */
hop_status integers_read(hop_run *run, const char *path, size_t most, hop_items *read);

/* Collective. Reads the two values of --input, which must fit as the factors of a product. A vector
 * that fits only the other way round is turned, with a warning. */
hop_status matrix_read_factors(hop_run *run, matrix *a, matrix *b);

/* Rejects the run unless this is the product's entry of that index, row by row. Its terms may have
 * been added in any order, unless it must be `exact`. */
void matrix_check_product(hop_run *run, const matrix *a, const matrix *b, uint64_t index,
                          double found, bool exact);

/* Draws the part `drawn` anew, from this row and column on. */
void matrix_draw_part(matrix *self, uint64_t top, uint64_t left);

/* 0 outside the matrix. */
double matrix_entry(const matrix *from, uint64_t row, uint64_t column);

#endif
