/* From rows to a chart's series. */
#ifndef OUTPUT_REPORT_MERGE_H
#define OUTPUT_REPORT_MERGE_H

#include "io/results.h"
#include "output/report/chart.h"

/* A set of `flaw`. */
unsigned row_flaws(const result_row *row);

typedef struct row_tally {
    size_t failed, flawed;
} row_tally;

row_tally rows_tally(row_list rows);

/* The rows that a chart of y against x shows: they did not fail, and have an x and a number for y.
 * A flawed run may have null instead. `items` is for hop_free; after a failure there are none. */
row_list rows_with(hop_scope *scope, row_list rows, const char *x, const char *y);

/* What is true of a network is the same in all its runs. If y is such a field, and each point has
 * one network, this keeps one row for each point, at the front of the list. */
row_list rows_once_per_network(const chart *plot, row_list rows);

/* Adds fields to plot->by until the rows of any one point differ only in their seeds. */
hop_status chart_separate(chart *plot, row_list rows);

/* What the y of a series is. */
typedef struct curve {
    const char *y;
    curve_style style;
    const char *low, *high; /* optional: fields with a single record's own interval */
} curve;

/* Adds a series for each group of rows by plot->by. Points are means, with Student's interval.
 * Curves that share their rows share their colours. */
hop_status chart_add(chart *plot, row_list rows, const curve *source);

#endif
