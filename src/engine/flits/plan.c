/* What is settled before a run under flow control: the options, and a packet's flits. */
#include <inttypes.h>

#include "engine/crossing.h"
#include "engine/flits/executor.h"

hop_status flits_choose(const hop_options *options, network *net)
{
    const bool wormhole = option_is(options, "switching", "wormhole");
    net->flow = (flow_control){
        .buffer = (uint32_t)hop_option_count(options, "buffer"),
        .given_vcs = (uint32_t)hop_option_count(options, "vcs"),
        .router_delay = (uint32_t)hop_option_count(options, "router-delay"),
        .cut_through = hop_option_given(options, "switching") && !wormhole,
        .classless = option_is(options, "vc-classes", "none"),
    };
    if (net->flow.buffer == 0) {
        HOP_TRY(options_refuse(options, "vcs router-delay vc-classes", "without --buffer"));
        return wormhole ? hop_fail(net->scope, HOP_BAD_INPUT, "--switching wormhole needs --buffer")
                        : HOP_OK;
    }
    HOP_TRY(options_refuse(options, "on jitter overhead loss duplicate reliable", "with --buffer"));
    if (net->model.faults.down.count > 0)
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "a timed failure, as in 3:7@100, does not apply with --buffer");
    if (net->model.one_port || option_is(options, "switching", "store"))
        return hop_fail(net->scope, HOP_BAD_INPUT, "%s does not apply with --buffer",
                        net->model.one_port ? "--ports one" : "--switching store");
    link_timing *const timing = &net->model.timing;
    hop_quantity *const bandwidth = &timing->options[ORDINARY_LINK].bandwidth;
    if (bandwidth->unit == HOP_NO_VALUE)
        hop_quantity_parse(HOP_OF_BANDWIDTH, "1", NULL, bandwidth);
    net->model.cut_through = timing->has_bandwidth = true;
    return HOP_OK;
}

/* A flit is what the fastest link carries in a step. */
static hop_status count_flits(network *net, const hop_routed *program)
{
    const link_timing *const timing = &net->model.timing;
    flow_control *const flow = &net->flow;
    flow->bytes = program->bytes ? program->bytes : program->words * sizeof(hop_word);
    edge_walk link = {.topology = net->topology};
    hop_time least =
        edge_walk_next(&link)
            ? link_occupancy(net, link.from, link.port, flow->bytes)
            : timing_occupancy(timing, timing->options[ORDINARY_LINK].bandwidth, flow->bytes);
    hop_time most = least;
    while (timing->bandwidths_differ && edge_walk_next(&link)) {
        const hop_time steps = link_occupancy(net, link.from, link.port, flow->bytes);
        least = hop_min(least, steps);
        most = hop_max(most, steps);
    }
    if (most > INT32_MAX)
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "under --buffer a packet occupies a link for fewer than 2^31 steps, not "
                        "%" PRIu64,
                        most);
    if (flow->cut_through && least > flow->buffer)
        return hop_fail(
            net->scope, HOP_BAD_INPUT,
            "--switching cut-through needs a --buffer of a whole packet, %" PRIu64 " flits", least);
    flow->flits = (uint32_t)least;
    flow->has_slow_links = most > least;
    return HOP_OK;
}

hop_status flits_settle(network *net, const hop_routed *program)
{
    HOP_TRY(count_flits(net, program));
    return flits_count_classes(net, program);
}

hop_status flits_plan(network *net, const hop_routed *program, double packets)
{
    if (net->topology->nodes > UINT32_MAX)
        return hop_fail(net->scope, HOP_NO_RESOURCE, "--buffer takes fewer than 2^32 nodes");
    HOP_TRY(flits_survey_routes(net));
    HOP_TRY(flits_settle(net, program));
    network_expect_phase(net, flits_bytes(net, program, packets), true);
    return HOP_OK;
}
