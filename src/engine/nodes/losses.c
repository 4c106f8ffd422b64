#include "engine/nodes/losses.h"

#include "engine/nodes/reliable.h"
#include "engine/routes.h"

bool losses_put_off(executor *self, event_kind kind, uint64_t tag)
{
    const hop_node *const node = &self->node;
    const hop_time up =
        outages_next_up(&self->net->model.faults.down, node->id, HOP_NO_NODE, node->time);
    if (up != node->time && up != HOP_UNKNOWN) /* a start passes the inbox as an empty packet */
        timed_schedule(self, kind, up, node->index, tag,
                       kind == NODE_STARTS ? pool_take(&self->pool, ENVELOPE_WORDS) : 0);
    return up != node->time;
}

void losses_follow_outages(executor *self)
{
    if (routes_avoid_outages(self->net) == HOP_OK &&
        (self->has_routes || self->program.routed || self->relays))
        routes_prepare(self->net);
}

hop_port losses_port_to_cut(executor *self, hop_id source, hop_id to)
{
    const network *const net = self->net;
    routing *const routes = &self->past_outages;
    if (!routes->scope) {
        *routes = (routing){net->scope, net->topology, .ranks = 1};
        routing_prepare_searches(routes);
    }
    return net->scope->status == HOP_OK ? routing_port(routes, self->node.id, source, to) : 0;
}

void losses_lose(executor *self, size_t index, packet_id id, hop_port port, fault_kind cause,
                 hop_time when)
{
    network *const net = self->net;
    const hop_id node = placement_node(&net->placement, index);
    const envelope *const packet = timed_packet(self, id);
    faults_note(net, cause, node, port, timed_type_name(self, packet));
    if (net->trace)
        timed_trace(self, TRACE_LOSS, node, port, when, packet);
    if (self->sent_tag_at != NO_WORD && packet->body[self->sent_tag_at])
        timed_schedule(self, MESSAGE_SENT, net->now + 1, index, packet->body[self->sent_tag_at], 0);
    timed_discard(self, id);
}

void losses_turn_aside(executor *self, size_t index, packet_id id)
{
    const network *const net = self->net;
    envelope *const packet = timed_packet(self, id);
    const bool is_up = !faults_is_down(net, placement_node(&net->placement, index), HOP_NO_NODE);
    if (packet->flags & (IS_ACK | IS_RESENT)) {
        reliable_turn_aside(self, index, id);
    } else if (is_up && (packet->flags & IS_ROUTED || self->relays)) {
        packet->type = self->relays ? DETOURED : packet->type;
        timed_schedule(self, PACKET_READY, net->now + 1, index, READY_PORT, id);
    } else {
        losses_lose(self, index, id, HOP_NO_PORT, LOST_TO_OUTAGE, net->now);
    }
}

void losses_watch_duplicates(executor *self, packet_id id, uint32_t waiting)
{
    enum { LONG_QUEUE = 256, MANY_GENERATIONS = 12 };
    const int generation = timed_packet(self, id)->flags / GENERATION;
    if (self->net->patience > 0 && waiting >= LONG_QUEUE && generation >= MANY_GENERATIONS)
        hop_node_fail(&self->node,
                      "duplicates multiply: one that comes of %d duplications in a row finds %d "
                      "packets in its queue. With --max-steps the run goes on",
                      generation, (int)waiting - 1);
}

static void start_late(executor *self, packet_id id)
{
    pool_release(&self->pool, id, ENVELOPE_WORDS);
    self->program.start(&self->node, state_of(self, self->node.index));
}

void losses_deliver(executor *self, packet_id id, hop_port port)
{
    const hop_node *const node = &self->node;
    if (port == START_PORT)
        start_late(self, id);
    else if (port == RESEND_PORT)
        reliable_resend_on_link(self, id);
    else if (port == REROUTE_PORT)
        reliable_resend_message(self, id);
    else if (port == READY_PORT && timed_packet(self, id)->flags & IS_ACK)
        timed_offer(self, id, timed_packet(self, id)->port);
    else if (faults_is_down(self->net, node->id, HOP_NO_NODE))
        losses_lose(self, node->index, id, HOP_NO_PORT, LOST_TO_OUTAGE, node->time);
    else if (self->link_sequence_at != NO_WORD && port != READY_PORT)
        reliable_receive_on_link(self, id, port);
    else
        timed_take(self, id, port);
}
