/* The driver: takes one algorithm through its stages, and writes the record. All collective. */
#ifndef RUN_DRIVER_H
#define RUN_DRIVER_H

#include "engine/run.h"
#include "run/io_nodes.h"
#include "run/timeline.h"
#include "topology/spec.h"

typedef struct run_request {
    const comm *ranks;
    const hop_algorithm *algorithm;
    const hop_topology *topology;
    const hop_topology *host;   /* of --on, or NULL */
    const hop_options *options; /* run_options, topology_options and the algorithm's own */
    const catalog *catalog;     /* or NULL */
    bool owns_signals;          /* so users' code is watched without being asked; see guard.h */
    bool skips_rehearsal;       /* since runs like this one have shown that nodes share no state */
} run_request;

/* Those that every algorithm takes: the seed, the output, the engine, the model's variants. */
extern const hop_option run_options[];

/* A run, with what the driver keeps between its stages. It must not move. */
typedef struct driver {
    run_request request;
    hop_run run;
    void *data;   /* the algorithm's */
    io_nodes *io; /* or NULL */
    struct {
        double setup, run, exchange, verify;
    } seconds;
    timeline_span *timeline; /* on rank 0, after a run with --timeline */
    size_t timeline_length;
} driver;

/* Checks the options and the memory. It does no long work, so it also serves to validate. */
hop_status driver_plan(driver *self, const run_request *request);

/* Its two halves. The first leaves the estimate in self->run; `what` opens the second's refusal. */
hop_status driver_estimate(driver *self, const run_request *request);
hop_status driver_require_memory(const driver *self, const char *what);

hop_status driver_setup(driver *self);
hop_status driver_execute(driver *self);

/* Checks the answer, writes the output files, and completes self->run.record. A wrong answer is
 * no failure here, so that its record can be shown before driver_verdict reports it. */
hop_status driver_finish(driver *self);
hop_status driver_verdict(const driver *self);

#endif
