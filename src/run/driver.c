#include "run/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "comm/hosts.h"
#include "comm/memory.h"
#include "engine/routes.h"
#include "graph/search.h"
#include "run/costs.h"
#include "run/guard.h"
#include "run/link_loads.h"
#include "run/networks.h"
#include "run/placing.h"

/* The fields in their order; most get their values later. */
static hop_status open_record(driver *self)
{
    const run_request *const request = &self->request;
    record *const out = &self->run.record;
    HOP_TRY(record_open(request->ranks->scope, "run", out));
    record_text(out, "algorithm", request->algorithm->name);
    options_record(request->options, request->algorithm->options, true, out);
    options_record(request->options, run_options, false, out);
    options_record(request->options, topology_options, false, out);
    record_set(out, "seed", json_sprintf("%" PRIu64, self->run.network.seed));
    topology_record(request->topology, out);
    record_flag(out, "verified", false);
    record_text(out, "digest", "");
    static const char *const groups[] = {"cost", "bounds", "result", "time", "machine"};
    for (size_t i = 0; i < HOP_COUNT_OF(groups); i++)
        record_set(out, groups[i], json_object());
    self->run.result = (record){out->scope, json_at(out->root, "result")};
    return out->scope->status;
}

hop_status driver_estimate(driver *self, const run_request *request)
{
    const hop_algorithm *const algorithm = request->algorithm;
    *self = (driver){
        .request = *request,
        .run = {.algorithm = algorithm,
                .options = request->options,
                .algorithm_options = options_of_algorithm(request->options),
                .catalog = request->catalog,
                .stage = IN_PLAN,
                .expected_steps = HOP_UNKNOWN,
                .lower_steps = HOP_UNKNOWN},
        .data = hop_alloc(request->ranks->scope, 1, algorithm->data_size),
    };
    if (!self->data)
        return HOP_NO_RESOURCE;
    const double start = seconds_now();
    HOP_TRY(networks_plan(request, &self->run));
    guard_plan(&self->run, request->owns_signals);
    HOP_TRY(open_record(self));
    if (!algorithm->write && hop_option_given(request->options, "output"))
        return hop_fail(request->ranks->scope, HOP_BAD_INPUT,
                        "--output does not apply to %s, which writes no data", algorithm->name);
    if (algorithm->plan)
        HOP_TRY(guard_stage(&self->run, self->data, "plan", algorithm->plan));
    HOP_TRY(run_end_stage(&self->run));
    HOP_TRY(io_nodes_plan(&self->run, &self->io));
    HOP_TRY(networks_finish_plan(request, &self->run));
    self->seconds.setup = seconds_now() - start;
    return HOP_OK;
}

hop_status driver_require_memory(const driver *self, const char *what)
{
    const comm *const ranks = self->request.ranks;
    const hop_run *const run = &self->run;
    /* Rank 0 stands for the one that will hold more, which is not yet known. */
    const double own = run->replicated_bytes + (ranks->rank == 0 ? run->one_ranks_bytes : 0);
    return memory_require(ranks, run->divided_bytes / ranks->size + own, what);
}

hop_status driver_plan(driver *self, const run_request *request)
{
    HOP_TRY(driver_estimate(self, request));
    const char *const what = hop_format(request->ranks->scope, "%s on %s", request->algorithm->name,
                                        request->topology->spec);
    return what ? driver_require_memory(self, what) : HOP_NO_RESOURCE;
}

hop_status driver_setup(driver *self)
{
    const run_request *const request = &self->request;
    const hop_algorithm *const algorithm = request->algorithm;
    const double start = seconds_now();
    if (algorithm->needs_connected)
        HOP_TRY(hop_topology_require_connected(request->ranks->scope, request->topology,
                                               algorithm->name));
    HOP_TRY(networks_open(request, &self->run));
    if (algorithm->setup)
        HOP_TRY(guard_stage(&self->run, self->data, "setup", algorithm->setup));
    if (self->io)
        HOP_TRY(io_nodes_take_input(self->io, self->data));
    HOP_TRY(run_end_stage(&self->run)); /* the ranks also start the run together */
    self->seconds.setup += seconds_now() - start;
    return HOP_OK;
}

static double planning_seconds(hop_run *run)
{
    const network *const guest = &run->network, *const physical = physical_network(run);
    return guest->planning_seconds + (physical != guest ? physical->planning_seconds : 0);
}

/* Ends the reason for a failure with the faults that the run has met, unless it does already. */
static void add_faults_met(const hop_run *run, char *reason)
{
    static const char opening[] = ". Faults met:";
    if (*run->faults_met && !strstr(reason, opening))
        text_append(reason, MESSAGE_SIZE, "%s%s", opening, run->faults_met + 1);
}

static hop_status with_faults_met(const hop_run *run, hop_status status)
{
    if (status == HOP_FAILED)
        add_faults_met(run, hop_run_scope(run)->message);
    return status;
}

/* A failure of the run stage waits until the ranks have compared what they met. */
static hop_status recount_faults(hop_run *run)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_status status = comm_agree(run->network.ranks);
    if (status != HOP_OK && status != HOP_FAILED)
        return status;
    char reason[MESSAGE_SIZE];
    scope_take_failure(scope, reason);
    *run->faults_met = '\0';
    HOP_TRY(faults_recount(&run->network, run->faults_met));
    if (run->network.host)
        HOP_TRY(faults_recount(physical_network(run), run->faults_met));
    if (status == HOP_OK)
        return routes_forget_outages(&run->network);
    return with_faults_met(run, hop_fail(scope, status, "%s", reason));
}

