/* Links of several bandwidths. A flit is what the fastest carries in a step; a link that a packet
 * of F flits occupies for s steps takes s/F steps for each. */
#include <inttypes.h>

#include "engine/flits/executor.h"

static hop_time occupancy(const network *net, hop_id node, hop_port port)
{
    const link_timing *const timing = &net->model.timing;
    return timing_occupancy(timing, timing_speed(timing, node, port).bandwidth, net->flow.bytes);
}

hop_status flits_count(network *net, const hop_routed *program)
{
    const link_timing *const timing = &net->model.timing;
    flow_control *const flow = &net->flow;
    flow->bytes = program->bytes ? program->bytes : program->words * sizeof(hop_word);
    edge_walk link = {.topology = net->topology};
    hop_time least =
        edge_walk_next(&link)
            ? occupancy(net, link.from, link.port)
            : timing_occupancy(timing, timing->options[ORDINARY_LINK].bandwidth, flow->bytes);
    hop_time most = least;
    while (timing->bandwidths_differ && edge_walk_next(&link)) {
        const hop_time steps = occupancy(net, link.from, link.port);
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

hop_time flits_pace_link(flit_executor *self, const flit_port *port)
{
    const hop_time steps = occupancy(self->net, port->node, port->number);
    self->paces[port - self->ports].packet_steps = (uint32_t)steps;
    return hop_ceil_div(steps, self->flow.flits) - 1;
}

bool flits_link_is_free(flit_executor *self, uint32_t out)
{
    const hop_time free_at = self->paces[out >> self->vc_bits].free_at;
    if (free_at <= self->now)
        return true;
    self->busy_at = hop_min(self->busy_at, free_at);
    return false;
}

void flits_occupy_link(flit_executor *self, uint32_t out)
{
    link_pace *const pace = &self->paces[out >> self->vc_bits];
    const uint32_t parts = (pace->free_at == self->now ? pace->parts : 0) + pace->packet_steps;
    pace->free_at = self->now + parts / self->flow.flits;
    pace->parts = parts % self->flow.flits;
}
