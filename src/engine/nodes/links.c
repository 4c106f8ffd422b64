/* Sending: how a packet gets from a node onto a link, and from there into an inbox. */
#include <inttypes.h>
#include <string.h>

#include "base/bits.h"
#include "engine/nodes/carrier.h"
#include "engine/nodes/hot_path.h"
#include "engine/routes.h"
#include "engine/trace.h"
#include "topology/names.h"

void envelope_copy(const executor *self, envelope *to, const envelope *from)
{
    to->count = from->count;
    to->type = from->type;
    to->kind = from->kind;
    copy_words(to->body, from->body, self->payload_at + from->count);
}

bool inbox_grow(executor *self)
{
    vector *const words = &self->next.words;
    if (words->count + self->packet_words > UINT32_MAX) {
        hop_fail(self->net->scope, HOP_NO_RESOURCE,
                 "over 32 GiB of packets reach one rank in one step; use more ranks");
        return false;
    }
    const bool grown =
        vector_reserve(self->net->scope, words, self->packet_words, sizeof(hop_word));
    words->capacity = min_u64(words->capacity, UINT32_MAX);
    return grown;
}

static envelope *outbox_add(executor *self, location at, hop_port port)
{
    exchange *const x = &self->net->exchange;
    envelope *const packet = vector_extend(self->net->scope, &x->outbox[x->peer_of[at.rank]],
                                           self->packet_words, sizeof(hop_word));
    if (packet) {
        packet->link = (uint32_t)at.index;
        packet->port = port;
    }
    return packet;
}

/* The place of a packet that arrives over this link in the next step. */
static ALWAYS_INLINE envelope *far_end(executor *self, hop_id node, hop_port port, hop_id neighbor)
{
    const network *const net = self->net;
    const hop_port return_port = topology_return_port(net->topology, node, port);
    const location at = placement_locate(&net->placement, neighbor);
    return at.rank == net->placement.rank ? inbox_add(self, at.index, return_port)
                                          : outbox_add(self, at, return_port);
}

static ALWAYS_INLINE void count_crossing(executor *self, hop_id node, hop_port port, uint32_t words)
{
    const hop_topology *const topology = self->net->topology;
    count_packet(self, words);
    if (topology->two_level)
        self->figures.class_entered[topology_link_class(topology, node, port)] = 1;
}

static envelope *enqueue(executor *self, hop_port port, uint64_t priority)
{
    const network *const net = self->net;
    const uint32_t index = self->node.index;
    if (!self->links &&
        !(self->links = hop_alloc(net->scope, net->local_links, sizeof(link_state))))
        return NULL;
    const hop_port queue_port = net->model.one_port ? 0 : port;
    queue *const line = &link_at(self, index, queue_port)->line;
    const bool was_empty = !line->first;
    cell *const added = queue_push(&self->pool, line, priority);
    if (!added)
        return NULL;
    if (was_empty) {
        busy_queue *const entry = vector_extend(net->scope, &self->busy_queues, 1, sizeof *entry);
        if (!entry)
            return NULL;
        *entry = (busy_queue){index, queue_port, self->port_turns[port] == self->turn};
    }
    link_at(self, index, port)->waiting++;
    envelope *const packet = (envelope *)added->packet;
    packet->port = port;
    return packet;
}

/* Where to write a packet that the current node sends; NULL after recording a failure. */
static ALWAYS_INLINE envelope *depart(executor *self, hop_port port, hop_id neighbor,
                                      uint32_t words, uint64_t priority)
{
    if (self->always_queues || is_busy(self, port))
        return enqueue(self, port, priority);
    self->port_turns[port] = self->turn;
    count_crossing(self, self->node.id, port, words);
    return far_end(self, self->node.id, port, neighbor);
}

static ALWAYS_INLINE bool is_sound(const executor *self, const hop_message *message)
{
    return message->count <= self->program.max_words && (message->words || message->count == 0);
}

static bool refuse(executor *self, const hop_message *message)
{
    if (message->count > self->program.max_words)
        hop_node_fail(&self->node,
                      "it sends %" PRIu32 " words, but the program's max_words is %" PRIu32,
                      message->count, self->program.max_words);
    else
        hop_node_fail(&self->node, "it sends a message that has a count but no words");
    return false;
}

static ALWAYS_INLINE bool fits(hop_node *node, const hop_message *message)
{
    return is_sound(executor_of(node), message) || refuse(executor_of(node), message);
}

