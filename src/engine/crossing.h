/* What a packet's crossing of a link takes, and what it counts for. Inline, since every hop asks.
 */
#ifndef ENGINE_CROSSING_H
#define ENGINE_CROSSING_H

#include "engine/network.h"

/* As timing_delay, but quicker. */
static inline hop_time link_delay(const network *net, hop_id node, hop_port port)
{
    return net->common_delay ? net->common_delay : timing_delay(&net->model.timing, node, port);
}

/* As timing_occupancy. Most messages have the length of the one before, and a wide division takes
 * long. */
static inline hop_time link_occupancy(network *net, hop_id node, hop_port port, uint64_t bytes)
{
    const link_timing *const timing = &net->model.timing;
    if (!timing->has_bandwidth)
        return 1;
    if (timing->bandwidths_differ || bytes != net->last_length || !net->last_occupancy) {
        net->last_length = bytes;
        net->last_occupancy =
            timing_occupancy(timing, timing_speed(timing, node, port).bandwidth, bytes);
    }
    return net->last_occupancy;
}

/* So many steps after a time. Past the last step it fails the node. */
static inline hop_time links_later(network *net, hop_id node, hop_time time, hop_time steps)
{
    if (time + steps < LAST_STEP)
        return time + steps;
    clock_fail(net, node, "its packet would arrive after step 2^62");
    return LAST_STEP;
}

/* A packet of so many bytes enters, in this step, the link at a port of this rank's node `index`.
 */
static inline void link_count(network *net, size_t index, hop_id node, hop_port port,
                              uint64_t bytes)
{
    links_count(&net->tally, 1, hop_ceil_div(bytes, sizeof(hop_word)));
    if (net->topology->two_level)
        net->tally.step[CLASS_ENTERED + topology_link_class(net->topology, node, port)] = 1;
    if (net->link_loads)
        net->link_loads[network_link(net, index, port)]++;
}

/* Without --reorder no packet overtakes another, or arrives with it. */
static inline void add_jitter(const network *net, size_t index, hop_id node, hop_port port,
                              passage *way)
{
    hop_time lag = hop_random_below(net->jitter_stream, node,
                                    net->now * net->topology->ports + port, net->model.jitter + 1);
    hop_time *const last = &net->last_arrivals[network_link(net, index, port)];
    if (!net->model.faults.reorder)
        lag = hop_max(way->head + lag, *last + 1) - way->head;
    way->head += lag;
    way->tail += lag;
    way->overtakes = way->tail < *last;
    *last = hop_max(*last, way->tail);
}

/* Also times the crossing, for a packet whose tail reaches this node at `tail_here`, which may be
 * past. */
static inline void link_enter(network *net, size_t index, hop_id node, hop_port port,
                              uint64_t bytes, hop_time tail_here, passage *way)
{
    link_count(net, index, node, port, bytes);
    const hop_time delay = link_delay(net, node, port);
    const hop_time free_at =
        hop_max(net->now + link_occupancy(net, node, port, bytes), tail_here + 1);
    *way = (passage){net->now + delay, links_later(net, node, free_at - 1, delay), free_at,
                     .fate = FAULT_KINDS};
    if (net->model.jitter > 0)
        add_jitter(net, index, node, port, way);
    if (net->has_faults)
        faults_befall(net, node, port, way);
    net->tally.last_arrival = hop_max(net->tally.last_arrival, way->tail + way->copy_lag);
    net->clock.longest_hop = hop_max(net->clock.longest_hop, way->tail - net->now);
}

#endif
