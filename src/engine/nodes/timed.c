#include "engine/nodes/timed.h"

#include "engine/nodes/host.h"
#include "engine/nodes/losses.h"
#include "engine/nodes/reliable.h"
#include "engine/routes.h"

void timed_open(executor *self)
{
    const network *const net = self->net;
    self->links = hop_alloc(net->scope, net->local_links, sizeof *self->links);
    self->nodes = hop_alloc(net->scope, net->placement.local_count, sizeof *self->nodes);
}

packet_id timed_clone(executor *self, packet_id id)
{
    const size_t words = words_of(self, timed_packet(self, id));
    const packet_id copy = pool_take(&self->pool, words);
    if (copy)
        memcpy(timed_packet(self, copy), timed_packet(self, id), words * sizeof(hop_word));
    return copy;
}

static timed_link *link_at(const executor *self, size_t index, hop_port port)
{
    return &self->links[network_link(self->net, index, port)];
}

static HOP_NEVER_INLINE bool find_far_end(const executor *self, timed_link *link, hop_port port)
{
    const hop_topology *const topology = self->net->topology;
    link->neighbor_plus_1 = topology_neighbor(topology, self->node.id, port) + 1;
    if (link->neighbor_plus_1)
        link->return_port = topology_return_port(topology, self->node.id, port);
    return link->neighbor_plus_1 != 0;
}

/* A family may take longer to compute the far end of a link than all the rest of a hop does. */
HOP_ALWAYS_INLINE bool timed_has_link(const executor *self, hop_port port)
{
    timed_link *const links = link_at(self, self->node.index, 0);
    return port < link_at(self, self->node.index + 1, 0) - links &&
           (links[port].neighbor_plus_1 || find_far_end(self, &links[port], port));
}

/* The queue in which a packet waits for a port, and the step from which its first can leave. */
static queue *line_for(const executor *self, size_t index, hop_port port)
{
    return &link_at(self, index, port & self->queue_mask)->queue.line;
}

static hop_time free_at(const executor *self, size_t index, hop_port port)
{
    return self->queue_mask ? link_at(self, index, port)->free_at : self->nodes[index].port_free_at;
}

static HOP_NEVER_INLINE void carry_away(executor *self, hop_id node, const timed_link *link,
                                        packet_id id, location at, hop_time arrival)
{
    const size_t words = words_of(self, timed_packet(self, id));
    envelope *const copy =
        self->net->host ? host_load(self, node, link->neighbor_plus_1 - 1, link->return_port, words)
                        : sending_to_outbox(self, at, link->return_port, arrival, words);
    if (copy)
        envelope_copy(copy, timed_packet(self, id), words);
    pool_release(&self->pool, id, words);
}

/* Hands a packet on a link to the rank of its receiver. */
static HOP_ALWAYS_INLINE void carry(executor *self, hop_id node, const timed_link *link,
                                    packet_id id, hop_time arrival)
{
    const network *const net = self->net;
    const location at = placement_locate(&net->placement, link->neighbor_plus_1 - 1);
    if (at.rank == net->placement.rank && !net->host)
        timed_schedule(self, PACKET_ARRIVES, arrival, at.index, link->return_port, id);
    else
        carry_away(self, node, link, id, at, arrival);
}

/* Whether the next node passes the packet on without looking at it. */
static bool cuts_through(const executor *self, const envelope *packet, hop_id neighbor)
{
    return self->tail_at != NO_WORD &&
           (packet->flags & IS_ROUTED ? packet->body[ADDRESS_TO] != neighbor
                                      : self->relays && !(packet->flags & IS_ACK));
}

const char *timed_type_name(const executor *self, const envelope *packet)
{
    if (packet->flags & (IS_ACK | IS_RECEIPT))
        return packet->flags & IS_ACK ? "link ack" : "receipt";
    const char *const *const names = self->program.type_names;
    for (uint16_t i = 0; names && names[i]; i++)
        if (i == packet->type)
            return names[i];
    return NULL;
}