static NEVER_INLINE void send_generally(executor *self, hop_port port, const hop_message *message)
{
    hop_node *const node = &self->node;
    const hop_topology *const topology = self->net->topology;
    const hop_id neighbor = port < topology_ports(topology, node->id)
                                ? topology_neighbor(topology, node->id, port)
                                : HOP_NO_NODE;
    if (neighbor == HOP_NO_NODE) {
        hop_node_fail(node, "it sends on port %" PRIu32 ", which has no link", port);
        return;
    }
    const uint64_t priority = self->program.prioritized ? message->priority : 0;
    envelope *const packet =
        fits(node, message) ? depart(self, port, neighbor, message->count, priority) : NULL;
    if (packet)
        fill(self, packet, message);
}

void hop_send(hop_node *node, hop_port port, const hop_message *message)
{
    executor *const self = executor_of(node);
    const shortcut *const quick = &self->shortcut;
    envelope *const packet =
        port < quick->ports && is_sound(self, message)
            ? depart_quickly(self, port, quick->neighbor(quick->data, node->id, port),
                             message->count)
            : NULL;
    if (packet)
        fill(self, packet, message);
    else
        send_generally(self, port, message);
}

hop_port hop_node_route(const hop_node *node, hop_id to)
{
    executor *const self = executor_of(node);
    network *const net = self->net;
    if (!self->has_routes)
        self->has_routes = routes_prepare(net) == HOP_OK;
    if (!self->has_routes || to == node->id || to >= net->topology->nodes)
        return HOP_NO_PORT;
    return routes_next(net, node->index, node->id, to);
}

static envelope *depart_towards(executor *self, hop_id to, uint32_t words, uint64_t priority)
{
    const hop_topology *const topology = self->net->topology;
    const hop_port port = hop_node_route(&self->node, to);
    const hop_id neighbor = hop_topology_neighbor(topology, self->node.id, port);
    if (neighbor != HOP_NO_NODE)
        return depart(self, port, neighbor, words, priority);
    hop_node_fail(&self->node, "no route leads to node %s", topology_name(topology, to).text);
    return NULL;
}

static envelope *address_to(executor *self, hop_id to, const hop_message *message)
{
    hop_node *const node = &self->node;
    if (to == node->id) {
        self->turn_has_tail = true;
        return vector_extend(self->net->scope, &self->own_packets, 1, self->packet_size);
    }
    if (to >= self->net->topology->nodes || !self->program.routed) {
        hop_node_fail(node, "it sends to node %" PRIu64 ", %s", to,
                      self->program.routed ? "which does not exist"
                                           : "but the program is not declared `routed`");
        return NULL;
    }
    envelope *const packet = depart_towards(self, to, message->count, message->priority);
    if (packet) {
        packet->body[ADDRESS_SOURCE] = node->id;
        packet->body[ADDRESS_TO] = to;
        if (self->program.prioritized)
            packet->body[ADDRESS_PRIORITY] = message->priority;
    }
    return packet;
}

void hop_send_to(hop_node *node, hop_id to, const hop_message *message)
{
    executor *const self = executor_of(node);
    envelope *const packet = fits(node, message) ? address_to(self, to, message) : NULL;
    if (packet) {
        fill(self, packet, message);
        packet->kind = ROUTED;
    }
}

void links_forward(executor *self, const envelope *packet)
{
    const uint64_t priority = self->program.prioritized ? packet->body[ADDRESS_PRIORITY] : 0;
    envelope *const onward =
        depart_towards(self, packet->body[ADDRESS_TO], packet->count, priority);
    if (onward)
        envelope_copy(self, onward, packet);
}

uint64_t hop_queue_length(const hop_node *node, hop_port port)
{
    const executor *const self = executor_of(node);
    if (port >= topology_ports(self->net->topology, node->id))
        return 0;
    const uint64_t waiting = self->links ? link_at(self, node->index, port)->waiting : 0;
    return waiting + (self->port_turns[port] == self->turn);
}

/* When a packet that enters the link now will arrive. */
static hop_time arrival_time(executor *self, size_t index, hop_id node, hop_port port)
{
    const network *const net = self->net;
    const hop_topology *const topology = net->topology;
    hop_time delay = model_delay(&net->model, topology, node, port);
    if (net->model.jitter == 0)
        return self->now + delay;

    delay += hop_random_below(hop_stream_for(net->seed, "jitter"), node,
                              self->now * topology->ports + port, net->model.jitter + 1);
    hop_time *const last = &self->last_arrivals[network_link(net, index, port)];
    *last = max_u64(self->now + delay, *last + 1); /* no overtaking */
    return *last;
}

