/* One hop of a batch of packets, as a series of short loops over arrays. */
#include "engine/routed/parcels.h"

enum { BATCH = 256 };

/* One array for each field, so that the loops work on vectors. */
typedef struct hops {
    size_t count;
    uint32_t at[BATCH], to[BATCH];
    hop_word words[BATCH];
    uint32_t next[BATCH];
    hop_port ports[BATCH], return_ports[BATCH];
    uint32_t exits[BATCH]; /* the links, as slots */
    uint32_t waits[BATCH];
    uint32_t bins[BATCH];       /* ASIDE_BIN for a packet that waits, or whose bin takes a search */
    routed_packet moved[BATCH]; /* as they go into those */
    routed_packet aside[BATCH]; /* that bin's room; a packet in it is "at" its place in the batch */
} hops;

bool courier_grow_bin(courier *self, inbound *step, uint32_t bin_index)
{
    bin *const list = &step->bins[bin_index];
    const bool was_empty = bin_is_empty(list);
    if (!bin_grow(&self->pool, list))
        return false;
    if (bin_index < REGION_BINS || !was_empty)
        return true;
    const uint32_t region = inbound_region(step, bin_index);
    if (!step->listed[region])
        step->regions[step->region_count++] = region;
    step->listed[region] = true;
    return true;
}

void courier_serve_queues(courier *self)
{
    bin *const due = timetable_due(&self->pool, &self->timetable, self->now);
    for (; !bin_is_empty(due); bin_drop_front(&self->pool, due)) {
        size_t bytes;
        const crossing *const entries = bin_front(due, &bytes);
        const size_t count = bytes / sizeof *entries;
        const crossing *const upcoming = (const crossing *)bin_first(due)->next->items;
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(upcoming + i);
            courier_land(self, entries[i].packet, entries[i].return_port);
        }
        for (size_t i = 0; self->net->topology->two_level && i < count; i++)
            self->net->tally.step[CLASS_ENTERED + entries[i].link_class] = 1;
        self->waiting -= count;
        self->net->tally.step[LARGEST_PACKET] = self->counted_words;
    }
}

/* Asks the router about one packet at a time, and keeps those that travel on. */
static void decide_each(courier *self, hops *batch)
{
    network *const net = self->net;
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uint32_t at = batch->at[i], to = batch->to[i];
        const hop_junction junction = {net, at, placement_locate(&net->placement, at).index, NULL};
        const hop_port port = routed_choose(self->program, &junction, to, &(hop_tag){0});
        if (port == HOP_NO_PORT) {
            courier_end_journey(self, at, to, batch->words[i]);
            continue;
        }
        const hop_id next = hop_topology_neighbor(net->topology, at, port);
        if (next == HOP_NO_NODE) {
            courier_fail_port(self, at, port);
            continue;
        }
        batch->next[kept] = (uint32_t)next;
        batch->ports[kept] = port;
        batch->return_ports[kept] = topology_return_port(net->topology, at, port);
        batch->at[kept] = at;
        batch->to[kept] = to;
        batch->words[kept++] = batch->words[i];
    }
    batch->count = kept;
}

static void decide(courier *self, hops *batch)
{
    const hop_topology *const topology = self->net->topology;
    const route_batch asked = {.count = batch->count,
                               .at = batch->at,
                               .to = batch->to,
                               .ports = batch->ports,
                               .return_ports = batch->return_ports,
                               .next = batch->next};
    if (topology->extras->route_many && !self->program->router->choose)
        topology->extras->route_many(topology->data, &asked);
    else
        decide_each(self, batch);
}

static bool in_one_block(const placement *where)
{
    return where->width == where->local_count;
}

CPU_DISPATCH static void load(const courier *self, size_t region, const routed_packet *packets,
                              hops *restrict batch)
{
    const placement *const where = &self->net->placement;
    const unsigned bits = self->region_bits;
    const uint32_t first = (uint32_t)((region << bits) + (in_one_block(where) ? where->first : 0));
    for (size_t i = 0, count = batch->count; i < count; i++) {
        batch->at[i] = first + courier_slot(bits, packet_at(packets[i]), 0);
        batch->to[i] = packet_to(packets[i]);
        batch->words[i] = packets[i].word;
    }
    for (size_t i = 0; !in_one_block(where) && i < batch->count; i++)
        batch->at[i] = (uint32_t)placement_node(where, batch->at[i]);
}

CPU_DISPATCH static void number_links(const courier *self, hops *restrict batch)
{
    const placement *const where = &self->net->placement;
    const uint32_t first = (uint32_t)where->first;
    const unsigned bits = self->region_bits;
    if (in_one_block(where))
        for (size_t i = 0, count = batch->count; i < count; i++)
            batch->exits[i] = courier_slot(bits, batch->at[i] - first, batch->ports[i]);
    else
        for (size_t i = 0; i < batch->count; i++)
            batch->exits[i] = courier_slot(
                bits, (uint32_t)placement_locate(where, batch->at[i]).index, batch->ports[i]);
}

