/* The run, as the built-in algorithms see it beyond the public header. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include <hopstep/ranks.h>

#include "base/catalog.h"
#include "base/options.h"
#include "engine/network.h"

/* Algorithms use the calls, not the fields. */
struct hop_run {
    const hop_algorithm *algorithm;
    const hop_options *options; /* in which a name means the global option, if there is one */
    hop_options algorithm_options;
    const catalog *catalog;
    network network;
    record record;
    bool on_links_only; /* in the `run` stage, where global collectives are refused */
    double divided_bytes, replicated_bytes, one_ranks_bytes;
    double passing_divided, passing_replicated; /* the part of those from run_expect_passing */
    uint64_t digest;                            /* this rank's terms */
    hop_time expected_steps, lower_steps;
    bool rejected;
    char rejection[MESSAGE_SIZE]; /* why the answer is wrong */
};

/* And for what one phase, or the check, takes and frees again: only the largest such counts. */
void run_expect_passing(hop_run *run, double divided, double replicated);

/* For fields that the hop_result calls cannot write. Only rank 0's is shown. */
const record *run_record(const hop_run *run);

const placement *run_placement(const hop_run *run);
const model *run_model(const hop_run *run);

/* Refuses a phase outside the `run` stage, where it would be neither timed nor safe. */
hop_status run_require_run_stage(const hop_run *run);

/* The ranks, for this layer's services of input, output and checking. Fails in the `run` stage. */
hop_status run_ranks(const hop_run *run, const comm **ranks);

/* Collective, and refused in the `run` stage: as comm_share. */
hop_status run_share(hop_run *run, void **bytes, size_t *size);

#endif
