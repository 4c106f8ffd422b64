/* The steps that a batch needs at least: its longest distance, and the time in which a node's
 * links can take its packets out or in. */
#include <stdlib.h>

#include "algorithms/routing/batch.h"
#include "base/bits.h"
#include "engine/run.h"
#include "graph/pair_search.h"

/* A family whose routes are not the shortest can be too large for a search for every packet. Then
 * only those from evenly spaced sources are searched, for a few seconds of one rank, or none. */
#define MOST_SEARCHED_LINKS 0x1p29
#define MOST_SAMPLED_LINKS 0x1p24

/* Moves the sample to the front, by destination, and returns its size. */
static size_t take_sample(const hop_topology *topology, arrival *arrivals, size_t count)
{
    const double all_searches = (double)topology->nodes * 2 * (double)topology->edges;
    const hop_id spacing =
        topology->family->route ? (hop_id)(all_searches / MOST_SEARCHED_LINKS) + 1 : 1;
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        const arrival packet = arrivals[i];
        if (batch_source_of(topology, packet.word) % spacing != 0)
            continue;
        arrivals[i] = arrivals[taken];
        arrivals[taken++] = packet;
    }
    qsort(arrivals, taken, sizeof *arrivals, compare_u64);
    return taken;
}

static hop_status search_longest(hop_run *run, vector *arrivals, hop_time *longest)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    if (topology->family->route && 2 * (double)topology->edges > MOST_SAMPLED_LINKS)
        return HOP_OK;
    arrival *const sample = arrivals->items;
    const size_t count = take_sample(topology, sample, arrivals->count);
    adjacency graph;
    pair_search paths;
    HOP_TRY(adjacency_build(scope, topology, &graph));
    HOP_TRY(pair_search_open(scope, &graph, &paths));
    for (size_t i = 0; i < count; i++) {
        if (sample[i].step <= *longest)
            continue;
        const uint32_t from = (uint32_t)batch_source_of(topology, sample[i].word);
        *longest = max_u64(*longest, pair_search_find(&paths, from, (uint32_t)sample[i].at).length);
        scope_progress(scope, "distances", (double)i, (double)count);
    }
    pair_search_close(scope, &paths);
    adjacency_free(scope, &graph);
    return HOP_OK;
}

/* No distance exceeds the time that the packet took, so most need not be measured. */
static hop_status longest_distance(hop_run *run, vector *arrivals, hop_time *longest)
{
    if (arrivals->count == 0)
        return HOP_OK;
    if (ruler_needs_tables(run, SHORTEST_PATHS))
        return search_longest(run, arrivals, longest);
    ruler distances;
    HOP_TRY(ruler_setup(run, SHORTEST_PATHS, &distances));
    const arrival *const each = arrivals->items;
    for (size_t i = 0; i < arrivals->count; i++) {
        const hop_id from = batch_source_of(distances.topology, each[i].word);
        if (each[i].step > *longest)
            *longest = max_u64(*longest, ruler_measure(&distances, from, each[i].at));
    }
    return HOP_OK;
}

static hop_time steps_through_links(const hop_topology *topology, hop_id node, uint64_t packets)
{
    return packets <= 1 ? packets : ceil_div(packets, topology_degree(topology, node));
}

static bool travels(const ledger *sent, const hop_parcel *parcel)
{
    return parcel->from != parcel->to && ledger_can_deliver(sent, parcel);
}

static hop_time busiest_source(const hop_topology *topology, const vector *batch,
                               const ledger *sent)
{
    const hop_parcel *const parcels = batch->items;
    hop_time steps = 0;
    for (size_t i = 0, leaving = 0; i < batch->count; i++) {
        leaving += travels(sent, &parcels[i]);
        if (i + 1 == batch->count || parcels[i + 1].from != parcels[i].from) {
            steps = max_u64(steps, steps_through_links(topology, parcels[i].from, leaving));
            leaving = 0;
        }
    }
    return steps;
}

static hop_status busiest_sink(hop_run *run, const vector *arrivals, hop_time *steps)
{
    const hop_topology *const topology = hop_run_topology(run);
    const size_t nodes = hop_run_local_nodes(run);
    uint64_t *const entering = hop_alloc(hop_run_scope(run), nodes, sizeof *entering);
    if (!entering)
        return HOP_NO_RESOURCE;
    const arrival *const each = arrivals->items;
    for (size_t i = 0; i < arrivals->count; i++)
        if (batch_source_of(topology, each[i].word) != each[i].at)
            entering[placement_locate(run_placement(run), each[i].at).index]++;
    for (size_t index = 0; index < nodes; index++)
        *steps = max_u64(
            *steps, steps_through_links(topology, hop_run_local_node(run, index), entering[index]));
    hop_free(hop_run_scope(run), entering);
    return HOP_OK;
}

/* A family with a rule searches little, in memory that the engine has freed. One with detours
 * searches only where routes take far more. */
void batch_plan_lower_bound(hop_run *run)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (!topology->family->route && !detours_apply(topology))
        hop_run_expect_memory(run, 0, adjacency_bytes(topology));
}

hop_status batch_lower_bound(hop_run *run, const vector *batch, const ledger *sent,
                             vector *arrivals, hop_time *steps)
{
    *steps = 0;
    HOP_TRY(longest_distance(run, arrivals, steps));
    *steps = max_u64(*steps, busiest_source(hop_run_topology(run), batch, sent));
    HOP_TRY(busiest_sink(run, arrivals, steps));
    return hop_run_reduce(run, HOP_MAX, steps, 1);
}
