/* Sends packets at a steady rate, and measures what the network makes of them. */
#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/routes.h>

#include "algorithms/routing/delivery_check.h"
#include "algorithms/routing/latency.h"
#include "algorithms/routing/router.h"
#include "algorithms/routing/saturation.h"

/* The least overload, as a share of the load, that counts as saturation. */
#define SATURATION_MARGIN 0.01

/* The default warm-up lasts for so many packets on a source's link, and zero-load latencies. */
enum { USUAL_WARMUP = 1000, WARMUP_LATENCIES = 4 };

typedef struct traffic_run {
    chosen_router chosen; /* first, as the program's user */
    sources from;
    bool searches; /* for the saturation load */
    double load;
    hop_time warmup, measured, zero_load_latency;

    delivery_check check;
    latencies latencies;
    hop_contention contention;
    hop_time last_wait; /* under --buffer, the longest of any source's last packet at that source */
    uint64_t accepted, accepted_steps; /* packets, and their time on their first links */
    uint64_t measured_packets[2], latency_sums[2]; /* by the half in which they were sent */
} traffic_run;

static hop_status plan_load(hop_run *run, traffic_run *self)
{
    const hop_options *const options = hop_run_options(run);
    self->load = hop_option_real(options, "load");
    self->searches = hop_option_choice(options, "load") > 0;
    self->warmup = hop_option_count(options, "warmup-steps");
    self->measured = hop_option_count(options, "measure-steps");
    if (hop_run_model(run).buffer > 0) {
        HOP_TRY(hop_run_refuse_option(run, "queue-limit", "with --buffer"));
        self->chosen.program.queue_limit = UINT32_MAX; /* no buffer is as large */
    }
    if (self->searches && hop_run_model(run).has_outages)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--load saturation needs the same network in all its trials, so it takes "
                        "no timed failure (@)");
    if (self->searches)
        return hop_run_refuse_option(run, "warmup-steps queue-limit", "with --load saturation");
    if (self->load <= 0 || self->load > MOST_LOAD)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--load must be above 0 and at most %d, not %g", MOST_LOAD, self->load);
    return HOP_OK;
}

/* Of the packets under way, only those of one step are known. */
static void expect_memory(hop_run *run, const traffic_run *self)
{
    const sources *const from = &self->from;
    const double senders =
        from->input ? (double)self->chosen.ends.count : demand_live_pairs(&from->wanted);
    const double in_a_step = senders * (self->searches ? 1 : self->load);
    const double packets = in_a_step * (double)(2 * self->warmup + self->measured);
    delivery_check_plan(run);
    hop_routed_expect_packets(run, &self->chosen.program, in_a_step);
    router_expect_routes(&self->chosen, from->input ? INFINITY : packets,
                         from->input ? INFINITY : demand_targets(&from->wanted));
}

static hop_status traffic_plan(hop_run *run, void *data)
{
    traffic_run *const self = data;
    HOP_TRY(router_plan(run, true, &self->chosen));
    hop_routed *const program = &self->chosen.program;
    const hop_router *const router = program->router;
    if (router->needs_batch || router->takes != HOP_ANY_BATCH || router->deliver)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--router %s plans for one batch of packets, so it serves only `route`",
                        router->name);
    program->queue_limit = (uint32_t)hop_option_count(hop_run_options(run), "queue-limit");
    HOP_TRY(sources_plan(run, self->chosen.ends, &self->from));
    HOP_TRY(plan_load(run, self));
    expect_memory(run, self);
    return HOP_OK;
}

/* Of the longest among a few random routes, as if all its links were the slowest. */
static hop_time estimate_zero_load_latency(hop_run *run, const traffic_run *self)
{
    enum { PAIRS = 16 };
    const hop_topology *const topology = hop_run_topology(run);
    const hop_id terminals = hop_topology_facts(topology).terminals;
    const hop_stream stream = hop_stream_for(0, "zero load");
    uint64_t hops = 1;
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        const uint64_t length = hop_run_route_length(
            run, hop_topology_terminal(topology, hop_random_below(stream, pair, 0, terminals)),
            hop_topology_terminal(topology, hop_random_below(stream, pair, 1, terminals)));
        hops = hop_max(hops, length == HOP_UNKNOWN ? 0 : length);
    }
    const link_times *const links = &self->from.links;
    return link_times_slowest(links, hops) + hops * links->model.jitter;
}

