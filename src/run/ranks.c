/* What the ranks do together beside the network. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "engine/run.h"
#include "run/networks.h"
#include "topology/spec.h"

unsigned hop_run_rank(const hop_run *run)
{
    return (unsigned)run->network.placement.rank;
}

unsigned hop_run_rank_count(const hop_run *run)
{
    return (unsigned)run->network.placement.ranks;
}

hop_status run_ranks(const hop_run *run, const comm **ranks)
{
    *ranks = run->network.ranks;
    HOP_TRY(run_require(run, NEEDS_COLLECTIVES));
    uint64_t has_ended = false;
    HOP_TRY(comm_reduce(*ranks, HOP_MAX, &has_ended, 1));
    if (!has_ended)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_FAILED,
                    "%s makes a collective call on rank %d that another rank does not make",
                    run->algorithm->name, (*ranks)->rank);
}

hop_status run_end_stage(hop_run *run)
{
    run->stage = IN_OTHER_STAGES;
    HOP_TRY(comm_reduce(run->network.ranks, HOP_MAX, &(uint64_t){true}, 1)); /* see run_ranks */
    return hop_run_report_failure(run);
}

hop_status hop_run_reduce(hop_run *run, hop_reduction how, uint64_t *values, size_t count)
{
    const comm *ranks = NULL;
    HOP_TRY(run_ranks(run, &ranks));
    return comm_reduce(ranks, how, values, count);
}

hop_status hop_run_gather(hop_run *run, const void *items, size_t count, size_t size, void **all,
                          size_t *total)
{
    const comm *ranks = NULL;
    HOP_TRY(run_ranks(run, &ranks));
    return comm_gather(ranks, items, count, size, all, total);
}

hop_status hop_run_prefix_sum(hop_run *run, uint64_t *value)
{
    const comm *ranks = NULL;
    HOP_TRY(run_ranks(run, &ranks));
    return comm_prefix_sum(ranks, value);
}

hop_status hop_run_deal(hop_run *run, const void *items, size_t count, size_t size, void **received,
                        size_t *total)
{
    const comm *ranks = NULL;
    HOP_TRY(run_ranks(run, &ranks));
    HOP_TRY(run_require(run, NEEDS_PLACEMENT));
    int *const owners = hop_alloc(ranks->scope, count, sizeof *owners);
    if (!owners)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        hop_id node;
        memcpy(&node, (const char *)items + i * size, sizeof node);
        if (node >= run->network.topology->nodes)
            return hop_fail(ranks->scope, HOP_FAILED,
                            "%s deals an item to node %" PRIu64 ", which does not exist",
                            run->algorithm->name, node);
        owners[i] = placement_locate(&run->network.placement, node).rank;
    }
    HOP_TRY(comm_deal(ranks, items, owners, count, size, received, total));
    hop_free(ranks->scope, owners);
    return HOP_OK;
}

hop_status hop_run_load_topology(hop_run *run, const char *spec, const hop_topology **topology)
{
    const comm *ranks = NULL;
    HOP_TRY(run_ranks(run, &ranks));
    topology_loader loader = loader_for(ranks);
    loader.file_options = run->options;
    return topology_load(&loader, spec, topology);
}

hop_status hop_run_vote(hop_run *run, hop_votes cast, const char *when, const char *voter,
                        bool *halts)
{
    uint64_t lowest[] = {cast.halts, cast.goes_on};
    HOP_TRY(comm_reduce(run->network.ranks, HOP_MIN, lowest, 2));
    *halts = lowest[0] != HOP_NO_NODE;
    if (!*halts || lowest[1] == HOP_NO_NODE)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_FAILED,
                    "%s, %s %" PRIu64 " halts and %s %" PRIu64
                    " does not; all must halt together, and may be idle until then",
                    when, voter, lowest[0], voter, lowest[1]);
}

void hop_run_note_failure(hop_run *run, uint64_t key, uint64_t second_key, const char *format, ...)
{
    if (!failure_note(&run->noted, key, second_key))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->noted.message, sizeof run->noted.message, format, arguments);
    va_end(arguments);
}

hop_status hop_run_report_failure(hop_run *run)
{
    return failure_report(run->network.ranks, &run->noted);
}
