#include <string.h>

#include "cli/command.h"
#include "cli/explore.h"
#include "cli/methods.h"
#include "cli/signals.h"
#include "measure/cost_model.h"
#include "output/records.h"
#include "output/trace/trace_files.h"
#include "run/dry_run.h"
#include "run/guard.h"

static const hop_option predict_options[] = {
    {"predict", HOP_INPUT_FILE, "MODEL",
     .help = "add the time on a machine built of the links that `fit` has modelled"},
    {0},
};

static hop_status estimate(const invocation *call, driver *run, const run_request *request)
{
    HOP_TRY(options_refuse(call->options, "predict trace timeline", "with --dry-run"));
    HOP_TRY(dry_run(run, request));
    return call->validate_only ? HOP_OK : invocation_emit(call, &run->run.record);
}

/* The trace of a deadlock is the one most wanted, so the failure waits until that is written. */
static hop_status fail_with_trace(const invocation *call, const driver *run)
{
    hop_scope *const scope = call->scope;
    if (comm_agree(call->ranks) != HOP_FAILED || !hop_option_given(call->options, "trace"))
        return scope->status;
    char reason[MESSAGE_SIZE];
    scope_take_failure(scope, reason);
    trace_files_write(run, reason);
    HOP_TRY(comm_agree(call->ranks));
    return hop_fail(scope, HOP_FAILED, "%s", reason);
}

/* A cost model takes each step for the hop of a whole packet. */
static hop_status check_prediction(const hop_options *options, const network *net)
{
    const link_timing *const timing = &net->model.timing;
    return timing->physical || timing->has_bandwidth || net->flow.buffer > 0
               ? options_refuse(options, "predict",
                                "with bandwidths, times in seconds or flow control, where a step "
                                "is not a packet's hop")
               : HOP_OK;
}

static hop_status perform(const invocation *call, driver *run, const run_request *request)
{
    const char *const model_file =
        call->ranks->rank == 0 ? hop_option_text(call->options, "predict") : NULL;
    cost_model links;
    if (model_file)
        HOP_TRY(cost_model_read(call->scope, model_file, &links));
    HOP_TRY(dry_run_refuse_options(call->options));
    HOP_TRY(driver_plan(run, request));
    HOP_TRY(check_prediction(call->options, &run->run.network));
    HOP_TRY(trace_files_check(run));
    if (call->validate_only)
        return HOP_OK;
    HOP_TRY(driver_setup(run));
    if (driver_execute(run) != HOP_OK || driver_finish(run) != HOP_OK)
        return fail_with_trace(call, run);
    HOP_TRY(trace_files_write(run, NULL));
    if (model_file)
        cost_model_predict(&links, &run->run.record);
    HOP_TRY(invocation_emit(call, &run->run.record));
    return driver_verdict(run);
}

static hop_status run_on(const invocation *call, void *networks)
{
    run_request request = *(const run_request *)networks;
    request.ranks = call->ranks;
    request.options = call->options;
    if (hop_option_given(call->options, "explore"))
        return explore_seeds(call, &request);
    /* In the scope, since the scope's clean-ups may point into it. */
    driver *const run = hop_alloc(call->scope, 1, sizeof *run);
    if (!run)
        return HOP_NO_RESOURCE;
    return hop_option_given(call->options, "dry-run") ? estimate(call, run, &request)
                                                      : perform(call, run, &request);
}

static hop_status execute(const invocation *call)
{
    run_request request = {
        .ranks = call->ranks,
        .algorithm = call->algorithm,
        .options = call->options,
        .catalog = call->catalog,
        .owns_signals = signals_are_ours(),
    };
    HOP_TRY(topology_load_pair(&call->loader, call->arguments[1], &request.topology,
                               hop_option_text(call->options, "on"), &request.host));
    return each_method(call, request.topology, run_on, &request);
}

/* A table of methods needs their names only once. */
static hop_status print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *const result = json_at(json_array_get(records, i), "result");
        if (json_object_get(result, "quickest")) {
            json_object_del(result, "method");
            json_object_del(result, "schedule");
        }
    }
    return records_print_text(scope, out, records);
}

static bool refuses(const hop_algorithm *algorithm, const hop_option *option)
{
    return option_is_listed(option, run_options) && algorithm && !algorithm->write &&
           strcmp(option->name, "output") == 0;
}

HOP_BUILTIN const command run_command = {
    .name = "run",
    .arguments = "ALGORITHM TOPOLOGY",
    .summary = "run an algorithm, check its answer and report its cost",
    .help = "Runs an algorithm on an emulated network, checks its answer, and reports the exact "
            "cost in the model and the time that it took. All of the record outside `time` and "
            "`machine` is the same on any number of ranks.",
    .example = "run bitonic-sort hypercube:10",
    .options = trace_options,
    .more_options = (const hop_option *const[]){explore_options, guard_options, predict_options,
                                                dry_run_options, NULL},
    .takes_topology = true,
    .takes_algorithm = true,
    .refuses = refuses,
    .least_arguments = 2,
    .most_arguments = 2,
    .execute = execute,
    .print_text = print_text,
};
