#include "cli/graph_record.h"

#include <hopstep/bits.h>

#include "comm/hosts.h"

hop_status graph_record_open(const invocation *call, const char *name, const hop_option *options,
                             const hop_topology *topology, record *result)
{
    HOP_TRY(record_open(call->scope, name, result));
    options_record(call->options, options, false, result);
    options_record(call->options, topology_options, false, result);
    topology_record(topology, result);
    return call->scope->status;
}

hop_status graph_record_emit(const invocation *call, double started, double loaded,
                             const record *result)
{
    double seconds[] = {loaded - started, seconds_now() - loaded};
    HOP_TRY(comm_reduce_reals(call->ranks, HOP_MAX, seconds, HOP_COUNT_OF(seconds)));
    record_real(result, "time.setup", seconds[0]);
    record_real(result, "time.run", seconds[1]);
    HOP_TRY(hosts_record(call->ranks, result));
    record_text(result, "machine.version", PACKAGE_VERSION);
    return invocation_emit(call, result);
}
