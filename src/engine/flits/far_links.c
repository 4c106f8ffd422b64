/* Flits and credits that do not go straight into a bin: those for other ranks, and those that
 * arrive beyond the wheel. */
#include "engine/flits/executor.h"

/* What crosses to another rank. A head's entry of the store follows. */
typedef struct transfer {
    hop_time arrival;
    uint32_t node;
    uint32_t lane : 30; /* of that node */
    uint32_t kind : 2;
} transfer;

enum { TRANSFER_WORDS = sizeof(transfer) / sizeof(hop_word) };

uint64_t flits_transfer_words(const flit_executor *self)
{
    return 2 * (uint64_t)TRANSFER_WORDS + self->store.entry_words;
}

static void put_in_bin(flit_executor *self, size_t index, hop_time steps, flit_event kind,
                       flit item)
{
    flit_bin *const due = bin_after(self, region_of(self, index), steps);
    if (kind == CREDIT)
        list_number(self, &due->credits, item.lane);
    else
        hop_vector_append(self->net->scope, &due->flits, &item, sizeof item);
}

static void land(flit_executor *self, const transfer *sent, uint32_t head)
{
    const size_t index = index_of(self, sent->node);
    const flit item = {first_lane(self, index) + sent->lane, head};
    const hop_time steps = sent->arrival - self->now;
    if (steps >> self->wheel_bits == 0) {
        put_in_bin(self, index, steps, sent->kind, item);
        return;
    }
    /* The calendar's lowest index is that of a busy node, which a credit does not make one. */
    calendar_add(self->net->scope, &self->later, sent->arrival,
                 (event){.tag = item.lane,
                         .index = sent->kind == CREDIT ? UINT32_MAX : (uint32_t)index,
                         .packet = head,
                         .kind = sent->kind});
}

static void pass_on(flit_executor *self, hop_time lag, flit_event kind, flit item)
{
    const far_link *const link =
        (const far_link *)self->far_links.items + (item.lane >> self->vc_bits);
    const transfer sent = {self->now + link->delay + lag, link->node,
                           (link->port << self->vc_bits | vc_of(self, item.lane)) & 0x3fffffff,
                           kind & 3};
    if (!link->outbox) {
        land(self, &sent, item.head);
        return;
    }
    const size_t entry_words = kind == HEAD_FLIT ? self->store.entry_words : 0;
    hop_word *const words = hop_vector_extend(self->net->scope, link->outbox,
                                              TRANSFER_WORDS + entry_words, sizeof *words);
    if (!words)
        return;
    memcpy(words, &sent, sizeof sent);
    if (kind == HEAD_FLIT) {
        memcpy(words + TRANSFER_WORDS, packet_numbered(self, item.head),
               entry_words * sizeof *words);
        store_release(&self->store, item.head);
    }
}

void flits_send_far(flit_executor *self)
{
    for (hop_time lag = self->short_lag; lag <= self->long_lag; lag++) {
        flit_bin *const entered = bin_after(self, self->region_count, lag);
        const flit *const flits = entered->flits.items;
        const uint32_t *const credits = entered->credits.items;
        for (size_t i = 0; i < entered->flits.count; i++)
            pass_on(self, lag, flits[i].head == NO_PACKET ? BODY_FLIT : HEAD_FLIT, flits[i]);
        for (size_t i = 0; i < entered->credits.count; i++)
            pass_on(self, lag, CREDIT, (flit){credits[i], NO_PACKET});
        entered->flits.count = entered->credits.count = 0;
    }
}

hop_time flits_receive(flit_executor *self)
{
    const exchange *const x = &self->net->exchange;
    hop_time soonest = HOP_UNKNOWN;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const words = x->received[peer].items;
        for (size_t at = 0; at < x->received[peer].count;) {
            transfer sent;
            memcpy(&sent, words + at, sizeof sent);
            at += TRANSFER_WORDS;
            uint32_t head = NO_PACKET;
            if (sent.kind == HEAD_FLIT) {
                if (!store_take(self->net->scope, &self->store, &head))
                    return soonest;
                memcpy(packet_numbered(self, head), words + at,
                       self->store.entry_words * sizeof *words);
                at += self->store.entry_words;
            }
            land(self, &sent, head);
            soonest = hop_min(soonest, sent.arrival);
        }
    }
    return soonest;
}

void flits_bring_due(flit_executor *self)
{
    while (calendar_next(&self->later) == self->now) {
        const event due = calendar_pop(&self->later);
        const flit item = {(uint32_t)due.tag, due.packet};
        if (due.kind == BIRTH)
            list_number(self, &self->regions[region_of(self, due.index)].senders, due.index);
        else
            put_in_bin(self, index_of(self, port_of(self, item.lane)->node), 0, due.kind, item);
    }
}