void timed_trace(const executor *self, trace_kind kind, hop_id node, hop_port port,
                 hop_time arrival, const envelope *packet)
{
    const hop_program *const program = &self->program;
    const bool is_programs = !(packet->flags & (IS_ACK | IS_RECEIPT));
    const hop_word *const address = self->relays && is_programs ? packet->body + self->header_at
                                    : packet->flags & IS_ROUTED ? packet->body
                                                                : NULL;
    char payload[TRACE_TEXT] = "";
    traced_packet traced = {packet->body[self->number_at],
                            address ? address[ADDRESS_SOURCE] : HOP_NO_NODE,
                            address ? address[ADDRESS_TO] : HOP_NO_NODE,
                            timed_type_name(self, packet),
                            payload,
                            message_of(self, packet)};
    traced.message.header = packet->body + self->header_at;
    if (program->describe_payload && is_programs)
        program->describe_payload(program->user, &traced.message, payload, sizeof payload);
    trace_packet(self->net, kind, node, port, arrival, &traced);
}

static HOP_NEVER_INLINE void carry_with_faults(executor *self, size_t index, hop_id node,
                                               packet_id id, const passage *way, hop_time arrival)
{
    if (self->link_sequence_at != NO_WORD)
        reliable_enter_link(self, index, node, id, way->free_at);
    const hop_port port = timed_packet(self, id)->port;
    const char *const type = timed_type_name(self, timed_packet(self, id));
    if (way->fate == LOST_TO_OUTAGE || way->fate == LOST_BY_CHANCE) {
        losses_lose(self, index, id, port, way->fate, way->tail);
        return;
    }
    if (way->overtakes)
        faults_note(self->net, REORDERED, node, port, type);
    const packet_id copy = way->fate == DUPLICATED ? timed_clone(self, id) : 0;
    carry(self, node, link_at(self, index, port), id, arrival);
    if (!copy)
        return;
    faults_note(self->net, DUPLICATED, node, port, type);
    if (self->net->trace)
        timed_trace(self, TRACE_COPY, node, port, way->tail, timed_packet(self, copy));
    envelope *const twin = timed_packet(self, copy);
    if (twin->flags < LAST_GENERATION && self->link_sequence_at == NO_WORD)
        twin->flags += GENERATION;
    if (self->tail_at != NO_WORD)
        twin->body[self->tail_at] += way->copy_lag;
    carry(self, node, link_at(self, index, port), copy, arrival + way->copy_lag);
}

static void enter_link(executor *self, size_t index, hop_id node, packet_id id)
{
    network *const net = self->net;
    envelope *const packet = timed_packet(self, id);
    const hop_port port = packet->port;
    const hop_message message = message_of(self, packet);
    const hop_time tail_here = self->tail_at != NO_WORD ? packet->body[self->tail_at] : 0;
    passage way;
    link_enter(net, index, node, port, length_of(&message), tail_here, &way);
    if (net->trace)
        timed_trace(self, TRACE_HOP, node, port, way.tail, packet);
    timed_link *const link = link_at(self, index, port);
    link->free_at = way.free_at;
    if (!self->queue_mask)
        self->nodes[index].port_free_at = way.free_at;
    if (self->tail_at != NO_WORD)
        packet->body[self->tail_at] = way.tail;
    if (self->sent_tag_at != NO_WORD && packet->body[self->sent_tag_at]) {
        timed_schedule(self, MESSAGE_SENT, way.free_at, index, packet->body[self->sent_tag_at], 0);
        packet->body[self->sent_tag_at] = 0;
    }
    const hop_time arrival =
        cuts_through(self, packet, link->neighbor_plus_1 - 1) ? way.head : way.tail;
    if (RARELY(net->has_faults))
        carry_with_faults(self, index, node, id, &way, arrival);
    else
        carry(self, node, link, id, arrival);
}

