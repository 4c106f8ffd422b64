/* The method that suits the size of the values, where links have a bandwidth. It is chosen by rough
 * formulas for the steps, which take all links to be like the root's. They enter no record. */
#include <math.h>

#include <hopstep/routes.h>

#include "algorithms/collectives/methods/methods.h"
#include "algorithms/collectives/values.h"

/* Times are in steps. */
typedef struct forecast {
    double terminals, rounds; /* N and log N */
    double degree, diameter;
    double delay, overhead;
    double value, segment; /* on a link */

    double crowding; /* messages on a link among switches: 1 where routes are known not to meet */

    /* For rounds with the partners 1, 2, 4, ... away. Without switches, messages that all go h hops
     * share each link among h. The last three count the values on the busiest link, if the rounds
     * send 1, 1, 1, ...; 1/2, 1/4, ...; and 1, 2, 4, ... */
    double next_hops, all_hops;
    double whole, halved, doubled;
} forecast;

static double hops_to(const collective *self, const forecast *net, hop_id terminal)
{
    if (hop_topology_rule(self->topology) == HOP_NO_RULE)
        return terminal == 1 ? 1 + has_switches(self)
                             : net->diameter * (has_switches(self) ? 1 : 0.5);
    return (double)hop_run_route_length(self->run, terminal_at(self, 0),
                                        terminal_at(self, terminal));
}

static forecast forecast_for(const collective *self)
{
    const hop_facts *const facts = &self->facts;
    const hop_port port = first_port(self, self->root);
    const double mean_degree = 2 * (double)facts->edges / (double)facts->nodes;
    forecast net = {
        .terminals = (double)facts->terminals,
        .rounds = hop_ceil_log2(facts->terminals),
        .degree =
            has_switches(self) ? hop_topology_degree(self->topology, self->root) : mean_degree,
        .diameter = facts->diameter != HOP_UNKNOWN
                        ? (double)facts->diameter
                        : ceil(log((double)facts->nodes) / log(fmax(mean_degree - 1, 2))) + 1,
        .crowding = has_switches(self) && !hop_topology_is(self->topology, "fattree") ? 2 : 1,
        .delay = (double)hop_run_link_delay(self->run, self->root, port),
        .overhead = (double)self->model.overhead,
        .value = (double)self->bytes / link_bytes_per_step(self->run, self->root, port),
    };
    net.segment = net.value / self->segments;
    net.next_hops = hops_to(self, &net, 1);
    for (hop_id distance = 1; distance < facts->terminals; distance *= 2) {
        const double hops = hops_to(self, &net, distance),
                     sharing = has_switches(self) ? net.crowding : hops;
        net.all_hops += hops;
        net.whole += sharing;
        net.halved += sharing / (2 * (double)distance);
        net.doubled += sharing * (double)hop_min(distance, facts->terminals - distance);
    }
    return net;
}

static double in_log_rounds(const forecast *net, double values)
{
    return net->rounds * net->overhead + net->all_hops * net->delay + values * net->value;
}

static double round_a_ring(const forecast *net, double values_a_round)
{
    return (net->terminals - 1) * (net->overhead + net->next_hops * net->delay +
                                   values_a_round * net->crowding * net->value);
}

static double by_buckets(const collective *self, const forecast *net)
{
    const hop_facts *const facts = &self->facts;
    if (!facts->sides || has_switches(self))
        return 2 * round_a_ring(net, 1 / (net->terminals * fmin(2, net->degree * net->crowding))) +
               2 * net->terminals * net->overhead;
    const bool wraps =
        hop_topology_is(self->topology, "torus") || hop_topology_is(self->topology, "ring");
    double rounds = 0;
    for (unsigned i = 0; i < facts->side_count; i++)
        rounds += 2 * ((double)facts->sides[i] - 1);
    return rounds * fmax((wraps ? 1 : 2) * net->delay + net->overhead,
                         2 * facts->side_count * net->overhead) +
           net->value * (wraps ? 1 : 2) / facts->side_count;
}

/* Each node on the way receives a packet whole. */
static double by_plan(const collective *self, const forecast *net)
{
    const double hop = net->delay + net->overhead + fmax(net->segment - 1, 0);
    if (!has_pieces(self->kind))
        return net->diameter * hop *
                   (self->method == &allreduce_method && !has_switches(self) ? 2 : 1) +
               net->value - net->segment;
    double packets = (net->terminals - 1) / net->degree;
    if (self->kind->function == HOP_ALLTOALL)
        packets *= has_switches(self) ? 1.3 : fmax(net->diameter / 2, 1);
    const double busy = packets * fmax(fmax(net->value, 1), net->degree * net->overhead);
    return has_switches(self) ? busy + net->diameter * hop
                              : fmax(busy + net->diameter * net->delay, net->diameter * hop);
}

static double by_method(const collective *self, const forecast *net, const hop_method *method)
{
    const hop_collective function = self->kind->function;
    const double unpaired = hop_is_power_of_2(self->facts.terminals) ? 0 : 1;
    const double part = 1 / net->terminals;
    if (method == &bucket_method)
        return by_buckets(self, net);
    if (method == &ring_method)
        return function == HOP_ALLREDUCE ? 2 * round_a_ring(net, part) : round_a_ring(net, 1);
    if (method == &rabenseifner_method)
        return 2 * in_log_rounds(net, net->halved + unpaired);
    if (method == &scatter_allgather_method)
        return in_log_rounds(net, 1) + round_a_ring(net, part);
    if (method == &chain_method)
        return round_a_ring(net, 1.0 / self->segments) + net->value - net->segment;
    if (method == &binomial_method)
        return in_log_rounds(net, has_pieces(self->kind) ? net->terminals - 1 : net->rounds);
    if (method == &pairwise_method)
        return has_switches(self)
                   ? round_a_ring(net, 1) + net->terminals * net->diameter * net->delay
                   : INFINITY;
    if (function == HOP_ALLREDUCE)
        return in_log_rounds(net, net->whole + unpaired);
    if (function == HOP_ALLTOALL)
        return in_log_rounds(net, net->whole * net->terminals / 2);
    return in_log_rounds(net,
                         net->doubled + (method == &bruck_method ? 0 : unpaired * net->terminals));
}

/* Of equals the first wins. */
static const hop_method *const candidates[] = {&recursive_doubling_method,
                                               &recursive_halving_method,
                                               &binomial_method,
                                               &bruck_method,
                                               &rabenseifner_method,
                                               &ring_method,
                                               &scatter_allgather_method,
                                               &bucket_method,
                                               &chain_method,
                                               &pairwise_method};

const hop_method *collective_suited_method(const collective *self, bool has_plan)
{
    if (self->facts.terminals < 2 || hop_topology_degree(self->topology, self->root) == 0)
        return NULL;
    const forecast net = forecast_for(self);
    const hop_method *best = NULL;
    double least = has_plan ? by_plan(self, &net) : INFINITY;
    for (size_t i = 0; i < HOP_COUNT_OF(candidates); i++) {
        if (!(candidates[i]->functions & self->kind->function))
            continue;
        const double steps = by_method(self, &net, candidates[i]);
        if (steps < least) {
            least = steps;
            best = candidates[i];
        }
    }
    return best;
}
