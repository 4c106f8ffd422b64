#include "engine/routed/parcels.h"

#include <string.h>

static bool has_short_ids(const courier *self)
{
    return self->net->topology->nodes <= power_of_2(SHORT_ID_BITS);
}

size_t courier_parcel_words(const courier *self)
{
    return PARCEL_CRATE + (self->program->cargo ? CRATE_WORDS : 0U) + !has_short_ids(self);
}

static void send_away(courier *self, int rank, routed_packet packet, hop_port port)
{
    const placement *const where = &self->net->placement;
    const exchange *const x = &self->net->exchange;
    vector *const outbox = &x->outbox[x->peer_of[rank]];
    const size_t size = courier_parcel_words(self);
    hop_word *const parcel = vector_extend(self->net->scope, outbox, size, sizeof *parcel);
    if (!parcel)
        return;
    parcel[PARCEL_NODES] = packet.nodes;
    parcel[PARCEL_WORD] = packet.word;
    if (has_short_ids(self))
        parcel[PARCEL_NODES] |= port_in_top_bits(port);
    else
        parcel[size - 1] = port;
    if (self->program->cargo) {
        const crate leaving = cargo_unload(self->program->cargo, packet.word);
        memcpy(parcel + PARCEL_CRATE, &leaving, sizeof leaving);
    }
    if (size == SHORT_PARCEL && where->bounds) {
        self->last_range = (id_range){where->bounds[rank], where->bounds[rank + 1]};
        self->last_outbox = outbox;
    }
}

void courier_land_anywhere(courier *self, routed_packet packet, hop_port port)
{
    const placement *const where = &self->net->placement;
    const location there = placement_search(where, packet_at(packet));
    if (there.rank == where->rank)
        courier_put(self, &self->arriving, there.index, port, packet);
    else
        send_away(self, there.rank, packet, port);
}

static ALWAYS_INLINE void receive(courier *self, const hop_word *parcel, size_t size)
{
    routed_packet packet = {parcel[PARCEL_NODES], parcel[PARCEL_WORD]};
    hop_port port = (hop_port)parcel[size - 1];
    if (size == SHORT_PARCEL || has_short_ids(self)) {
        port = packet_to(packet) >> SHORT_ID_BITS << HALF_PORT_BITS |
               packet_at(packet) >> SHORT_ID_BITS;
        packet.nodes ^= port_in_top_bits(port);
    }
    if (size != SHORT_PARCEL && self->program->cargo) {
        crate arriving;
        memcpy(&arriving, parcel + PARCEL_CRATE, sizeof arriving);
        packet.word = cargo_load(self->net->scope, self->program->cargo, arriving);
    }
    const size_t index = placement_locate(&self->net->placement, packet_at(packet)).index;
    courier_put(self, &self->arrived, index, port, packet);
}

static ALWAYS_INLINE void receive_all(courier *self, vector inbox, size_t size)
{
    for (size_t at = 0; at < inbox.count; at += size)
        receive(self, (const hop_word *)inbox.items + at, size);
}

void courier_receive(courier *self)
{
    const exchange *const x = &self->net->exchange;
    const size_t size = courier_parcel_words(self);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (size == SHORT_PARCEL) /* for which the loop is compiled apart */
            receive_all(self, x->inbox[peer], SHORT_PARCEL);
        else
            receive_all(self, x->inbox[peer], size);
}
