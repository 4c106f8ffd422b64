/* One hop of a batch of packets, as a series of short loops over arrays. */
#include <inttypes.h>

#include "engine/routed/transfer.h"

enum { AHEAD = 16 };       /* packets, whose tags and queues are being fetched */
enum { ROUTES_AHEAD = 4 }; /* a route takes several cache lines */

/* In place of a wait: the router takes the packet no further. */
#define STAYS UINT32_MAX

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
} hops;

/* A batch on its way into the bins. */
typedef struct binning {
    const uint32_t *held;       /* not 0 for a packet that cannot be sure to cross at once */
    uint32_t bins[BATCH];       /* ASIDE_BIN for such a one, or one whose bin takes a search */
    routed_packet moved[BATCH]; /* as they go into those */
    routed_packet aside[BATCH]; /* that bin's room; a packet in it is "at" its place in the batch */
} binning;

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
        const destinations here = routed_destinations(self, &self->arriving);
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(upcoming + i);
            routed_land(self, &here, entries[i].packet, entries[i].return_port);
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
    topology->extras->route_many(topology->data,
                                 &(hop_route_batch){.count = batch->count,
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
    if (self->prioritized)
        memset(batch->priorities, 0, sizeof batch->priorities);
}

/* A tag may lie across two cache lines. */
static HOP_ALWAYS_INLINE void prefetch_tag(const packet_store *store, hop_word packet)
{
    const hop_tag *const tag = (const hop_tag *)store_entry(store, (uint32_t)packet);
    __builtin_prefetch(tag, 1);
    __builtin_prefetch(&tag->priority, 1);
}

/* A router mostly asks the way to the node that it asked for at the last hop, and looking those
 * routes up together is several times faster than on demand. Where that cannot be done, each target
 * is the packet's own node, to which there is no port. */
HOP_CPU_DISPATCH static void look_ahead(const routed_executor *self, hops *restrict batch,
                                        uint32_t *restrict targets)
{
    const hop_topology *const topology = self->net->topology;
    const size_t count = batch->count;
    for (size_t i = 0; self->tag_words > 0 && i < hop_min(count, AHEAD); i++)
        prefetch_tag(&self->store, batch->words[i]);
    if (self->tag_words == 0 || !topology->extras->route_many || topology->nodes == 1) {
        memcpy(targets, batch->at, count * sizeof *targets);
        memset(batch->ports, UINT8_MAX, count * sizeof *batch->ports);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t heading = (uint32_t)(batch->words[i] >> 32);
        targets[i] = heading != batch->at[i] ? heading : heading == 0;
    }
    look_up_routes(topology, batch, targets);
}

/* Notes where a port leads; false if it has no link. */
static HOP_ALWAYS_INLINE bool follow_port(network *net, hops *batch, size_t i, hop_port port)
{
    const hop_id at = batch->at[i], next = hop_topology_neighbor(net->topology, at, port);
    if (next == HOP_NO_NODE) {
        clock_fail(net, at, "it sends on port %" PRIu32 ", which has no link", port);
        return false;
    }
    batch->ports[i] = port;
    batch->next[i] = (uint32_t)next;
    batch->return_ports[i] = topology_return_port(net->topology, at, port);
    return true;
}

/* Asks the router about one packet at a time. Each joins its queue at once, where the router sees
 * it. The loop is compiled apart for routers with tags, and for those on a family's routes. */
static HOP_ALWAYS_INLINE void decide_each(routed_executor *self, hops *batch, bool tagged,
                                          bool by_family)
{
    router_choice *const choose = routed_chooser(self->program);
    const void *const data = self->program->router_data;
    const backlog queues = self->backlog; /* copies, which the calls cannot change */
    const packet_store store = self->store;
    const bool has_rule = by_family || self->net->topology->family->route;
    const bool fetches_routes = !by_family && routing_gains_by_prefetch(&self->net->routes);
    uint32_t targets[BATCH];
    look_ahead(self, batch, targets);
    hop_junction junction = {self->net, .backlog = tagged ? &self->backlog : NULL};
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (tagged && i + AHEAD < count) {
            const uint32_t soon =
                slot_of(queues.region_bits, batch->links[i + AHEAD], batch->ports[i + AHEAD]);
            prefetch_tag(&store, batch->words[i + AHEAD]);
            __builtin_prefetch(&queues.marks[soon < queues.links ? soon : 0], 1);
        }
        if (fetches_routes && i + ROUTES_AHEAD < count)
            routing_prefetch(&self->net->routes, batch->at[i + ROUTES_AHEAD],
                             batch->to[i + ROUTES_AHEAD]);
        hop_tag *const tag =
            tagged ? (hop_tag *)store_entry(&store, (uint32_t)batch->words[i]) : &(hop_tag){0};
        junction.at = batch->at[i];
        if (!by_family)
            junction.source = batch->words[i] >> 32;
        junction.slot = batch->links[i];
        junction.known_target = targets[i];
        junction.known_port = batch->ports[i];
        junction.word = tagged && has_rule ? &batch->words[i] : NULL;
        const hop_port port =
            !tagged && choose == routed_take_route
                ? routing_port(&self->net->routes, junction.at, junction.source, batch->to[i])
                : choose(data, &junction, batch->to[i], tag);
        batch->priorities[i] = tag->priority;
        if (port == HOP_NO_PORT ||
            (port != batch->ports[i] && !follow_port(self->net, batch, i, port))) {
            batch->waits[i] = STAYS;
            continue;
        }
        batch->links[i] |= port << queues.region_bits;
        batch->waits[i] = backlog_join(&queues, batch->links[i]);
    }
}

