/* From records to a chart's series. Rows are records without nesting, as records_flatten gives. */
#ifndef OUTPUT_REPORT_MERGE_H
#define OUTPUT_REPORT_MERGE_H

#include "output/records.h"
#include "output/report/chart.h"

/* Flattens records, and adds topology.family and machine.nodes_per_rank. */
hop_status rows_from_records(hop_scope *scope, const json_t *records, flat_records *flat);
bool field_is_derived(const char *field);

bool rows_differ(const json_t *rows, const char *field);

/* False for a failed point of a sweep, and for a wrong answer. */
bool row_is_sound(const json_t *row);
size_t rows_unsound(const json_t *rows);

/* The sound rows that have an x and a number for y. After a failure of the scope, this and the
 * next may give a part of their answer, or NULL. */
json_t *rows_with(hop_scope *scope, const json_t *rows, const char *x, const char *y);

/* An object of arrays: the rows, grouped by their values of `fields`, an array. */
json_t *rows_grouped(hop_scope *scope, const json_t *rows, const json_t *fields);

/* Adds fields to plot->by until the rows of any one point differ only in their seeds. */
hop_status chart_separate(chart *plot, const json_t *rows);

/* What the y of a series is. */
typedef struct curve {
    const char *y;
    curve_style style;
    const char *low, *high; /* optional: fields with a single record's own interval */
    const char *hollow;     /* optional: a flag that makes the marker hollow */
} curve;

/* Adds a series for each group of rows by plot->by. Points are means, with Student's interval.
 * Curves that share their rows share their colours. */
hop_status chart_add(chart *plot, const json_t *rows, const curve *source);

#endif
