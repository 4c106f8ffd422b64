/* A node's turn: its callbacks in the order of the model, and what it may ask in them. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/bits.h"
#include "engine/nodes/hot_path.h"
#include "engine/trace.h"

/* A node that leaves itself this much work in one step is taken to be in a loop. */
enum { MOST_OWN_EVENTS = 1 << 26 };

#define LAST_STEP (UINT64_C(1) << 62)

hop_id hop_node_id(const hop_node *node)
{
    return node->id;
}

hop_time hop_node_time(const hop_node *node)
{
    return executor_of(node)->now;
}

const void *hop_node_user(const hop_node *node)
{
    return executor_of(node)->program.user;
}

const hop_topology *hop_node_topology(const hop_node *node)
{
    return executor_of(node)->net->topology;
}

hop_scope *hop_node_scope(const hop_node *node)
{
    return executor_of(node)->net->scope;
}

size_t hop_node_index(const hop_node *node)
{
    return node->index;
}

void turns_wake(executor *self, size_t index, uint64_t tag)
{
    envelope *const packet = inbox_add(self, index, TIMER_PORT);
    if (!packet)
        return;
    packet->kind = TIMER_DUE;
    packet->body[0] = tag;
    /* Only the tag is ever read, so the next packet may lie over the rest. */
    self->next.words.count -= self->packet_words - sizeof(envelope) / sizeof(hop_word) - 1;
}

void hop_set_timer(hop_node *node, hop_time delay, uint64_t tag)
{
    executor *const self = executor_of(node);
    hop_scope *const scope = self->net->scope;
    if (delay == 1) {
        turns_wake(self, node->index, tag);
    } else if (delay == 0) {
        self->turn_has_tail = true;
        uint64_t *const slot = vector_extend(scope, &self->own_timers, 1, sizeof *slot);
        if (slot)
            *slot = tag;
    } else if (delay < LAST_STEP && self->now + delay < LAST_STEP) {
        calendar_add(scope, &self->calendar,
                     (event){.time = self->now + delay, .tag = tag, .index = node->index});
    } else {
        hop_node_fail(node, "its timer of %" PRIu64 " steps ends after step 2^62", delay);
    }
}

void hop_set_waiting(hop_node *node, bool waiting)
{
    executor *const self = executor_of(node);
    if (!self->waiting && waiting)
        self->waiting = hop_alloc(self->net->scope, self->net->placement.local_count, sizeof(bool));
    if (!self->waiting)
        return;
    self->waiting_count += (uint64_t)(waiting - self->waiting[node->index]);
    self->waiting[node->index] = waiting;
}

static ALWAYS_INLINE void call_receive(executor *self, const envelope *packet, hop_port port,
                                       hop_id source)
{
    const hop_packet view = view_of(self, packet, port, source);
    self->program.receive(&self->node, self->node.state, &view);
}

static ALWAYS_INLINE void deliver(executor *self, const envelope *packet)
{
    if (packet->kind == TIMER_DUE)
        self->program.timer(&self->node, self->node.state, packet->body[0]);
    else if (packet->kind == OVER_ONE_LINK)
        call_receive(self, packet, packet->port, HOP_NO_NODE);
    else if (packet->body[ADDRESS_TO] == self->node.id)
        call_receive(self, packet, packet->port, packet->body[ADDRESS_SOURCE]);
    else
        links_forward(self, packet);
}

