#include "engine/network.h"

#include <inttypes.h>
#include <math.h>

#include "base/bits.h"
#include "topology/names.h"

static hop_status number_links(network *net)
{
    const size_t count = net->placement.local_count;
    if (!net->topology->family->ports) {
        net->local_links = count * net->topology->ports;
        return HOP_OK;
    }
    if (!(net->first_links = hop_alloc(net->scope, count, sizeof *net->first_links)))
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < count; index++) {
        net->first_links[index] = net->local_links;
        net->local_links += topology_ports(net->topology, placement_node(&net->placement, index));
    }
    return HOP_OK;
}

double network_link_slots(const hop_topology *topology)
{
    return topology->family->ports ? 2 * (double)topology->edges
                                   : (double)topology->nodes * topology->ports;
}

hop_status network_open(network *net, transport how)
{
    HOP_TRY(number_links(net));
    if (net->counts_link_loads)
        net->link_loads = hop_alloc(net->scope, net->local_links, sizeof *net->link_loads);
    uint64_t *const links_to = hop_alloc(net->scope, (size_t)net->ranks->size, sizeof *links_to);
    HOP_TRY(net->scope->status);
    if (!net->carrier) /* whose own exchange then moves the packets */
        HOP_TRY(placement_count_links(net->scope, &net->placement, net->topology, links_to));
    return exchange_open(net->ranks, how, links_to, &net->exchange);
}

void network_expect_phase(network *net, double bytes, bool may_queue)
{
    net->phase_bytes = fmax(net->phase_bytes, bytes);
    net->has_declared_phase = true;
    net->may_queue |= may_queue;
}

bool network_allows_fast(const network *net)
{
    return !net->reference_only && model_is_plain(&net->model) && !net->carrier && !net->trace;
}

bool network_always_queues(const network *net)
{
    return !model_is_plain(&net->model) || net->counts_link_loads || net->trace || net->carrier;
}

/* Where one rank has the greatest figure of all in every step, that is each step's maximum. */
static hop_status find_constant_maximum(const network *net, const uint64_t *by_step, size_t count,
                                        uint64_t *maximum)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t step = 0; step < count; step++) {
        least = min_u64(least, by_step[step]);
        most = max_u64(most, by_step[step]);
    }
    uint64_t greatest[] = {least, most};
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, greatest, COUNT_OF(greatest)));
    *maximum = greatest[0] == greatest[1] ? greatest[0] : HOP_UNKNOWN;
    return HOP_OK;
}

/* Adds up each step's maximum over the ranks. Reducing a full window takes as long as dozens of
 * idle steps, so it is avoided where two words tell the same. */
static hop_status add_maxima(const network *net, uint64_t *by_step, size_t count, uint64_t *total)
{
    uint64_t constant = HOP_UNKNOWN;
    if (count == LONGEST_WINDOW)
        HOP_TRY(find_constant_maximum(net, by_step, count, &constant));
    if (constant != HOP_UNKNOWN) {
        *total += count * constant;
        return HOP_OK;
    }
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, by_step, count));
    for (size_t step = 0; step < count; step++)
        *total += by_step[step];
    return HOP_OK;
}

hop_status network_count_steps(network *net, step_window *steps)
{
    const size_t count = steps->count;
    steps->count = 0;
    HOP_TRY(add_maxima(net, steps->largest_packets, count, &net->cost.critical_words));
    for (size_t i = 0; net->topology->two_level && i < COUNT_OF(steps->classes_entered); i++)
        HOP_TRY(add_maxima(net, steps->classes_entered[i], count, &net->cost.class_steps[i]));
    return HOP_OK;
}

hop_status network_count_tally(network *net, const tally *mine)
{
    uint64_t sums[] = {mine->packets, mine->words};
    uint64_t maxima[] = {mine->max_queue, mine->last_arrival, mine->last_event};
    HOP_TRY(comm_reduce(net->ranks, HOP_SUM, sums, COUNT_OF(sums)));
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, maxima, COUNT_OF(maxima)));
    net->cost.packets += sums[0];
    net->cost.words += sums[1];
    net->cost.max_queue = max_u64(net->cost.max_queue, maxima[0]);
    net->cost.steps = max_u64(net->cost.steps, maxima[1]);
    net->now = max_u64(net->now, max_u64(maxima[1], maxima[2]));
    return HOP_OK;
}

hop_status network_fail_max_steps(const network *net)
{
    return hop_fail(net->scope, HOP_FAILED, "the run is not over after --max-steps %" PRIu64,
                    net->max_steps);
}

hop_status network_fail_still_busy(const network *net, uint64_t index)
{
    hop_id busy = index == HOP_UNKNOWN ? HOP_NO_NODE : placement_node(&net->placement, index);
    HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &busy, 1));
    return hop_fail(net->scope, HOP_FAILED,
                    "the run is not over after --max-steps %" PRIu64
                    ": node %s, for one, still has a packet or a timer",
                    net->max_steps, topology_name(net->topology, busy).text);
}
