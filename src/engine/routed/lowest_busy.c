/* The lowest node that still has work, for the message at --max-steps. Each function gives the
 * index of one kind of such nodes, or HOP_UNKNOWN. */
#include "engine/routed/executor.h"

static uint64_t lowest_with_arrival(const routed_executor *self, uint32_t bin_index)
{
    const bin *const list = &self->arriving.bins[bin_index];
    uint64_t lowest = HOP_UNKNOWN;
    for (const chunk *each = NULL; !bin_is_empty(list) && (each = bin_next(list, each));) {
        const routed_packet *const packets = (const routed_packet *)each->items;
        for (size_t i = 0; i < bin_bytes_in(list, each) / sizeof *packets; i++)
            lowest = hop_min(
                lowest, bin_index == DELIVERY_BIN
                            ? placement_locate(&self->net->placement, packet_to(packets[i])).index
                            : routed_index(self, inbound_region(&self->arriving, bin_index),
                                           packet_at(packets[i])));
    }
    return lowest;
}

static uint64_t lowest_with_queue(const routed_executor *self, size_t region)
{
    const busy_link *const links = self->regions[region].busy_links.items;
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->regions[region].busy_links.count; i++)
        if (links[i].free_from > self->net->now)
            lowest = hop_min(lowest, routed_index(self, region, links[i].link));
    return lowest;
}

static uint64_t lowest_sender(const routed_executor *self)
{
    uint64_t lowest = calendar_lowest_index(&self->later_senders, NULL, NULL);
    for (const bin *list = self->near_senders; list < self->near_senders + NEAR_STEPS; list++)
        for (const chunk *each = NULL; !bin_is_empty(list) && (each = bin_next(list, each));)
            for (size_t i = 0; i < bin_bytes_in(list, each) / sizeof(uint32_t); i++)
                lowest = hop_min(lowest, ((const uint32_t *)each->items)[i]);
    return lowest;
}

uint64_t routed_lowest_busy(const void *executor)
{
    const routed_executor *const self = executor;
    uint64_t index = hop_min(lowest_sender(self), lowest_with_arrival(self, DELIVERY_BIN));
    for (uint32_t region = 0; region < routed_regions(self); region++) {
        const uint32_t region_bins = self->arriving.region_bins;
        for (hop_port port = 0; port < region_bins; port++)
            index =
                hop_min(index, lowest_with_arrival(self, inbound_bin(region_bins, region, port)));
        index = hop_min(index, lowest_with_queue(self, region));
    }
    return index;
}
