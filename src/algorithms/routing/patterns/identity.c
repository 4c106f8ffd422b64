#include "algorithms/routing/pattern.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    (void)wanted, (void)round;
    return source;
}

HOP_BUILTIN const traffic_pattern identity_pattern = {
    .name = "identity",
    .summary = "every node sends to itself",
    .permutes = true,
    .sink = sink,
};
