/* The steps of the fast executor of routed programs; see executor.h. */
#include <math.h>
#include <string.h>

#include "engine/routed/transfer.h"

/* At most. A region's backlog then fits the second-level cache. */
enum { REGION_LINKS = 3 << 15 };

/* The mean number of packets from which a bin for each port is faster than sorting. */
enum { WORTH_A_BIN = 32 };

static unsigned region_bits(const hop_topology *topology)
{
    const unsigned most = hop_floor_log2(REGION_LINKS / hop_max(topology->ports, 1));
    return (unsigned)hop_min(most, hop_ceil_log2(topology->nodes));
}

/* In a complete graph most packets go straight to the bin of deliveries. */
static uint32_t most_region_bins(const hop_topology *topology)
{
    return topology_is_complete(topology) ? 1 : topology->ports + 1;
}

static uint32_t region_bins_for(const hop_topology *topology, double regions, double packets)
{
    const uint32_t most = most_region_bins(topology);
    return packets >= regions * most * WORTH_A_BIN ? most : 1;
}

/* For so many moving packets, where each bin's last chunk is partly empty. */
static double chunks_for(const hop_topology *topology, double regions, double packets)
{
    const double bins = regions * (region_bins_for(topology, regions, packets) + 1);
    return packets * sizeof(routed_packet) / CHUNK_BYTES + fmin(bins, packets);
}

static size_t entry_words(const network *net, const hop_routed *program)
{
    const size_t words = routed_tag_words(program) + program->header_words + program->words;
    return words > 1 || !net->topology->family->route ? words : 0;
}

bool routed_runs_fast(const network *net)
{
    return net->topology->nodes <= hop_power_of_2(32) && net->topology->ports <= MOST_PORTS &&
           network_allows_fast(net);
}

double routed_bytes(const network *net, const hop_routed *program, double packets)
{
    const hop_topology *const topology = net->topology;
    const double regions = ldexp((double)topology->nodes, -(int)region_bits(topology));
    const double moving = fmin(packets, 2 * (double)topology->edges);
    const size_t waiting_bytes =
        routed_has_priorities(program) ? 2 * sizeof(bid) : sizeof(crossing);
    return chunks_for(topology, regions, moving) * sizeof(chunk) +
           (packets - moving) * (double)waiting_bytes +
           packets * (double)entry_words(net, program) * sizeof(hop_word);
}

void routed_report(routed_executor *self)
{
    const size_t count = self->outcome_count, stored = self->store.entry_words ? count : 0;
    self->outcome_count = 0;
    for (size_t i = 0; i < stored; i++) {
        self->outcome_words[i] = *self->outcomes[i].words;
        const hop_word *const entry = store_entry(&self->store, (uint32_t)self->outcome_words[i]);
        __builtin_prefetch(self->outcomes[i].words = entry + self->tag_words);
    }
    if (count > 0)
        self->program->end(self->program->user, self->outcomes, count);
    for (size_t i = 0; i < stored; i++)
        store_release(&self->store, (uint32_t)self->outcome_words[i]);
}

/* Reports each chunk of the bin as one batch. */
static void deliver(routed_executor *self)
{
    _Static_assert(CHUNK_BYTES / sizeof(routed_packet) <= BATCH, "a chunk's outcomes fit");
    const hop_time now = self->net->now;
    bin *const list = &self->arrived.bins[DELIVERY_BIN];
    for (routed_report(self); !bin_is_empty(list); bin_drop_front(&self->pool, list)) {
        size_t bytes;
        const routed_packet *const packets = bin_front(list, &bytes);
        const size_t count = self->outcome_count = bytes / sizeof *packets;
        for (size_t i = 0; i < count; i++) {
            const hop_id to = packet_to(packets[i]);
            self->outcomes[i] = (hop_outcome){to, to, now, &packets[i].word, false};
        }
        routed_report(self);
    }
}

static void wake_later(routed_executor *self, size_t index, hop_time due)
{
    if (due - self->net->now >= NEAR_STEPS) {
        calendar_add(self->net->scope, &self->later_senders, due,
                     (event){.index = (uint32_t)index});
        return;
    }
    uint32_t *const added =
        bin_extend(&self->pool, &self->near_senders[due % NEAR_STEPS], sizeof *added);
    if (added)
        *added = (uint32_t)index;
}

