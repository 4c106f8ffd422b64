/* A node's turn: its callbacks in the order of the model, and what it may ask in them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/nodes/inspect.h"
#include "engine/nodes/losses.h"
#include "engine/trace.h"

/* A node that leaves itself this much work in one step is taken to be in a loop. */
enum { MOST_OWN_EVENTS = 1 << 26 };

/* A step is dense if at least one node in so many takes a turn. */
enum { DENSE = 8 };

const hop_topology *hop_node_topology(const hop_node *node)
{
    return executor_of(node)->net->topology;
}

hop_scope *hop_node_scope(const hop_node *node)
{
    return executor_of(node)->net->scope;
}

void hop_node_fail(hop_node *node, const char *format, ...)
{
    char reason[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    clock_fail(executor_of(node)->net, node->id, "%s", reason);
}

void inbox_add_timer(const executor *self, inbox *box, size_t index, hop_port port, uint64_t tag)
{
    envelope *const timer = inbox_add(self, box, index, port, ENVELOPE_WORDS + 1);
    if (!timer)
        return;
    timer->flags = IS_TIMER;
    timer->body[0] = tag;
}

void hop_set_timer(hop_node *node, hop_time delay, uint64_t tag)
{
    executor *const self = executor_of(node);
    hop_scope *const scope = self->net->scope;
    if (RARELY(self->is_replaying)) {
        isolation_note(self, ~delay, &(hop_message){.sent_tag = tag});
    } else if (delay == 1) {
        inbox_add_timer(self, &self->next, node->index, TIMER_PORT, tag);
    } else if (delay == 0) {
        self->turn_has_tail = true;
        hop_vector_append(scope, &self->own_timers, &tag, sizeof tag);
    } else if (delay < LAST_STEP && node->time + delay < LAST_STEP) {
        calendar_add(scope, &self->calendar, node->time + delay,
                     (event){(uint32_t)node->index, TIMER_ENDS, .tag = tag});
    } else {
        hop_node_fail(node, "its timer of %" PRIu64 " steps ends after step 2^62", delay);
    }
}

_Static_assert(offsetof(hop_packet, type) == offsetof(hop_packet, count) + sizeof(uint32_t) &&
                   offsetof(hop_packet, header) >= offsetof(hop_packet, count) + sizeof(uint64_t),
               "an envelope's form fills a hop_packet's count, type and padding");

static HOP_ALWAYS_INLINE void show_packet(const executor *self, const envelope *packet,
                                          hop_packet *view, bool only_payload)
{
    view->words = packet->body + (only_payload ? 0 : self->payload_at);
    memcpy((char *)view + offsetof(hop_packet, count), &packet->form, sizeof packet->form);
    view->port = packet->port;
    if (!only_payload)
        view->header = packet->body + self->header_at;
}

static HOP_ALWAYS_INLINE void call_receive(executor *self, const envelope *packet, hop_id source)
{
    hop_packet view = {.source = source, .bytes = bytes_of(self, packet)};
    show_packet(self, packet, &view, false);
    self->program.receive(&self->node, state_of(self, self->node.index), &view);
}

/* Most calls are of `receive`, so only the others note their name for the watch. */
static HOP_ALWAYS_INLINE void call_with_tag(executor *self, bool is_sent, uint64_t tag)
{
    if (RARELY(self->may_be_down) && losses_put_off(self, is_sent ? MESSAGE_SENT : TIMER_ENDS, tag))
        return;
    whereabouts *const turn = &self->net->turn;
    const char *const before = turn->callback;
    turn->callback = is_sent ? "sent" : "timer";
    (is_sent ? self->program.sent : self->program.timer)(&self->node,
                                                         state_of(self, self->node.index), tag);
    turn->callback = before;
}

void turns_receive(executor *self, const envelope *packet)
{
    call_receive(self, packet,
                 packet->flags & IS_ROUTED ? packet->body[ADDRESS_SOURCE] : HOP_NO_NODE);
}

static HOP_ALWAYS_INLINE void deliver(executor *self, const envelope *packet)
{
    if (packet->flags & IS_TIMER)
        call_with_tag(self, packet->port == SENT_PORT, packet->body[0]);
    else if (packet->flags & IS_IN_POOL && RARELY(self->net->has_faults))
        losses_deliver(self, packet->count, packet->port);
    else if (packet->flags & IS_IN_POOL)
        timed_take(self, packet->count, packet->port);
    else if (!(packet->flags & IS_ROUTED))
        call_receive(self, packet, HOP_NO_NODE);
    else if (packet->body[ADDRESS_TO] == self->node.id)
        call_receive(self, packet, packet->body[ADDRESS_SOURCE]);
    else
        sending_forward(self, packet);
}

static void sort_keys(uint64_t *keys, size_t count)
{
    enum { SHORT = 48 };
    if (count > SHORT) {
        qsort(keys, count, sizeof *keys, hop_compare_words);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* By port; those that share one, in the order in which they were added. */
static void deliver_sorted(executor *self, uint32_t latest)
{
    self->arrivals.count = 0;
    for (uint32_t number = latest; number;) {
        const envelope *const packet = inbox_packet(&self->current, number);
        uint64_t *const key = hop_vector_extend(self->net->scope, &self->arrivals, 1, sizeof *key);
        if (!key)
            return;
        *key = (uint64_t)packet->port << 32 | number;
        number = packet->next;
    }
    uint64_t *const keys = self->arrivals.items;
    sort_keys(keys, self->arrivals.count);
    for (size_t i = 0; i < self->arrivals.count; i++)
        deliver(self, inbox_packet(&self->current, (uint32_t)keys[i]));
}

/* Without faults a link brings one packet a step, so arrivals at low ports need no sorting. */
static void deliver_several(executor *self, uint32_t latest)
{
    uint32_t by_port[64];
    uint64_t ports = 0;
    for (uint32_t number = latest; number;) {
        const envelope *const packet = inbox_packet(&self->current, number);
        if (packet->port >= HOP_COUNT_OF(by_port) || ports >> packet->port & 1) {
            deliver_sorted(self, latest);
            return;
        }
        by_port[packet->port] = number;
        ports |= hop_power_of_2(packet->port);
        number = packet->next;
    }
    for (; ports; ports &= ports - 1)
        deliver(self, inbox_packet(&self->current, by_port[hop_lowest_bit(ports)]));
}

static HOP_NEVER_INLINE void deliver_chain(executor *self, uint32_t latest)
{
    const envelope *const packet = inbox_packet(&self->current, latest);
    if (packet->next == 0)
        deliver(self, packet);
    else
        deliver_several(self, latest);
}

/* Delivers a copy, since the list may move meanwhile. Returns where the next packet begins. */
static size_t deliver_own_packet(executor *self, size_t at)
{
    const envelope *const packet = (const envelope *)((hop_word *)self->own_packets.items + at);
    const size_t words = words_of(self, packet);
    if (hop_vector_reserve(self->net->scope, &self->own_packet, words, sizeof(hop_word))) {
        envelope *const copy = self->own_packet.items;
        envelope_copy(copy, packet, words);
        copy->port = HOP_NO_PORT;
        call_receive(self, copy, self->node.id);
    }
    return at + words;
}

/* Drops the words before `at` once they are half of a long list. Returns where `at` then is. */
static size_t drop_delivered(hop_vector *list, size_t at)
{
    enum { LONG = 1 << 10 };
    if (at < LONG || 2 * at < list->count)
        return at;
    list->count -= at;
    memmove(list->items, (hop_word *)list->items + at, list->count * sizeof(hop_word));
    return 0;
}

/* Timers without a delay go before the packets that a node sent to itself. Either may add more. */
static void deliver_own(executor *self)
{
    hop_vector *const timers = &self->own_timers, *const packets = &self->own_packets;
    size_t timer = 0, packet = 0;
    for (size_t event = 1; timer < timers->count || packet < packets->count; event++) {
        if (event % EVENTS_BETWEEN_LOOKS == 0) {
            if (!clock_lets_repeat(self->net, self->node.id, event, MOST_OWN_EVENTS,
                                   "waking itself"))
                break;
            timer = drop_delivered(timers, timer);
            packet = drop_delivered(packets, packet);
        }
        if (timer < timers->count)
            call_with_tag(self, false, ((uint64_t *)timers->items)[timer++]);
        else
            packet = deliver_own_packet(self, packet);
    }
    timers->count = packets->count = 0;
}

static HOP_NEVER_INLINE void finish_turn(executor *self)
{
    const hop_node *const node = &self->node;
    const char *const before = self->net->turn.callback;
    self->net->turn.callback = "receive";
    deliver_own(self);
    self->turn_has_tail = self->net->trace != NULL;
    self->net->turn.callback = "describe";
    if (self->net->trace && self->program.describe)
        trace_state(self->net, self->program.describe, node->user, node->id, node->time,
                    state_of(self, node->index));
    self->net->turn.callback = before;
}

static HOP_ALWAYS_INLINE void begin_turn(executor *self, size_t index, bool in_one_range)
{
    self->last_port = HOP_NO_PORT;
    self->node.index = index;
    self->node.id = in_one_range || index < self->shortcut.width
                        ? self->shortcut.first + index
                        : placement_node(&self->net->placement, index);
}

static HOP_ALWAYS_INLINE void end_turn(executor *self)
{
    if (RARELY(self->turn_has_tail))
        finish_turn(self);
}

void turns_start(executor *self, size_t first, size_t count)
{
    self->is_dense = count >= self->net->placement.local_count / DENSE;
    self->net->turn.callback = "start";
    for (size_t index = first; index < first + count; index++) {
        begin_turn(self, index, false);
        if (!RARELY(self->may_be_down) || !losses_put_off(self, NODE_STARTS, START_PORT))
            self->program.start(&self->node, state_of(self, index));
        end_turn(self);
    }
    self->net->turn.callback = NULL;
}

/* Most nodes have one packet, from a neighbour. The loop is compiled apart for the `simple` case,
 * where packets have nothing before their payload, and this rank's nodes are one range of ids. */
static HOP_ALWAYS_INLINE void take_turns_as(executor *self, const uint32_t *awake,
                                            const uint32_t *end, bool simple)
{
    const inbox box = self->current;
    hop_packet view = {.header = box.words.items, .source = HOP_NO_NODE};
    for (; awake < end; awake++) {
        const size_t index = *awake;
        const uint32_t latest = box.latest[index];
        const envelope *const packet = inbox_packet(&box, latest);
        box.latest[index] = 0;
        begin_turn(self, index, simple);
        if (RARELY((packet->next | packet->flags) != 0)) {
            deliver_chain(self, latest);
        } else {
            show_packet(self, packet, &view, simple);
            self->program.receive(&self->node, state_of(self, index), &view);
        }
        end_turn(self);
    }
}

static HOP_NEVER_INLINE void take_turns(executor *self, const uint32_t *awake, const uint32_t *end)
{
    if (self->payload_at == 0 && self->shortcut.width == self->net->placement.local_count)
        take_turns_as(self, awake, end, true);
    else
        take_turns_as(self, awake, end, false);
}

/* Blocks in which all nodes are awake, or none is, take only the first loop, in vectors. */
HOP_CPU_DISPATCH static size_t list_awake(uint32_t *restrict awake, const uint32_t *restrict latest,
                                          uint32_t nodes)
{
    enum { BLOCK = 256 };
    size_t count = 0;
    for (size_t first = 0; first < nodes; first += BLOCK) {
        const size_t size = hop_min(BLOCK, nodes - first);
        uint32_t sleeping = 0;
        for (size_t i = 0; i < size; i++) {
            sleeping += latest[first + i] == 0;
            awake[count + i] = (uint32_t)(first + i);
        }
        for (size_t i = 0; sleeping > 0 && sleeping < size && i < size; i++) {
            awake[count] = (uint32_t)(first + i);
            count += latest[first + i] != 0;
        }
        count += sleeping == 0 ? size : 0;
    }
    return count;
}

void turns_list_awake(inbox *box, size_t nodes)
{
    box->awake_count = box->ordered = list_awake(box->awake, box->latest, (uint32_t)nodes);
}

/* Moves the awake nodes of a set to the front of the list, and returns their number. */
static size_t set_aside(const inbox *box, const uint64_t *set)
{
    size_t count = 0;
    for (size_t i = 0; i < box->awake_count; i++) {
        const uint32_t index = box->awake[i];
        if (set[index / 64] >> index % 64 & 1) {
            box->awake[i] = box->awake[count];
            box->awake[count++] = index;
        }
    }
    return count;
}

enum { GROUP = 32 };

/* Each link of a chain is a miss of the cache. Those of several chains overlap if they are walked
 * side by side. */
static void fetch_chains(const executor *self, size_t first, size_t end)
{
    const inbox *const box = &self->current;
    struct {
        uint32_t number, index;
    } cursors[GROUP];
    size_t count = 0;
    for (size_t i = first; i < end; i++, count++) {
        cursors[count].index = box->awake[i];
        cursors[count].number = box->latest[box->awake[i]];
    }
    for (size_t kept = 0, depth = 0; count > 0; count = kept, kept = 0, depth++)
        for (size_t i = 0; i < count; i++) {
            const envelope *const packet = inbox_packet(box, cursors[i].number);
            if (packet->flags & IS_IN_POOL) {
                timed_prefetch(self, packet->count);
                timed_prefetch_links(self, cursors[i].index, depth);
            } else {
                __builtin_prefetch(packet->body + 2);
            }
            cursors[kept].index = cursors[i].index;
            cursors[kept].number = packet->next;
            kept += packet->next != 0;
        }
}

static HOP_NEVER_INLINE void take_many_turns(executor *self, const uint64_t *spared)
{
    enum { CACHED_WORDS = 1 << 15 };
    inbox *const box = &self->current;
    const size_t awake = box->awake_count, nodes = self->net->placement.local_count;
    /* Nodes wake in the order in which packets reach them. When many are awake, taking them in the
     * order of their memory instead saves more than the scan costs. */
    if (awake >= nodes / DENSE) {
        self->is_dense = true;
        if (box->ordered < awake)
            turns_list_awake(box, nodes);
    }
    const size_t short_packets = box->words.count / packet_words(self, 1, false);
    const bool has_long_chains =
        self->timed ? box->words.count > CACHED_NUMBERS
                    : box->words.count > CACHED_WORDS && short_packets > awake * 9 / 8;
    box->awake_count = spared ? set_aside(box, spared) : 0;
    for (size_t first = box->awake_count, end; first < awake; first = end) {
        end = has_long_chains ? hop_min(first + GROUP, awake) : awake;
        if (has_long_chains)
            fetch_chains(self, first, end);
        take_turns(self, box->awake + first, box->awake + end);
    }
}

void turns_deliver(executor *self, const uint64_t *spared)
{
    enum { FEW = 128 }; /* nodes, whose order in memory does not matter */
    inbox *const box = &self->current;
    const size_t awake = box->awake_count;
    if (awake > FEW || spared) {
        take_many_turns(self, spared);
    } else {
        box->awake_count = 0;
        take_turns(self, box->awake, box->awake + awake);
    }
}
