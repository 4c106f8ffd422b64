#include "engine/nodes/reliable.h"

#include <math.h>

#include "topology/names.h"

/* An acknowledgement names one packet, and also the first that is still missing. So a link needs
 * no more of them waiting than this, however many packets come in. */
enum { MOST_WAITING_ACKS = 2 };

enum { MOST_ATTEMPTS = 1 << 12 };

static channel link_channel(size_t index, hop_port port)
{
    return (channel){(uint32_t)index, true, port};
}

static channel node_channel(size_t index, hop_id peer)
{
    return (channel){(uint32_t)index, false, peer};
}

static uint64_t counter(const executor *self, channel at, channel_field field)
{
    return channels_get(&self->channels, at, field, 0);
}

/* Returns the value before. */
static uint64_t add_to_counter(executor *self, channel at, channel_field field, int change)
{
    const uint64_t before = counter(self, at, field);
    channels_set(&self->channels, at, field, 0, before + (uint64_t)change);
    return before;
}

static hop_word *sequence_of(const executor *self, channel at, packet_id id)
{
    return &timed_packet(self, id)->body[at.is_link ? self->link_sequence_at : self->sequence_at];
}

static uint64_t attempts_of(const executor *self, channel at, packet_id id)
{
    return channels_get(&self->channels, at, ATTEMPTS, *sequence_of(self, at, id));
}

static void number(executor *self, channel at, packet_id id)
{
    const uint64_t sequence = *sequence_of(self, at, id) =
        add_to_counter(self, at, NEXT_TO_SEND, 1);
    channels_set(&self->channels, at, ATTEMPTS, sequence, 1);
}

/* Holds a copy until it is due to be sent again; HOP_UNKNOWN is never. */
static void keep_until(executor *self, channel at, packet_id copy, hop_time due)
{
    if (copy && due == HOP_UNKNOWN)
        timed_discard(self, copy);
    else if (copy)
        timed_schedule(self, PACKET_OVERDUE, due, at.index, at.is_link ? RESEND_PORT : REROUTE_PORT,
                       copy);
}

/* Its payload is the packet's number, and in the place of its own it has the first missing one. */
static packet_id compose_ack(executor *self, uint64_t sequence, uint16_t flags)
{
    const hop_message message = {.words = &sequence, .count = 1};
    envelope *const ack = timed_compose(self, &message);
    if (!ack)
        return 0;
    envelope_fill(self, ack, &message, flags);
    if (self->tail_at != NO_WORD)
        ack->body[self->tail_at] = 0;
    if (self->number_at != NO_WORD)
        ack->body[self->number_at] = trace_number(self->net, self->node.id);
    return timed_id(self, ack);
}

static void take_ack(executor *self, channel at, packet_id id)
{
    channels *const table = &self->channels;
    const uint64_t missing = *sequence_of(self, at, id);
    channels_set(table, at, ATTEMPTS, timed_packet(self, id)->body[self->payload_at], 0);
    uint64_t below = counter(self, at, ACKNOWLEDGED_BELOW);
    for (; below < missing; below++)
        channels_set(table, at, ATTEMPTS, below, 0);
    channels_set(table, at, ACKNOWLEDGED_BELOW, 0, below);
    timed_discard(self, id);
}

/* Notes that a number has arrived, with a packet or some other mark; false if it has before. */
static bool hold(executor *self, channel at, uint64_t sequence, packet_id id)
{
    if (sequence < counter(self, at, NEXT_TO_RECEIVE) ||
        channels_get(&self->channels, at, EARLY, sequence))
        return false;
    channels_set(&self->channels, at, EARLY, sequence, id);
    return true;
}

/* The next in order, or 0 if that is missing. */
static packet_id next_held(executor *self, channel at)
{
    const uint64_t sequence = counter(self, at, NEXT_TO_RECEIVE);
    const packet_id id = (packet_id)channels_get(&self->channels, at, EARLY, sequence);
    if (id) {
        channels_set(&self->channels, at, EARLY, sequence, 0);
        channels_set(&self->channels, at, NEXT_TO_RECEIVE, 0, sequence + 1);
    }
    return id;
}

uint64_t reliable_priority(const envelope *packet, uint64_t own)
{
    return packet->flags & IS_ACK ? 0 : packet->flags & IS_RESENT ? 1 : hop_max(own + 2, own);
}

bool reliable_is_void(const void *user, const event *due)
{
    const executor *const self = user;
    if (due->kind != PACKET_OVERDUE)
        return false;
    const envelope *const copy = timed_packet(self, due->packet);
    const channel at = due->tag == RESEND_PORT ? link_channel(due->index, copy->port)
                                               : node_channel(due->index, copy->body[ADDRESS_TO]);
    return attempts_of(self, at, due->packet) == 0;
}

