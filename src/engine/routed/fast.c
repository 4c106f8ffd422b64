/* The steps of the fast executor of routed programs; see courier.h. */
#include <math.h>
#include <string.h>

#include "engine/routed/parcels.h"

/* At most. A region's backlog then fits the second-level cache. */
enum { REGION_LINKS = 3 << 15 };

/* The mean number of packets from which a bin for each port is faster than sorting. */
enum { WORTH_A_BIN = 32 };

static unsigned region_bits(const hop_topology *topology)
{
    const unsigned most = floor_log2(REGION_LINKS / max_u64(topology->ports, 1));
    return (unsigned)min_u64(most, ceil_log2(topology->nodes));
}

/* In a complete graph every packet goes straight to the bin of deliveries. */
static uint32_t most_lanes(const hop_topology *topology)
{
    return topology_is_complete(topology) ? 1 : topology->ports + 1;
}

static uint32_t lanes_for(const hop_topology *topology, double regions, double packets)
{
    const uint32_t lanes = most_lanes(topology);
    return packets >= regions * lanes * WORTH_A_BIN ? lanes : 1;
}

/* For so many moving packets, where each bin's last chunk is partly empty. */
static double chunks_for(const hop_topology *topology, double regions, double packets)
{
    const double bins = regions * (lanes_for(topology, regions, packets) + 1);
    return packets * sizeof(routed_packet) / CHUNK_BYTES + fmin(bins, packets);
}

bool routed_fast_fits(const hop_topology *topology)
{
    return topology->nodes <= power_of_2(32) && topology->ports <= MOST_PORTS;
}

double routed_fast_bytes(const hop_run *run, phase_size size)
{
    enum { BOX_BYTES = 40 }; /* of a packet between ranks, at both ends */
    const hop_topology *const topology = hop_run_topology(run);
    const double regions = ldexp((double)topology->nodes, -(int)region_bits(topology));
    const double queued =
        fmax(size.queued, size.one_step ? 0 : meeting_packets(topology, size.moving));
    return chunks_for(topology, regions, size.moving) * sizeof(chunk) + queued * sizeof(crossing) +
           crossing_packets(run, size.moving) * BOX_BYTES;
}

static void deliver(courier *self)
{
    bin *const list = &self->arrived.bins[DELIVERY_BIN];
    for (; !bin_is_empty(list); bin_drop_front(&self->pool, list)) {
        size_t bytes;
        const routed_packet *const packets = bin_front(list, &bytes);
        for (size_t i = 0; i < bytes / sizeof *packets; i++)
            courier_end_journey(self, packet_to(packets[i]), packet_to(packets[i]),
                                packets[i].word);
    }
}

static void wake_later(courier *self, size_t index, hop_time due)
{
    if (due - self->now >= NEAR_STEPS) {
        calendar_add(self->net->scope, &self->later_senders,
                     (event){.time = due, .index = (uint32_t)index});
        return;
    }
    uint32_t *const added =
        bin_extend(&self->pool, &self->near_senders[due % NEAR_STEPS], sizeof *added);
    if (added)
        *added = (uint32_t)index;
}

/* Takes a node's packets that are due, and notes when its next one is. */
static ALWAYS_INLINE void take_packets(courier *self, size_t index, hop_time due)
{
    const routed_program *const program = self->program;
    while (due <= self->now) {
        hop_parcel parcel;
        due = program->take(program->user, index, &parcel);
        const routed_packet packet =
            packet_of((uint32_t)parcel.from, (uint32_t)parcel.to, parcel.word);
        courier_put(self, &self->arrived, index, self->net->topology->ports, packet);
    }
    if (due != HOP_UNKNOWN)
        wake_later(self, index, due);
}

/* Each region has its turn at once, while its packets are in the cache. */
static void start_nodes(courier *self)
{
    const routed_program *const program = self->program;
    const size_t nodes = self->net->placement.local_count, size = power_of_2(self->region_bits);
    for (size_t first = 0; first < nodes; first += size) {
        for (size_t index = first, end = min_u64(first + size, nodes); index < end; index++)
            take_packets(self, index, program->first_due(program->user, index));
        courier_take_turns(self);
    }
}

static void wake_senders(courier *self)
{
    bin *const due = &self->near_senders[self->now % NEAR_STEPS];
    for (; !bin_is_empty(due); bin_drop_front(&self->pool, due)) {
        size_t bytes;
        const uint32_t *const indices = bin_front(due, &bytes);
        for (size_t i = 0; i < bytes / sizeof *indices; i++)
            take_packets(self, indices[i], self->now);
    }
    while (calendar_next(&self->later_senders) == self->now)
        take_packets(self, calendar_pop(&self->later_senders).index, self->now);
}

static void work(courier *self)
{
    if (self->now == self->start)
        start_nodes(self);
    wake_senders(self);
    deliver(self);
    courier_serve_queues(self);
    courier_take_turns(self);
}

static void expect_arrivals(courier *self, uint64_t packets)
{
    self->arriving.lanes =
        lanes_for(self->net->topology, (double)courier_regions(self), (double)packets);
}

