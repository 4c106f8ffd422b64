/* Why the fast executor of routed programs gave up, in the words of node programs. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/routed/courier.h"

void courier_fail_port(const courier *self, hop_id at, hop_port port)
{
    char reason[64];
    snprintf(reason, sizeof reason, "it sends on port %" PRIu32 ", which has no link", port);
    clock_fail(self->net, at, reason);
}

/* These give the lowest index of such a node, or HOP_UNKNOWN. */

static uint64_t lowest_with_arrival(const courier *self, uint32_t bin_index)
{
    const bin *const list = &self->arrived.bins[bin_index];
    uint64_t lowest = HOP_UNKNOWN;
    for (const chunk *each = NULL; !bin_is_empty(list) && (each = bin_next(list, each));) {
        const routed_packet *const packets = (const routed_packet *)each->items;
        for (size_t i = 0; i < bin_bytes_in(list, each) / sizeof *packets; i++)
            lowest = min_u64(
                lowest, bin_index == DELIVERY_BIN
                            ? placement_locate(&self->net->placement, packet_to(packets[i])).index
                            : courier_index(self, inbound_region(&self->arrived, bin_index),
                                            packet_at(packets[i])));
    }
    return lowest;
}

static uint64_t lowest_with_queue(const courier *self, size_t region)
{
    const busy_link *const links = self->busy_links[region].items;
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->busy_links[region].count; i++)
        if (links[i].free_from > self->net->now)
            lowest = min_u64(lowest, courier_index(self, region, links[i].link));
    return lowest;
}

static uint64_t lowest_sender(const courier *self)
{
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->later_senders.events.count; i++)
        lowest = min_u64(lowest, ((const event *)self->later_senders.events.items)[i].index);
    for (const bin *list = self->near_senders; list < self->near_senders + NEAR_STEPS; list++)
        for (const chunk *each = NULL; !bin_is_empty(list) && (each = bin_next(list, each));)
            for (size_t i = 0; i < bin_bytes_in(list, each) / sizeof(uint32_t); i++)
                lowest = min_u64(lowest, ((const uint32_t *)each->items)[i]);
    return lowest;
}

uint64_t courier_lowest_busy(const void *executor)
{
    const courier *const self = executor;
    uint64_t index = min_u64(lowest_sender(self), lowest_with_arrival(self, DELIVERY_BIN));
    for (uint32_t region = 0; region < courier_regions(self); region++) {
        const uint32_t lanes = self->arrived.lanes;
        for (uint32_t lane = 0; lane < lanes; lane++)
            index = min_u64(index, lowest_with_arrival(self, inbound_bin(lanes, region, lane)));
        index = min_u64(index, lowest_with_queue(self, region));
    }
    return index;
}
