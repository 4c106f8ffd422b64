#include "cli/command.h"

#include <hopstep/bits.h>

#include "comm/hosts.h"

void invocation_stamp(const invocation *call, const record *result)
{
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&call->started, &(struct tm){0}));
    record_text(result, "machine.version", PACKAGE_VERSION);
    record_text(result, "machine.started", started);
    if (call->tag)
        record_text(result, "machine.tag", call->tag);
    if (*call->inputs.text)
        record_text(result, "machine.inputs", call->inputs.text);
}

hop_status invocation_emit(const invocation *call, const record *result)
{
    invocation_stamp(call, result);
    HOP_TRY(comm_agree(call->ranks));
    if (call->ranks->rank == 0 && call->sink.take)
        call->sink.take(call->sink.user, result);
    return comm_agree(call->ranks);
}

hop_status graph_record_open(const invocation *call, const hop_topology *topology, record *result)
{
    HOP_TRY(record_open(call->scope, call->command->name, result));
    options_record(call->options, call->command->options, false, result);
    options_record(call->options, topology_options, false, result);
    topology_record(topology, result);
    return call->scope->status;
}

hop_status graph_record_emit(const invocation *call, double loaded, const record *result)
{
    double seconds[] = {loaded - call->began, seconds_now() - loaded};
    HOP_TRY(comm_reduce_reals(call->ranks, HOP_MAX, seconds, HOP_COUNT_OF(seconds)));
    record_real(result, "time.setup", seconds[0]);
    record_real(result, "time.run", seconds[1]);
    HOP_TRY(hosts_record(call->ranks, result));
    return invocation_emit(call, result);
}

hop_status keep_record(void *array, const record *result)
{
    return json_push(result->scope, array, json_deep_copy(result->root));
}
