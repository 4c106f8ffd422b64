#include "engine/routed/transfer.h"

#include <string.h>

static bool has_short_ids(const routed_executor *self)
{
    return self->net->topology->nodes <= hop_power_of_2(SHORT_ID_BITS);
}

size_t routed_transfer_words(const routed_executor *self)
{
    return TRANSFER_ENTRY + self->store.entry_words + !has_short_ids(self);
}

static void send_away(routed_executor *self, int rank, routed_packet packet, hop_port port)
{
    const placement *const where = &self->net->placement;
    const exchange *const x = &self->net->exchange;
    hop_vector *const outbox = &x->outbox[x->peer_of[rank]];
    const size_t size = routed_transfer_words(self);
    hop_word *const transfer = hop_vector_extend(self->net->scope, outbox, size, sizeof *transfer);
    if (!transfer)
        return;
    transfer[TRANSFER_NODES] = packet.nodes;
    transfer[TRANSFER_WORD] = packet.word;
    if (has_short_ids(self))
        transfer[TRANSFER_NODES] |= port_in_top_bits(port);
    else
        transfer[size - 1] = port;
    if (self->store.entry_words) {
        memcpy(transfer + TRANSFER_ENTRY, store_entry(&self->store, (uint32_t)packet.word),
               self->store.entry_words * sizeof *transfer);
        store_release(&self->store, (uint32_t)packet.word);
    }
    if (size == SHORT_TRANSFER && where->bounds) {
        self->last_range = (hop_id_range){where->bounds[rank], where->bounds[rank + 1]};
        self->last_outbox = outbox;
    }
}

void routed_land_anywhere(routed_executor *self, routed_packet packet, hop_port port)
{
    const placement *const where = &self->net->placement;
    const destinations here = routed_destinations(self, &self->arriving);
    const location there = placement_search(where, packet_at(packet));
    if (there.rank == where->rank)
        routed_put(self, &here, there.index, port, packet);
    else
        send_away(self, there.rank, packet, port);
}

static HOP_ALWAYS_INLINE void receive(routed_executor *self, const destinations *here,
                                      const hop_word *transfer, size_t size)
{
    routed_packet packet = {transfer[TRANSFER_NODES], transfer[TRANSFER_WORD]};
    hop_port port = (hop_port)transfer[size - 1];
    if (size == SHORT_TRANSFER || has_short_ids(self)) {
        port = packet_to(packet) >> SHORT_ID_BITS << HALF_PORT_BITS |
               packet_at(packet) >> SHORT_ID_BITS;
        packet.nodes ^= port_in_top_bits(port);
    }
    if (size != SHORT_TRANSFER && self->store.entry_words) {
        uint32_t number;
        if (!store_take(self->net->scope, &self->store, &number))
            return;
        memcpy(store_entry(&self->store, number), transfer + TRANSFER_ENTRY,
               self->store.entry_words * sizeof *transfer);
        packet.word = packet.word >> 32 << 32 | number;
    }
    const size_t index = placement_locate(&self->net->placement, packet_at(packet)).index;
    routed_put(self, here, index, port, packet);
}

static HOP_ALWAYS_INLINE void receive_all(routed_executor *self, hop_vector inbox, size_t size)
{
    const destinations here = routed_destinations(self, &self->arriving);
    for (size_t at = 0; at < inbox.count; at += size)
        receive(self, &here, (const hop_word *)inbox.items + at, size);
}

void routed_take_in_transfers(routed_executor *self)
{
    const exchange *const x = &self->net->exchange;
    const size_t size = routed_transfer_words(self);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (size == SHORT_TRANSFER) /* for which the loop is compiled apart */
            receive_all(self, x->received[peer], SHORT_TRANSFER);
        else
            receive_all(self, x->received[peer], size);
}
