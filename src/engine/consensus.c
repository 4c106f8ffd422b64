#include "engine/consensus.h"

hop_status run_count_votes(hop_run *run, votes *cast)
{
    uint64_t lowest[] = {cast->stops, cast->goes_on};
    HOP_TRY(comm_reduce(run->network.ranks, HOP_MIN, lowest, 2));
    *cast = (votes){.stops = lowest[0], .goes_on = lowest[1]};
    return HOP_OK;
}

hop_status run_report_failure(hop_run *run, const first_failure *failure)
{
    return failure_report(run->network.ranks, failure);
}
