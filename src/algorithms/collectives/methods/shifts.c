/* Methods in which all terminals send the same distance onward in a round. */
#include "algorithms/collectives/methods/methods.h"

static hop_round shift(const hop_call *call, hop_id me, hop_id distance, uint64_t first,
                       uint64_t count)
{
    return (hop_round){.to = (me + distance) % call->terminals,
                       .from = (me + call->terminals - distance) % call->terminals,
                       .first = first,
                       .count = count};
}

static void plan_pairwise(hop_call *call)
{
    call->rounds = call->terminals - 1;
}

static hop_round pairwise(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    return shift(call, me, round + 1, round + 1, 1);
}

HOP_BUILTIN const hop_method pairwise_method = {
    .size = sizeof(hop_method),
    .name = "pairwise",
    .summary = "alltoall: each value straight to its terminal, one a round",
    .functions = HOP_ALLTOALL,
    .plan = plan_pairwise,
    .round = pairwise,
};

static void plan_bruck(hop_call *call)
{
    call->rounds = hop_ceil_log2(call->terminals);
}

/* An allgather sends back the pieces from its own on. An alltoall sends on those whose distance
 * has this round's bit. */
static hop_round bruck(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    const hop_id all = call->terminals, bit = hop_power_of_2((unsigned)round);
    if (call->function == HOP_ALLGATHER)
        return shift(call, me, all - bit, me, hop_min(bit, all - bit));
    const uint64_t with_bit = all / (2 * bit) * bit + hop_max(all % (2 * bit), bit) - bit;
    hop_round next = shift(call, me, bit, bit, with_bit);
    next.run = bit;
    next.stride = 2 * bit;
    return next;
}

HOP_BUILTIN const hop_method bruck_method = {
    .size = sizeof(hop_method),
    .name = "bruck",
    .summary = "allgather, alltoall: bundles to the terminals 1, 2, 4, ... away",
    .functions = HOP_ALLGATHER | HOP_ALLTOALL,
    .plan = plan_bruck,
    .round = bruck,
};
