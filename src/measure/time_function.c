/* Times an exchange or a collective: directly where each rank has one node, and otherwise as the
 * emulator runs it. */
#include <hopstep/bits.h>

#include "algorithms/collectives/values.h"
#include "comm/native.h"
#include "measure/direct.h"
#include "measure/direct_rounds.h"
#include "measure/functions.h"
#include "measure/session.h"

typedef struct subject {
    driver *run;
    collective *collective; /* NULL for an exchange */
    const value_arrays *values;
    direct_schedule schedule; /* empty but for a direct run of whole values */
    const char *timed;        /* the calls */
} subject;

static void reset_outputs(void *user)
{
    const subject *const self = user;
    values_spoil_outputs(self->values, self->schedule.words);
    direct_keep_own(&self->schedule);
}

/* The cost that stays is that of the last run. */
static hop_status run_emulated(void *user)
{
    const subject *const self = user;
    network *const net = &self->run->run.network;
    net->cost = (hop_cost){0};
    net->now = 0;
    return driver_execute(self->run);
}

static hop_status run_direct(void *user)
{
    direct_run(&((const subject *)user)->schedule);
    return HOP_OK;
}

typedef struct native_subject {
    native_job job;
    const value_arrays *values;
} native_subject;

static void reset_native(void *user)
{
    const native_subject *const self = user;
    values_spoil_outputs(self->values, (size_t)self->job.words);
    native_keep_own(&self->job);
}

static hop_status run_native(void *user)
{
    native_run(&((const native_subject *)user)->job);
    return HOP_OK;
}

static native_call native_call_for(const hop_algorithm *function)
{
    static const char *const names[] = {
        [NATIVE_BROADCAST] = "broadcast", [NATIVE_REDUCE] = "reduce",
        [NATIVE_SCATTER] = "scatter",     [NATIVE_GATHER] = "gather",
        [NATIVE_ALLGATHER] = "allgather", [NATIVE_REDUCE_SCATTER] = "reduce-scatter",
        [NATIVE_ALLTOALL] = "alltoall",   [NATIVE_ALLREDUCE] = "allreduce",
        [NATIVE_SCAN] = "scan",
    };
    native_call call = NATIVE_BROADCAST;
    while (call < NATIVE_EXCHANGE && strcmp(names[call], function->name) != 0)
        call++;
    return call;
}

static hop_status open_native(session *bench, const subject *self, native_job *job)
{
    const hop_topology *const topology = bench->run.request.topology;
    const hop_id node = hop_run_local_node(&bench->run.run, 0);
    int *const neighbors = hop_alloc(bench->ranks->scope, topology->ports, sizeof *neighbors);
    if (!neighbors)
        return HOP_NO_RESOURCE;
    *job = (native_job){.call = native_call_for(bench->run.request.algorithm),
                        .node = (int)node,
                        .root = self->collective ? (int)self->collective->root : 0,
                        .op = self->schedule.op,
                        .words = (int)self->schedule.words,
                        .input = self->values->inputs,
                        .output = self->values->outputs,
                        .neighbors = neighbors};
    for (hop_port port = 0; port < topology_ports(topology, node); port++)
        if (topology_neighbor(topology, node, port) != HOP_NO_NODE)
            neighbors[job->degree++] = (int)topology_neighbor(topology, node, port);
    return native_open(bench->ranks, job);
}

/* The library's answer is checked like ours, and a rejection stands. */
static hop_status time_native(session *bench, const subject *self, json_t **figures)
{
    hop_run *const run = &bench->run.run;
    native_subject *const native = hop_alloc(bench->ranks->scope, 1, sizeof *native);
    if (!native)
        return HOP_NO_RESOURCE;
    native->values = self->values;
    HOP_TRY(open_native(bench, self, &native->job));
    const timed_operation operation = {native, reset_native, run_native, .repeats = 1};
    HOP_TRY(sample_operation(bench->ranks, &bench->size, &operation, figures));
    HOP_TRY(run->algorithm->check(run, bench->run.data));
    run->digest = 0;
    return HOP_OK;
}

