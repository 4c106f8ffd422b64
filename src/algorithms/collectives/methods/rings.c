/* Methods that pass pieces round rings. */
#include "algorithms/collectives/methods/methods.h"

/* Each passes on its own piece, and then the one that it has just received. */
hop_round ring_allgather(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    (void)channel;
    const hop_id last = call->terminals - 1;
    return (hop_round){.to = me < last ? me + 1 : 0,
                       .from = me > 0 ? me - 1 : last,
                       .first = me >= round ? me - round : me + call->terminals - round,
                       .count = 1};
}

static void plan_ring(hop_call *call)
{
    call->parts = call->terminals;
    call->rounds = (call->function == HOP_ALLREDUCE ? 2 : 1) * (call->terminals - 1);
}

static hop_round ring(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    return by_allgather(ring_allgather, call, me, channel, round);
}

HOP_BUILTIN const hop_method ring_method = {
    .size = sizeof(hop_method),
    .name = "ring",
    .summary = "allreduce, allgather, reduce-scatter: one piece a round to the next terminal",
    .functions = HOP_ALLREDUCE | HOP_ALLGATHER | HOP_REDUCE_SCATTER,
    .plan = plan_ring,
    .round = ring,
};

/* A terminal's place along one side of the grid. */
typedef struct axis {
    hop_id side, stride, at;
} axis;

static axis axis_of(const hop_call *call, hop_id me, uint64_t number)
{
    axis found = {call->sides[number], .stride = 1};
    for (uint64_t faster = number + 1; faster < call->side_count; faster++)
        found.stride *= call->sides[faster];
    found.at = me / found.stride % found.side;
    return found;
}

/* A ring along each side in turn, with blocks that grow by each. A channel has its own first side
 * and direction, and numbers the pieces by the coordinates in its order. */
static hop_round bucket_allgather(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    uint64_t turn = channel / 2, block = 1;
    axis along = axis_of(call, me, turn);
    while (round >= along.side - 1) {
        round -= along.side - 1;
        block *= along.side;
        along = axis_of(call, me, ++turn % call->side_count);
    }
    const hop_id step = channel % 2 ? along.side - 1 : 1, back = along.side - step;
    const hop_id origin = me - along.at * along.stride;
    hop_round next = {.to = origin + (along.at + step) % along.side * along.stride,
                      .from = origin + (along.at + back) % along.side * along.stride,
                      .first = (along.at + round * back) % along.side * block,
                      .count = block};
    while (++turn < channel / 2 + call->side_count) {
        block *= along.side;
        along = axis_of(call, me, turn % call->side_count);
        next.first += along.at * block;
    }
    return next;
}

static void plan_bucket(hop_call *call)
{
    call->parts = call->terminals;
    call->channels = 2 * (uint64_t)call->side_count;
    for (unsigned i = 0; i < call->side_count; i++)
        call->rounds += 2 * (call->sides[i] - 1);
}

static hop_round bucket(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    return by_allgather(bucket_allgather, call, me, channel, round);
}

HOP_BUILTIN const hop_method bucket_method = {
    .size = sizeof(hop_method),
    .name = "bucket",
    .summary = "allreduce: rings along all sides of a mesh or torus, both ways at once",
    .functions = HOP_ALLREDUCE,
    .plan = plan_bucket,
    .round = bucket,
};
