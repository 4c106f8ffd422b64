#include "engine/consensus.h"

#include <stdio.h>

hop_status run_count_votes(hop_run *run, votes *cast)
{
    uint64_t lowest[] = {cast->stops, cast->goes_on};
    HOP_TRY(comm_reduce(run->network.ranks, HOP_MIN, lowest, 2));
    *cast = (votes){.stops = lowest[0], .goes_on = lowest[1]};
    return HOP_OK;
}

void failure_note(first_failure *failure, uint64_t key, uint64_t second_key, const char *format,
                  ...)
{
    if (failure->found &&
        (key != failure->keys[0] ? key > failure->keys[0] : second_key >= failure->keys[1]))
        return;
    failure->found = true;
    failure->keys[0] = key;
    failure->keys[1] = second_key;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
}

hop_status run_report_failure(hop_run *run, const first_failure *failure)
{
    bool first = failure->found;
    for (size_t i = 0; i < 2; i++) {
        uint64_t lowest = first ? failure->keys[i] : UINT64_MAX;
        HOP_TRY(comm_reduce(run->network.ranks, HOP_MIN, &lowest, 1));
        if (lowest == UINT64_MAX)
            return HOP_OK;
        first = first && failure->keys[i] == lowest;
    }
    if (first)
        hop_fail(hop_run_scope(run), HOP_FAILED, "%s", failure->message);
    return comm_agree(run->network.ranks);
}
