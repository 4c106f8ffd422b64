#include "engine/run.h"

#include <math.h>
#include <stdio.h>

const hop_algorithm *hop_run_algorithm(const hop_run *run)
{
    return run->algorithm;
}

hop_scope *hop_run_scope(const hop_run *run)
{
    return run->network.scope;
}

const hop_topology *hop_run_topology(const hop_run *run)
{
    return run->network.topology;
}

const hop_options *hop_run_options(const hop_run *run)
{
    return &run->algorithm_options;
}

const void *hop_run_user(const hop_run *run)
{
    return run->algorithm->user;
}

hop_stream hop_run_stream(const hop_run *run, const char *purpose)
{
    return hop_stream_for(run->network.seed, purpose);
}

hop_status hop_run_refuse_option(const hop_run *run, const char *names, const char *when)
{
    HOP_TRY(options_refuse(hop_run_options(run), names, when));
    char name[64];
    for (int length; sscanf(names, "%63s%n", name, &length) == 1; names += length)
        json_object_del(json_at(run->record.root, "options"), name);
    return HOP_OK;
}

void hop_run_omit_option(hop_run *run, const char *name)
{
    json_object_del(json_at(run->record.root, "options"), name);
}

size_t hop_run_local_nodes(const hop_run *run)
{
    const size_t count = run->network.placement.local_count;
    return count > 0 || run_require(run, NEEDS_PLACEMENT) == HOP_OK ? count : 0;
}

hop_id hop_run_local_node(const hop_run *run, size_t index)
{
    const placement *const where = &run->network.placement;
    return index < where->local_count ? placement_node(where, index) : HOP_NO_NODE;
}

size_t hop_run_local_index(const hop_run *run, hop_id node)
{
    const placement *const where = &run->network.placement;
    if (node - where->first < where->width)
        return node - where->first;
    if (node >= where->nodes || run_require(run, NEEDS_PLACEMENT) != HOP_OK)
        return HOP_NOT_LOCAL;
    const location at = placement_search(where, node);
    return at.rank == where->rank ? at.index : HOP_NOT_LOCAL;
}

void hop_run_expect_memory(hop_run *run, double divided, double replicated)
{
    run->divided_bytes += divided;
    run->replicated_bytes += replicated;
}

void hop_run_expect_on_one_rank(hop_run *run, double bytes)
{
    run->one_ranks_bytes += bytes;
}

void hop_run_reject(hop_run *run, const char *format, ...)
{
    if (run->rejected)
        return;
    run->rejected = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->rejection, sizeof run->rejection, format, arguments);
    va_end(arguments);
}

void hop_run_digest(hop_run *run, uint64_t index, hop_word value)
{
    run->digest += hop_hash(index, value);
}

void hop_result_int(hop_run *run, const char *name, int64_t value)
{
    record_set(&run->result, name, json_integer(value));
}

void hop_result_count(hop_run *run, const char *name, uint64_t value)
{
    record_count(&run->result, name, value);
}

void hop_result_real(hop_run *run, const char *name, double value)
{
    record_real(&run->result, name, value);
}

void hop_result_text(hop_run *run, const char *name, const char *value)
{
    record_text(&run->result, name, value);
}

void hop_result_flag(hop_run *run, const char *name, bool value)
{
    record_flag(&run->result, name, value);
}

void hop_result_null(hop_run *run, const char *name)
{
    record_set(&run->result, name, json_null());
}

void hop_result_ints(hop_run *run, const char *name, const int64_t *values, size_t count)
{
    json_t *const list = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(hop_run_scope(run), list, json_integer(values[i]));
    record_set(&run->result, name, list);
}

static json_t *list_of_reals(hop_scope *scope, const double *values, size_t count)
{
    json_t *const list = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(scope, list, isfinite(values[i]) ? json_real(values[i]) : json_null());
    return list;
}

void hop_result_reals(hop_run *run, const char *name, const double *values, size_t count,
                      size_t width)
{
    hop_scope *const scope = hop_run_scope(run);
    json_t *const list = width > 1 ? json_array() : list_of_reals(scope, values, count);
    for (size_t i = 0; width > 1 && i < count; i++)
        json_push(scope, list, list_of_reals(scope, values + i * width, width));
    record_set(&run->result, name, list);
}

void hop_run_bounds(hop_run *run, hop_time expected_steps, hop_time lower_steps)
{
    run->expected_steps = expected_steps;
    run->lower_steps = lower_steps;
}

void hop_run_expect_steps(hop_run *run, hop_time steps)
{
    run->network.progress.steps = steps == HOP_UNKNOWN ? 0 : steps;
}

void hop_run_progress(hop_run *run, double done, double total)
{
    run->network.progress.done = done;
    run->network.progress.total = total;
}

const void *hop_run_choose(hop_run *run, hop_kind kind, const char *option)
{
    const char *const text = hop_option_text(hop_run_options(run), option);
    suggestion name = {.typed = text ? text : ""};
    const void *const descriptor = catalog_find(run->catalog, kind, &name);
    if (!descriptor)
        hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                 "--%s: there is no %s '%s'%s; `hopstep list` has them all", option,
                 catalog_noun(kind), name.typed, name.hint);
    return descriptor;
}

const void *hop_run_descriptor(const hop_run *run, hop_kind kind, size_t index)
{
    return catalog_at(run->catalog, kind, index);
}

hop_cost hop_run_cost(const hop_run *run)
{
    return run->network.cost;
}

hop_time hop_run_now(const hop_run *run)
{
    return run->network.now;
}

hop_status hop_run_require_plain_model(const hop_run *run, const char *what)
{
    if (model_is_plain(&run->network.model))
        return HOP_OK;
    return hop_fail(
        hop_run_scope(run), HOP_BAD_INPUT,
        "%s runs by the clock, so it needs links that take one step each: it takes no "
        "delay, bandwidth, --overhead, --jitter, --ports one, --reliable or faults during the run",
        what);
}

hop_status run_require(const hop_run *run, run_need need)
{
    const char *mistake = NULL;
    if (need == NEEDS_PLACEMENT && run->stage == IN_PLAN)
        mistake = "needs the nodes' ranks or distances in its plan stage; do that in setup";
    else if (need == NEEDS_CLOCK && run->stage != IN_RUN)
        mistake = "starts a phase outside its run stage";
    else if (need == NEEDS_COLLECTIVES && run->stage == IN_RUN)
        mistake = "calls a global collective in its run stage, where data may only move on links; "
                  "do that in setup or check";
    return mistake
               ? hop_fail(hop_run_scope(run), HOP_FAILED, "%s %s", run->algorithm->name, mistake)
               : HOP_OK;
}
