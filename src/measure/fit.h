/* Fits a cost model to the records of `bench`. Nothing here is collective. */
#ifndef MEASURE_FIT_H
#define MEASURE_FIT_H

#include "io/results.h"
#include "measure/cost_model.h"

typedef struct timing {
    const char *function; /* lasts as long as its row */
    link_kind links;
    uint64_t steps, critical_words;
    double seconds;
    bool is_stream; /* then the time is that between two messages, and no step's */
} timing;

/* False for any but a verified record of `bench` in which something moved. */
bool timing_from_row(const result_row *row, timing *out);

/* Fits to the timings of one kind of link among the rows, but for streams. False, and no model,
 * unless they have two clearly different sizes. */
bool fit_model(row_list rows, link_kind links, cost_model *out);

/* How far a model is off, as fractions of the measured times. */
typedef struct residuals {
    size_t count;
    double median, largest;
} residuals;

/* Sorts the errors. */
residuals residuals_of(double *errors, size_t count);

/* Over the timings of the model's kind of link. */
hop_status fit_residuals(hop_scope *scope, const cost_model *model, row_list rows, residuals *out);

#endif
