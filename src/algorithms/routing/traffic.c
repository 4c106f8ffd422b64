/* Sends packets at a steady rate, and measures what the network makes of them. */
#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>

#include "algorithms/routing/delivery_check.h"
#include "algorithms/routing/demand.h"
#include "algorithms/routing/latency.h"
#include "algorithms/routing/router.h"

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
    chosen_router chosen; /* first, as the program's user */
    hop_id nodes;
    demand wanted;
    hop_stream gaps;
    uint64_t slots_per_step, slots;
    double log_of_silence; /* of the chance that a node does not send in a slot */
    hop_time warmup, measured;

    sender *senders; /* for each node */
    delivery_check check;
    latencies latencies;
    hop_contention contention;
    uint64_t accepted;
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
    if (self->slots > UINT64_MAX / self->nodes)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE, "too many steps for so many nodes");
    return HOP_OK;
}

/* Of the packets under way, only those of one step are known. */
static void expect_memory(hop_run *run, const traffic_run *self)
{
    const double in_a_step =
        demand_live_pairs(&self->wanted) * hop_option_real(hop_run_options(run), "load");
    hop_run_expect_memory(run, (double)self->nodes * sizeof(sender), 0);
    delivery_check_plan(run);
    hop_routed_expect_packets(run, &self->chosen.program, in_a_step);
    router_expect_routes(&self->chosen, in_a_step * (double)(2 * self->warmup + self->measured),
                         self->wanted.pattern->has_target);
}

static hop_status traffic_plan(hop_run *run, void *data)
{
    traffic_run *const self = data;
    self->nodes = hop_topology_nodes(hop_run_topology(run));
    HOP_TRY(router_plan(run, &self->chosen));
    hop_routed *const program = &self->chosen.program;
    const hop_router *const router = program->router;
    if (router->needs_batch || router->takes != HOP_ANY_BATCH || router->deliver)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--router %s plans for one batch of packets, so it serves only `route`",
                        router->name);
    program->queue_limit = (uint32_t)hop_option_count(hop_run_options(run), "queue-limit");
    HOP_TRY(demand_from_options(run, self->chosen.ends, &self->wanted));
    HOP_TRY(plan_slots(run, self));
    expect_memory(run, self);
    return HOP_OK;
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
    const double chance = hop_random_fraction(self->gaps, node->source, node->serial);
    const double gap = floor(log1p(-chance) / self->log_of_silence);
    if (!(gap < (double)(self->slots - node->slot)))
        return false;
    node->slot += (uint64_t)gap;
    const uint64_t round = self->wanted.pattern->permutes ? 0 : node->serial;
    node->next.to = demand_destination(&self->wanted, node->source, round);
    node->next.word = node->slot++ * self->nodes + node->next.from;
    node->serial++;
    return true;
}

