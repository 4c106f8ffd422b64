#include "engine/link.h"

#include <hopstep/node.h>

#include "engine/crossing.h"
#include "engine/run.h"

hop_status model_choose(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        model *variants)
{
    *variants = (model){.one_port = option_is(options, "ports", "one"),
                        .jitter = hop_option_count(options, "jitter")};
    link_timing *const timing = &variants->timing;
    HOP_TRY(timing_resolve(scope, options, topology, timing));
    const hop_quantity overhead = hop_option_quantity(options, "overhead");
    timing->physical |= hop_quantity_is_physical(overhead);
    variants->overhead = timing_steps(timing, overhead);
    variants->cut_through = timing->has_bandwidth && !option_is(options, "switching", "store");
    if (variants->overhead > LONGEST_DELAY)
        return hop_fail(scope, HOP_BAD_INPUT, "--overhead takes at most 2^40 steps, not '%s'",
                        hop_option_text(options, "overhead"));
    return HOP_OK;
}

bool model_has_unit_delays(const model *variants)
{
    return !variants->timing.slow && !variants->timing.has_bandwidth && variants->overhead == 0 &&
           variants->jitter == 0 && !faults_apply(&variants->faults);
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
    if (!(net->first_links = hop_alloc(net->scope, count + 1, sizeof *net->first_links)))
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < count; index++) {
        net->local_links += topology_ports(net->topology, placement_node(&net->placement, index));
        net->first_links[index + 1] = net->local_links;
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
    const link_timing *const timing = &net->model.timing;
    edge_walk any = {.topology = net->topology};
    if (!timing->slow)
        net->common_delay = 1;
    else if (!timing->delays_differ && edge_walk_next(&any))
        net->common_delay = timing_delay(timing, any.from, any.port);
    net->has_faults = faults_apply(&net->model.faults);
    net->jitter_stream = hop_stream_for(net->seed, "jitter");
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
    if (net->common_delay)
        return net->common_delay;
    hop_time least = HOP_UNKNOWN;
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

hop_model hop_run_model(const hop_run *run)
{
    const model *const variants = &run->network.model;
    const link_timing *const timing = &variants->timing;
    const flow_control *const flow = &run->network.flow;
    return (hop_model){.plain = model_is_plain(variants),
                       .one_port = variants->one_port,
                       .buffer = flow->buffer,
                       .router_delay = flow->buffer > 0 ? flow->router_delay : 0,
                       .slow_links = timing->slow,
                       .jitter = variants->jitter,
                       .has_bandwidth = timing->has_bandwidth,
                       .cut_through = variants->cut_through,
                       .links_differ = timing->delays_differ || timing->bandwidths_differ,
                       .overhead = variants->overhead,
                       .has_faults = faults_apply(&variants->faults),
                       .has_outages = variants->faults.down.count > 0,
                       .step_seconds =
                           timing->physical ? (double)timing->step_picoseconds / 1e12 : 0};
}

hop_time hop_run_link_delay(const hop_run *run, hop_id node, hop_port port)
{
    if (hop_topology_neighbor(run->network.topology, node, port) == HOP_NO_NODE)
        return HOP_UNKNOWN;
    return link_delay(&run->network, node, port);
}

hop_time hop_run_link_occupancy(const hop_run *run, hop_id node, hop_port port, uint64_t bytes)
{
    const link_timing *const timing = &run->network.model.timing;
    if (hop_topology_neighbor(run->network.topology, node, port) == HOP_NO_NODE)
        return HOP_UNKNOWN;
    return timing_occupancy(timing, timing_speed(timing, node, port).bandwidth, bytes);
}

hop_time hop_run_steps(hop_run *run, hop_quantity time)
{
    link_timing *const timing = &run->network.model.timing;
    timing->physical |= hop_quantity_is_physical(time);
    return timing_steps(timing, time);
}