void reliable_drop_void(executor *self)
{
    while (calendar_next(&self->calendar) != HOP_UNKNOWN &&
           reliable_is_void(self, calendar_peek(&self->calendar)))
        timed_discard(self, calendar_pop(&self->calendar).packet);
}

/* The link layer. */

/* From a packet's last step on its link to the latest for its acknowledgement, which may have to
 * wait for a packet of the same length and for other acknowledgements. */
static hop_time round_trip(network *net, hop_id node, hop_port port, uint64_t bytes)
{
    const hop_topology *const topology = net->topology;
    const hop_port sharers =
        net->model.one_port ? topology_ports(topology, topology_neighbor(topology, node, port)) : 1;
    const double acks =
        (double)link_occupancy(net, node, port, sizeof(hop_word)) * MOST_WAITING_ACKS * sharers;
    return 2 * (link_delay(net, node, port) + net->model.jitter) +
           link_occupancy(net, node, port, bytes) + (hop_time)fmin(acks, (double)LAST_STEP);
}

void reliable_enter_link(executor *self, size_t index, hop_id node, packet_id id, hop_time free_at)
{
    network *const net = self->net;
    envelope *const packet = timed_packet(self, id);
    const channel at = link_channel(index, packet->port);
    if (packet->flags & IS_ACK) {
        *sequence_of(self, at, id) = counter(self, at, NEXT_TO_RECEIVE);
        add_to_counter(self, at, WAITING_ACKS, -1);
        net->faults.acknowledgements++;
        return;
    }
    if (packet->flags & IS_RESENT)
        net->faults.resent++;
    else
        number(self, at, id);
    const hop_message message = message_of(self, packet);
    /* Each attempt waits longer, in case the way back is taken by a much longer packet. */
    const double wait = (double)round_trip(net, node, packet->port, length_of(&message)) *
                        (double)hop_max(attempts_of(self, at, id), 1);
    keep_until(self, at, timed_clone(self, id),
               links_later(net, node, free_at - 1, (hop_time)fmin(wait, (double)LAST_STEP)));
}

void reliable_turn_aside(executor *self, size_t index, packet_id id)
{
    const network *const net = self->net;
    const envelope *const packet = timed_packet(self, id);
    const channel at = link_channel(index, packet->port);
    if (packet->flags & IS_ACK) {
        add_to_counter(self, at, WAITING_ACKS, -1);
        timed_discard(self, id);
        return;
    }
    const hop_id node = placement_node(&net->placement, index);
    keep_until(self, at, id,
               outages_next_up(&net->model.faults.down, node,
                               topology_neighbor(net->topology, node, packet->port), net->now));
}

/* A packet that cuts through is acknowledged once it is whole. */
static void acknowledge_on_link(executor *self, channel at, packet_id id)
{
    const hop_port port = (hop_port)at.peer;
    if (counter(self, at, WAITING_ACKS) == MOST_WAITING_ACKS || !timed_has_link(self, port))
        return;
    const hop_time whole =
        self->tail_at != NO_WORD ? timed_packet(self, id)->body[self->tail_at] : 0;
    const packet_id ack = compose_ack(self, *sequence_of(self, at, id), IS_ACK);
    if (!ack)
        return;
    add_to_counter(self, at, WAITING_ACKS, 1);
    timed_packet(self, ack)->port = port;
    if (whole > self->net->now)
        timed_schedule(self, PACKET_READY, whole, at.index, READY_PORT, ack);
    else
        timed_offer(self, ack, port);
}

void reliable_receive_on_link(executor *self, packet_id id, hop_port port)
{
    const channel at = link_channel(self->node.index, port);
    if (timed_packet(self, id)->flags & IS_ACK) {
        take_ack(self, at, id);
        return;
    }
    timed_packet(self, id)->flags &= (uint16_t)~IS_RESENT;
    const bool is_new = hold(self, at, *sequence_of(self, at, id), id);
    acknowledge_on_link(self, at, id);
    if (!is_new)
        timed_discard(self, id);
    while ((id = next_held(self, at)))
        timed_take(self, id, port);
}

void reliable_resend_on_link(executor *self, packet_id id)
{
    envelope *const packet = timed_packet(self, id);
    const channel at = link_channel(self->node.index, packet->port);
    const uint64_t attempts = attempts_of(self, at, id);
    const hop_topology *const topology = self->net->topology;
    if (attempts == MOST_ATTEMPTS)
        hop_node_fail(
            &self->node, "it has sent a packet to node %s %d times, and gives up",
            hop_topology_name(topology, topology_neighbor(topology, self->node.id, packet->port))
                .text,
            MOST_ATTEMPTS);
    if (attempts == 0) {
        timed_discard(self, id);
        return;
    }
    channels_set(&self->channels, at, ATTEMPTS, *sequence_of(self, at, id), attempts + 1);
    packet->flags |= IS_RESENT;
    timed_offer(self, id, packet->port);
}