static hop_status run_phases(driver *self)
{
    if (self->io)
        HOP_TRY(io_nodes_send_input(self->io));
    HOP_TRY(guard_run(&self->run, self->data, self->request.skips_rehearsal));
    return self->io ? io_nodes_send_answer(self->io, self->data) : HOP_OK;
}

hop_status driver_execute(driver *self)
{
    hop_run *const run = &self->run;
    const bool keeps_timeline = hop_option_given(run->options, "timeline");
    if (keeps_timeline)
        HOP_TRY(timeline_begin(physical_network(run)));
    const double planned_before = planning_seconds(run), start = seconds_now();
    run->stage = IN_RUN;
    run->network.progress.is_shown = true;
    const hop_status status = run_phases(self);
    run->stage = IN_OTHER_STAGES;
    const double seconds = seconds_now() - start, planned = planning_seconds(run) - planned_before;
    self->seconds.run += seconds - planned;
    self->seconds.setup += planned;
    self->seconds.exchange = physical_network(run)->exchange.seconds;
    if (status != HOP_OK) /* with a message, should the algorithm have given none */
        hop_fail(hop_run_scope(run), status, "%s failed", run->algorithm->name);
    HOP_TRY(has_faults(run) ? recount_faults(run) : hop_run_scope(run)->status);
    if (keeps_timeline)
        HOP_TRY(timeline_end(physical_network(run), &self->timeline, &self->timeline_length));
    return hop_run_scope(run)->status;
}

static void reject_crashes(hop_run *run)
{
    const network *const net = &run->network;
    const outages *const down = &net->model.faults.down;
    for (size_t i = 0; i < down->count && !run->algorithm->judges_crashes; i++) {
        const hop_id node = down->items[i].one;
        if (hop_run_has_crashed(run, node) && hop_topology_is_terminal(net->topology, node))
            hop_run_reject(run, "node %s is down, and its part of the answer is lost",
                           hop_topology_name(net->topology, node).text);
    }
}

static hop_status check_answer(driver *self)
{
    hop_run *const run = &self->run;
    HOP_TRY(run_end_stage(run)); /* not in driver_execute, which benchmarks time */
    reject_crashes(run);
    HOP_TRY(guard_stage(run, self->data, "check", run->algorithm->check));
    return run_end_stage(run);
}

/* Gives all ranks the reason of the lowest one that rejects the answer, and the digest. */
static hop_status agree_on_verdict(hop_run *run)
{
    const comm *const ranks = run->network.ranks;
    uint64_t rejecter = run->rejected ? (uint64_t)ranks->rank : HOP_UNKNOWN;
    HOP_TRY(comm_reduce(ranks, HOP_MIN, &rejecter, 1));
    run->rejected = rejecter != HOP_UNKNOWN;
    if (run->rejected)
        HOP_TRY(comm_broadcast(ranks, (int)rejecter, run->rejection, sizeof run->rejection));
    if (run->rejected)
        add_faults_met(run, run->rejection);
    HOP_TRY(comm_reduce(ranks, HOP_SUM, &run->digest, 1));
    record_flag(&run->record, "verified", !run->rejected);
    record_set(&run->record, "digest", json_sprintf("%016" PRIx64, run->digest));
    return HOP_OK;
}

static hop_status record_time(const driver *self)
{
    static const char *const names[] = {"time.setup", "time.run", "time.exchange", "time.verify"};
    double seconds[] = {self->seconds.setup, self->seconds.run,
                        fmin(self->seconds.exchange, self->seconds.run), self->seconds.verify};
    HOP_TRY(comm_reduce_reals(self->request.ranks, HOP_MAX, seconds, HOP_COUNT_OF(seconds)));
    for (size_t i = 0; i < HOP_COUNT_OF(seconds); i++)
        record_real(&self->run.record, names[i], seconds[i]);
    return HOP_OK;
}

static hop_status record_machine(hop_run *run)
{
    HOP_TRY(hosts_record(run->network.ranks, &run->record));
    record_text(&run->record, "machine.engine", run->network.ran_fast ? "fast" : "reference");
    record_text(&run->record, "machine.transport", hop_option_text(run->options, "transport"));
    HOP_TRY(placing_record(physical_network(run), &run->record));
    return HOP_OK;
}

static hop_status write_answer(hop_run *run, void *data)
{
    return run->algorithm->write(run, data, hop_option_text(run->options, "output"));
}

static hop_status write_outputs(driver *self)
{
    hop_run *const run = &self->run;
    const char *const loads = hop_option_text(run->options, "link-loads-file");
    if (hop_option_given(run->options, "output") && !run->rejected)
        HOP_TRY(guard_stage(run, self->data, "write", write_answer));
    HOP_TRY(run_end_stage(run));
    return loads ? link_loads_write(run, physical_network(run), loads) : HOP_OK;
}

hop_status driver_finish(driver *self)
{
    hop_run *const run = &self->run;
    const double start = seconds_now();
    exchange_free_buffers(&physical_network(run)->exchange);
    HOP_TRY(with_faults_met(run, check_answer(self)));
    HOP_TRY(agree_on_verdict(run));
    self->seconds.verify = seconds_now() - start;
    HOP_TRY(write_outputs(self));
    HOP_TRY(costs_record(run));
    HOP_TRY(record_time(self));
    HOP_TRY(record_machine(run));
    return comm_agree(self->request.ranks);
}

hop_status driver_verdict(const driver *self)
{
    if (!self->run.rejected)
        return HOP_OK;
    return hop_fail(hop_run_scope(&self->run), HOP_FAILED, "the check of %s failed: %s",
                    self->run.algorithm->name, self->run.rejection);
}
