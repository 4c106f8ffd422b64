/* One size of a benchmark, in a scope of its own. Calls are collective unless they say otherwise.
 */
#ifndef MEASURE_SESSION_H
#define MEASURE_SESSION_H

#include "measure/link_kind.h"
#include "run/driver.h"

/* One size of a benchmark. */
typedef struct trial {
    uint64_t bytes; /* of a value or message; 0 for an algorithm that runs as its options say */
    uint64_t warmup, iterations;
    bool keeps_samples;
} trial;

typedef struct session {
    const run_request *request;
    hop_status (*emit)(const void *user, const record *result); /* which lasts only for the call */
    const void *user;
    trial size;
    const char *size_option; /* "words" or "bytes": the algorithm's option that takes the size */
    uint64_t seed_offset;    /* added to --seed */

    const comm *ranks;
    hop_options options; /* the request's, with that size and seed */
    driver run;
} session;

/* Takes the run of a session, whose first group of fields is set, through its `plan` stage. */
hop_status session_plan(const comm *ranks, void *bench);
hop_status session_set_up(const comm *ranks, session *bench);

/* Of a run that is set up: EMULATED, or else the farthest that a link reaches. */
hop_status session_link_kind(const session *bench, link_kind *kind);

typedef struct timed_operation {
    void *user;
    /* Untimed, after the warm-up: undoes its results, so that the check sees the timed runs'. */
    void (*reset)(void *user);
    hop_status (*run)(void *user); /* NULL on a rank that only looks on */
    void (*prepare)(void *user);   /* NULL, or untimed before each run and its barrier */
    /* Needs no barrier between runs. A sample is then from the end of one run to that of the next,
     * so that no time passes unmeasured. */
    bool paces_itself;
    bool is_unclocked; /* this rank's samples are 0, since its peer's are better */
    unsigned repeats;  /* of what is measured in one run; at least 1 */
} timed_operation;

/* This rank's own samples, one for each iteration. */
hop_status take_samples(const comm *ranks, const trial *size, const timed_operation *operation,
                        double *samples);

/* From each rank's samples, which it spoils, to the figures of the slowest rank's: a new object for
 * the record's `time`, which the scope releases. */
hop_status figures_of(const comm *ranks, const trial *size, double *samples, json_t **figures);

/* Both of those. */
hop_status sample_operation(const comm *ranks, const trial *size, const timed_operation *operation,
                            json_t **figures);

/* Not collective. Starts a record of `bench` from that of the run in which it worked. */
hop_status trial_record(const session *bench, const record *run, json_t *figures, record *out);

#define NONBLOCKING_CALLS "MPI_Isend and MPI_Irecv"

/* Not collective. Says what was timed: the emulator, or these calls on such links. */
void record_timed(const record *out, link_kind kind, const char *calls);
const char *transport_calls(const hop_options *options);

/* Each takes a session as session_plan does, emits its records, and fails if the data came out
 * wrong: for link and bandwidth, link --all-pairs, exchange and the collectives, and all others. */
hop_status session_time_links(const comm *ranks, void *user);
hop_status session_time_all_pairs(const comm *ranks, void *user);
hop_status session_time_function(const comm *ranks, void *user);
hop_status session_time_algorithm(const comm *ranks, void *user);

#endif