/* Sets a length that the user has left open, and keeps an outgrown default out of the record. */
static void default_to(hop_run *run, const char *option, double usual, hop_time *steps)
{
    if (hop_option_given(hop_run_options(run), option) || usual == (double)*steps)
        return;
    *steps = (hop_time)fmin(usual, 0x1p60);
    hop_run_omit_option(run, option);
}

/* The defaults hold as many packets whatever their length, and outlast the network's latency. */
static void choose_steps(hop_run *run, traffic_run *self)
{
    const link_times *const links = &self->from.links;
    if (links->model.plain && !self->searches)
        return;
    self->zero_load_latency = estimate_zero_load_latency(run, self);
    if (self->searches) {
        default_to(run, "measure-steps",
                   (double)saturation_usual_steps(links, self->zero_load_latency), &self->measured);
        return;
    }
    /* A slower link or an overhead shows its overload only over as many of its own packets. That
     * is granted as long as a source sends no more than at load 1. */
    const double source = (double)links->slowest_source;
    const double packet = fmin((double)link_times_service(links), source / fmin(self->load, 1));
    const double stretch =
        fmax(packet, WARMUP_LATENCIES * (double)self->zero_load_latency / USUAL_WARMUP);
    default_to(run, "warmup-steps", round(stretch * USUAL_WARMUP), &self->warmup);
    default_to(run, "measure-steps", round(stretch * (double)self->measured), &self->measured);
}

/* A file's rates count as they are, unless --load scales them. */
static hop_status settle_load(hop_run *run, traffic_run *self)
{
    const sources *const from = &self->from;
    const bool scaled = hop_option_given(hop_run_options(run), "load");
    if (from->input && !scaled) {
        self->load = from->given.mean;
        hop_run_omit_option(run, "load");
    }
    if (self->searches || self->load <= sources_most_load(from))
        return HOP_OK;
    return hop_fail(
        hop_run_scope(run), HOP_BAD_INPUT,
        "%s: one node would send %g times what its link carries, and the limit is %d; %s",
        from->input, self->load / from->given.mean * from->given.most, MOST_LOAD,
        scaled ? "lower --load" : "with --load, the rates count as proportions");
}

static hop_time sending_steps(const traffic_run *self)
{
    return 2 * self->warmup + self->measured;
}

static hop_status traffic_setup(hop_run *run, void *data)
{
    traffic_run *const self = data;
    sources *const from = &self->from;
    HOP_TRY(sources_setup(from, &self->chosen.ends, self->chosen.program.bytes));
    HOP_TRY(settle_load(run, self));
    choose_steps(run, self);
    HOP_TRY(delivery_check_setup(run, &self->check));
    if (!self->searches) {
        HOP_TRY(sources_start(from, self->load, sending_steps(self)));
        HOP_TRY(latencies_open(run, sources_word(from, self->warmup),
                               sources_word(from, self->warmup + self->measured) - 1,
                               &self->latencies));
        hop_run_expect_steps(run, sending_steps(self));
    }
    return router_setup(&self->chosen, NULL, 0);
}

static hop_time next_due(void *user, size_t index)
{
    traffic_run *const self = user;
    sender *const node = &self->from.senders[index];
    while (sources_draw(&self->from, index, node)) {
        if (self->searches) /* a single phase is drawn again instead, when the clock has stopped */
            delivery_check_sent(&self->check, &node->next);
        if (node->next.to != HOP_NO_NODE)
            return sources_birth(&self->from, node->next.word);
    }
    return HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *word)
{
    traffic_run *const self = user;
    const hop_parcel *const next = &self->from.senders[index].next;
    *to = next->to;
    *word = next->word;
    const hop_time due = next_due(user, index);
    if (due == HOP_UNKNOWN && self->from.links.model.buffer > 0)
        self->last_wait = hop_max(self->last_wait, hop_run_now(self->chosen.run) -
                                                       sources_birth(&self->from, *word));
    return due;
}