/* Takes a packet out of its cell, to arrive in the next step. */
static void dispatch(executor *self, size_t index, cell_id id)
{
    const network *const net = self->net;
    const envelope *const packet = (envelope *)cell_at(&self->pool, id)->packet;
    const hop_id node = placement_node(&net->placement, index);
    const hop_id neighbor = topology_neighbor(net->topology, node, packet->port);
    envelope *const arriving = net->carrier ? carrier_load(self, node, packet->port, neighbor)
                                            : far_end(self, node, packet->port, neighbor);
    if (arriving)
        envelope_copy(self, arriving, packet);
    cell_release(&self->pool, id);
}

static void enter_link(executor *self, uint32_t index, cell_id id)
{
    const network *const net = self->net;
    const envelope *const packet = (envelope *)cell_at(&self->pool, id)->packet;
    const hop_id node = placement_node(&net->placement, index);
    const hop_time arrival = arrival_time(self, index, node, packet->port);
    count_crossing(self, node, packet->port, packet->count);
    self->tally.last_arrival = max_u64(self->tally.last_arrival, arrival);
    link_at(self, index, packet->port)->waiting--;
    if (net->link_loads)
        net->link_loads[network_link(net, index, packet->port)]++;
    if (net->trace) {
        const hop_message message = {packet->body + self->payload_at, packet->count, packet->type,
                                     .header = NULL};
        trace_hop(net, &self->program, node, packet->port, self->now, arrival, &message);
    }
    if (arrival == self->now + 1)
        dispatch(self, index, id);
    else
        calendar_add(net->scope, &self->calendar,
                     (event){.time = arrival, .index = index, .packet = id});
}

static uint32_t longest_wait(const executor *self, const busy_queue *entry)
{
    const network *const net = self->net;
    if (!net->model.one_port)
        return link_at(self, entry->index, entry->port)->waiting;
    const hop_id node = placement_node(&net->placement, entry->index);
    uint64_t longest = 0;
    for (hop_port port = topology_ports(net->topology, node); port-- > 0;)
        longest = max_u64(longest, link_at(self, entry->index, port)->waiting);
    return (uint32_t)longest;
}

enum { AHEAD = 8 };

/* With many queues, a link's state and its first cell are each a miss of the cache. */
static ALWAYS_INLINE void prefetch_busy_queue(const executor *self, size_t number)
{
    const busy_queue *const soon = (const busy_queue *)self->busy_queues.items + number + AHEAD;
    __builtin_prefetch(link_at(self, soon[AHEAD].index, soon[AHEAD].port));
    cell_prefetch(&self->pool, link_at(self, soon->index, soon->port)->line.first);
}

void links_drain(executor *self)
{
    busy_queue *const entries = self->busy_queues.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->busy_queues.count; i++) {
        if (i + 2 * (size_t)AHEAD < self->busy_queues.count)
            prefetch_busy_queue(self, i);
        const busy_queue entry = entries[i];
        queue *const line = &link_at(self, entry.index, entry.port)->line;
        if (!entry.link_taken)
            enter_link(self, entry.index, queue_pop(&self->pool, line));
        if (!line->first)
            continue;
        self->tally.max_queue = max_u64(self->tally.max_queue, longest_wait(self, &entry));
        entries[kept++] = (busy_queue){entry.index, entry.port, false};
    }
    self->busy_queues.count = kept;
}

void links_release_due(executor *self)
{
    while (calendar_next(&self->calendar) == self->now + 1) {
        const event due = calendar_pop(&self->calendar);
        if (due.packet)
            dispatch(self, due.index, due.packet);
        else
            turns_wake(self, due.index, due.tag);
    }
}

void links_take_in(executor *self)
{
    const exchange *const x = &self->net->exchange;
    const size_t packet_words = self->packet_words;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const words = x->inbox[peer].items;
        for (size_t at = 0; at < x->inbox[peer].count; at += packet_words) {
            const envelope *const packet = (const envelope *)(words + at);
            envelope *const arriving = inbox_add(self, packet->link, packet->port);
            if (!arriving)
                return;
            envelope_copy(self, arriving, packet);
        }
    }
}
