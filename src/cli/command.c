#include "cli/command.h"

hop_status invocation_emit(const invocation *call, const record *result)
{
    HOP_TRY(comm_agree(call->ranks));
    if (call->ranks->rank == 0 && call->sink.take)
        call->sink.take(call->sink.user, result);
    return comm_agree(call->ranks);
}
