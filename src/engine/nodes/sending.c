/* How a packet gets from a node onto a link, at once or through a queue, and from there to where
 * its receiver will find it. */
#include <inttypes.h>

#include "engine/nodes/executor.h"
#include "engine/nodes/host.h"
#include "engine/nodes/inspect.h"
#include "engine/nodes/losses.h"
#include "engine/routes.h"
#include "topology/names.h"

/* One of this rank's nodes, and one of its ports that has a link. */
typedef struct link_end {
    size_t index;
    hop_id node, neighbor;
    hop_port port;
} link_end;

envelope *sending_to_outbox(executor *self, location at, hop_port port, hop_time arrival,
                            size_t words)
{
    exchange *const x = &self->net->exchange;
    hop_word *const place = hop_vector_extend(self->net->scope, &x->outbox[x->peer_of[at.rank]],
                                              self->timed + words, sizeof *place);
    if (!place)
        return NULL;
    *place = arrival;
    envelope *const packet = (envelope *)(place + self->timed);
    packet->next = (uint32_t)at.index;
    packet->port = port;
    return packet;
}

static HOP_NEVER_INLINE void count_crossing(executor *self, size_t index, hop_id node,
                                            hop_port port, const hop_message *message)
{
    link_count(self->net, index, node, port, length_of(message));
}

/* Puts a message on a link. Returns where to write the packet; NULL after recording a failure. */
static HOP_ALWAYS_INLINE envelope *enter_link(executor *self, link_end from,
                                              const hop_message *message)
{
    network *const net = self->net;
    if (self->only_counts && message->bytes == 0)
        links_count(&net->tally, 1, message->count);
    else
        count_crossing(self, from.index, from.node, from.port, message);
    const size_t words = packet_words(self, message->count, message->bytes > 0);
    const hop_port port = topology_return_port(net->topology, from.node, from.port);
    if (net->host)
        return host_load(self, from.node, from.neighbor, port, words);
    const location at = placement_locate(&net->placement, from.neighbor);
    return at.rank == net->placement.rank ? inbox_add(self, &self->next, at.index, port, words)
                                          : sending_to_outbox(self, at, port, net->now + 1, words);
}

static link_queue *queue_at(const executor *self, size_t index, hop_port port)
{
    return &self->queues[network_link(self->net, index, port)];
}

static envelope *enqueue(executor *self, hop_port port, const hop_message *message)
{
    const network *const net = self->net;
    const uint32_t index = (uint32_t)self->node.index;
    if (!self->queues &&
        !(self->queues = hop_alloc(net->scope, net->local_links, sizeof(link_queue))))
        return NULL;
    const packet_id id =
        pool_take(&self->pool, packet_words(self, message->count, message->bytes > 0));
    if (!id)
        return NULL;
    queue *const line = &queue_at(self, index, port & self->queue_mask)->line;
    if (!line->first) {
        busy_queue *const entry =
            hop_vector_extend(net->scope, &self->busy_queues, 1, sizeof *entry);
        if (!entry)
            return NULL;
        *entry = (busy_queue){index, port & self->queue_mask};
    }
    queue_push(&self->pool, line, id, message->priority);
    queue_at(self, index, port)->waiting++;
    pool_packet(&self->pool, id)->port = port;
    return pool_packet(&self->pool, id);
}

/* Another for each turn in which a packet has entered a link. */
static HOP_ALWAYS_INLINE uint64_t turn_mark(const executor *self)
{
    return self->turns + self->quick_words;
}

/* Whether a packet has entered the link in this turn. */
static HOP_ALWAYS_INLINE bool is_taken(const executor *self, hop_port port)
{
    return self->last_port != HOP_NO_PORT &&
           (self->last_port == port || self->port_turns[port] == turn_mark(self));
}

static HOP_ALWAYS_INLINE bool is_free(const executor *self, hop_port port)
{
    if (self->queue_mask ? is_taken(self, port) : self->last_port != HOP_NO_PORT)
        return false;
    return self->older_queues == 0 ||
           !queue_at(self, self->node.index, port & self->queue_mask)->line.first;
}

