#include "measure/bench.h"

#include <hopstep/bits.h>

#include "cli/command.h"
#include "measure/functions.h"
#include "output/records.h"

static hop_status emit(const void *call, const record *result)
{
    return invocation_emit(call, result);
}

static hop_status execute(const invocation *call)
{
    bench_request request = {
        .run = {.ranks = call->ranks,
                .algorithm = call->algorithm,
                .options = call->options,
                .catalog = call->catalog},
        .validate_only = call->validate_only,
        .emit = emit,
        .user = call,
    };
    HOP_TRY(topology_load_pair(&call->loader, call->arguments[1], &request.run.topology,
                               hop_option_text(call->options, "on"), &request.run.host));
    return bench_execute(&request);
}

/* A table of all that varies would be too wide to read. A second path moves a field. */
static const char *const shown[][2] = {
    {"command"},
    {"algorithm"},
    {"topology"},
    {"verified"},
    {"options"},
    {"result.schedule"},
    {"machine.link.kind", "result.link"},
    {"machine.link.ranks", "result.ranks"},
    {"machine.link.hosts", "result.hosts"},
    {"result.bytes"},
    {"result.iterations"},
    {"cost.steps"},
    {"cost.packets"},
    {"time.median"},
    {"time.ci_low"},
    {"time.ci_high"},
    {"time.min"},
    {"time.mean"},
    {"time.p99"},
    {"time.bytes_per_second"},
    {"time.native.median"},
    {"time.samples"},
    {"machine.ranks"},
    {"machine.hosts"},
    {"machine.engine"},
    {"machine.transport"},
    {"machine.oversubscribed"},
    {"machine.native_call"},
    {"machine.mpi"},
    {"machine.started"},
    {"machine.tag"},
};

static hop_status print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    json_t *const narrow = json_keep(scope, json_array());
    for (size_t i = 0; i < json_array_size(records); i++) {
        const record row = {scope, json_object()};
        HOP_TRY(json_push(scope, narrow, row.root));
        for (size_t field = 0; field < HOP_COUNT_OF(shown); field++) {
            json_t *const value = json_at(json_array_get(records, i), shown[field][0]);
            if (value)
                record_set(&row, shown[field][shown[field][1] != NULL], json_incref(value));
        }
    }
    return records_print_text(scope, out, narrow);
}

HOP_BUILTIN const command bench_command = {
    .name = "bench",
    .arguments = "FUNCTION TOPOLOGY",
    .summary = "time communication on this machine",
    .help = "Times FUNCTION for a range of sizes, checks its data, and gives a record for each "
            "size. FUNCTION is link, exchange or a collective: broadcast, reduce, scatter, gather, "
            "allgather, reduce-scatter, alltoall, allreduce or scan. With a rank for each node the "
            "times are those of the links; with fewer ranks they are the emulator's.",
    .example = "bench exchange hypercube:1 -m 8:65536",
    .options = bench_options,
    .takes_topology = true,
    .takes_algorithm = true,
    .own_algorithms = bench_functions,
    .accepted_algorithms = collective_algorithms,
    .refuses = bench_refuses,
    .least_arguments = 2,
    .most_arguments = 2,
    .execute = execute,
    .print_text = print_text,
};
