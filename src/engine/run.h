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
    record record;
    bool on_links_only; /* in the `run` stage, where global collectives are refused */
    double divided_bytes, replicated_bytes, one_ranks_bytes;
    uint64_t digest; /* this rank's terms */
    hop_time expected_steps, lower_steps;
    first_failure noted; /* by hop_run_note_failure */
    bool rejected;
    char rejection[MESSAGE_SIZE]; /* why the answer is wrong */
};

/* Refuses a phase outside the `run` stage, where it would be neither timed nor safe. */
hop_status run_require_run_stage(const hop_run *run);

/* The ranks, for this layer's services of input, output and checking. Fails in the `run` stage. */
hop_status run_ranks(const hop_run *run, const comm **ranks);

#endif
