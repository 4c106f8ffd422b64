/* One hop of a batch of packets, as a series of short loops over arrays. */
#include <inttypes.h>

#include "engine/routed/transfer.h"

/* One array for each field, so that the loops work on vectors. */
typedef struct hops {
    uint32_t region;
    size_t count;
    uint32_t at[BATCH], to[BATCH];
    hop_word words[BATCH];
    uint32_t links[BATCH]; /* as slots; of port 0 until a port has been chosen */
    uint32_t next[BATCH];
    hop_port ports[BATCH], return_ports[BATCH];
    uint32_t waits[BATCH];
    uint64_t priorities[BATCH];
    uint32_t bins[BATCH];       /* ASIDE_BIN for a packet that waits, or whose bin takes a search */
    routed_packet moved[BATCH]; /* as they go into those */
    routed_packet aside[BATCH]; /* that bin's room; a packet in it is "at" its place in the batch */
} hops;

bool routed_grow_bin(routed_executor *self, inbound *step, uint32_t bin_index)
{
    if (bin_index >= REGION_BINS && bin_is_empty(&step->bins[bin_index]))
        inbound_list(step, inbound_region(step, bin_index));
    return bin_grow(&self->pool, &step->bins[bin_index]);
}

void routed_serve_timetable(routed_executor *self)
{
    network *const net = self->net;
    bin *const due = timetable_due(&self->pool, &self->timetable, net->now);
    for (; !bin_is_empty(due); bin_drop_front(&self->pool, due)) {
        size_t bytes;
        const crossing *const entries = bin_front(due, &bytes);
        const size_t count = bytes / sizeof *entries;
        const crossing *const upcoming = (const crossing *)bin_first(due)->next->items;
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(upcoming + i);
            routed_land(self, entries[i].packet, entries[i].return_port);
        }
        for (size_t i = 0; net->topology->two_level && i < count; i++)
            net->tally.step[CLASS_ENTERED + entries[i].link_class] = 1;
        self->waiting -= count;
        self->crossings += count;
    }
}

HOP_CPU_DISPATCH static void load(const routed_executor *self, const routed_packet *packets,
                                  hops *restrict batch)
{
    const placement *const where = &self->net->placement;
    const bool in_one_block = where->width == where->local_count;
    const unsigned bits = self->region_bits;
    const uint32_t first = (batch->region << bits) + (uint32_t)(in_one_block ? where->first : 0);
    for (size_t i = 0, count = batch->count; i < count; i++) {
        batch->links[i] = slot_of(bits, packet_at(packets[i]), 0);
        batch->at[i] = first + batch->links[i];
        batch->to[i] = packet_to(packets[i]);
        batch->words[i] = packets[i].word;
    }
    for (size_t i = 0; !in_one_block && i < batch->count; i++)
        batch->at[i] = (uint32_t)placement_node(where, batch->at[i]);
}

/* Asks the family's rule for all packets at once. No target is the node at which its packet is. */
static void look_up_routes(const hop_topology *topology, hops *batch, const uint32_t *targets)
{
    topology->extras->route_many(topology->data, &(route_batch){.count = batch->count,
                                                                .at = batch->at,
                                                                .to = targets,
                                                                .ports = batch->ports,
                                                                .return_ports = batch->return_ports,
                                                                .next = batch->next});
}

HOP_CPU_DISPATCH static void number_links(unsigned region_bits, hops *restrict batch)
{
    for (size_t i = 0, count = batch->count; i < count; i++)
        batch->links[i] |= batch->ports[i] << region_bits;
}

/* For packets that take the rule's routes, and have no tags. */
static void decide_all(routed_executor *self, hops *batch)
{
    look_up_routes(self->net->topology, batch, batch->to);
    number_links(self->region_bits, batch);
    backlog_join_all(&self->backlog, batch->links, batch->waits, batch->count);
    for (size_t i = 0; self->prioritized && i < batch->count; i++)
        batch->priorities[i] =
            routed_priority(self->program, batch->at[i], batch->to[i], &(hop_tag){0});
}

/* A router mostly asks the way to the node that it asked for at the last hop. Looking those routes
 * up together is several times faster than on demand. Returns whether it has. */
static bool look_ahead(const routed_executor *self, hops *batch, uint32_t *targets)
{
    const hop_topology *const topology = self->net->topology;
    if (self->tag_words == 0)
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        __builtin_prefetch(store_slot(&self->store, (uint32_t)batch->words[i]), 1);
        const uint32_t heading = (uint32_t)(batch->words[i] >> 32);
        targets[i] = heading != batch->at[i] ? heading : heading == 0;
    }
    if (!topology->extras->route_many || topology->nodes == 1)
        return false;
    look_up_routes(topology, batch, targets);
    return true;
}