/* Only the rank's first range of nodes is found without a search. */
CPU_DISPATCH static void choose_bins(const courier *self, hops *restrict batch)
{
    const uint32_t first = (uint32_t)self->net->placement.first;
    const uint32_t width = (uint32_t)min_u64(self->net->placement.width, UINT32_MAX);
    const unsigned bits = self->region_bits;
    const uint32_t lanes = self->arriving.lanes;
    for (uint32_t i = 0, count = (uint32_t)batch->count; i < count; i++) {
        const uint32_t index = batch->next[i] - first;
        const uint32_t lane = inbound_bin(lanes, index >> bits, batch->return_ports[i]);
        const uint32_t onward = batch->next[i] == batch->to[i] ? DELIVERY_BIN : lane;
        const uint32_t slot = courier_slot(bits, index, batch->return_ports[i]);
        const bool at_once = (index < width) & (batch->waits[i] == 0);
        batch->bins[i] = at_once ? onward : ASIDE_BIN;
        batch->moved[i] = packet_of(at_once ? slot : i, batch->to[i], batch->words[i]);
    }
}

/* Returns how many packets were set aside. They have a bin like the others, since a branch would
 * be mispredicted. */
static size_t fill_bins(courier *self, hops *batch, const routed_packet *upcoming)
{
    bin *const bins = self->arriving.bins;
    bins[ASIDE_BIN] = (bin){(char *)batch->aside, (char *)(batch->aside + BATCH)};
    const size_t count = batch->count;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(upcoming + i);
        bin *const list = &bins[batch->bins[i]];
        if (__builtin_expect(list->cursor == list->end, 0) &&
            !courier_grow_bin(self, &self->arriving, batch->bins[i]))
            break;
        routed_packet *const added = (routed_packet *)list->cursor;
        list->cursor += sizeof *added;
        *added = batch->moved[i];
    }
    return (size_t)((routed_packet *)bins[ASIDE_BIN].cursor - batch->aside);
}

static void send_those_aside(courier *self, vector *busy, const hops *batch, size_t count)
{
    if (count == 0 || !vector_reserve(self->net->scope, busy, count, sizeof(busy_link)))
        return;
    busy_link *newly_busy = (busy_link *)busy->items + busy->count;
    for (size_t other = 0; other < count; other++) {
        const size_t i = packet_at(batch->aside[other]);
        const uint32_t wait = batch->waits[i];
        const routed_packet moved = packet_of(batch->next[i], batch->to[i], batch->words[i]);
        if (wait > 0 && self->program->use)
            routed_count_use(self->net, self->program->use,
                             placement_locate(&self->net->placement, batch->at[i]).index,
                             batch->ports[i]);
        if (wait == 0) {
            courier_land(self, moved, batch->return_ports[i]);
        } else if (wait <= self->backlog.limit) {
            newly_busy->link = batch->exits[i];
            newly_busy += wait == 1;
            const crossing later = {
                moved, (uint32_t)self->now + wait, (uint16_t)batch->return_ports[i],
                topology_link_class(self->net->topology, batch->at[i], batch->ports[i])};
            timetable_add(&self->pool, &self->timetable, self->now, later);
            self->waiting++;
        } else {
            self->program->end(
                self->program->user,
                &(journey_end){batch->at[i], batch->to[i], moved.word, self->now, .dropped = true});
            self->net->tally.packets--;
        }
    }
    busy->count = (size_t)(newly_busy - (busy_link *)busy->items);
}

/* A packet that waits is counted at once, since it is sure to cross; and its link is in use. */
static void count_hops(courier *self, const hops *batch)
{
    network *const net = self->net;
    const uint32_t *const at = batch->at;
    const size_t count = batch->count;
    self->net->tally.packets += count;
    if (count > 0)
        self->net->tally.step[LARGEST_PACKET] = self->counted_words;
    for (size_t i = 0; net->topology->two_level && i < count; i++)
        self->net->tally
            .step[CLASS_ENTERED + topology_link_class(net->topology, at[i], batch->ports[i])] = 1;
    for (size_t i = 0; net->link_loads && i < count; i++) {
        const size_t index = placement_locate(&net->placement, at[i]).index;
        net->link_loads[network_link(net, index, batch->ports[i])] +=
            batch->waits[i] <= self->backlog.limit;
    }
}

void courier_pass_on(courier *self, size_t region, const routed_packet *packets, size_t count,
                     const routed_packet *upcoming)
{
    hops batch;
    for (size_t done = 0; done < count; done += BATCH) {
        batch.count = min_u64(count - done, BATCH);
        load(self, region, packets + done, &batch);
        decide(self, &batch);
        number_links(self, &batch);
        backlog_join(&self->backlog, batch.exits, batch.waits, batch.count);
        count_hops(self, &batch);
        choose_bins(self, &batch);
        const size_t aside = fill_bins(self, &batch, upcoming + done);
        send_those_aside(self, &self->busy_links[region], &batch, aside);
    }
}
