/* Sends packets at a steady rate, and measures what the network makes of them. */
#include <inttypes.h>
#include <math.h>

#include "algorithms/routing/forecast.h"
#include "algorithms/routing/latency.h"
#include "algorithms/routing/ledger.h"
#include "algorithms/routing/pattern.h"
#include "algorithms/routing/router.h"
#include "base/bits.h"
#include "base/random.h"
#include "engine/run.h"

enum { MOST_LOAD = 64 };

/* The least overload, as a share of the load, that counts as saturation. */
#define SATURATION_MARGIN 0.01

/* A step has some slots, and in each a node sends with the same chance. A packet's word is its
 * slot times N plus its source. */
typedef struct sender {
    hop_id source;   /* as the pattern numbers it */
    uint64_t serial; /* of the packet after `next` */
    uint64_t slot;   /* the first in which that one may be sent */
    hop_parcel next;
} sender;

typedef struct traffic_run {
    hop_run *run;
    dispatcher dispatcher;
    demand wanted;
    hop_stream gaps;
    uint64_t slots_per_step, slots;
    double log_of_silence; /* of the chance that a node does not send in a slot */
    hop_time warmup, measured;

    sender *senders; /* for each node */
    ledger ledger;
    latencies latencies;
    queue_use use;
    uint64_t accepted, dropped;
    uint64_t measured_packets[2], latency_sums[2]; /* by the half in which they were sent */
} traffic_run;

static hop_status plan_slots(hop_run *run, traffic_run *self)
{
    const hop_options *const options = hop_run_options(run);
    const double load = hop_option_real(options, "load");
    if (load <= 0 || load > MOST_LOAD)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--load must be above 0 and at most %d packets a node and step, not %g",
                        MOST_LOAD, load);
    self->warmup = hop_option_count(options, "warmup-steps");
    self->measured = hop_option_count(options, "measure-steps");
    self->slots_per_step = (uint64_t)ceil(load);
    self->slots = (2 * self->warmup + self->measured) * self->slots_per_step;
    self->log_of_silence = log1p(-load / ceil(load));
    self->gaps = hop_run_stream(run, "injection");
    if (self->slots > UINT64_MAX / hop_run_topology(run)->nodes)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE, "too many steps for so many nodes");
    return HOP_OK;
}

static hop_status expect_memory(hop_run *run, const traffic_run *self)
{
    const double load = hop_option_real(hop_run_options(run), "load");
    const double steps = (double)(2 * self->warmup + self->measured);
    phase_size size;
    HOP_TRY(forecast_traffic(run, &self->dispatcher, &self->wanted, load, steps, &size));
    size.timers += demand_live_senders(&self->wanted);
    routed_expect_memory(run, &self->dispatcher.program, size);
    hop_run_expect_memory(run, (double)hop_run_topology(run)->nodes * sizeof(sender), 0);
    ledger_plan(run);
    dispatcher_expect_routes(run, &self->dispatcher,
                             demand_live_pairs(&self->wanted) * load * steps,
                             self->wanted.pattern->has_target);
    return HOP_OK;
}

static hop_status traffic_plan(hop_run *run, void *data)
{
    traffic_run *const self = data;
    self->run = run;
    HOP_TRY(dispatcher_plan(run, &self->dispatcher));
    routed_program *const program = &self->dispatcher.program;
    if (program->router->needs_batch)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--router %s plans for one batch of packets, so it serves only `route`",
                        program->router->name);
    program->queue_limit = (uint32_t)hop_option_count(hop_run_options(run), "queue-limit");
    HOP_TRY(demand_from_options(run, self->dispatcher.ends, &self->wanted));
    HOP_TRY(plan_slots(run, self));
    return expect_memory(run, self);
}

static sender sender_at(const traffic_run *self, hop_id node)
{
    const hop_id source = demand_source(&self->wanted, node);
    return (sender){source, .slot = source == HOP_NO_NODE ? self->slots : 0,
                    .next = {.from = node}};
}

/* Draws a node's next packet, if it has one. The gaps are geometric, so silence costs nothing. */
static bool draw_packet(const traffic_run *self, sender *node)
{
    const double chance = random_fraction(self->gaps, node->source, node->serial);
    const double gap = floor(log1p(-chance) / self->log_of_silence);
    if (!(gap < (double)(self->slots - node->slot)))
        return false;
    node->slot += (uint64_t)gap;
    const uint64_t round = self->wanted.pattern->permutes ? 0 : node->serial;
    node->next.to = demand_destination(&self->wanted, node->source, round);
    node->next.word = node->slot++ * self->wanted.ends.topology->nodes + node->next.from;
    node->serial++;
    return true;
}

