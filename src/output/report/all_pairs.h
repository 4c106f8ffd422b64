/* The pairs of `bench link --all-pairs`, as a matrix. */
#ifndef OUTPUT_REPORT_ALL_PAIRS_H
#define OUTPUT_REPORT_ALL_PAIRS_H

#include <stdio.h>

#include "io/rows.h"

/* An <svg> element, for a row that has time.pairs. */
hop_status all_pairs_write(hop_scope *scope, FILE *out, const result_row *row);

#endif