static HOP_ALWAYS_INLINE void take_link(executor *self, hop_port port)
{
    if (self->last_port == HOP_NO_PORT)
        self->turns++;
    else
        self->port_turns[self->last_port] = turn_mark(self);
    self->last_port = port;
}

/* Where to write a packet that the current node sends; NULL after recording a failure. Under
 * priorities it must wait for the end of the step, since a better one may follow. */
static HOP_ALWAYS_INLINE envelope *depart(executor *self, hop_port port, hop_id neighbor,
                                          const hop_message *message)
{
    if (self->program.prioritized || !is_free(self, port))
        return enqueue(self, port, message);
    take_link(self, port);
    return enter_link(self, (link_end){self->node.index, self->node.id, neighbor, port}, message);
}

static HOP_ALWAYS_INLINE bool is_sound(hop_node *node, const hop_message *message)
{
    const uint32_t max_words = executor_of(node)->program.max_words;
    if (message->count > max_words)
        hop_node_fail(node, "it sends %" PRIu32 " words, but the program's max_words is %" PRIu32,
                      message->count, max_words);
    else if (!message->words && message->count > 0)
        hop_node_fail(node, "it sends a message that has a count but no words");
    else if (message->bytes > LONGEST_MESSAGE)
        hop_node_fail(node, "it sends %" PRIu64 " bytes, but a message has at most 2^40",
                      message->bytes);
    else
        return true;
    return false;
}

/* Of the current node; HOP_NO_NODE if it has no such port, or no link there. */
static HOP_ALWAYS_INLINE hop_id neighbor_at(const executor *self, hop_port port)
{
    const hop_topology *const topology = self->net->topology;
    return port < topology_ports(topology, self->node.id)
               ? topology_neighbor(topology, self->node.id, port)
               : HOP_NO_NODE;
}

void sending_fail_at_port(executor *self, hop_port port)
{
    hop_node_fail(&self->node, "it sends on port %" PRIu32 ", which has no link", port);
}

static HOP_NEVER_INLINE void send_timed(executor *self, hop_port port, const hop_message *message)
{
    if (!timed_has_link(self, port)) {
        sending_fail_at_port(self, port);
        return;
    }
    envelope *const packet = is_sound(&self->node, message) ? timed_compose(self, message) : NULL;
    if (!packet)
        return;
    envelope_fill(self, packet, message, 0);
    timed_send(self, packet, port);
}

static HOP_NEVER_INLINE void send_generally(executor *self, hop_port port,
                                            const hop_message *message)
{
    if (RARELY(self->is_replaying)) {
        isolation_note(self, port, message);
        return;
    }
    if (self->timed) {
        send_timed(self, port, message);
        return;
    }
    const hop_id neighbor = neighbor_at(self, port);
    if (neighbor == HOP_NO_NODE) {
        sending_fail_at_port(self, port);
        return;
    }
    envelope *const packet =
        is_sound(&self->node, message) ? depart(self, port, neighbor, message) : NULL;
    if (packet)
        envelope_fill(self, packet, message, 0);
}

static HOP_ALWAYS_INLINE hop_id neighbor_index(const executor *self, hop_port port)
{
    const shortcut *const quick = &self->shortcut;
    return quick->neighbor(quick->data, self->node.id, port) - quick->first;
}

/* Nearly every packet takes a free link like any other, to a node of the same rank. */
void hop_send_message(hop_node *node, hop_port port, const hop_message *message)
{
    executor *const self = executor_of(node);
    const size_t words = packet_words(self, message->count, false);
    const bool is_usual = port < self->shortcut.ports && message->bytes == 0 &&
                          message->count <= self->program.max_words &&
                          (message->words || message->count == 0) &&
                          inbox_has_room(&self->next, words) && is_free(self, port);
    const hop_id index = is_usual ? neighbor_index(self, port) : HOP_NO_NODE;
    if (index >= self->shortcut.width) {
        send_generally(self, port, message);
        return;
    }
    take_link(self, port);
    if (!self->shortcut.same_return_port)
        port = topology_return_port(self->net->topology, node->id, port);
    links_count(&self->net->tally, 1, message->count);
    envelope_fill(self, inbox_append(&self->next, index, port, words, true), message, 0);
}

