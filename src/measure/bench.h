/* Timed communication: one record for each size. */
#ifndef MEASURE_BENCH_H
#define MEASURE_BENCH_H

#include "run/driver.h"

extern const hop_option bench_options[];

/* Whether an option has no use in the benchmark of a function, or for NULL of any. */
bool bench_refuses(const hop_algorithm *function, const hop_option *option);

typedef struct bench_request {
    run_request run; /* with bench_options among its options */
    bool validate_only;
    /* Collective. The record lasts only for the call. */
    hop_status (*emit)(const void *user, const record *result);
    const void *user;
} bench_request;

/* Collective. */
hop_status bench_execute(const bench_request *request);

#endif
