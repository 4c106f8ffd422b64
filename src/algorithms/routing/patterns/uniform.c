#include "algorithms/routing/pattern.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    const hop_id count = wanted->ends.count;
    /* A switching network has no output that is the input itself. */
    if (wanted->ends.kind == AT_BOTH_ENDS || count == 1)
        return hop_random_below(wanted->stream, source, round, count);
    const hop_id other = hop_random_below(wanted->stream, source, round, count - 1);
    return other + (other >= source);
}

HOP_BUILTIN const traffic_pattern uniform_pattern = {
    .name = "uniform",
    .summary = "each packet to another node, drawn at random",
    .sink = sink,
};
