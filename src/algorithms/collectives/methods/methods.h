/* The built-in methods, and what their descriptions share. */
#ifndef ALGORITHMS_COLLECTIVES_METHODS_METHODS_H
#define ALGORITHMS_COLLECTIVES_METHODS_METHODS_H

#include <hopstep/bits.h>
#include <hopstep/method.h>

extern const hop_method ring_method, bucket_method, pairwise_method, bruck_method;
extern const hop_method binomial_method, chain_method, scatter_allgather_method;
extern const hop_method recursive_doubling_method, recursive_halving_method, rabenseifner_method;

typedef hop_round description(const hop_call *call, hop_id terminal, uint64_t channel,
                              uint64_t round);

static const hop_round idle = {.to = HOP_NO_NODE, .from = HOP_NO_NODE};

/* A description of so many rounds, run backwards in time. What spread pieces then collects them. */
static inline hop_round backwards(description *forwards, uint64_t rounds, const hop_call *call,
                                  hop_id me, uint64_t channel, uint64_t round)
{
    const hop_round mine = forwards(call, me, channel, rounds - 1 - round);
    hop_round back =
        mine.from == HOP_NO_NODE ? idle : forwards(call, mine.from, channel, rounds - 1 - round);
    back.to = mine.from;
    back.from = mine.to;
    back.combines = call->function != HOP_GATHER;
    return back;
}

/* An allgather serves three functions: a reduce-scatter is one backwards, and an allreduce both. */
static inline hop_round by_allgather(description *allgather, const hop_call *call, hop_id me,
                                     uint64_t channel, uint64_t round)
{
    const uint64_t reducing = call->function == HOP_ALLGATHER   ? 0
                              : call->function == HOP_ALLREDUCE ? call->rounds / 2
                                                                : call->rounds;
    return round < reducing ? backwards(allgather, reducing, call, me, channel, round)
                            : allgather(call, me, channel, round - reducing);
}

description ring_allgather;

#endif