static bool is_measured(const traffic_run *self, hop_time step)
{
    return step - self->warmup < self->measured;
}

static void measure_arrival(traffic_run *self, hop_word word, hop_time step)
{
    const sources *const from = &self->from;
    const hop_time birth = sources_birth(from, word);
    if (is_measured(self, step)) {
        self->accepted++;
        self->accepted_steps +=
            from->links.model.plain ? 1 : link_times_at(&from->links, word % from->nodes);
    }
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
        if (each->at == each->to && !self->searches)
            measure_arrival(self, each->words[0], each->step);
    }
}

static hop_status traffic_go(hop_run *run, void *data)
{
    traffic_run *const self = data;
    hop_routed *const program = &self->chosen.program;
    program->first_due = next_due;
    program->take = take;
    program->end = end;
    if (self->searches)
        return saturation_search(&self->from, program, self->measured, self->zero_load_latency,
                                 &self->load);
    program->contention = &self->contention;
    program->transit = &self->latencies.transit;
    return hop_run_routed(run, program);
}

/* Draws all packets again for the check, and reports the rates of the measured steps. */
static hop_status report_rates(hop_run *run, traffic_run *self)
{
    enum { SENDERS, OFFERED_STEPS };
    const sources *const from = &self->from;
    uint64_t counts[2] = {0};
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        sender node = sources_sender(from, index);
        if (node.source == HOP_NO_NODE)
            continue;
        const hop_time occupancy = link_times_at(&from->links, node.next.from);
        for (counts[SENDERS]++; sources_draw(from, index, &node);) {
            delivery_check_sent(&self->check, &node.next);
            if (is_measured(self, sources_birth(from, node.next.word)))
                counts[OFFERED_STEPS] += occupancy;
        }
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, counts, HOP_COUNT_OF(counts)));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->accepted_steps, 1));
    const double chances = (double)counts[SENDERS] * (double)self->measured;
    hop_result_real(run, "offered", (double)counts[OFFERED_STEPS] / chances);
    hop_result_real(run, "accepted", (double)self->accepted_steps / chances);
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
    const double wandering = sqrt(steps * (double)self->from.links.most.occupancy);
    return late - early > fmax(SATURATION_MARGIN * steps / 2, wandering) + chance;
}

/* Priorities can starve packets until the sending stops, so that the early ones take longest.
 * Then deliveries fall behind. They also do while long paths fill, but there nobody waits. */
static bool falls_behind(const hop_run *run, const traffic_run *self)
{
    const double sent = (double)(self->measured_packets[0] + self->measured_packets[1]);
    if (sent - (double)self->accepted <= SATURATION_MARGIN * sent + 4 * sqrt(sent))
        return false;
    const double latency = (double)(self->latency_sums[0] + self->latency_sums[1]) / sent;
    const double hops = (double)hop_run_cost(run).packets / (double)self->check.delivered.count;
    const link_times *const links = &self->from.links;
    if (links->model.buffer > 0)
        return latency > 2 * (double)link_times_slowest(links, (uint64_t)hops + 1);
    const hop_time hop = links->most.delay + links->most.occupancy - 1 + links->model.jitter;
    return latency > 2 * (hops * (double)hop + (double)links->model.overhead);
}

/* Whether one link was offered more packets than the fastest can carry. The deviation of that count
 * is at most the root of its mean. Chance is allowed two of those, or what it gives the busiest of
 * all the links that come near their capacity. */
static hop_status find_overloaded_link(hop_run *run, const traffic_run *self, bool *found)
{
    const double capacity = (double)sending_steps(self) / (double)self->from.links.least.occupancy;
    const double deviation = sqrt(capacity);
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

/* Under --buffer an overload backs up to the sources, however few of them it concerns. */
static hop_status find_late_source(hop_run *run, traffic_run *self, bool *found)
{
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &self->last_wait, 1));
    *found = (double)self->last_wait > saturation_backlog(&self->from.links, sending_steps(self));
    return HOP_OK;
}