/* Takes a packet that needs an entry, and returns as the program's `take` does. */
static hop_time take_into_store(routed_executor *self, size_t index, hop_id from)
{
    const hop_routed *const program = self->program;
    uint32_t number;
    if (!store_take(self->net->scope, &self->store, &number))
        return HOP_UNKNOWN;
    hop_word *const entry = store_entry(&self->store, number), *const words =
                                                                   entry + self->tag_words;
    hop_id to = HOP_NO_NODE;
    const hop_time due = program->take(program->user, index, &to, words);
    if (!routed_check_destination(self->net, from, to))
        return due;
    if (self->tag_words > 0)
        *(hop_tag *)entry = routed_launch(program, from, to, words[0]);
    const destinations here = routed_destinations(self, &self->arrived);
    const hop_id high_half = self->net->topology->family->route ? to : from;
    routed_put(self, &here, index, self->net->topology->ports,
               packet_of((uint32_t)from, (uint32_t)to, high_half << 32 | number));
    return due;
}

/* Takes a node's packets that are due, and notes when its next one is. */
static HOP_ALWAYS_INLINE void take_packets(routed_executor *self, const destinations *here,
                                           size_t index, hop_time due)
{
    network *const net = self->net;
    const hop_routed *const program = self->program;
    const hop_id from =
        index < here->width ? here->first + index : placement_node(&net->placement, index);
    for (uint64_t number = 1; due <= net->now && routed_may_take(net, from, number); number++) {
        if (self->store.entry_words > 0) {
            due = take_into_store(self, index, from);
            continue;
        }
        hop_id to = HOP_NO_NODE;
        hop_word word;
        due = program->take(program->user, index, &to, &word);
        if (routed_check_destination(net, from, to))
            routed_put(self, here, index, net->topology->ports,
                       packet_of((uint32_t)from, (uint32_t)to, word));
    }
    if (due > net->now && due != HOP_UNKNOWN)
        wake_later(self, index, due);
}

/* Each region has its turn at once, while its packets are in the cache. */
static void start_nodes(routed_executor *self)
{
    const hop_routed *const program = self->program;
    const size_t nodes = self->net->placement.local_count, size = hop_power_of_2(self->region_bits);
    const destinations here = routed_destinations(self, &self->arrived);
    for (size_t first = 0; first < nodes; first += size) {
        for (size_t index = first, end = hop_min(first + size, nodes); index < end; index++)
            take_packets(self, &here, index, program->first_due(program->user, index));
        routed_take_turns(self);
    }
}

static void wake_senders(routed_executor *self)
{
    const hop_time now = self->net->now;
    const destinations here = routed_destinations(self, &self->arrived);
    bin *const due = &self->near_senders[now % NEAR_STEPS];
    for (; !bin_is_empty(due); bin_drop_front(&self->pool, due)) {
        size_t bytes;
        const uint32_t *const indices = bin_front(due, &bytes);
        for (size_t i = 0; i < bytes / sizeof *indices; i++)
            take_packets(self, &here, indices[i], now);
    }
    while (calendar_next(&self->later_senders) == now)
        take_packets(self, &here, calendar_pop(&self->later_senders).index, now);
}

static void expect_arrivals(routed_executor *self, uint64_t packets)
{
    self->arriving.region_bins =
        region_bins_for(self->net->topology, (double)routed_regions(self), (double)packets);
}

static void take_in_arrivals(routed_executor *self)
{
    const inbound emptied = self->arrived;
    self->arrived = self->arriving;
    self->arriving = emptied;
    expect_arrivals(self, self->crossings);
    self->crossings = 0;
}

static bool has_moving_packets(const routed_executor *self)
{
    return self->waiting > 0 || self->arriving.region_count > 0 ||
           !bin_is_empty(&self->arriving.bins[DELIVERY_BIN]);
}

static hop_time next_step_with_work(const routed_executor *self)
{
    const hop_time next = self->net->now + 1, later = calendar_next(&self->later_senders);
    if (has_moving_packets(self))
        return next;
    for (hop_time step = next; step < hop_min(next + NEAR_STEPS, later); step++)
        if (!bin_is_empty(&self->near_senders[step % NEAR_STEPS]))
            return step;
    return later;
}

static hop_time play(void *executor)
{
    routed_executor *const self = executor;
    if (self->net->now == self->first_step)
        start_nodes(self);
    else
        take_in_arrivals(self);
    wake_senders(self);
    deliver(self);
    routed_serve_timetable(self);
    routed_take_turns(self);
    routed_report(self);

    const uint64_t bytes = self->program->bytes;
    links_count(&self->net->tally, self->crossings,
                bytes > 0 ? hop_ceil_div(bytes, sizeof(hop_word)) : self->program->words);
    self->net->tally.max_queue = self->backlog.longest;
    return next_step_with_work(self);
}

