/* The blocking delay: the hops from a node that releases, over the farthest arbiter that it shares
 * with a waiting node, to that node. The result is the mean over all ordered pairs. */
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/graph.h>
#include <hopstep/share.h>

#include "algorithms/mutex/hops.h"
#include "algorithms/mutex/protocols/quorums.h"

#define MOST_WORK 0x1p29

typedef struct metric {
    hop_id nodes;    /* that take part */
    uint16_t *table; /* NULL on a hypercube */
} metric;

static unsigned distance(const metric *by, hop_id from, hop_id to)
{
    return by->table ? by->table[from * by->nodes + to] : hop_count_ones(from ^ to);
}

/* Sets by XOR look the same from every node. */
static hop_id releasers(const quorums *sets)
{
    return sets->kind == QUORUM_BAE || sets->kind == QUORUM_GUPTA ? 1 : sets->nodes;
}

/* Those who ask an arbiter are its own set, but in a list they may be anybody. */
static size_t possible_askers(const quorums *sets)
{
    return sets->kind == QUORUM_LISTED ? sets->nodes : sets->slots;
}

static hop_id asker_of(const quorums *sets, hop_id arbiter, size_t number)
{
    if (sets->kind != QUORUM_LISTED)
        return quorum_member(sets, arbiter, number);
    return quorum_slot(sets, number, arbiter) == HOP_NO_SLOT ? HOP_NO_NODE : number;
}

static bool is_affordable(const hop_topology *topology, const quorums *sets)
{
    if (sets->nodes == 1 ||
        (double)releasers(sets) * (double)sets->slots * (double)possible_askers(sets) > MOST_WORK)
        return false;
    return hop_topology_is(topology, "hypercube") || has_cheap_distances(topology);
}

double blocking_delay_bytes(const hop_topology *topology, const quorums *sets)
{
    const double nodes = (double)hop_topology_nodes(topology);
    if (!is_affordable(topology, sets))
        return 0;
    return (hop_topology_is(topology, "hypercube") ? nodes : nodes * nodes) * sizeof(uint16_t);
}

static hop_status fill_table(hop_scope *scope, const hop_topology *topology, metric *by)
{
    hop_adjacency graph;
    HOP_TRY(hop_adjacency_build(scope, topology, &graph));
    by->table = hop_search_all_pairs(scope, &graph);
    for (size_t at = 0; by->table && by->nodes < graph.nodes && at < by->nodes * by->nodes; at++)
        by->table[at] = by->table[hop_topology_terminal(topology, at / by->nodes) * graph.nodes +
                                  hop_topology_terminal(topology, at % by->nodes)];
    hop_adjacency_free(scope, &graph);
    return by->table ? HOP_OK : HOP_NO_RESOURCE;
}

static uint64_t sum_delays(const quorums *sets, const metric *by, hop_id releaser, uint16_t *delays)
{
    memset(delays, 0, sets->nodes * sizeof *delays);
    for (size_t first = 0; first < sets->slots; first++) {
        const hop_id arbiter = quorum_member(sets, releaser, first);
        if (arbiter == HOP_NO_NODE)
            continue;
        const unsigned there = distance(by, releaser, arbiter);
        for (size_t second = 0; second < possible_askers(sets); second++) {
            const hop_id waiter = asker_of(sets, arbiter, second);
            if (waiter != HOP_NO_NODE)
                delays[waiter] =
                    (uint16_t)hop_max(delays[waiter], there + distance(by, arbiter, waiter));
        }
    }
    uint64_t sum = 0;
    for (hop_id waiter = 0; waiter < sets->nodes; waiter++)
        sum += waiter == releaser ? 0 : delays[waiter];
    return sum;
}

hop_status report_blocking_delay(hop_run *run, const void *data)
{
    const quorums *const sets = data;
    hop_scope *const scope = hop_run_scope(run);
    const hop_topology *const topology = hop_run_topology(run);
    if (!is_affordable(topology, sets))
        return HOP_OK;
    metric by = {.nodes = sets->nodes};
    if (!hop_topology_is(topology, "hypercube"))
        HOP_TRY(fill_table(scope, topology, &by));
    uint16_t *const delays = hop_alloc(scope, sets->nodes, sizeof *delays);
    if (!delays)
        return HOP_NO_RESOURCE;
    uint64_t sum = 0;
    const hop_share own = hop_share_of(run, releasers(sets));
    for (hop_id releaser = own.first; releaser < own.first + own.count; releaser++)
        sum += sum_delays(sets, &by, releaser, delays);
    hop_free(scope, delays);
    hop_free(scope, by.table);
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &sum, 1));
    hop_result_real(run, "pair_blocking_delay",
                    (double)sum / (double)(releasers(sets) * (sets->nodes - 1)));
    return HOP_OK;
}