static hop_status report_search(hop_run *run, traffic_run *self)
{
    hop_result_real(run, "saturation_load", self->load);
    hop_result_count(run, "measure_steps", self->measured);
    HOP_TRY(delivery_check_close(run, &self->check));
    if (isnan(self->load))
        hop_warn(hop_run_scope(run), "no load up to %g saturates the network",
                 sources_most_load(&self->from));
    return HOP_OK;
}

static hop_status traffic_check(hop_run *run, void *data)
{
    traffic_run *const self = data;
    if (self->searches)
        return report_search(run, self);
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->accepted, 1));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->measured_packets, 2));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, self->latency_sums, 2));
    HOP_TRY(report_rates(run, self));
    uint64_t dropped = self->check.dropped;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &dropped, 1));
    HOP_TRY(latencies_report(run, &self->latencies, dropped == 0));

    bool overloaded;
    HOP_TRY(self->from.links.model.buffer > 0 ? find_late_source(run, self, &overloaded)
                                              : find_overloaded_link(run, self, &overloaded));
    HOP_TRY(delivery_check_close(run, &self->check));
    hop_result_count(run, "dropped", self->check.dropped);
    const bool overflowed =
        self->check.dropped > 0 || hop_run_cost(run).max_queue >= self->chosen.program.queue_limit;
    const bool saturated =
        overflowed || overloaded || latency_rises(self) || falls_behind(run, self);
    hop_result_flag(run, "saturated", saturated);
    hop_result_count(run, "warmup_steps", self->warmup);
    hop_result_count(run, "measure_steps", self->measured);
    if (self->latencies.max > self->warmup && !saturated)
        hop_warn(hop_run_scope(run),
                 "packets took up to %" PRIu64 " steps, so the network may not have been steady "
                 "after --warmup-steps %" PRIu64,
                 self->latencies.max, self->warmup);
    return HOP_OK;
}

#define MOST_STEPS (UINT64_C(1) << 44)

static const hop_option options[] = {
    {"load", HOP_REAL, "L|saturation", "0.1",
     .help = "the share of its link that a node's packets would fill; or search for the most"},
    ROUTER_OPTIONS,
    PATTERN_OPTIONS("uniform"),
    {"input", HOP_INPUT_FILE, "FILE",
     .help = "in place of a pattern: FROM TO RATE for each pair, or a matrix"},
    {"warmup-steps", HOP_COUNT, "N", "1000",
     .help = "steps before the measurement, and after it; more on slow links", .most = MOST_STEPS},
    {"measure-steps", HOP_COUNT, "N", "4000",
     .help = "steps whose packets are measured; more on slow links", .least = 1,
     .most = MOST_STEPS},
    {"queue-limit", HOP_COUNT, "N", "1000",
     .help = "a packet that finds this many waiting is dropped", .least = 1, .most = INT32_MAX},
    {0},
};

HOP_BUILTIN const hop_algorithm traffic_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "traffic",
    .summary = "send packets at a steady rate, and measure throughput and latency",
    .help =
        "Each terminal sends packets of one word, or of --bytes, at random times. `offered` and "
        "`accepted` are the shares of a source's link that the packets sent and delivered in the "
        "measured steps would fill, and `latency` is that of the packets sent in those steps. The "
        "network is `saturated` if a link is offered more than it can carry, latencies keep "
        "rising, deliveries fall behind or a queue reaches its limit. The run ends when the last "
        "packet has arrived. --load saturation searches for the `saturation_load`, to 2%.",
    .examples =
        (const char *const[]){
            "torus:4x4 --load 0.5 --warmup-steps 30 --measure-steps 60",
            "ring:7 --load 1.5 --warmup-steps 10 --measure-steps 40 --queue-limit 6",
            "debruijn:4 --router adaptive --pattern transpose --warmup-steps 20 --measure-steps 40",
            "ring:5 --load saturation --measure-steps 64",
            "crossbar:5 --router crossbar --load 0.9 --warmup-steps 5 --measure-steps 20",
            "torus:3x4 --buffer 4 --bytes 24 --load 0.4 --warmup-steps 10 --measure-steps 40",
            NULL},
    .options = options,
    .data_size = sizeof(traffic_run),
    .plan = traffic_plan,
    .setup = traffic_setup,
    .run = traffic_go,
    .check = traffic_check,
    .judges_crashes = true,
};