static void note_queue(const executor *self, uint32_t waiting)
{
    self->net->tally.max_queue = hop_max(self->net->tally.max_queue, waiting);
}

static inline void serve_in_this_step(executor *self, size_t index, hop_port port)
{
    const busy_queue entry = {(uint32_t)index, port & self->queue_mask};
    hop_vector_append(self->net->scope, &self->busy_queues, &entry, sizeof entry);
}

static bool is_down(const executor *self, size_t index, hop_id node, hop_port port)
{
    return RARELY(self->net->has_faults) &&
           faults_is_down(self->net, node, link_at(self, index, port)->neighbor_plus_1 - 1);
}

static uint64_t priority_of(const executor *self, const envelope *packet)
{
    const uint64_t own = self->program.prioritized ? packet->body[self->priority_at] : 0;
    return RARELY(self->link_sequence_at != NO_WORD) ? reliable_priority(packet, own) : own;
}

static HOP_NEVER_INLINE void wait_for_link(executor *self, packet_id id, hop_port port)
{
    const size_t index = self->node.index;
    const hop_time from = free_at(self, index, port);
    const bool is_free = from <= self->net->now;
    queue *const line = line_for(self, index, port);
    if (RARELY(self->net->trace != NULL))
        timed_trace(self, TRACE_WAIT, self->node.id, port, 0, timed_packet(self, id));
    if (!line->first && is_free)
        serve_in_this_step(self, index, port);
    else if (!line->first)
        timed_schedule(self, LINK_FREE, from, index, port, 0);
    queue_push(&self->pool, line, id, priority_of(self, timed_packet(self, id)));
    const uint32_t waiting = ++link_at(self, index, port)->queue.waiting;
    if (!is_free) /* so that none leaves in this step */
        note_queue(self, waiting);
    if (RARELY(timed_packet(self, id)->flags >= GENERATION))
        losses_watch_duplicates(self, id, waiting);
}

/* Under priorities a packet waits for the end of the step, since a better one may follow. */
void timed_offer(executor *self, packet_id id, hop_port port)
{
    const size_t index = self->node.index;
    timed_packet(self, id)->port = port;
    if (is_down(self, index, self->node.id, port))
        losses_turn_aside(self, index, id);
    else if (free_at(self, index, port) > self->net->now || line_for(self, index, port)->first ||
             self->program.prioritized)
        wait_for_link(self, id, port);
    else
        enter_link(self, index, self->node.id, id);
}

/* Under reliable.h, a message to a neighbour takes their link while that is up. */
static hop_port direct_port(const executor *self, const hop_word *body)
{
    const hop_port port = (hop_port)body[self->sequence_at + MESSAGE_PORT];
    return body[ADDRESS_SOURCE] == self->node.id && port != HOP_NO_PORT &&
                   !is_down(self, self->node.index, self->node.id, port)
               ? port
               : HOP_NO_PORT;
}

static void route(executor *self, packet_id id)
{
    network *const net = self->net;
    const hop_word *const address = timed_packet(self, id)->body;
    hop_port port = RARELY(self->sequence_at != NO_WORD) ? direct_port(self, address) : HOP_NO_PORT;
    if (port == HOP_NO_PORT)
        port =
            routing_port(&net->routes, self->node.id, address[ADDRESS_SOURCE], address[ADDRESS_TO]);
    if (timed_has_link(self, port))
        timed_offer(self, id, port);
    else if (routes_have_outages(net))
        losses_lose(self, self->node.index, id, HOP_NO_PORT, LOST_TO_OUTAGE, net->now);
    else
        sending_fail_to_route(self, address[ADDRESS_TO]);
}

