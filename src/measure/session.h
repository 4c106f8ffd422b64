/* One size of a benchmark, in a scope of its own. Calls are collective unless they say otherwise.
 */
#ifndef MEASURE_SESSION_H
#define MEASURE_SESSION_H

#include "measure/link_kind.h"
#include "run/driver.h"

/* One size of a benchmark. */
typedef struct trial {
    uint32_t words;
    uint64_t warmup, iterations;
    bool keeps_samples;
} trial;

typedef struct session {
    const run_request *request;
    hop_status (*emit)(const void *user, const record *result); /* which lasts only for the call */
    const void *user;
    const comm *ranks;
    hop_options options; /* the request's, and `words` */
    trial size;
    driver run;
} session;

/* Does some work in a new scope, whose memory and communicators end with it and whose failure
 * becomes that of the outer one. */
hop_status in_own_scope(const comm *outer, hop_status (*work)(const comm *ranks, void *user),
                        void *user);

typedef struct timed_operation {
    void *user;
    /* Untimed, after the warm-up: undoes its results, so that the check sees the timed runs'. */
    void (*reset)(void *user);
    hop_status (*run)(void *user); /* NULL on a rank that only looks on */
    bool paces_itself;             /* needs no barrier between runs */
    unsigned repeats;              /* of what is measured in one run; at least 1 */
} timed_operation;

/* A sample is the time of the slowest rank. `figures` is a new object for the record's `time`,
 * which the scope releases. */
hop_status sample_operation(const comm *ranks, const trial *size, const timed_operation *operation,
                            json_t **figures);

/* Not collective. Starts a record of `bench` from that of the run in which it worked. */
hop_status trial_record(const record *run, const trial *size, json_t *figures, record *out);

/* Each takes a run that is set up, emits its records, and fails if the data came out wrong. */
hop_status session_time_links(session *bench);
hop_status session_time_function(session *bench);

#endif
