/* A method's steps are forecast from some of its rounds: a round lasts as long as a message's way
 * over idle links, or as its busiest link is in use. */
#include <math.h>
#include <stdlib.h>

#include <hopstep/graph.h>
#include <hopstep/routes.h>

#include "algorithms/collectives/forecast.h"
#include "algorithms/collectives/methods/methods.h"
#include "algorithms/collectives/methods/rounds.h"
#include "algorithms/collectives/trees/paths.h"

enum { MOST_DIAMETER = 1 << 12, MOST_MESSAGES = 1 << 30 };
enum { MOST_HOPS = 1 << 19, MOST_LINKS_SCANNED = 1 << 24, LATER_ROUNDS = 12 };

/* Many rounds take far longer to emulate, so such a method must be clearly the quickest. */
static const double handicap = 1.03;

/* Of equals the first wins. A chain is missing, since the tree's pipeline is shorter. */
static const hop_method *const candidates[] = {&recursive_doubling_method,
                                               &recursive_halving_method,
                                               &binomial_method,
                                               &bruck_method,
                                               &rabenseifner_method,
                                               &ring_method,
                                               &scatter_allgather_method,
                                               &bucket_method,
                                               &pairwise_method};

typedef struct crossing {
    uint64_t link; /* first, for hop_compare_words; with one port, a node's count as one */
    double steps;
} crossing;

typedef struct sampled_round {
    size_t candidate;
    uint64_t round, weight; /* it stands for so many */
    hop_vector crossings;
    double messages, all_ways, longest_way;
} sampled_round;

typedef struct forecast {
    const collective *self;
    hop_call calls[HOP_COUNT_OF(candidates)];
    hop_vector rounds;    /* of sampled_round */
    quickest_paths paths; /* to the receiver in hand, where no rule leads there */
    uint64_t hops, links_scanned;
} forecast;

static bool has_rule(const collective *self)
{
    return hop_topology_rule(self->topology) != HOP_NO_RULE;
}

/* The most that a recursive method has. */
static uint64_t few_rounds(const collective *self)
{
    return 2 * (uint64_t)hop_ceil_log2(self->facts.terminals) + 2;
}

static bool has_many_rounds(const collective *self, const hop_call *call)
{
    return call->rounds > few_rounds(self);
}

static hop_status sample_rounds(forecast *all, size_t candidate)
{
    const collective *const self = all->self;
    const hop_call *const call = &all->calls[candidate];
    const double messages =
        (double)call->rounds * (double)call->channels * (double)call->terminals * self->segments;
    if (call->parts * call->channels > UINT32_MAX / self->segments ||
        (has_many_rounds(self, call) && messages > MOST_MESSAGES))
        return HOP_OK;
    const uint64_t later = hop_ceil_div(call->rounds, LATER_ROUNDS);
    for (uint64_t round = 0, weight; round < call->rounds; round += weight) {
        weight = round < few_rounds(self) ? 1 : hop_min(later, call->rounds - round);
        const sampled_round sample = {candidate, round + weight / 2, .weight = weight};
        HOP_TRY(hop_vector_append(self->scope, &all->rounds, &sample, sizeof sample));
    }
    return HOP_OK;
}

/* Without a rule, one of the quickest by chance, as the routes take it. */
static hop_port port_towards(forecast *all, hop_id from, hop_id at, hop_id to)
{
    const collective *const self = all->self;
    hop_port chosen = hop_topology_rule_port(self->topology, at, to);
    if (chosen != HOP_NO_PORT)
        return chosen;
    const hop_port ports = hop_topology_ports(self->topology, at);
    const hop_time left = paths_steps_to(&all->paths, at);
    for (hop_port port = 0, found = 0; port < ports; port++) {
        const hop_id next = hop_topology_neighbor(self->topology, at, port);
        if (next != HOP_NO_NODE &&
            paths_steps_to(&all->paths, next) + hop_run_link_delay(self->run, at, port) == left &&
            hop_hash(from << 32 | to, at << 32 | port) % ++found == 0)
            chosen = port;
    }
    all->links_scanned += ports;
    return chosen;
}

static hop_status follow(forecast *all, sampled_round *sample, hop_id from, hop_id to, double bytes)
{
    const collective *const self = all->self;
    double delays = 0, sending = 0;
    for (hop_id at = from; at != to; all->hops++) {
        const hop_port port = port_towards(all, from, at, to);
        const crossing hop = {at * self->facts.ports + (self->model.one_port ? 0 : port),
                              fmax(1, bytes / link_bytes_per_step(self->run, at, port))};
        HOP_TRY(hop_vector_append(self->scope, &sample->crossings, &hop, sizeof hop));
        delays += (double)hop_run_link_delay(self->run, at, port) - !self->model.cut_through;
        sending = self->model.cut_through ? fmax(sending, hop.steps) : sending + hop.steps;
        at = hop_topology_neighbor(self->topology, at, port);
    }
    if (bytes / self->segments > (double)COLLECTIVE_MOST_BYTES)
        sending = INFINITY;
    sample->messages++;
    sample->all_ways += delays + sending;
    sample->longest_way = fmax(sample->longest_way, delays + sending);
    return HOP_OK;
}