envelope *timed_compose(executor *self, const hop_message *message)
{
    const packet_id id =
        pool_take(&self->pool, packet_words(self, message->count, message->bytes > 0));
    if (!id)
        return NULL;
    envelope *const packet = timed_packet(self, id);
    if (self->program.prioritized)
        packet->body[self->priority_at] = message->priority;
    if (self->tail_at != NO_WORD)
        packet->body[self->tail_at] = self->relayed_tail;
    if (self->sent_tag_at != NO_WORD)
        packet->body[self->sent_tag_at] = message->sent_tag;
    if (RARELY(self->sequence_at != NO_WORD)) {
        packet->body[self->sequence_at + MESSAGE_SEQUENCE] = self->relayed_sequence;
        packet->body[self->sequence_at + MESSAGE_PORT] = HOP_NO_PORT;
    }
    if (RARELY(self->number_at != NO_WORD))
        packet->body[self->number_at] =
            self->relayed_number ? self->relayed_number : trace_number(self->net, self->node.id);
    return packet;
}

static void prepare(executor *self, packet_id id, hop_port port)
{
    hop_time *const free_at = &self->nodes[self->node.index].processor_free_at;
    *free_at = links_later(self->net, self->node.id, hop_max(*free_at, self->net->now),
                           self->net->model.overhead);
    timed_packet(self, id)->port = port;
    timed_schedule(self, PACKET_READY, *free_at, self->node.index, READY_PORT, id);
}

void timed_send(executor *self, envelope *packet, hop_port port)
{
    const packet_id id = timed_id(self, packet);
    packet->flags |= self->generation;
    if (RARELY(self->sequence_at != NO_WORD) && !self->relays) {
        reliable_send_message(self, id, port);
        port = HOP_NO_PORT;
    }
    if (self->net->model.overhead > 0 && !self->relays &&
        hop_topology_is_terminal(self->net->topology, self->node.id))
        prepare(self, id, port);
    else if (port == HOP_NO_PORT)
        route(self, id);
    else
        timed_offer(self, id, port);
}

void timed_prepare(executor *self, const hop_message *message)
{
    envelope *const packet = timed_compose(self, message);
    if (!packet)
        return;
    envelope_fill(self, packet, message, 0);
    prepare(self, timed_id(self, packet), HOP_NO_PORT);
}

static void release_packet(executor *self, event due)
{
    envelope *const number =
        inbox_add(self, &self->current, due.index, (hop_port)due.tag, ENVELOPE_WORDS);
    if (number)
        number->form =
            due.packet * (envelope){.count = 1}.form + (envelope){.flags = IS_IN_POOL}.form;
    if (self->current.words.count < CACHED_NUMBERS)
        timed_prefetch(self, due.packet);
}

void timed_release_due(executor *self)
{
    while (calendar_next(&self->calendar) == self->net->now) {
        const event due = calendar_pop(&self->calendar);
        if (due.kind == LINK_FREE)
            serve_in_this_step(self, due.index, (hop_port)due.tag);
        else if (due.kind == TIMER_ENDS || due.kind == MESSAGE_SENT)
            inbox_add_timer(self, &self->current, due.index,
                            due.kind == TIMER_ENDS ? CALENDAR_PORT : SENT_PORT, due.tag);
        else
            release_packet(self, due);
    }
}

static HOP_ALWAYS_INLINE void note_relayed(executor *self, const envelope *packet)
{
    if (self->tail_at != NO_WORD)
        self->relayed_tail = packet->body[self->tail_at];
    if (RARELY(self->number_at != NO_WORD))
        self->relayed_number = packet->body[self->number_at];
    if (RARELY(self->sequence_at != NO_WORD))
        self->relayed_sequence = packet->body[self->sequence_at + MESSAGE_SEQUENCE];
}

