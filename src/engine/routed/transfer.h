/* Packets between ranks. A transfer is a packet's two nodes, its word, its entry of the store, and
 * its port of arrival. Where ids leave the room, that port is in the top bits of the nodes instead.
 */
#ifndef ENGINE_ROUTED_TRANSFER_H
#define ENGINE_ROUTED_TRANSFER_H

#include "engine/routed/executor.h"

enum { TRANSFER_NODES, TRANSFER_WORD, TRANSFER_ENTRY };
enum { SHORT_TRANSFER = TRANSFER_ENTRY }; /* the words of one with short ids and no entry */
enum { SHORT_ID_BITS = 27, HALF_PORT_BITS = 32 - SHORT_ID_BITS };
_Static_assert(MOST_PORTS <= 1 << 2 * HALF_PORT_BITS, "a port fits beside two short ids");

static inline uint64_t port_in_top_bits(hop_port port)
{
    return packet_of(port << SHORT_ID_BITS, port >> HALF_PORT_BITS << SHORT_ID_BITS, 0).nodes;
}

size_t routed_transfer_words(const routed_executor *self);

/* Lets the packets in the inboxes come in in the next step. */
void routed_take_in_transfers(routed_executor *self);

/* routed_land for any node. */
void routed_land_anywhere(routed_executor *self, routed_packet packet, hop_port port);

/* Lets a packet come in to its node, on any rank, in the next step. */
static HOP_ALWAYS_INLINE void routed_land(routed_executor *self, const destinations *here,
                                          routed_packet packet, hop_port port)
{
    const hop_id at = packet_at(packet);
    if (at - here->first < here->width) {
        routed_put(self, here, at - here->first, port, packet);
    } else if (at >= self->last_range.first && at < self->last_range.end) {
        hop_word *const transfer = hop_vector_extend(self->net->scope, self->last_outbox,
                                                     SHORT_TRANSFER, sizeof *transfer);
        if (!transfer)
            return;
        transfer[TRANSFER_NODES] = packet.nodes | port_in_top_bits(port);
        transfer[TRANSFER_WORD] = packet.word;
    } else {
        routed_land_anywhere(self, packet, port);
    }
}

#endif