/* From source to destination. */

static void keep_message(executor *self, packet_id copy)
{
    if (!copy)
        return;
    envelope *const packet = timed_packet(self, copy);
    if (self->sent_tag_at != NO_WORD)
        packet->body[self->sent_tag_at] = 0;
    keep_until(self, node_channel(self->node.index, packet->body[ADDRESS_TO]), copy,
               outages_next_change(&self->net->model.faults.down, self->net->now));
}

void reliable_send_message(executor *self, packet_id id, hop_port port)
{
    envelope *const packet = timed_packet(self, id);
    if (port != HOP_NO_PORT) {
        packet->flags |= IS_ROUTED;
        packet->body[ADDRESS_SOURCE] = self->node.id;
        packet->body[ADDRESS_TO] = topology_neighbor(self->net->topology, self->node.id, port);
    }
    packet->body[self->sequence_at + MESSAGE_PORT] = port;
    number(self, node_channel(self->node.index, packet->body[ADDRESS_TO]), id);
    keep_message(self, timed_clone(self, id));
}

void reliable_resend_message(executor *self, packet_id id)
{
    const channel at = node_channel(self->node.index, timed_packet(self, id)->body[ADDRESS_TO]);
    if (attempts_of(self, at, id) == 0) {
        timed_discard(self, id);
        return;
    }
    const bool is_up = !faults_is_down(self->net, self->node.id, HOP_NO_NODE);
    const packet_id again = is_up ? timed_clone(self, id) : 0;
    keep_message(self, id);
    self->net->faults.resent += is_up;
    if (again)
        timed_take(self, again, READY_PORT);
}

/* It is in the destination's name also where a router has given the packet up. */
static void send_receipt(executor *self, hop_id source, hop_id to, uint64_t sequence)
{
    const channel at = node_channel(self->node.index, source);
    const packet_id id = compose_ack(self, sequence, IS_ROUTED | IS_RECEIPT);
    if (!id)
        return;
    hop_word *const body = timed_packet(self, id)->body;
    body[ADDRESS_SOURCE] = to;
    body[ADDRESS_TO] = source;
    *sequence_of(self, at, id) = to == self->node.id ? counter(self, at, NEXT_TO_RECEIVE) : 0;
    self->net->faults.acknowledgements += source != self->node.id;
    timed_take(self, id, READY_PORT);
}

/* A message to a neighbour appears at the port of their link, whichever way it has come. */
static void hand_over_message(executor *self, packet_id id)
{
    envelope *const packet = timed_packet(self, id);
    const hop_port sent_on = (hop_port)packet->body[self->sequence_at + MESSAGE_PORT];
    if (sent_on != HOP_NO_PORT) {
        packet->flags &= (uint16_t)~IS_ROUTED;
        packet->port =
            topology_return_port(self->net->topology, packet->body[ADDRESS_SOURCE], sent_on);
    }
    timed_hand_over(self, id, packet->port);
}

void reliable_receive_message(executor *self, packet_id id, hop_port port)
{
    envelope *const packet = timed_packet(self, id);
    const channel at = node_channel(self->node.index, packet->body[ADDRESS_SOURCE]);
    const uint64_t sequence = *sequence_of(self, at, id);
    if (packet->flags & IS_RECEIPT) {
        take_ack(self, at, id);
        return;
    }
    packet->port = port;
    if (!hold(self, at, sequence, id))
        timed_discard(self, id);
    while ((id = next_held(self, at)))
        hand_over_message(self, id);
    send_receipt(self, at.peer, self->node.id, sequence);
}

void reliable_launch(executor *self, const hop_message *message)
{
    envelope *const copy = timed_compose(self, message);
    if (!copy)
        return;
    envelope_fill(self, copy, message, 0);
    copy->body[ADDRESS_TO] = message->header[ADDRESS_TO];
    number(self, node_channel(self->node.index, copy->body[ADDRESS_TO]), timed_id(self, copy));
    self->relayed_sequence = copy->body[self->sequence_at];
    if (self->number_at != NO_WORD)
        self->relayed_number = copy->body[self->number_at];
    keep_message(self, timed_id(self, copy));
}

bool reliable_land(executor *self, hop_id source, hop_id to)
{
    const channel at = node_channel(self->node.index, source);
    const uint64_t sequence = self->relayed_sequence;
    const bool is_new = to != self->node.id || hold(self, at, sequence, 1);
    while (next_held(self, at))
        continue;
    send_receipt(self, source, to, sequence);
    return is_new;
}
