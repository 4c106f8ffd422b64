/* What nearly every packet goes through: a free link to a node of the same rank, where it is the
 * only arrival. It is inline, so that the engine's own adapters can be compiled into it. */
#ifndef ENGINE_NODES_HOT_PATH_H
#define ENGINE_NODES_HOT_PATH_H

#include <string.h>

#include "base/bits.h"
#include "engine/nodes/executor.h"

/* Most packets have a word or two, for which a call to memcpy costs more than the copy. */
static ALWAYS_INLINE void copy_words(hop_word *to, const hop_word *from, size_t count)
{
    if (count == 1) {
        *to = *from;
    } else if (count > 4) {
        memcpy(to, from, count * sizeof *to);
    } else if (count > 0) {
        to[0] = from[0];
        to[1] = from[1];
        to[count - 2] = from[count - 2];
        to[count - 1] = from[count - 1];
    }
}

static ALWAYS_INLINE void fill(const executor *self, envelope *packet, const hop_message *message)
{
    packet->count = message->count;
    packet->type = message->type;
    packet->kind = OVER_ONE_LINK;
    const size_t header_words = self->program.header_words;
    if (header_words > 0 && message->header)
        copy_words(packet->body + self->header_at, message->header, header_words);
    else if (header_words > 0)
        memset(packet->body + self->header_at, 0, header_words * sizeof(hop_word));
    copy_words(packet->body + self->payload_at, message->words, message->count);
}

static ALWAYS_INLINE void count_packet(executor *self, uint32_t words)
{
    self->tally.packets++;
    self->tally.words += words;
    if (words > self->figures.largest_packet)
        self->figures.largest_packet = words;
}

static inline link_state *link_at(const executor *self, size_t index, hop_port port)
{
    return &self->links[network_link(self->net, index, port)];
}

static ALWAYS_INLINE bool is_busy(const executor *self, hop_port port)
{
    return self->port_turns[port] == self->turn ||
           (self->busy_queues.count > 0 && link_at(self, self->node.index, port)->waiting > 0);
}

/* Enters the link to a neighbour on this rank, and returns the packet for the caller to fill. Does
 * nothing and returns NULL where that needs the general way. */
static ALWAYS_INLINE envelope *depart_quickly(executor *self, hop_port port, hop_id neighbor,
                                              uint32_t words)
{
    const shortcut *const quick = &self->shortcut;
    const hop_id index = neighbor - quick->first;
    if (index >= quick->width || is_busy(self, port) || !inbox_has_room(self))
        return NULL;
    self->port_turns[port] = self->turn;
    if (!quick->same_return_port)
        port = topology_return_port(self->net->topology, self->node.id, port);
    count_packet(self, words);
    return inbox_append(self, index, port);
}

static ALWAYS_INLINE hop_packet view_of(const executor *self, const envelope *packet, hop_port port,
                                        hop_id source)
{
    return (hop_packet){
        .words = packet->body + self->payload_at,
        .count = packet->count,
        .type = packet->type,
        .header = packet->body + self->header_at,
        .port = port,
        .source = source,
    };
}

static ALWAYS_INLINE void begin_turn(executor *self, size_t index)
{
    self->turn++;
    self->node.id = index < self->shortcut.width ? self->shortcut.first + index
                                                 : placement_node(&self->net->placement, index);
    self->node.index = (uint32_t)index;
    self->node.state = (char *)self->program.states + index * self->program.state_size;
}

static ALWAYS_INLINE void end_turn(executor *self)
{
    if (self->turn_has_tail)
        turns_finish(self);
}

/* The node whose turn is the i-th of this step. */
static ALWAYS_INLINE uint32_t awake_node(const inbox *box, bool all_awake, size_t i)
{
    return all_awake ? (uint32_t)i : box->awake[i];
}

/* Gives some of the awake nodes their turns. `receive` does what the program's does. */
static ALWAYS_INLINE void deliver_with(executor *self, size_t first, size_t end,
                                       void (*receive)(hop_node *, void *, const hop_packet *))
{
    const inbox *const box = &self->current;
    const bool all_awake = box->awake_count == self->net->placement.local_count;
    for (size_t i = first; i < end; i++) {
        const uint32_t index = awake_node(box, all_awake, i), latest = box->latest[index];
        const envelope *const packet = inbox_packet(self, box, latest);
        box->latest[index] = 0;
        begin_turn(self, index);
        if (__builtin_expect(packet->link == 0 && packet->kind == OVER_ONE_LINK, 1)) {
            const hop_packet view = view_of(self, packet, packet->port, HOP_NO_NODE);
            receive(&self->node, self->node.state, &view);
        } else {
            turns_deliver_chain(self, latest);
        }
        end_turn(self);
    }
}

#endif