static HOP_NEVER_INLINE void send_as_message(hop_node *node, hop_port port, hop_word word,
                                             uint16_t type)
{
    hop_send_message(node, port, &(hop_message){.words = &word, .count = 1, .type = type});
}

static HOP_NEVER_INLINE void set_return_port(const executor *self, envelope *packet)
{
    packet->port = topology_return_port(self->net->topology, self->node.id, packet->port);
}

/* The same for a turn's first packet, in a step without queues. Its time goes mostly into stores,
 * so the packet is written before the neighbour is known: no register is saved across that call. */
void hop_send_word(hop_node *node, hop_port port, hop_word word, uint16_t type)
{
    enum { WORDS = ENVELOPE_WORDS + 1 };
    executor *const self = executor_of(node);
    if (RARELY(port >= self->word_ports || self->last_port != HOP_NO_PORT ||
               !inbox_has_room(&self->next, WORDS))) {
        send_as_message(node, port, word, type);
        return;
    }
    envelope *packet = inbox_end(&self->next);
    self->last_port = port;
    packet->form = (envelope){.count = 1}.form + type * (envelope){.type = 1}.form;
    packet->body[0] = word;
    const hop_id index = neighbor_index(self, port);
    port = self->last_port;
    if (RARELY(index >= self->shortcut.width)) {
        packet = inbox_end(&self->next);
        self->last_port = HOP_NO_PORT;
        send_as_message(node, port, packet->body[0], packet->type);
        return;
    }
    packet = inbox_append(&self->next, index, port, WORDS, !self->is_dense);
    self->quick_words++;
    if (!self->shortcut.same_return_port)
        set_return_port(self, packet);
}

hop_port hop_node_route_from(const hop_node *node, hop_id source, hop_id to)
{
    executor *const self = executor_of(node);
    network *const net = self->net;
    if (!self->has_routes)
        self->has_routes = routes_prepare(net) == HOP_OK;
    if (!self->has_routes || to == node->id || to >= net->topology->nodes)
        return HOP_NO_PORT;
    const hop_port port = routing_port(&net->routes, node->id, source, to);
    return port == HOP_NO_PORT && routes_have_outages(net) ? losses_port_to_cut(self, source, to)
                                                           : port;
}

hop_port hop_node_route(const hop_node *node, hop_id to)
{
    return hop_node_route_from(node, node->id, to);
}

void sending_fail_to_route(executor *self, hop_id to)
{
    hop_node_fail(&self->node, "no route leads to node %s",
                  hop_topology_name(self->net->topology, to).text);
}

static HOP_ALWAYS_INLINE envelope *depart_towards(executor *self, hop_id source, hop_id to,
                                                  const hop_message *message)
{
    const hop_port port = routing_port(&self->net->routes, self->node.id, source, to);
    const hop_id neighbor = neighbor_at(self, port);
    if (neighbor != HOP_NO_NODE)
        return depart(self, port, neighbor, message);
    sending_fail_to_route(self, to);
    return NULL;
}

static envelope *address_to(executor *self, hop_id to, const hop_message *message)
{
    hop_node *const node = &self->node;
    if (to == node->id) {
        self->turn_has_tail = true;
        if (message->sent_tag && self->program.sent)
            calendar_add(self->net->scope, &self->calendar, node->time + 1,
                         (event){(uint32_t)node->index, MESSAGE_SENT, .tag = message->sent_tag});
        return hop_vector_extend(self->net->scope, &self->own_packets,
                                 packet_words(self, message->count, message->bytes > 0),
                                 sizeof(hop_word));
    }
    if (to >= self->net->topology->nodes || !self->program.routed) {
        hop_node_fail(node, "it sends to node %" PRIu64 ", %s", to,
                      self->program.routed ? "which does not exist"
                                           : "but the program is not declared `routed`");
        return NULL;
    }
    envelope *const packet =
        self->timed ? timed_compose(self, message) : depart_towards(self, node->id, to, message);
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
    if (RARELY(self->is_replaying)) {
        isolation_note(self, to, message);
        return;
    }
    envelope *const packet = is_sound(node, message) ? address_to(self, to, message) : NULL;
    if (!packet)
        return;
    envelope_fill(self, packet, message, IS_ROUTED);
    if (self->timed && to != node->id)
        timed_send(self, packet, HOP_NO_PORT);
}

