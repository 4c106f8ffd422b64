/* Methods in which partners differ in one bit. That needs a power of 2, so the first terminals
 * form pairs until so many players are left. The even one of a pair gives its data to the odd one
 * in a round before the others, and gets the answer in a round after them. */
#include "algorithms/collectives/methods/methods.h"

static unsigned bits_of(const hop_call *call)
{
    return hop_floor_log2(call->terminals);
}

static hop_id pairs_of(const hop_call *call)
{
    return call->terminals - hop_power_of_2(bits_of(call));
}

/* HOP_NO_NODE for a terminal that sits out. */
static hop_id player_of(const hop_call *call, hop_id me)
{
    return me >= 2 * pairs_of(call) ? me - pairs_of(call) : me % 2 ? me / 2 : HOP_NO_NODE;
}

/* The first of the one or two terminals that a player stands for. */
static hop_id first_terminal(const hop_call *call, hop_id player)
{
    return player + hop_min(player, pairs_of(call));
}

static hop_round exchange(const hop_call *call, hop_id player, unsigned bit, uint64_t first,
                          uint64_t count)
{
    const hop_id partner = first_terminal(call, (player ^ hop_power_of_2(bit)) + 1) - 1;
    return (hop_round){.to = partner, .from = partner, .first = first, .count = count};
}

/* The first round or the last. An allgather's answer lacks the piece that the even one has. */
static hop_round within_pair(const hop_call *call, hop_id me, bool is_last)
{
    hop_round next = idle;
    if (me >= 2 * pairs_of(call))
        return next;
    *(me % 2 == is_last ? &next.to : &next.from) = me ^ 1;
    const bool reduces = call->function == HOP_ALLREDUCE;
    next.first = reduces ? 0 : me;
    next.count = reduces ? call->parts : is_last ? call->terminals - 1 : 1;
    next.combines = reduces && !is_last;
    return next;
}

/* Wraps the description of the players' rounds. */
static hop_round with_pairs(description *among_players, const hop_call *call, hop_id me,
                            uint64_t round)
{
    if (round == 0 || round == call->rounds - 1)
        return within_pair(call, me, round > 0);
    const hop_id player = player_of(call, me);
    return player == HOP_NO_NODE ? idle : among_players(call, player, 0, round - 1);
}

static hop_round double_value(const hop_call *call, hop_id player, uint64_t channel, uint64_t bit)
{
    (void)channel;
    hop_round next = exchange(call, player, (unsigned)bit, 0, 1);
    next.combines = true;
    return next;
}

static hop_round double_pieces(const hop_call *call, hop_id player, uint64_t channel, uint64_t bit)
{
    (void)channel;
    const hop_id lowest = player >> bit << bit, first = first_terminal(call, lowest);
    return exchange(call, player, (unsigned)bit, first,
                    first_terminal(call, lowest + hop_power_of_2((unsigned)bit)) - first);
}

static void plan_doubling(hop_call *call)
{
    call->rounds = bits_of(call) + 2;
}

static hop_round doubling(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    return with_pairs(call->function == HOP_ALLREDUCE ? double_value : double_pieces, call, me,
                      round);
}

HOP_BUILTIN const hop_method recursive_doubling_method = {
    .size = sizeof(hop_method),
    .name = "recursive-doubling",
    .summary = "allreduce, allgather: all that a terminal has, to partners 1, 2, 4, ... away",
    .functions = HOP_ALLREDUCE | HOP_ALLGATHER,
    .plan = plan_doubling,
    .round = doubling,
};

static hop_round halving(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    return by_allgather(doubling, call, me, channel, round);
}

HOP_BUILTIN const hop_method recursive_halving_method = {
    .size = sizeof(hop_method),
    .name = "recursive-halving",
    .summary = "reduce-scatter: the half that a partner needs, to partners N/2, N/4, ... away",
    .functions = HOP_REDUCE_SCATTER,
    .plan = plan_doubling,
    .round = halving,
};

/* Each bit, from the lowest, halves the parts that a player answers for, so the longest messages go
 * to the nearest partners. It gives the other half away, and later sends its own back. */
static hop_round halve_and_double(const hop_call *call, hop_id player, uint64_t channel,
                                  uint64_t round)
{
    (void)channel;
    const bool halves = round < bits_of(call);
    const unsigned bit = (unsigned)(halves ? round : 2 * bits_of(call) - 1 - round);
    const uint64_t count = call->parts >> (bit + 1);
    uint64_t own = 0;
    for (unsigned i = 0; i <= bit; i++)
        own += (player >> i & 1) * (call->parts >> (i + 1));
    hop_round next = exchange(call, player, bit, halves ? own ^ count : own, count);
    next.combines = halves;
    return next;
}

static void plan_rabenseifner(hop_call *call)
{
    call->parts = hop_power_of_2(bits_of(call));
    call->rounds = 2 * bits_of(call) + 2;
}

static hop_round rabenseifner(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    return with_pairs(halve_and_double, call, me, round);
}

HOP_BUILTIN const hop_method rabenseifner_method = {
    .size = sizeof(hop_method),
    .name = "rabenseifner",
    .summary = "allreduce: recursive halving of the value, and then doubling",
    .functions = HOP_ALLREDUCE,
    .plan = plan_rabenseifner,
    .round = rabenseifner,
};