static hop_time birth_of(const traffic_run *self, hop_word word)
{
    return word / (self->wanted.ends.topology->nodes * self->slots_per_step);
}

static bool is_measured(const traffic_run *self, hop_time step)
{
    return step - self->warmup < self->measured;
}

static hop_status traffic_setup(hop_run *run, void *data)
{
    traffic_run *const self = data;
    self->senders = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(sender));
    if (!self->senders)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++)
        self->senders[index] = sender_at(self, hop_run_local_node(run, index));
    HOP_TRY(ledger_setup(run, &self->ledger));
    HOP_TRY(latencies_open(hop_run_scope(run), &self->latencies));
    return dispatcher_setup(run, &self->dispatcher, NULL, 0);
}

static hop_time next_due(void *user, size_t index)
{
    const traffic_run *const self = user;
    sender *const node = &self->senders[index];
    while (draw_packet(self, node))
        if (node->next.to != HOP_NO_NODE)
            return birth_of(self, node->next.word);
    return HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_parcel *parcel)
{
    *parcel = ((const traffic_run *)user)->senders[index].next;
    return next_due(user, index);
}

static void end(void *user, const journey_end *journey)
{
    traffic_run *const self = user;
    ledger_ended(self->run, &self->ledger, journey);
    self->dropped += journey->dropped;
    if (journey->at != journey->to)
        return;
    self->accepted += is_measured(self, journey->step);
    const hop_time birth = birth_of(self, journey->word);
    if (!is_measured(self, birth))
        return;
    latencies_add(&self->latencies, journey->step - birth);
    const size_t half = birth - self->warmup >= self->measured / 2;
    self->measured_packets[half]++;
    self->latency_sums[half] += journey->step - birth;
}

static hop_status traffic_go(hop_run *run, void *data)
{
    routed_program *const program = &((traffic_run *)data)->dispatcher.program;
    program->user = data;
    program->use = &((traffic_run *)data)->use;
    program->first_due = next_due;
    program->take = take;
    program->end = end;
    return routed_run(run, program);
}

/* Draws all packets again for the ledger, and reports the rates of the measured steps. */
static hop_status report_rates(hop_run *run, traffic_run *self)
{
    enum { SENDERS, OFFERED };
    uint64_t counts[2] = {0};
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        sender node = sender_at(self, hop_run_local_node(run, index));
        counts[SENDERS] += node.source != HOP_NO_NODE;
        while (draw_packet(self, &node)) {
            ledger_sent(&self->ledger, &node.next);
            counts[OFFERED] += is_measured(self, birth_of(self, node.next.word));
        }
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, counts, COUNT_OF(counts)));
    const double chances = (double)counts[SENDERS] * (double)self->measured;
    hop_result_real(run, "offered", (double)counts[OFFERED] / chances);
    hop_result_real(run, "accepted", (double)self->accepted / chances);
    return HOP_OK;
}

/* Chance is allowed four standard errors here and below; a latency's deviation is taken to be
 * its mean. A queue near its capacity also wanders, by about the root of the time. */
static bool latency_rises(const traffic_run *self)
{
    const uint64_t *const packets = self->measured_packets, *const sums = self->latency_sums;
    if (packets[0] == 0 || packets[1] == 0)
        return false;
    const double early = (double)sums[0] / (double)packets[0],
                 late = (double)sums[1] / (double)packets[1];
    const double chance =
        4 * (early + late) / 2 * sqrt(1 / (double)packets[0] + 1 / (double)packets[1]);
    const double steps = (double)self->measured;
    return late - early > fmax(SATURATION_MARGIN * steps / 2, sqrt(steps)) + chance;
}

/* The most steps that one of this rank's links takes. */
static hop_time slowest_link(const hop_run *run)
{
    const hop_topology *const topology = hop_run_topology(run);
    const model *const variants = run_model(run);
    hop_time slowest = max_u64(variants->inter_delay, 1);
    for (size_t index = 0; variants->wire_delay && index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        for (hop_port port = 0; port < topology_ports(topology, node); port++)
            if (topology_neighbor(topology, node, port) != HOP_NO_NODE)
                slowest = max_u64(slowest, model_delay(variants, topology, node, port));
    }
    return slowest + variants->jitter;
}

/* Priorities can starve packets until the sending stops, so that the early ones take longest.
 * Then deliveries fall behind. They also do while long paths fill, but there nobody waits. */
