/* A region's turn: its arrivals are passed on in the order of their ports. */
#include <string.h>

#include "engine/routed/executor.h"

/* Sets where each port's packets start when sorted, and returns how many there are in all. */
static HOP_ALWAYS_INLINE size_t count_by_port(const routed_executor *self, const bin *list)
{
    size_t *const starts = self->port_starts;
    const hop_port ports = self->net->topology->ports;
    const unsigned bits = self->region_bits;
    memset(starts, 0, (ports + 1) * sizeof *starts);
    for (const chunk *each = bin_next(list, NULL); each; each = bin_next(list, each)) {
        const routed_packet *const packets = (const routed_packet *)each->items;
        const size_t count = bin_bytes_in(list, each) / sizeof *packets;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            starts[packet_at(packets[i]) >> bits]++;
    }
    size_t total = 0;
    for (hop_port port = 0; port <= ports; port++) {
        const size_t count = starts[port];
        starts[port] = total;
        total += count;
    }
    return total;
}

/* Empties a bin into `sorted`, and returns the number of packets; 0 after a failure. */
HOP_CPU_DISPATCH static size_t sort_by_port(routed_executor *self, bin *list)
{
    const size_t total = count_by_port(self, list);
    if (!hop_vector_reserve(self->net->scope, &self->sorted, total, sizeof(routed_packet)))
        return 0;
    routed_packet *const sorted = self->sorted.items;
    size_t *const starts = self->port_starts;
    const unsigned bits = self->region_bits;
    for (; !bin_is_empty(list); bin_drop_front(&self->pool, list)) {
        const chunk *const first = bin_first(list);
        const routed_packet *const packets = (const routed_packet *)first->items;
        const size_t count = bin_bytes_in(list, first) / sizeof *packets;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            sorted[starts[packet_at(packets[i]) >> bits]++] = packets[i];
    }
    return total;
}

static bin *first_filled(bin *list, const bin *end)
{
    while (list < end && bin_is_empty(list))
        list++;
    return list;
}

/* The chunk to be read after the first of this bin; after the last of all, any one. */
static const chunk *second_chunk(bin *list, const bin *end)
{
    const chunk *const first = bin_first(list);
    const bin *const later = first == bin_last(list) ? first_filled(list + 1, end) : end;
    return later < end ? bin_first(later) : first->next;
}

/* Empties a run of bins. */
static void pass_on_as_they_lie(routed_executor *self, uint32_t region, bin *list, const bin *end)
{
    for (const bin *each = list; each < end; each++)
        if (!bin_is_empty(each))
            __builtin_prefetch(&bin_last(each)->next);
    while ((list = first_filled(list, end)) < end) {
        const chunk *const part = bin_first(list), *const upcoming = second_chunk(list, end);
        __builtin_prefetch(&upcoming->next);
        routed_pass_on(self, region, (const routed_packet *)part->items,
                       bin_bytes_in(list, part) / sizeof(routed_packet),
                       (const routed_packet *)upcoming->items);
        bin_drop_front(&self->pool, list);
    }
}

/* `next_bin` is the first of the region whose turn follows. */
static void pass_on_in_order(routed_executor *self, uint32_t region, const bin *next_bin)
{
    const uint32_t region_bins = self->arrived.region_bins;
    bin *const bins = &self->arrived.bins[inbound_bin(region_bins, region, 0)];
    const bool all_new = self->net->now == self->first_step;
    if (region_bins > 1 || all_new || bin_is_empty(bins)) {
        pass_on_as_they_lie(self, region, bins, bins + region_bins);
        return;
    }
    const size_t count = sort_by_port(self, bins);
    const void *const upcoming =
        bin_is_empty(next_bin) ? self->sorted.items : bin_first(next_bin)->items;
    routed_pass_on(self, region, self->sorted.items, count, upcoming);
}

static void take_turn(routed_executor *self, uint32_t region, const bin *next_bin)
{
    hop_vector *const busy = &self->regions[region].busy_links;
    backlog_begin_turn(&self->backlog, busy, self->net->now);
    if (self->prioritized)
        routed_open_bidding(self, region);
    pass_on_in_order(self, region, next_bin);
    if (self->prioritized) {
        routed_send_decided(self);
        routed_close_bidding(self, region);
    }
    self->regions[region].most_asked =
        backlog_end_turn(self->net->scope, &self->backlog, busy, self->net->now);
}

void routed_take_turns(routed_executor *self)
{
    inbound *const step = &self->arrived;
    for (size_t turn = 0; turn < step->region_count; turn++) {
        const uint32_t region = step->regions[turn];
        const uint32_t next = turn + 1 < step->region_count ? step->regions[turn + 1] : region;
        const bin *const next_bin = &step->bins[inbound_bin(step->region_bins, next, 0)];
        bin_prefetch(next_bin);
        __builtin_prefetch(self->regions[next].busy_links.items);
        take_turn(self, region, next_bin);
        step->listed[region] = false;
    }
    step->region_count = 0;
}