/* The first step from `from` on in which this rank has something to do. */
static hop_time next_event(const courier *self, hop_time from)
{
    if (self->waiting > 0 || self->arrived.region_count > 0 ||
        !bin_is_empty(&self->arrived.bins[DELIVERY_BIN]))
        return from;
    const hop_time later = calendar_next(&self->later_senders);
    for (hop_time step = from; step < min_u64(self->now + NEAR_STEPS, later); step++)
        if (!bin_is_empty(&self->near_senders[step % NEAR_STEPS]))
            return step;
    return later;
}

static hop_time play(void *executor)
{
    courier *const self = executor;
    tally *const counted = &self->net->tally;
    const uint64_t packets_before = counted->packets;
    self->now = self->net->now;
    work(self);
    const inbound emptied = self->arrived;
    self->arrived = self->arriving;
    self->arriving = emptied;
    expect_arrivals(self, counted->packets - packets_before);
    counted->words = counted->packets * self->counted_words;
    counted->max_queue = self->backlog.longest;
    return next_event(self, self->now + 1);
}

static hop_time receive(void *executor)
{
    courier *const self = executor;
    courier_receive(self);
    return next_event(self, self->net->now);
}

static inbound inbound_open(const courier *self)
{
    hop_scope *const scope = self->net->scope;
    const size_t regions = courier_regions(self), lanes = most_lanes(self->net->topology);
    return (inbound){.bins = hop_alloc(scope, REGION_BINS + regions * lanes, sizeof(bin)),
                     .lanes = 1,
                     .regions = hop_alloc(scope, regions, sizeof(uint32_t)),
                     .listed = hop_alloc(scope, regions, sizeof(bool))};
}

static void inbound_close(hop_scope *scope, const inbound *step)
{
    hop_free(scope, step->bins);
    hop_free(scope, step->regions);
    hop_free(scope, step->listed);
}

/* A lack of memory fails the scope. */
static courier *courier_open(network *net, const routed_program *program)
{
    courier *const self = hop_alloc(net->scope, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (courier){.net = net,
                      .program = program,
                      .counted_words = program->cargo ? program->cargo->count : 1,
                      .region_bits = region_bits(net->topology),
                      .pool = {.scope = net->scope}};
    self->arrived = inbound_open(self);
    self->arriving = inbound_open(self);
    self->port_starts = hop_alloc(net->scope, net->topology->ports + 1, sizeof *self->port_starts);
    self->busy_links = hop_alloc(net->scope, courier_regions(self), sizeof *self->busy_links);
    backlog_open(net->scope, (size_t)net->topology->ports << self->region_bits,
                 program->queue_limit, &self->backlog);
    return self;
}

static void courier_close(courier *self)
{
    hop_scope *const scope = self->net->scope;
    for (size_t region = 0; region < courier_regions(self); region++)
        vector_free(scope, &self->busy_links[region]);
    hop_free(scope, self->busy_links);
    hop_free(scope, self->backlog.marks);
    hop_free(scope, self->port_starts);
    vector_free(scope, &self->sorted);
    inbound_close(scope, &self->arrived);
    inbound_close(scope, &self->arriving);
    calendar_free(scope, &self->later_senders);
    chunk_pool_close(&self->pool);
    hop_free(scope, self);
}

/* Memory costs a page fault at its first use, which is not part of any step. */
static void set_aside(hop_scope *scope, vector *list, size_t count, size_t size)
{
    if (count > 0 && vector_reserve(scope, list, count, size))
        memset(list->items, UINT8_MAX, count * size);
}

hop_status routed_fast_prepare(network *net, routed_program *program, size_t packets)
{
    courier *const self = program->prepared = courier_open(net, program);
    HOP_TRY(net->scope->status);
    const size_t moving = min_u64(packets, net->local_links);
    expect_arrivals(self, moving);
    chunk_pool_set_aside(
        &self->pool,
        (size_t)chunks_for(net->topology, (double)courier_regions(self), (double)moving));
    set_aside(net->scope, &self->sorted, min_u64(moving, 2 * power_of_2(self->region_bits)),
              sizeof(routed_packet));
    exchange *const x = &net->exchange;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const size_t words = courier_parcel_words(self) *
                             min_u64(x->links[peer], moving * 5 / 8 / (size_t)x->peer_count);
        set_aside(net->scope, &x->outbox[peer], words, sizeof(hop_word));
        set_aside(net->scope, &x->inbox[peer], words, sizeof(hop_word));
    }
    return net->scope->status;
}

hop_status routed_fast_run(network *net, const routed_program *program)
{
    courier *const self = program->prepared ? program->prepared : courier_open(net, program);
    HOP_TRY(comm_agree(net->ranks));
    self->start = net->now;
    net->ran_fast = true;
    net->cost.phases++;
    HOP_TRY(clock_run(net, &(stepper){.executor = self,
                                      .play = play,
                                      .receive = receive,
                                      .packet_words = courier_parcel_words(self),
                                      .lowest_busy = courier_lowest_busy}));
    courier_close(self);
    return HOP_OK;
}
