#include "cli/command.h"

void invocation_stamp(const invocation *call, const record *result)
{
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&call->started, &(struct tm){0}));
    record_text(result, "machine.started", started);
    if (call->tag)
        record_text(result, "machine.tag", call->tag);
}

hop_status invocation_emit(const invocation *call, const record *result)
{
    invocation_stamp(call, result);
    HOP_TRY(comm_agree(call->ranks));
    if (call->ranks->rank == 0 && call->sink.take)
        call->sink.take(call->sink.user, result);
    return comm_agree(call->ranks);
}
