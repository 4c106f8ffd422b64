/* Links of several bandwidths. A flit is what the fastest carries in a step; a link that a packet
 * of F flits occupies for s steps takes s/F steps for each, and its delay grows by ceil(s/F) - 1,
 * for credits too. */
#include "engine/crossing.h"
#include "engine/flits/executor.h"

hop_time flits_pace_link(flit_executor *self, const flit_port *port)
{
    const hop_time steps = link_occupancy(self->net, port->node, port->number, self->flow.bytes);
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