/* Notes where a port leads; false if it has no link. */
static bool follow_port(network *net, hops *batch, size_t i, hop_port port)
{
    const hop_id at = batch->at[i], next = hop_topology_neighbor(net->topology, at, port);
    if (next == HOP_NO_NODE) {
        clock_fail(net, at, "it sends on port %" PRIu32 ", which has no link", port);
        return false;
    }
    batch->next[i] = (uint32_t)next;
    batch->return_ports[i] = topology_return_port(net->topology, at, port);
    return true;
}

/* Asks the router about one packet at a time, and keeps those that travel on. Each joins its queue
 * at once, where the router sees it. */
static void decide_each(routed_executor *self, hops *batch)
{
    const hop_routed *const program = self->program;
    const bool tagged = self->tag_words > 0;
    uint32_t targets[BATCH];
    const bool looked_ahead = look_ahead(self, batch, targets);
    hop_id heading;
    hop_junction junction = {self->net, .backlog = tagged ? &self->backlog : NULL,
                             .known_target = HOP_NO_NODE, .known_port = HOP_NO_PORT,
                             .last_target = &heading};
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uint32_t at = batch->at[i], to = batch->to[i];
        const hop_word word = batch->words[i];
        hop_tag no_tag = {0};
        hop_tag *const tag = tagged ? (hop_tag *)store_slot(&self->store, (uint32_t)word) : &no_tag;
        junction.at = at;
        junction.index = routed_index(self, batch->region, batch->links[i]);
        if (looked_ahead) {
            junction.known_target = targets[i];
            junction.known_port = batch->ports[i];
        }
        heading = word >> 32;
        const hop_port port = routed_choose(program, &junction, to, tag);
        if (port == HOP_NO_PORT) {
            routed_end(self, packet_of(at, to, word), false);
            continue;
        }
        if (port != junction.known_port && !follow_port(self->net, batch, i, port))
            continue;
        batch->at[kept] = at;
        batch->to[kept] = to;
        batch->words[kept] = tagged ? heading << 32 | (uint32_t)word : word;
        batch->links[kept] = batch->links[i] | port << self->region_bits;
        batch->next[kept] = batch->next[i];
        batch->ports[kept] = port;
        batch->return_ports[kept] = batch->return_ports[i];
        batch->waits[kept] = backlog_join(&self->backlog, batch->links[kept]);
        batch->priorities[kept++] = routed_priority(program, at, to, tag);
    }
    batch->count = kept;
}

static uint64_t link_of(const routed_executor *self, const hops *batch, size_t i)
{
    const size_t index = routed_index(self, batch->region, batch->links[i]);
    return network_link(self->net, index, batch->ports[i]);
}

static uint16_t class_of(const routed_executor *self, const hops *batch, size_t i)
{
    return (uint16_t)topology_link_class(self->net->topology, batch->at[i], batch->ports[i]);
}

/* For a packet that has found its link taken. False if it is dropped. */
static HOP_ALWAYS_INLINE bool queue_up(routed_executor *self, const hops *batch, size_t i,
                                       hop_vector *busy)
{
    hop_contention *const contention = self->program->contention;
    if (contention && (contention->packets || routed_contention(self->net, contention)))
        contention->packets[link_of(self, batch, i)]++;
    if (batch->waits[i] > self->backlog.limit) {
        routed_end(self, packet_of(batch->at[i], batch->to[i], batch->words[i]), true);
        return false;
    }
    ((busy_link *)busy->items)[busy->count].link = batch->links[i];
    busy->count += batch->waits[i] == 1;
    return true;
}

/* Only the rank's first range of nodes is found without a search. */
HOP_CPU_DISPATCH static void choose_bins(const routed_executor *self, hops *restrict batch)
{
    const uint32_t first = (uint32_t)self->net->placement.first;
    const uint32_t width = (uint32_t)hop_min(self->net->placement.width, UINT32_MAX);
    const unsigned bits = self->region_bits;
    const uint32_t region_bins = self->arriving.region_bins;
    const bool untagged = self->tag_words == 0;
    for (uint32_t i = 0, count = (uint32_t)batch->count; i < count; i++) {
        const uint32_t index = batch->next[i] - first;
        const uint32_t there = inbound_bin(region_bins, index >> bits, batch->return_ports[i]);
        const uint32_t onward = (batch->next[i] == batch->to[i]) & untagged ? DELIVERY_BIN : there;
        const uint32_t slot = slot_of(bits, index, batch->return_ports[i]);
        const bool at_once = (index < width) & (batch->waits[i] == 0);
        batch->bins[i] = at_once ? onward : ASIDE_BIN;
        batch->moved[i] = packet_of(at_once ? slot : i, batch->to[i], batch->words[i]);
    }
}

