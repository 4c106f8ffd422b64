/* A method for broadcast and reduce: the root deals with each other terminal in turn. */
#include <hopstep/method.h>
#include <hopstep/plugin.h>

static void plan(hop_call *call)
{
    call->rounds = call->terminals - 1;
}

static hop_round round_of(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    const hop_id other = round + 1;
    const hop_id partner = me == 0 ? other : me == other ? 0 : HOP_NO_NODE;
    const bool reduces = call->function == HOP_REDUCE;
    if ((me == 0) == reduces)
        return (hop_round){.to = HOP_NO_NODE, .from = partner};
    return (hop_round){.to = partner, .from = HOP_NO_NODE, .count = 1, .combines = reduces};
}

static const hop_method flat = {
    .size = sizeof(hop_method),
    .name = "flat",
    .summary = "broadcast, reduce: straight between the root and each terminal",
    .functions = HOP_BROADCAST | HOP_REDUCE,
    .plan = plan,
    .round = round_of,
};

static const hop_method *const methods[] = {&flat, NULL};
HOP_PLUGIN(.methods = methods);