void sending_forward(executor *self, const envelope *packet)
{
    hop_message message = message_of(self, packet);
    if (self->program.prioritized)
        message.priority = packet->body[ADDRESS_PRIORITY];
    envelope *const onward =
        depart_towards(self, packet->body[ADDRESS_SOURCE], packet->body[ADDRESS_TO], &message);
    if (onward)
        envelope_copy(onward, packet, words_of(self, packet));
}

void sending_accept(executor *self, const envelope *packet, hop_time arrival)
{
    if (self->timed) {
        timed_accept(self, packet, arrival);
        return;
    }
    const size_t words = words_of(self, packet);
    envelope *const place = inbox_add(self, &self->current, packet->next, packet->port, words);
    if (place)
        envelope_copy(place, packet, words);
}

uint64_t hop_queue_length(const hop_node *node, hop_port port)
{
    const executor *const self = executor_of(node);
    if (port >= topology_ports(self->net->topology, node->id))
        return 0;
    if (self->timed)
        return timed_queue_length(self, port);
    return (self->queues ? queue_at(self, node->index, port)->waiting : 0U) + is_taken(self, port);
}

static void leave_queue(executor *self, size_t index, packet_id id)
{
    const network *const net = self->net;
    const envelope *const packet = pool_packet(&self->pool, id);
    const hop_message message = message_of(self, packet);
    const size_t words = words_of(self, packet);
    const hop_id node = placement_node(&net->placement, index);
    const link_end from = {index, node, topology_neighbor(net->topology, node, packet->port),
                           packet->port};
    queue_at(self, index, from.port)->waiting--;
    envelope *const onward = enter_link(self, from, &message); /* which may move the pool */
    if (onward)
        envelope_copy(onward, pool_packet(&self->pool, id), words);
    pool_release(&self->pool, id, words);
}

static uint32_t longest_wait(const executor *self, busy_queue entry)
{
    const network *const net = self->net;
    if (!net->model.one_port)
        return queue_at(self, entry.index, entry.port)->waiting;
    const hop_id node = placement_node(&net->placement, entry.index);
    uint64_t longest = 0;
    for (hop_port port = topology_ports(net->topology, node); port-- > 0;)
        longest = hop_max(longest, queue_at(self, entry.index, port)->waiting);
    return (uint32_t)longest;
}

enum { AHEAD = 8 };

/* With many queues, a queue and its first packet are each a miss of the cache. */
static HOP_ALWAYS_INLINE void prefetch_queue(const executor *self, const busy_queue *soon)
{
    __builtin_prefetch(queue_at(self, soon[AHEAD].index, soon[AHEAD].port));
    const envelope *const packet =
        pool_packet(&self->pool, queue_at(self, soon->index, soon->port)->line.first);
    __builtin_prefetch((const hop_word *)packet - self->program.prioritized);
    __builtin_prefetch(packet->body + self->payload_at);
}

void sending_serve_queues(executor *self)
{
    tally *const counted = &self->net->tally;
    busy_queue *const entries = self->busy_queues.items;
    const size_t count = self->busy_queues.count;
    /* Without priorities, a queue begins because another packet has taken the link. */
    const size_t with_free_links = self->program.prioritized ? count : self->older_queues;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * (size_t)AHEAD < count)
            prefetch_queue(self, &entries[i + AHEAD]);
        const busy_queue entry = entries[i];
        queue *const line = &queue_at(self, entry.index, entry.port)->line;
        if (i < with_free_links)
            leave_queue(self, entry.index, queue_pop(&self->pool, line));
        if (!line->first)
            continue;
        counted->max_queue = hop_max(counted->max_queue, longest_wait(self, entry));
        entries[kept++] = entry;
    }
    self->busy_queues.count = self->older_queues = kept;
    self->word_ports = kept == 0 ? self->shortcut.word_ports : 0;
}