/* Returns how many packets were set aside. They have a bin like the others, since a branch would
 * be mispredicted. */
static size_t fill_bins(routed_executor *self, hops *batch, const routed_packet *upcoming)
{
    bin *const bins = self->arriving.bins;
    bins[ASIDE_BIN] = (bin){(char *)batch->aside, (char *)(batch->aside + BATCH)};
    const size_t count = batch->count;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(upcoming + i);
        bin *const list = &bins[batch->bins[i]];
        if (__builtin_expect(list->cursor == list->end, 0) &&
            !routed_grow_bin(self, &self->arriving, batch->bins[i]))
            break;
        routed_packet *const added = (routed_packet *)list->cursor;
        list->cursor += sizeof *added;
        *added = batch->moved[i];
    }
    return (size_t)((routed_packet *)bins[ASIDE_BIN].cursor - batch->aside);
}

/* Without priorities, a packet's place in its queue is the number of steps until it crosses. */
static void send_in_order(routed_executor *self, hops *batch, hop_vector *busy,
                          const routed_packet *upcoming)
{
    network *const net = self->net;
    choose_bins(self, batch);
    const size_t aside = fill_bins(self, batch, upcoming);
    size_t crossed = batch->count - aside;
    for (size_t other = 0; other < aside; other++) {
        const size_t i = packet_at(batch->aside[other]);
        const routed_packet moved = packet_of(batch->next[i], batch->to[i], batch->words[i]);
        if (batch->waits[i] == 0) {
            routed_land(self, moved, batch->return_ports[i]);
            crossed++;
        } else if (queue_up(self, batch, i, busy)) {
            const crossing later = {moved, (uint32_t)net->now + batch->waits[i],
                                    (uint16_t)batch->return_ports[i], class_of(self, batch, i)};
            timetable_add(&self->pool, &self->timetable, net->now, later);
            self->waiting++;
        }
    }
    self->crossings += crossed;
    /* The link of a packet that waits is in use too. */
    for (size_t i = 0; net->topology->two_level && i < batch->count; i++)
        net->tally.step[CLASS_ENTERED + class_of(self, batch, i)] = 1;
}

static void place_bids(routed_executor *self, const hops *batch, hop_vector *busy)
{
    if (!hop_vector_reserve(self->net->scope, &self->bids, BATCH, sizeof(bid)))
        return;
    bid *added = (bid *)self->bids.items + self->bids.count;
    uint32_t delayed[BATCH];
    size_t delayed_count = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        *added =
            (bid){packet_of(batch->next[i], batch->to[i], batch->words[i]), batch->priorities[i],
                  batch->links[i], (uint16_t)batch->return_ports[i], class_of(self, batch, i)};
        added += batch->waits[i] <= self->backlog.limit;
        delayed[delayed_count] = i;
        delayed_count += batch->waits[i] > 0;
    }
    self->bids.count = (size_t)(added - (bid *)self->bids.items);
    for (size_t i = 0; i < delayed_count; i++)
        queue_up(self, batch, delayed[i], busy);
}

void routed_pass_on(routed_executor *self, uint32_t region, const routed_packet *packets,
                    size_t count, const routed_packet *upcoming)
{
    network *const net = self->net;
    hop_vector *const busy = &self->regions[region].busy_links;
    const bool by_the_rule = net->topology->extras->route_many && self->tag_words == 0 &&
                             routed_follows_routes(self->program);
    hops batch;
    batch.region = region;
    for (size_t done = 0; done < count; done += BATCH) {
        batch.count = hop_min(count - done, BATCH);
        if (!hop_vector_reserve(net->scope, busy, batch.count, sizeof(busy_link)))
            return;
        load(self, packets + done, &batch);
        if (by_the_rule)
            decide_all(self, &batch);
        else
            decide_each(self, &batch);
        /* A packet that is not dropped is sure to cross. */
        for (size_t i = 0; net->link_loads && i < batch.count; i++)
            net->link_loads[link_of(self, &batch, i)] += batch.waits[i] <= self->backlog.limit;
        if (self->prioritized)
            place_bids(self, &batch, busy);
        else
            send_in_order(self, &batch, busy, upcoming + done);
    }
}
