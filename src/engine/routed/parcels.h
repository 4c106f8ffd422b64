/* Packets between ranks. Such a parcel is its two nodes, its word, any crate, and its port of
 * arrival. Where ids leave the room, that port is in the top bits of the two nodes instead. */
#ifndef ENGINE_ROUTED_PARCELS_H
#define ENGINE_ROUTED_PARCELS_H

#include "engine/routed/courier.h"

enum { PARCEL_NODES, PARCEL_WORD, PARCEL_CRATE };
enum { SHORT_PARCEL = PARCEL_CRATE }; /* the words of one with short ids and no crate */
enum { SHORT_ID_BITS = 27, HALF_PORT_BITS = 32 - SHORT_ID_BITS };
_Static_assert(MOST_PORTS <= 1 << 2 * HALF_PORT_BITS, "a port fits beside two short ids");

static inline uint64_t port_in_top_bits(hop_port port)
{
    return packet_of(port << SHORT_ID_BITS, port >> HALF_PORT_BITS << SHORT_ID_BITS, 0).nodes;
}

size_t courier_parcel_words(const courier *self);

/* Takes in the packets that other ranks have sent. */
void courier_receive(courier *self);

/* courier_land for any node. */
void courier_land_anywhere(courier *self, routed_packet packet, hop_port port);

/* Lets a packet come in to its node, on any rank, in the next step. */
static ALWAYS_INLINE void courier_land(courier *self, routed_packet packet, hop_port port)
{
    const placement *const where = &self->net->placement;
    const hop_id at = packet_at(packet);
    if (at - where->first < where->width) {
        courier_put(self, &self->arriving, at - where->first, port, packet);
    } else if (at >= self->last_range.first && at < self->last_range.end) {
        hop_word *const parcel =
            vector_extend(self->net->scope, self->last_outbox, SHORT_PARCEL, sizeof *parcel);
        if (!parcel)
            return;
        parcel[PARCEL_NODES] = packet.nodes | port_in_top_bits(port);
        parcel[PARCEL_WORD] = packet.word;
    } else {
        courier_land_anywhere(self, packet, port);
    }
}

#endif
