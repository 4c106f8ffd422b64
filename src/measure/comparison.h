/* Two files of records, point by point. */
#ifndef MEASURE_COMPARISON_H
#define MEASURE_COMPARISON_H

#include "io/results.h"

enum { OLD, NEW, SIDES };

typedef struct comparison {
    hop_scope *scope;
    results files[SIDES];
    double tolerance; /* a fraction */

    /* Arrays of objects, as the record's `result` has them; they last as long as the scope. */
    json_t *times, *changed_counts, *failed, *only_in[SIDES];
    size_t points, slower, quicker;
} comparison;

/* Completes a comparison of which the first three fields are set, and the others zero. */
hop_status compare_files(comparison *self);

#endif
