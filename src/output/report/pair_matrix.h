/* The pairs of `bench link --all-pairs`, as a matrix. */
#ifndef OUTPUT_REPORT_PAIR_MATRIX_H
#define OUTPUT_REPORT_PAIR_MATRIX_H

#include <stdio.h>

#include "io/rows.h"

/* An <svg> element, for a row that has time.pairs. */
hop_status pair_matrix_write(hop_scope *scope, FILE *out, const result_row *row);

#endif