static hop_status time_emulator(session *bench, subject *self, json_t **figures)
{
    const timed_operation operation = {self, reset_outputs, run_emulated, .repeats = 1};
    HOP_TRY(scope_cache_blocks(bench->ranks->scope));
    return sample_operation(bench->ranks, &bench->size, &operation, figures);
}

static hop_status time_values(session *bench, subject *self, json_t **figures)
{
    const timed_operation operation = {self, reset_outputs, run_direct, .repeats = 1};
    HOP_TRY(direct_rehearse(&bench->run, self->values,
                            self->collective ? &self->collective->namer : NULL, &self->schedule));
    self->timed = transport_calls(&bench->options);
    return sample_operation(bench->ranks, &bench->size, &operation, figures);
}

static hop_status time_rounds(session *bench, json_t **figures)
{
    timed_operation operation;
    HOP_TRY(driver_execute(&bench->run));
    HOP_TRY(direct_rounds_open(bench, &operation));
    HOP_TRY(sample_operation(bench->ranks, &bench->size, &operation, figures));
    direct_rounds_end(&operation);
    return HOP_OK;
}

static hop_status time_segments(session *bench, const subject *self, json_t **figures)
{
    message_list list;
    uint64_t unused = 0;
    const timed_operation operation = {&list, messages_spoil, messages_exchange, .repeats = 1};
    values_spoil_outputs(self->values, self->schedule.words);
    HOP_TRY(direct_trace_messages(&bench->run, &list));
    HOP_TRY(sample_operation(bench->ranks, &bench->size, &operation, figures));
    return messages_check(&list, &unused);
}

static hop_status time_subject(session *bench, subject *self, link_kind kind, json_t **figures)
{
    if (kind == EMULATED)
        return time_emulator(bench, self, figures);
    if (self->collective && self->collective->described)
        return time_rounds(bench, figures);
    return self->collective && self->collective->parts > 1 ? time_segments(bench, self, figures)
                                                           : time_values(bench, self, figures);
}

static subject subject_of(session *bench)
{
    subject self = {.run = &bench->run,
                    .schedule.words = bench->size.bytes / sizeof(hop_word),
                    .timed = NONBLOCKING_CALLS};
    if (bench->run.request.algorithm == bench_functions[EXCHANGE_FUNCTION]) {
        self.values = &((const neighbor_exchange *)bench->run.data)->values;
        return self;
    }
    self.collective = bench->run.data;
    self.values = &self.collective->values;
    self.schedule.op = self.collective->op;
    return self;
}

hop_status session_time_function(const comm *ranks, void *user)
{
    session *const bench = user;
    HOP_TRY(session_set_up(ranks, bench));
    subject self = subject_of(bench);
    link_kind kind = EMULATED;
    json_t *figures = NULL, *native_figures = NULL;
    HOP_TRY(session_link_kind(bench, &kind));
    if (hop_option_given(&bench->options, "native")) {
        if (kind == EMULATED)
            return hop_fail(bench->ranks->scope, HOP_BAD_INPUT,
                            "--native needs one node on each rank; try --placement block");
        HOP_TRY(time_native(bench, &self, &native_figures));
    }
    HOP_TRY(time_subject(bench, &self, kind, &figures));
    HOP_TRY(driver_finish(&bench->run));

    record out;
    HOP_TRY(trial_record(bench, &bench->run.run.record, figures, &out));
    record_timed(&out, kind, self.timed);
    if (self.collective && (self.collective->described || self.collective->parts > 1))
        record_flag(&out, "machine.stepwise", false);
    if (native_figures) {
        record_set(&out, "time.native", json_incref(native_figures));
        record_text(&out, "machine.native_call",
                    native_name(native_call_for(bench->request->algorithm)));
    }
    HOP_TRY(comm_agree(bench->ranks));
    HOP_TRY(bench->emit(bench->user, &out));
    return driver_verdict(&bench->run);
}