static HOP_ALWAYS_INLINE uint64_t link_of(const routed_executor *self, const hops *batch, size_t i)
{
    const size_t index = routed_index(self, batch->region, batch->links[i]);
    return network_link(self->net, index, batch->ports[i]);
}

static uint16_t class_of(const routed_executor *self, const hops *batch, size_t i)
{
    return (uint16_t)topology_link_class(self->net->topology, batch->at[i], batch->ports[i]);
}

/* Counts the packets that have found their links taken. */
static void count_contention(routed_executor *self, const hops *batch, const binning *plan,
                             size_t aside)
{
    hop_contention *const counts = self->program->contention;
    for (size_t other = 0; other < aside; other++) {
        const size_t i = packet_at(plan->aside[other]);
        if (plan->held[i] > 0 && batch->waits[i] != STAYS &&
            (counts->packets || routed_contention(self->net, counts)))
            counts->packets[link_of(self, batch, i)] += batch->waits[i] > 0;
    }
}

/* Only the rank's first range of nodes is found without a search. */
HOP_CPU_DISPATCH static void choose_bins(const destinations *all, const hops *restrict batch,
                                         binning *restrict plan)
{
    const destinations here = *all;
    const uint32_t *restrict const held = plan->held;
    const uint32_t width = (uint32_t)hop_min(here.width, UINT32_MAX);
    for (uint32_t i = 0, count = (uint32_t)batch->count; i < count; i++) {
        const uint32_t index = batch->next[i] - (uint32_t)here.first;
        const hop_port port = batch->return_ports[i];
        const uint32_t onward = routed_bin(&here, index, port, batch->next[i] == batch->to[i]);
        const uint32_t slot = slot_of(here.region_bits, index, port);
        const bool at_once = (index < width) & (held[i] == 0);
        plan->bins[i] = at_once ? onward : ASIDE_BIN;
        plan->moved[i] = packet_of(at_once ? slot : i, batch->to[i], batch->words[i]);
    }
}

/* Returns how many packets were set aside. They have a bin like the others, since a branch would
 * be mispredicted. */
static size_t fill_bins(routed_executor *self, binning *plan, size_t count,
                        const routed_packet *upcoming)
{
    bin *const bins = self->arriving.bins;
    bins[ASIDE_BIN] = (bin){(char *)plan->aside, (char *)(plan->aside + BATCH)};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(upcoming + i);
        bin *const list = &bins[plan->bins[i]];
        if (__builtin_expect(list->cursor == list->end, 0) &&
            !routed_grow_bin(self, &self->arriving, plan->bins[i]))
            break;
        routed_packet *const added = (routed_packet *)list->cursor;
        list->cursor += sizeof *added;
        *added = plan->moved[i];
    }
    return (size_t)((routed_packet *)bins[ASIDE_BIN].cursor - plan->aside);
}

/* Without priorities, a packet's place in its queue is the number of steps until it crosses. */
static void schedule(routed_executor *self, const hops *batch, size_t i, routed_packet moved)
{
    const hop_time now = self->net->now;
    const crossing later = {moved, (uint32_t)now + batch->waits[i],
                            (uint16_t)batch->return_ports[i], class_of(self, batch, i)};
    timetable_add(&self->pool, &self->timetable, now, later);
    self->waiting++;
}

/* The turn's bids have room for it. */
static void place_bid(routed_executor *self, const hops *batch, size_t i, routed_packet moved)
{
    const hop_routed *const program = self->program;
    const uint64_t priority = program->priority
                                  ? program->priority(program->user, batch->at[i], batch->to[i])
                                  : batch->priorities[i];
    ((bid *)self->bids.items)[self->bids.count++] =
        (bid){moved, priority, batch->links[i], (uint16_t)batch->return_ports[i],
              class_of(self, batch, i)};
}

static void count_links(routed_executor *self, const hops *batch)
{
    network *const net = self->net;
    /* The link of a packet that waits is in use too, and the packet is sure to cross it. */
    for (size_t i = 0; net->topology->two_level && i < batch->count; i++)
        if (batch->waits[i] != STAYS)
            net->tally.step[CLASS_ENTERED + class_of(self, batch, i)] = 1;
    for (size_t i = 0; net->link_loads && i < batch->count; i++)
        if (batch->waits[i] <= self->backlog.limit)
            net->link_loads[link_of(self, batch, i)]++;
}

