/* The steps that a batch needs at least: its longest distance on the quickest links, and the time
 * in which a node can prepare its packets, or its links can take them out or in. */
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/routes.h>

#include "algorithms/routing/batch.h"

/* A family whose routes are not the shortest can be too large for a search for every packet. Then
 * only those from evenly spaced sources are searched, for a few seconds of one rank, or none. */
#define MOST_SEARCHED_LINKS 0x1p29
#define MOST_SAMPLED_LINKS 0x1p24

/* Moves the packets to be measured to the front, and returns their number. Where that takes
 * searches, they are ordered by destination. */
static size_t take_sample(const hop_topology *topology, arrival *arrivals, size_t count)
{
    const hop_rule rule = hop_topology_rule(topology);
    const hop_facts facts = hop_topology_facts(topology);
    const double links = rule == HOP_OTHER_RULE ? 2 * (double)facts.edges : 0;
    if (rule == HOP_SHORTEST_RULE || count == 0)
        return count;
    if (links > MOST_SAMPLED_LINKS)
        return 0;
    const hop_id spacing = (hop_id)((double)facts.nodes * links / MOST_SEARCHED_LINKS) + 1;
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        const arrival packet = arrivals[i];
        if (batch_source_of(topology, packet.word) % spacing != 0)
            continue;
        arrivals[i] = arrivals[taken];
        arrivals[taken++] = packet;
    }
    qsort(arrivals, taken, sizeof *arrivals, hop_compare_words);
    return taken;
}

/* No distance exceeds the delays that fit in the packet's time, so most need not be measured. */
static hop_time longest_distance(hop_run *run, hop_time least_delay, hop_vector *arrivals)
{
    const hop_topology *const topology = hop_run_topology(run);
    arrival *const sample = arrivals->items;
    const size_t count = take_sample(topology, sample, arrivals->count);
    const bool searches = hop_topology_rule(topology) != HOP_SHORTEST_RULE;
    hop_time longest = 0;
    for (size_t i = 0; i < count; i++) {
        if (sample[i].step <= longest * least_delay)
            continue;
        const hop_id from = batch_source_of(topology, sample[i].word);
        longest = hop_max(longest, hop_run_distance(run, from, sample[i].at));
        if (searches)
            hop_progress(hop_run_scope(run), "distances", (double)i, (double)count);
    }
    return longest;
}

/* The last packet enters its link when the earlier ones have left it free. */
static hop_time steps_through_links(const link_times *links, hop_id node, uint64_t packets)
{
    if (packets == 0)
        return 0;
    if (links->model.buffer > 0) /* a terminal sends and takes one flit a step */
        return (packets - 1) * links->least.occupancy + link_times_alone(links, links->least, 1);
    const link_time fastest = {links->least.delay, link_times_at(links, node)};
    const uint64_t on_one_link =
        packets == 1
            ? 1
            : hop_ceil_div(packets, hop_topology_degree(hop_run_topology(links->run), node));
    return (on_one_link - 1) * fastest.occupancy + link_times_alone(links, fastest, 1);
}

static bool travels(const delivery_check *sent, const hop_parcel *parcel)
{
    return parcel->from != parcel->to && delivery_check_reaches(sent, parcel);
}

static hop_time busiest_source(const link_times *links, const hop_vector *batch,
                               const delivery_check *sent)
{
    const hop_parcel *const parcels = batch->items;
    hop_time steps = 0;
    for (size_t i = 0, leaving = 0; i < batch->count; i++) {
        leaving += travels(sent, &parcels[i]);
        if (i + 1 == batch->count || parcels[i + 1].from != parcels[i].from) {
            steps = hop_max(steps, steps_through_links(links, parcels[i].from, leaving));
            if (leaving > 0)
                steps = hop_max(steps, (leaving - 1) * links->model.overhead +
                                           link_times_alone(links, links->least, 1));
            leaving = 0;
        }
    }
    return steps;
}

static hop_status busiest_sink(hop_run *run, const link_times *links, const hop_vector *arrivals,
                               hop_time *steps)
{
    const hop_topology *const topology = hop_run_topology(run);
    const size_t nodes = hop_run_local_nodes(run);
    uint64_t *const entering = hop_alloc(hop_run_scope(run), nodes, sizeof *entering);
    if (!entering)
        return HOP_NO_RESOURCE;
    const arrival *const each = arrivals->items;
    for (size_t i = 0; i < arrivals->count; i++)
        if (batch_source_of(topology, each[i].word) != each[i].at)
            entering[hop_run_local_index(run, each[i].at)]++;
    for (size_t index = 0; index < nodes; index++)
        *steps = hop_max(
            *steps, steps_through_links(links, hop_run_local_node(run, index), entering[index]));
    hop_free(hop_run_scope(run), entering);
    return HOP_OK;
}

hop_status batch_lower_bound(hop_run *run, const link_times *links, const hop_vector *batch,
                             const delivery_check *sent, hop_vector *arrivals, hop_time *steps)
{
    *steps = hop_max(
        link_times_alone(links, links->least, longest_distance(run, links->least.delay, arrivals)),
        busiest_source(links, batch, sent));
    HOP_TRY(busiest_sink(run, links, arrivals, steps));
    return hop_run_reduce(run, HOP_MAX, steps, 1);
}