static hop_time receive(void *executor)
{
    routed_executor *const self = executor;
    routed_take_in_transfers(self);
    return has_moving_packets(self) ? self->net->now : HOP_UNKNOWN;
}

hop_status routed_execute(routed_executor *self)
{
    self->crossings = 0;
    self->first_step = self->net->now;
    self->net->ran_fast = true;
    return clock_run(self->net, &(stepper){.executor = self,
                                           .play = play,
                                           .receive = receive,
                                           .packet_words = routed_transfer_words(self),
                                           .lowest_busy = routed_lowest_busy});
}

static inbound inbound_open(const routed_executor *self)
{
    hop_scope *const scope = self->net->scope;
    const size_t regions = routed_regions(self), bins = most_region_bins(self->net->topology);
    return (inbound){.bins = hop_alloc(scope, REGION_BINS + regions * bins, sizeof(bin)),
                     .region_bins = 1,
                     .regions = hop_alloc(scope, regions, sizeof(uint32_t)),
                     .listed = hop_alloc(scope, regions, sizeof(bool))};
}

routed_executor *routed_open(network *net, const hop_routed *program)
{
    hop_scope *const scope = net->scope;
    const hop_port ports = net->topology->ports;
    routed_executor *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (routed_executor){
        .net = net,
        .program = program,
        .tag_words = routed_tag_words(program),
        .prioritized = routed_has_priorities(program),
        .region_bits = region_bits(net->topology),
        .pool = {.scope = scope},
        .store = {.entry_words = entry_words(net, program)},
        .port_starts = hop_alloc(scope, ports + 1, sizeof *self->port_starts),
        .heap_pool = {.scope = scope, .prioritized = true},
    };
    self->arrived = inbound_open(self);
    self->arriving = inbound_open(self);
    self->regions = hop_alloc(scope, routed_regions(self), sizeof *self->regions);
    backlog_open(scope, self->region_bits, ports, program->queue_limit, &self->backlog);
    if (self->prioritized)
        self->best_bids = hop_alloc(scope, self->backlog.links, sizeof *self->best_bids);
    return scope->status == HOP_OK ? self : NULL;
}

void routed_close(routed_executor *self)
{
    hop_scope *const scope = self->net->scope;
    for (region_queues *each = self->regions; each < self->regions + routed_regions(self); each++)
        HOP_FREE_ALL(scope, each->busy_links.items, each->outbid.items, each->long_queues.items);
    calendar_free(scope, &self->later_senders);
    chunk_pool_close(&self->pool);
    pool_close(&self->heap_pool);
    HOP_FREE_ALL(scope, self->arrived.bins, self->arrived.regions, self->arrived.listed,
                 self->arriving.bins, self->arriving.regions, self->arriving.listed, self->regions,
                 self->store.entries.items, self->sorted.items, self->port_starts,
                 self->backlog.marks, self->decided.items, self->bids.items, self->best_bids,
                 self->heaps, self);
}

/* Memory costs a page fault at its first use, which is not part of any step. */
static void touch(hop_scope *scope, hop_vector *list, size_t count, size_t size)
{
    if (count * size > 0 && hop_vector_reserve(scope, list, count, size))
        memset(list->items, UINT8_MAX, count * size);
}

hop_status routed_reserve(routed_executor *self, size_t packets)
{
    network *const net = self->net;
    const size_t moving = hop_min(packets, net->local_links);
    const size_t in_a_turn = hop_min(moving, 2 * hop_power_of_2(self->region_bits));
    expect_arrivals(self, moving);
    chunk_pool_set_aside(
        &self->pool,
        (size_t)chunks_for(net->topology, (double)routed_regions(self), (double)moving));
    touch(net->scope, &self->store.entries, packets, self->store.entry_words * sizeof(hop_word));
    touch(net->scope, &self->sorted, in_a_turn, sizeof(routed_packet));
    exchange *const x = &net->exchange;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const size_t words = routed_transfer_words(self) *
                             hop_min(x->links[peer], moving * 5 / 8 / (size_t)x->peer_count);
        touch(net->scope, &x->outbox[peer], words, sizeof(hop_word));
        touch(net->scope, &x->received[peer], words, sizeof(hop_word));
    }
    return net->scope->status;
}