static bool falls_behind(const hop_run *run, const traffic_run *self, hop_time link_delay)
{
    const double sent = (double)(self->measured_packets[0] + self->measured_packets[1]);
    if (sent - (double)self->accepted <= SATURATION_MARGIN * sent + 4 * sqrt(sent))
        return false;
    const double latency = (double)(self->latency_sums[0] + self->latency_sums[1]) / sent;
    const double hops = (double)run_cost(run).packets / (double)self->ledger.delivered.count;
    return latency > 2 * hops * (double)link_delay;
}

/* Whether one link was offered more packets than there were steps. The deviation of that count is
 * at most the root of its mean. Chance is allowed two of those, or what it gives the busiest of all
 * the links that come near their capacity. */
static hop_status find_overloaded_link(hop_run *run, const traffic_run *self, bool *found)
{
    const double capacity = (double)(2 * self->warmup + self->measured), deviation = sqrt(capacity);
    uint64_t most = 0, near_capacity = 0;
    for (size_t queue = 0; queue < self->use.queues; queue++) {
        most = max_u64(most, self->use.packets[queue]);
        near_capacity += (double)self->use.packets[queue] > fmax(capacity - 2 * deviation, 0);
    }
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &near_capacity, 1));
    const double chance = deviation * sqrt(fmax(4, 2 * log1p((double)near_capacity)));
    *found = (double)most > capacity + chance;
    return HOP_OK;
}

static hop_status traffic_check(hop_run *run, void *data)
{
    traffic_run *const self = data;
    hop_time longest = self->latencies.max, link_delay = slowest_link(run);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &link_delay, 1));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &longest, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->accepted, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->measured_packets, 2));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->latency_sums, 2));
    HOP_TRY(report_rates(run, self));
    HOP_TRY(latencies_report(run, &self->latencies));

    bool overloaded;
    HOP_TRY(find_overloaded_link(run, self, &overloaded));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->dropped, 1));
    HOP_TRY(ledger_close(run, &self->ledger, self->dropped > 0));
    record_count(run_record(run), "result.dropped", ledger_dropped(&self->ledger));
    const bool overflowed =
        self->dropped > 0 || run_cost(run).max_queue >= self->dispatcher.program.queue_limit;
    const bool saturated =
        overflowed || overloaded || latency_rises(self) || falls_behind(run, self, link_delay);
    record_flag(run_record(run), "result.saturated", saturated);
    if (longest > self->warmup && !saturated)
        hop_warn(hop_run_scope(run),
                 "packets took up to %" PRIu64 " steps, so the network may not have been steady "
                 "after --warmup-steps %" PRIu64,
                 longest, self->warmup);
    return HOP_OK;
}

#define MOST_STEPS (UINT64_C(1) << 44) /* so that slots are exact as doubles */

static const hop_option options[] = {
    {"load", HOP_REAL, "L", "0.1", .help = "packets that a node sends in a step, on average"},
    ROUTER_OPTIONS,
    PATTERN_OPTIONS("uniform"),
    {"warmup-steps", HOP_COUNT, "N", "1000", .help = "steps before the measurement, and after it",
     .most = MOST_STEPS},
    {"measure-steps", HOP_COUNT, "N", "4000", .help = "steps whose packets are measured",
     .least = 1, .most = MOST_STEPS},
    {"queue-limit", HOP_COUNT, "N", "1000",
     .help = "a packet that finds this many waiting is dropped", .least = 1, .most = INT32_MAX},
    {0},
};

HOP_BUILTIN const hop_algorithm traffic_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "traffic",
    .summary = "send packets at a steady rate, and measure throughput and latency",
    .help = "Each node sends packets of one word at random times. `offered` and `accepted` are the "
            "packets sent and delivered per sending node and measured step, and `latency` is that "
            "of the packets sent in those steps. The network is `saturated` if a link is offered "
            "more than it can carry, latencies keep rising, deliveries fall behind or a queue "
            "reaches its limit. The run ends when the last packet has arrived.",
    .examples =
        (const char *const[]){
            "torus:4x4 --load 0.5 --warmup-steps 30 --measure-steps 60",
            "ring:7 --load 1.5 --warmup-steps 10 --measure-steps 40 --queue-limit 6",
            "debruijn:4 --router adaptive --pattern transpose --warmup-steps 20 --measure-steps 40",
            "crossbar:5 --router crossbar --load 0.9 --warmup-steps 5 --measure-steps 20", NULL},
    .options = options,
    .data_size = sizeof(traffic_run),
    .plan = traffic_plan,
    .setup = traffic_setup,
    .run = traffic_go,
    .check = traffic_check,
};
