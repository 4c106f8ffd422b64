/* A head's route: the port that its router chooses, and the VCs that it may use there. */
#include <inttypes.h>

#include "engine/flits/executor.h"
#include "engine/routed/junction.h"
#include "topology/names.h"

enum { BATCH = 256 };

uint64_t flits_missing_credits(const flit_executor *self, hop_id node, hop_port port)
{
    if (port >= topology_ports(self->net->topology, node))
        return 0;
    const output_lane *const lanes =
        &self->outputs[(self->first_ports[index_of(self, node)] + port) << self->vc_bits];
    uint64_t missing = 0;
    for (uint32_t vc = 0; vc < self->flow.vcs; vc++)
        missing += self->flow.buffer - lanes[vc].credits;
    return missing;
}

/* `target` gets the last node to which the router has asked the way. */
static hop_port ask_router(const flit_executor *self, hop_id at, stored_packet *packet,
                           hop_id *target)
{
    const bool tagged = self->tag_words > 0;
    hop_word asked = (hop_word)packet->to << 32;
    const hop_junction junction = {self->net,
                                   at,
                                   packet->from,
                                   .buffers = tagged ? self : NULL,
                                   .known_port = HOP_NO_PORT,
                                   .known_target = at,
                                   .word = &asked};
    const hop_port port =
        at == packet->to && !tagged
            ? HOP_NO_PORT
            : routed_chooser(self->program)(self->program->router_data, &junction, packet->to,
                                            tagged ? (hop_tag *)packet->body : &(hop_tag){0});
    *target = asked >> 32;
    return port;
}

void flits_pass_source(flit_executor *self, stored_packet *packet)
{
    ask_router(self, packet->from, packet, &(hop_id){0});
}

/* Fails the phase if the router's choice leads nowhere. */
static bool check_choice(const flit_executor *self, const flit_port *first, hop_port port,
                         const stored_packet *packet)
{
    network *const net = self->net;
    const hop_id next = hop_topology_neighbor(net->topology, first->node, port);
    if (next == HOP_NO_NODE)
        clock_fail(net, first->node, "it sends on port %" PRIu32 ", which has no link", port);
    else if (first[port].to_terminal && next != packet->to)
        clock_fail(net, first->node,
                   "it sends a packet for %s to the terminal %s, which forwards nothing under "
                   "--buffer",
                   hop_topology_name(net->topology, packet->to).text,
                   hop_topology_name(net->topology, next).text);
    else
        return true;
    return false;
}

/* Without a port, the packet leaves for the node's own terminal. */
static HOP_ALWAYS_INLINE void ask_for(flit_executor *self, uint32_t lane, hop_port port,
                                      hop_id target)
{
    const flit_port *const in = port_of(self, lane);
    if (port == HOP_NO_PORT)
        port = topology_ports(self->net->topology, in->node);
    const flit_port *const out = in - in->number + port;
    input_lane *const head = &self->inputs[lane];
    const stored_packet *const packet = packet_numbered(self, head->heads.front);
    uint32_t first = 0, end = self->flow.vcs;
    if (self->flow.classes > 1 && !out->to_terminal) {
        const uint32_t vc_class = flits_class(self, lane, out, packet, target);
        first = first_vc(&self->flow, vc_class);
        end = first_vc(&self->flow, vc_class + 1);
    }
    head->out = ((uint32_t)(out - self->ports) << self->vc_bits) + first;
    head->wanted = (uint16_t)(end - first);
    hop_transit *const transit = self->program->transit;
    if (transit && routed_is_measured(transit, packet->body[self->tag_words]))
        transit->propagation += self->flow.router_delay + port_delay(self, out);
}

static void route_one(flit_executor *self, uint32_t lane)
{
    const flit_port *const in = port_of(self, lane);
    stored_packet *const packet = packet_numbered(self, self->inputs[lane].heads.front);
    hop_id target;
    const hop_port port = ask_router(self, in->node, packet, &target);
    if (port == HOP_NO_PORT || check_choice(self, in - in->number, port, packet))
        ask_for(self, lane, port, target);
    else
        self->inputs[lane].wanted = 0;
}

/* The family's rule answers many questions at once, but none about the node itself. */
static void route_batch(flit_executor *restrict self, const uint32_t *lanes, size_t count)
{
    const hop_topology *const topology = self->net->topology;
    uint32_t at[BATCH], to[BATCH], elsewhere[BATCH], next[BATCH];
    hop_port ports[BATCH], return_ports[BATCH];
    for (size_t i = 0; i < count; i++) {
        at[i] = port_of(self, lanes[i])->node;
        to[i] = packet_numbered(self, self->inputs[lanes[i]].heads.front)->to;
        elsewhere[i] = to[i] != at[i] ? to[i] : at[i] == 0;
    }
    topology->extras->route_many(
        topology->data, &(hop_route_batch){count, at, elsewhere, ports, return_ports, next});
    for (size_t i = 0; i < count; i++)
        ask_for(self, lanes[i], to[i] != at[i] ? ports[i] : HOP_NO_PORT, to[i]);
}

void flits_route(flit_executor *self, const uint32_t *lanes, size_t count)
{
    const network *const net = self->net;
    if (routed_chooser(self->program) == routed_take_route && net->topology->extras->route_many &&
        net->topology->nodes > 1 && !net->reference_only) {
        for (size_t done = 0; done < count; done += BATCH)
            route_batch(self, lanes + done, hop_min(count - done, BATCH));
        return;
    }
    for (size_t i = 0; i < count; i++)
        route_one(self, lanes[i]);
}