static hop_time birth_of(const traffic_run *self, hop_word word)
{
    return word / (self->nodes * self->slots_per_step);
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
    HOP_TRY(delivery_check_setup(run, &self->check));
    HOP_TRY(latencies_open(hop_run_scope(run), &self->latencies));
    return router_setup(&self->chosen, NULL, 0);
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

static hop_time take(void *user, size_t index, hop_id *to, hop_word *word)
{
    const hop_parcel *const next = &((const traffic_run *)user)->senders[index].next;
    *to = next->to;
    *word = next->word;
    return next_due(user, index);
}

static void measure_arrival(traffic_run *self, hop_time birth, hop_time step)
{
    self->accepted += is_measured(self, step);
    if (!is_measured(self, birth))
        return;
    latencies_add(&self->latencies, step - birth);
    const size_t half = birth - self->warmup >= self->measured / 2;
    self->measured_packets[half]++;
    self->latency_sums[half] += step - birth;
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    traffic_run *const self = user;
    for (const hop_outcome *each = outcomes; each < outcomes + count; each++) {
        delivery_check_ended(self->chosen.run, &self->check, each);
        if (each->at == each->to)
            measure_arrival(self, birth_of(self, each->words[0]), each->step);
    }
}

static hop_status traffic_go(hop_run *run, void *data)
{
    traffic_run *const self = data;
    hop_routed *const program = &self->chosen.program;
    program->contention = &self->contention;
    program->first_due = next_due;
    program->take = take;
    program->end = end;
    return hop_run_routed(run, program);
}

/* Draws all packets again for the check, and reports the rates of the measured steps. */
static hop_status report_rates(hop_run *run, traffic_run *self)
{
    enum { SENDERS, OFFERED };
    uint64_t counts[2] = {0};
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        sender node = sender_at(self, hop_run_local_node(run, index));
        counts[SENDERS] += node.source != HOP_NO_NODE;
        while (draw_packet(self, &node)) {
            delivery_check_sent(&self->check, &node.next);
            counts[OFFERED] += is_measured(self, birth_of(self, node.next.word));
        }
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, counts, HOP_COUNT_OF(counts)));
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
    const hop_model variants = hop_run_model(run);
    hop_time slowest = 1;
    for (size_t index = 0; variants.slow_links && index < hop_run_local_nodes(run); index++) {
        const hop_id node = hop_run_local_node(run, index);
        for (hop_port port = 0; port < hop_topology_ports(topology, node); port++)
            if (hop_topology_neighbor(topology, node, port) != HOP_NO_NODE)
                slowest = hop_max(slowest, hop_run_link_delay(run, node, port));
    }
    return slowest + variants.jitter;
}

/* Priorities can starve packets until the sending stops, so that the early ones take longest.
 * Then deliveries fall behind. They also do while long paths fill, but there nobody waits. */
static bool falls_behind(const hop_run *run, const traffic_run *self, hop_time link_delay)
{
    const double sent = (double)(self->measured_packets[0] + self->measured_packets[1]);
    if (sent - (double)self->accepted <= SATURATION_MARGIN * sent + 4 * sqrt(sent))
        return false;
    const double latency = (double)(self->latency_sums[0] + self->latency_sums[1]) / sent;
    const double hops = (double)hop_run_cost(run).packets / (double)self->check.delivered.count;
    return latency > 2 * hops * (double)link_delay;
}

/* Whether one link was offered more packets than there were steps. The deviation of that count is
 * at most the root of its mean. Chance is allowed two of those, or what it gives the busiest of all
 * the links that come near their capacity. */
static hop_status find_overloaded_link(hop_run *run, const traffic_run *self, bool *found)
{
    const double capacity = (double)(2 * self->warmup + self->measured), deviation = sqrt(capacity);
    uint64_t most = 0, near_capacity = 0;
    for (size_t queue = 0; queue < self->contention.queues; queue++) {
        most = hop_max(most, self->contention.packets[queue]);
        near_capacity +=
            (double)self->contention.packets[queue] > fmax(capacity - 2 * deviation, 0);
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
    hop_time link_delay = slowest_link(run);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &link_delay, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->accepted, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->measured_packets, 2));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->latency_sums, 2));
    HOP_TRY(report_rates(run, self));
    HOP_TRY(latencies_report(run, &self->latencies));

    bool overloaded;
    HOP_TRY(find_overloaded_link(run, self, &overloaded));
    HOP_TRY(delivery_check_close(run, &self->check));
    hop_result_count(run, "dropped", self->check.dropped);
    const bool overflowed =
        self->check.dropped > 0 || hop_run_cost(run).max_queue >= self->chosen.program.queue_limit;
    const bool saturated =
        overflowed || overloaded || latency_rises(self) || falls_behind(run, self, link_delay);
    hop_result_flag(run, "saturated", saturated);
    if (self->latencies.max > self->warmup && !saturated)
        hop_warn(hop_run_scope(run),
                 "packets took up to %" PRIu64 " steps, so the network may not have been steady "
                 "after --warmup-steps %" PRIu64,
                 self->latencies.max, self->warmup);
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
