#include "cli/explore.h"

#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "engine/trace.h"
#include "run/dry_run.h"

const hop_option explore_options[] = {
    {"explore", HOP_COUNT, "N", .least = 1,
     .help = "try N seeds from --seed on, and stop at the first that fails"},
    {0},
};

enum { REHEARSED_SEEDS = 8 }; /* the search for shared state takes far longer than a small run */

/* One seed's run. It has a scope of its own, so that many take no more memory than one. */
typedef struct trial {
    hop_scope scope;
    comm ranks;
    hop_options options;
    driver run;
} trial;

typedef struct exploration {
    const invocation *call;
    const run_request *request;
    uint64_t seeds, tried, seed;
    uint64_t first_outcome;
    bool varies; /* some seed's run was unlike the first's */
} exploration;

/* Without the options that cannot change the run, so that it is the same however that was done. */
static bool is_repeated(const hop_option *option)
{
    return option != explore_options &&
           (!option->unrecorded || strcmp(option->name, "plugin") == 0);
}

static const char *repeating_command(const exploration *self)
{
    const invocation *const call = self->call;
    const bool can_trace = hop_topology_nodes(self->request->topology) <= TRACE_MOST_NODES &&
                           !options_hides(call->options, "trace");
    return hop_format(call->scope, "hopstep run %s %s%s --seed %" PRIu64 "%s",
                      shell_word(call->scope, call->arguments[0]),
                      shell_word(call->scope, call->arguments[1]),
                      options_as_typed(call->options, is_repeated), self->seed,
                      can_trace ? " --trace failure.txt" : "");
}

static hop_status try_seed(const exploration *self, trial *attempt)
{
    HOP_TRY(options_copy(&attempt->scope, self->call->options, &attempt->options));
    options_value(&attempt->options, "seed")->count = self->seed;
    run_request request = *self->request;
    request.ranks = &attempt->ranks;
    request.options = &attempt->options;
    request.skips_rehearsal = self->tried > REHEARSED_SEEDS;
    HOP_TRY(driver_plan(&attempt->run, &request));
    if (self->call->validate_only)
        return HOP_OK;
    HOP_TRY(driver_setup(&attempt->run));
    HOP_TRY(driver_execute(&attempt->run));
    HOP_TRY(driver_finish(&attempt->run));
    return driver_verdict(&attempt->run);
}

static hop_status report_failure(const exploration *self, trial *attempt)
{
    hop_scope *const scope = self->call->scope;
    const record *const out = &attempt->run.run.record;
    const char *const reason = hop_format(scope, "%s", attempt->scope.message);
    const char *const repeat = repeating_command(self);
    HOP_TRY(scope->status);
    attempt->scope.status = HOP_OK; /* the record is in that scope */
    record_count(out, "result.failing_seed", self->seed);
    record_text(out, "result.failure", reason);
    record_text(out, "result.repeat", repeat);
    HOP_TRY(invocation_emit(self->call, out));
    /* Half a command would be worse than none. */
    const bool fits = strlen(reason) + strlen(repeat) + 64 < MESSAGE_SIZE;
    return hop_fail(scope, HOP_FAILED, "with seed %" PRIu64 ", %s; to repeat it: %s", self->seed,
                    reason, fits ? repeat : "see result.repeat");
}

/* Ends the exploration after a failure and after the last seed. */
static hop_status judge(exploration *self, trial *attempt)
{
    const hop_run *const run = &attempt->run.run;
    const hop_status status = comm_agree(&attempt->ranks);
    if (status != HOP_OK && (status != HOP_FAILED || !run->record.root))
        return hop_fail(self->call->scope, status, "%s", attempt->scope.message);
    if (self->call->validate_only)
        return HOP_OK;
    const uint64_t outcome =
        run->digest + hop_hash(run->network.cost.steps, run->network.cost.packets);
    self->first_outcome = self->tried == 1 ? outcome : self->first_outcome;
    self->varies |= outcome != self->first_outcome;
    if (status == HOP_OK && self->tried < self->seeds)
        return hop_progress(self->call->scope, "exploring", (double)self->tried,
                            (double)self->seeds);
    options_record(self->call->options, explore_options, false, &run->record);
    record_count(&run->record, "result.seeds_tried", self->tried);
    if (status != HOP_OK)
        return report_failure(self, attempt);
    if (self->seeds > 1 && !self->varies)
        hop_warn(self->call->scope, "every seed gave the same run; --jitter varies its timing");
    record_set(&run->record, "result.failing_seed", json_null());
    return invocation_emit(self->call, &run->record);
}

hop_status explore_seeds(const invocation *call, const run_request *request)
{
    HOP_TRY(options_refuse(call->options, "output link-loads-file trace timeline predict dry-run",
                           "with --explore, which makes many runs"));
    HOP_TRY(dry_run_refuse_options(call->options));
    if (options_hides(call->options, "seed"))
        HOP_TRY(options_refuse(call->options, "explore", "to an algorithm with its own --seed"));
    exploration self = {call, request, .seed = hop_option_count(call->options, "seed"),
                        .seeds =
                            call->validate_only ? 1 : hop_option_count(call->options, "explore")};
    for (; self.tried++ < self.seeds; self.seed++) {
        HOP_TRY(comm_agree(call->ranks));
        trial attempt = {.scope.bound = call->scope->bound, .ranks = *call->ranks};
        attempt.ranks.scope = &attempt.scope;
        if (self.tried == 1)
            attempt.scope.listener = call->scope->listener;
        const hop_status tried = try_seed(&self, &attempt);
        if (tried != HOP_OK) /* with a message, should its cause have given none */
            hop_fail(&attempt.scope, tried, "%s failed", call->algorithm->name);
        const hop_status status = judge(&self, &attempt);
        scope_close(&attempt.scope);
        HOP_TRY(status);
    }
    return HOP_OK;
}