/* Every link takes one step here. */
HOP_CPU_DISPATCH static void count_transit(const routed_executor *self, const hops *batch)
{
    const hop_transit measured = *self->program->transit;
    const bool looks_up =
        self->store.entry_words > 0 && (measured.first > 0 || measured.last < UINT64_MAX);
    hop_word stored[BATCH];
    for (size_t i = 0; looks_up && i < batch->count; i++)
        stored[i] = store_entry(&self->store, (uint32_t)batch->words[i])[self->tag_words];
    const hop_word *const words = looks_up ? stored : batch->words;
    uint32_t crossings = 0;
    for (size_t i = 0, count = batch->count; i < count; i++)
        crossings +=
            (batch->waits[i] <= self->backlog.limit) & routed_is_measured(&measured, words[i]);
    self->program->transit->propagation += crossings;
}

/* Lets the packets cross that are not held, and queues the others. */
static HOP_ALWAYS_INLINE void send(routed_executor *self, const hops *batch, const uint32_t *held,
                                   const routed_packet *upcoming, bool prioritized)
{
    hop_vector *const busy = &self->regions[batch->region].busy_links;
    if (!hop_vector_reserve(self->net->scope, busy, batch->count, sizeof(busy_link)))
        return;
    if (self->program->transit) /* before packets that leave the rank give up their stored words */
        count_transit(self, batch);
    const destinations here = routed_destinations(self, &self->arriving);
    binning plan;
    plan.held = held;
    choose_bins(&here, batch, &plan);
    const size_t aside = fill_bins(self, &plan, batch->count, upcoming);
    self->crossings += batch->count - aside;
    const uint32_t limit = self->backlog.limit;
    busy_link *newly_busy = (busy_link *)busy->items + busy->count;
    for (size_t other = 0; other < aside; other++) {
        const size_t i = packet_at(plan.aside[other]);
        const uint32_t wait = batch->waits[i];
        const routed_packet moved = packet_of(batch->next[i], batch->to[i], batch->words[i]);
        if (held[i] == 0) {
            routed_land(self, &here, moved, batch->return_ports[i]);
            self->crossings++;
        } else if (wait <= limit) {
            newly_busy->link = batch->links[i];
            newly_busy += wait == 1;
            (prioritized ? place_bid : schedule)(self, batch, i, moved);
        } else {
            routed_end(self, packet_of(batch->at[i], batch->to[i], moved.word), wait != STAYS);
        }
    }
    busy->count = (size_t)(newly_busy - (busy_link *)busy->items);
    if (self->program->contention)
        count_contention(self, batch, &plan, aside);
    count_links(self, batch);
}

static void decide(routed_executor *self, hops *batch)
{
    if (self->net->topology->extras->route_many && self->tag_words == 0 &&
        routed_chooser(self->program) == routed_take_route) {
        decide_all(self, batch);
        return;
    }
    memset(batch->next, 0, batch->count * sizeof *batch->next); /* for the packets that stay */
    memset(batch->return_ports, 0, batch->count * sizeof *batch->return_ports);
    if (self->tag_words == 0)
        decide_each(self, batch, false, false);
    else if (self->net->routes.ports == BY_FAMILY)
        decide_each(self, batch, true, true);
    else
        decide_each(self, batch, true, false);
}

void routed_pass_on(routed_executor *self, uint32_t region, const routed_packet *packets,
                    size_t count, const routed_packet *upcoming)
{
    hops passing;
    for (size_t done = 0; done < count; done += BATCH) {
        hops *const batch = self->prioritized ? hop_vector_extend(self->net->scope, &self->decided,
                                                                  1, sizeof *batch)
                                              : &passing;
        if (!batch)
            return;
        batch->region = region;
        batch->count = hop_min(count - done, BATCH);
        load(self, packets + done, batch);
        for (size_t i = 0; self->prioritized && i < batch->count; i += CACHE_LINE / sizeof *packets)
            __builtin_prefetch(upcoming + done + i);
        decide(self, batch);
        if (!self->prioritized)
            send(self, batch, batch->waits, upcoming + done, false);
    }
}

HOP_CPU_DISPATCH static void find_contested(const backlog *queues, const hops *restrict batch,
                                            uint32_t *restrict held)
{
    const uint32_t *restrict const marks = queues->marks, alone = queues->zero + 1;
    for (size_t i = 0, count = batch->count; i < count; i++)
        held[i] = batch->waits[i] | (marks[batch->links[i]] > alone);
}

void routed_send_decided(routed_executor *self)
{
    const hops *const batches = self->decided.items;
    /* Nothing is left to fetch: in place of upcoming packets, each batch names itself. */
    for (size_t i = 0; i < self->decided.count; i++) {
        uint32_t held[BATCH];
        find_contested(&self->backlog, &batches[i], held);
        if (hop_vector_reserve(self->net->scope, &self->bids, BATCH, sizeof(bid)))
            send(self, &batches[i], held, (const routed_packet *)&batches[i], true);
    }
    self->decided.count = 0;
}
