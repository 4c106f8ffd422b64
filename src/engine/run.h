/* The run, as the engine and the driver see it. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include <hopstep/ranks.h>

#include "base/catalog.h"
#include "base/options.h"
#include "engine/network.h"

struct hop_run {
    const hop_algorithm *algorithm;
    const hop_options *options; /* in which a name means the global option, if there is one */
    hop_options algorithm_options;
    const catalog *catalog;
    network network;
    record record, result; /* the second is a group of the first */
    enum { IN_PLAN, IN_RUN, IN_OTHER_STAGES } stage;
    double divided_bytes, replicated_bytes, one_ranks_bytes;
    uint64_t digest; /* this rank's terms */
    hop_time expected_steps, lower_steps;
    first_failure noted; /* by hop_run_note_failure */
    bool rejected;
    char rejection[MESSAGE_SIZE];  /* why the answer is wrong */
    char faults_met[MESSAGE_SIZE]; /* see faults_recount */
};

typedef enum run_need { NEEDS_PLACEMENT, NEEDS_CLOCK, NEEDS_COLLECTIVES } run_need;

/* Fails in a stage that does not offer what a call needs. */
hop_status run_require(const hop_run *run, run_need need);

/* Collective. The ranks, for the services of input, output and checking. Fails in the `run` stage,
 * and if another rank has ended the stage instead. */
hop_status run_ranks(const hop_run *run, const comm **ranks);

/* Collective. Fails if any rank has failed in the stage, or has noted a failure. */
hop_status run_end_stage(hop_run *run);

#endif