static void sort_keys(uint64_t *keys, size_t count)
{
    enum { SHORT = 48 };
    if (count > SHORT) {
        qsort(keys, count, sizeof *keys, compare_u64);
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

/* By port; timers, which share one, in the order in which they were added. */
static void deliver_sorted(executor *self, uint32_t latest)
{
    self->arrivals.count = 0;
    for (uint32_t number = latest; number;) {
        const envelope *const packet = inbox_packet(self, &self->current, number);
        uint64_t *const key = vector_extend(self->net->scope, &self->arrivals, 1, sizeof *key);
        if (!key)
            return;
        *key = (uint64_t)packet->port << 32 | number;
        number = packet->link;
    }
    uint64_t *const keys = self->arrivals.items;
    sort_keys(keys, self->arrivals.count);
    for (size_t i = 0; i < self->arrivals.count; i++)
        deliver(self, inbox_packet(self, &self->current, (uint32_t)keys[i]));
}

/* A link brings one packet a step, so arrivals at low ports need no sorting. */
static void deliver_several(executor *self, uint32_t latest)
{
    uint32_t by_port[64];
    uint64_t ports = 0;
    for (uint32_t number = latest; number;) {
        const envelope *const packet = inbox_packet(self, &self->current, number);
        if (packet->port >= COUNT_OF(by_port)) {
            deliver_sorted(self, latest);
            return;
        }
        by_port[packet->port] = number;
        ports |= power_of_2(packet->port);
        number = packet->link;
    }
    for (; ports; ports &= ports - 1)
        deliver(self, inbox_packet(self, &self->current, by_port[lowest_bit(ports)]));
}

void turns_deliver_chain(executor *self, uint32_t latest)
{
    const envelope *const packet = inbox_packet(self, &self->current, latest);
    if (packet->link == 0)
        deliver(self, packet);
    else
        deliver_several(self, latest);
}

/* Timers without a delay go before the packets that a node sent to itself. Either may add more. */
static void deliver_own(executor *self)
{
    vector *const timers = &self->own_timers, *const packets = &self->own_packets;
    size_t timer = 0, packet = 0;
    for (size_t done = 0; timer < timers->count || packet < packets->count; done++) {
        if (done == MOST_OWN_EVENTS) {
            hop_node_fail(&self->node, "it keeps waking itself, so the step never ends");
            break;
        }
        if (timer < timers->count) {
            self->program.timer(&self->node, self->node.state,
                                ((uint64_t *)timers->items)[timer++]);
        } else {
            const char *const next = (char *)packets->items + packet++ * self->packet_size;
            envelope_copy(self, self->own_packet, (const envelope *)next); /* the list may move */
            call_receive(self, self->own_packet, HOP_NO_PORT, self->node.id);
        }
        if (timer == timers->count)
            timer = timers->count = 0;
        if (packet == packets->count)
            packet = packets->count = 0;
    }
    timers->count = packets->count = 0;
}

void turns_finish(executor *self)
{
    deliver_own(self);
    self->turn_has_tail = self->net->trace != NULL;
    if (self->net->trace && self->program.describe)
        trace_state(self->net, self->program.describe, self->program.user, self->node.id, self->now,
                    self->node.state);
}

void turns_start(executor *self, size_t first, size_t count)
{
    for (size_t index = first; index < first + count; index++) {
        begin_turn(self, index);
        self->program.start(&self->node, self->node.state);
        end_turn(self);
    }
}

/* Nodes wake in the order in which packets reach them. When many are awake, taking them in the
 * order of their memory instead saves more than the scan costs. */
void turns_order_awake(executor *self)
{
    enum { DENSE = 8 };
    const inbox *const box = &self->current;
    const size_t nodes = self->net->placement.local_count;
    if (box->awake_count < nodes / DENSE || box->awake_count == nodes)
        return;
    size_t count = 0;
    for (size_t index = 0; index < nodes; index++) {
        box->awake[count] = (uint32_t)index;
        count += box->latest[index] != 0;
    }
}

enum { GROUP = 32 };

/* Each link of a chain is a miss of the cache. Those of several chains overlap if they are walked
 * side by side. */
static void fetch_chains(const executor *self, size_t first, size_t end)
{
    const inbox *const box = &self->current;
    const bool all_awake = box->awake_count == self->net->placement.local_count;
    uint32_t cursors[GROUP];
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        cursors[count++] = box->latest[awake_node(box, all_awake, i)];
    for (size_t kept = 0; count > 0; count = kept, kept = 0)
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch((const hop_word *)box->words.items + cursors[i] - 1);
            cursors[kept] = inbox_packet(self, box, cursors[i])->link;
            kept += cursors[kept] != 0;
        }
}

void turns_deliver(executor *self)
{
    enum { CACHED_WORDS = 1 << 15 };
    const size_t awake = self->current.awake_count, words = self->current.words.count;
    const bool has_long_chains = words > CACHED_WORDS && words > awake * self->packet_words;
    for (size_t first = 0, end; first < awake; first = end) {
        end = has_long_chains ? min_u64(first + GROUP, awake) : awake;
        if (has_long_chains)
            fetch_chains(self, first, end);
        deliver_with(self, first, end, self->program.receive);
    }
}