static hop_status follow_messages_to(forecast *all, hop_id receiver)
{
    const collective *const self = all->self;
    const hop_id to = rounds_node(self, receiver);
    if (!has_rule(self)) {
        HOP_TRY(paths_from(&all->paths, to));
        all->links_scanned += 2 * self->facts.edges;
    }
    for (size_t i = 0; i < all->rounds.count; i++) {
        sampled_round *const sample = (sampled_round *)all->rounds.items + i;
        const hop_call *const call = &all->calls[sample->candidate];
        description *const ask = candidates[sample->candidate]->round;
        const double piece = (double)self->bytes / (double)(call->parts * call->channels);
        for (uint64_t channel = 0; channel < call->channels; channel++) {
            const hop_id from = ask(call, receiver, channel, sample->round).from;
            if (from != HOP_NO_NODE)
                HOP_TRY(follow(all, sample, rounds_node(self, from), to,
                               piece * (double)ask(call, from, channel, sample->round).count));
        }
    }
    return HOP_OK;
}

/* To the terminals that a root sends to, and to as many others as the work allows. */
static hop_status follow_messages(forecast *all)
{
    const hop_id terminals = all->self->facts.terminals;
    for (hop_id receiver = 1; receiver < terminals; receiver *= 2)
        HOP_TRY(follow_messages_to(all, receiver));
    for (hop_id receiver = 0; receiver < hop_min(terminals, MOST_HOPS); receiver++) {
        if (receiver > 0 && (all->hops > MOST_HOPS || all->links_scanned > MOST_LINKS_SCANNED))
            break;
        if (!hop_is_power_of_2(receiver))
            HOP_TRY(follow_messages_to(all, receiver));
    }
    return HOP_OK;
}

/* In many rounds a terminal depends on all ways in turn, and in few on the longest. */
static double steps_of_round(const collective *self, const hop_call *call, sampled_round *sample)
{
    crossing *const hops = sample->crossings.items;
    if (sample->crossings.count == 0)
        return 0;
    qsort(hops, sample->crossings.count, sizeof *hops, hop_compare_words);
    double busiest = 0, load = 0;
    for (size_t i = 0; i < sample->crossings.count; i++) {
        load = hops[i].steps + (i > 0 && hops[i].link == hops[i - 1].link ? load : 0);
        busiest = fmax(busiest, load);
    }
    const double overhead = (double)self->model.overhead;
    const double way =
        has_many_rounds(self, call) ? sample->all_ways / sample->messages : sample->longest_way;
    return fmax(fmax(overhead + way, busiest), overhead * (double)call->channels * self->segments);
}

/* A method that is not sampled stays at 0 steps. */
static hop_status forecast_methods(const collective *self, double steps[])
{
    forecast all = {.self = self};
    for (size_t i = 0; i < HOP_COUNT_OF(candidates); i++) {
        if (!(candidates[i]->functions & self->kind->function))
            continue;
        all.calls[i] = rounds_call(self, candidates[i]);
        HOP_TRY(sample_rounds(&all, i));
    }
    HOP_TRY(paths_open(self, has_rule(self) ? BY_RULE : WHOLE, 0, &all.paths));
    HOP_TRY(follow_messages(&all));
    paths_close(&all.paths);
    for (size_t i = 0; i < all.rounds.count; i++) {
        sampled_round *const sample = (sampled_round *)all.rounds.items + i;
        const hop_call *const call = &all.calls[sample->candidate];
        steps[sample->candidate] += (double)sample->weight * steps_of_round(self, call, sample) *
                                    (has_many_rounds(self, call) ? handicap : 1);
        hop_vector_free(self->scope, &sample->crossings);
    }
    hop_vector_free(self->scope, &all.rounds);
    return HOP_OK;
}

hop_status forecast_quicker_method(const collective *self, double steps, const hop_method **best)
{
    double own[HOP_COUNT_OF(candidates)] = {0};
    if (is_small(self) || self->facts.diameter <= MOST_DIAMETER)
        HOP_TRY(forecast_methods(self, own));
    *best = NULL;
    for (size_t i = 0; i < HOP_COUNT_OF(candidates); i++) {
        if (own[i] > 0 && own[i] < steps) {
            steps = own[i];
            *best = candidates[i];
        }
    }
    return HOP_OK;
}
