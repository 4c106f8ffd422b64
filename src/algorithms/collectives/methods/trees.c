/* Methods for the collectives that have a root. */
#include "algorithms/collectives/methods/methods.h"

/* The farthest subtree is served first. In a scatter it gets only its own pieces. */
static hop_round down_binomial_tree(const hop_call *call, hop_id me, uint64_t round, bool scatters)
{
    const hop_id distance = hop_power_of_2(hop_ceil_log2(call->terminals) - 1 - (unsigned)round);
    hop_round next = idle;
    if (me % (2 * distance) == distance)
        next.from = me - distance;
    if (me % (2 * distance) != 0 || me + distance >= call->terminals)
        return next;
    next.to = me + distance;
    next.first = scatters ? next.to : 0;
    next.count = scatters ? hop_min(distance, call->terminals - next.to) : 1;
    return next;
}

static hop_round binomial_forwards(const hop_call *call, hop_id me, uint64_t channel,
                                   uint64_t round)
{
    (void)channel;
    return down_binomial_tree(call, me, round, call->function & (HOP_SCATTER | HOP_GATHER));
}

static void plan_binomial(hop_call *call)
{
    call->rounds = hop_ceil_log2(call->terminals);
}

static hop_round binomial(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    return call->function & (HOP_BROADCAST | HOP_SCATTER)
               ? binomial_forwards(call, me, channel, round)
               : backwards(binomial_forwards, call->rounds, call, me, channel, round);
}

HOP_BUILTIN const hop_method binomial_method = {
    .size = sizeof(hop_method),
    .name = "binomial",
    .summary = "broadcast, reduce, scatter, gather: a binomial tree",
    .functions = HOP_BROADCAST | HOP_REDUCE | HOP_SCATTER | HOP_GATHER,
    .plan = plan_binomial,
    .round = binomial,
};

static void plan_chain(hop_call *call)
{
    call->rounds = call->terminals - 1;
}

/* In round r the terminal at place r of the chain sends to the next. */
static hop_round chain(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    const bool reduces = call->function == HOP_REDUCE;
    const hop_id place = reduces ? call->terminals - 1 - me : me;
    hop_round next = {.to = HOP_NO_NODE, .from = HOP_NO_NODE, .count = 1, .combines = reduces};
    if (round == place)
        next.to = reduces ? me - 1 : me + 1;
    if (round + 1 == place)
        next.from = reduces ? me + 1 : me - 1;
    else
        next.rests = round < place ? place - 2 - round : call->rounds;
    return next;
}

HOP_BUILTIN const hop_method chain_method = {
    .size = sizeof(hop_method),
    .name = "chain",
    .summary = "broadcast, reduce: from each terminal to the next; a pipeline with --segments",
    .functions = HOP_BROADCAST | HOP_REDUCE,
    .plan = plan_chain,
    .round = chain,
};

static void plan_scatter_allgather(hop_call *call)
{
    call->parts = call->terminals;
    call->rounds = hop_ceil_log2(call->terminals) + call->terminals - 1;
}

static hop_round scatter_allgather(const hop_call *call, hop_id me, uint64_t channel,
                                   uint64_t round)
{
    const uint64_t scattering = hop_ceil_log2(call->terminals);
    return round < scattering ? down_binomial_tree(call, me, round, true)
                              : ring_allgather(call, me, channel, round - scattering);
}

HOP_BUILTIN const hop_method scatter_allgather_method = {
    .size = sizeof(hop_method),
    .name = "scatter-allgather",
    .summary = "broadcast: a binomial scatter of its parts, and a ring",
    .functions = HOP_BROADCAST,
    .plan = plan_scatter_allgather,
    .round = scatter_allgather,
};