static HOP_NEVER_INLINE void relay(executor *self, packet_id id, hop_port port)
{
    envelope *const packet = timed_packet(self, id);
    uint64_t priority = 0;
    note_relayed(self, packet);
    port = self->relay(&self->node, packet->body + self->header_at, port, &priority);
    if (self->program.prioritized)
        packet->body[self->priority_at] = priority;
    if (port == HOP_NO_PORT)
        timed_discard(self, id);
    else if (timed_has_link(self, port))
        timed_offer(self, id, port);
    else
        sending_fail_at_port(self, port);
}

/* The pool may move while the program reads. */
void timed_hand_over(executor *self, packet_id id, hop_port port)
{
    const size_t words = words_of(self, timed_packet(self, id));
    if (words > self->own_packet.capacity &&
        !hop_vector_reserve(self->net->scope, &self->own_packet, words, sizeof(hop_word)))
        return;
    envelope *const copy = self->own_packet.items;
    envelope_copy(copy, timed_packet(self, id), words);
    copy->port = port;
    pool_release(&self->pool, id, words);
    if (self->relays)
        note_relayed(self, copy);
    self->generation = copy->flags & LAST_GENERATION;
    turns_receive(self, copy);
    self->generation = 0;
}

void timed_take(executor *self, packet_id id, hop_port port)
{
    const envelope *const packet = timed_packet(self, id);
    const bool is_own = port == READY_PORT, is_routed = packet->flags & IS_ROUTED;
    if (self->relay)
        relay(self, id, is_own ? HOP_NO_PORT : port);
    else if (is_routed && packet->body[ADDRESS_TO] != self->node.id)
        route(self, id);
    else if (is_routed && RARELY(self->sequence_at != NO_WORD))
        reliable_receive_message(self, id, port);
    else if (is_own && !self->relays)
        timed_offer(self, id, packet->port);
    else
        timed_hand_over(self, id, is_own ? HOP_NO_PORT : port);
}

/* A link that goes down is free at once, so its queue is emptied in that step. */
static void serve(executor *self, busy_queue entry)
{
    const hop_id node = placement_node(&self->net->placement, entry.index);
    queue *const line = line_for(self, entry.index, entry.port);
    for (bool has_sent = false; !has_sent && line->first;) {
        const packet_id id = queue_pop(&self->pool, line);
        const hop_port port = timed_packet(self, id)->port;
        link_at(self, entry.index, port)->queue.waiting--;
        has_sent = !is_down(self, entry.index, node, port);
        if (has_sent)
            enter_link(self, entry.index, node, id);
        else
            losses_turn_aside(self, entry.index, id);
    }
    if (!line->first)
        return;
    timed_schedule(self, LINK_FREE, free_at(self, entry.index, entry.port), entry.index, entry.port,
                   0);
    const hop_port end =
        self->queue_mask ? entry.port + 1 : topology_ports(self->net->topology, node);
    for (hop_port port = entry.port; port < end; port++)
        note_queue(self, link_at(self, entry.index, port)->queue.waiting);
}

void timed_serve_queues(executor *self)
{
    enum { AHEAD = 8 };
    const busy_queue *const entries = self->busy_queues.items;
    const size_t count = self->busy_queues.count;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * (size_t)AHEAD < count) {
            const busy_queue *const soon = &entries[i + AHEAD], *const later = soon + AHEAD;
            __builtin_prefetch(link_at(self, later->index, later->port));
            timed_prefetch(self, line_for(self, soon->index, soon->port)->first);
        }
        serve(self, entries[i]);
    }
    self->busy_queues.count = 0;
}

void timed_accept(executor *self, const envelope *packet, hop_time arrival)
{
    const size_t words = words_of(self, packet);
    const packet_id id = pool_take(&self->pool, words);
    if (!id)
        return;
    envelope_copy(timed_packet(self, id), packet, words);
    timed_schedule(self, PACKET_ARRIVES, arrival, packet->next, packet->port, id);
}

uint64_t timed_queue_length(const executor *self, hop_port port)
{
    const timed_link *const link = link_at(self, self->node.index, port);
    return link->queue.waiting + (link->free_at > self->net->now);
}
