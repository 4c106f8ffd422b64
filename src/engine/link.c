#include "engine/link.h"

#include <hopstep/node.h>

#include "engine/run.h"

hop_status model_choose(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        model *variants)
{
    *variants = (model){.one_port = option_is(options, "ports", "one"),
                        .wire_delay = option_is(options, "wire-delay", "log"),
                        .jitter = hop_option_count(options, "jitter")};
    return timing_resolve(scope, options, topology, &variants->timing);
}

bool model_has_unit_delays(const model *variants)
{
    return !variants->timing.slow && variants->jitter == 0;
}

bool model_is_plain(const model *variants)
{
    return !variants->one_port && model_has_unit_delays(variants);
}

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

double links_bytes(const network *net)
{
    const size_t each = (net->counts_link_loads ? sizeof *net->link_loads : 0) +
                        (net->model.jitter > 0 ? sizeof *net->last_arrivals : 0);
    return network_link_slots(net->topology) * (double)each;
}

hop_status links_open(network *net)
{
    HOP_TRY(number_links(net));
    if (net->counts_link_loads)
        net->link_loads = hop_alloc(net->scope, net->local_links, sizeof *net->link_loads);
    if (net->model.jitter > 0)
        net->last_arrivals = hop_alloc(net->scope, net->local_links, sizeof *net->last_arrivals);
    return net->scope->status;
}

hop_time links_least_cut_delay(const network *net)
{
    const hop_topology *const topology = net->topology;
    hop_time least = net->model.timing.slow ? HOP_UNKNOWN : 1;
    for (size_t index = 0; least > 1 && index < net->placement.local_count; index++) {
        const hop_id node = placement_node(&net->placement, index);
        for (hop_port port = topology_ports(topology, node); port-- > 0;)
            if (placement_is_cut(&net->placement, topology_neighbor(topology, node, port)))
                least = hop_min(least, timing_delay(&net->model.timing, node, port));
    }
    return least;
}

bool links_are_alike(const network *net)
{
    return model_has_unit_delays(&net->model) && !net->topology->two_level && !net->link_loads;
}

/* No packet overtakes another, or arrives with it. */
static hop_time add_jitter(const network *net, size_t index, hop_id node, hop_port port,
                           hop_time arrival)
{
    arrival += hop_random_below(hop_stream_for(net->seed, "jitter"), node,
                                net->now * net->topology->ports + port, net->model.jitter + 1);
    hop_time *const last = &net->last_arrivals[network_link(net, index, port)];
    return *last = hop_max(arrival, *last + 1);
}

hop_time link_enter(network *net, size_t index, hop_id node, hop_port port, uint64_t words)
{
    links_count(&net->tally, 1, words);
    if (net->topology->two_level)
        net->tally.step[CLASS_ENTERED + topology_link_class(net->topology, node, port)] = 1;
    if (net->link_loads)
        net->link_loads[network_link(net, index, port)]++;
    hop_time arrival = net->now + timing_delay(&net->model.timing, node, port);
    if (net->model.jitter > 0)
        arrival = add_jitter(net, index, node, port, arrival);
    net->tally.last_arrival = hop_max(net->tally.last_arrival, arrival);
    return arrival;
}

hop_model hop_run_model(const hop_run *run)
{
    const model *const variants = &run->network.model;
    return (hop_model){.plain = model_is_plain(variants),
                       .one_port = variants->one_port,
                       .slow_links = variants->timing.slow,
                       .jitter = variants->jitter};
}

hop_time hop_run_link_delay(const hop_run *run, hop_id node, hop_port port)
{
    const network *const net = &run->network;
    if (hop_topology_neighbor(net->topology, node, port) == HOP_NO_NODE)
        return HOP_UNKNOWN;
    return timing_delay(&net->model.timing, node, port);
}
