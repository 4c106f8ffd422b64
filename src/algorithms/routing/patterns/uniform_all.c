#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    return hop_random_below(ends->stream, source, round, ends->count);
}

HOP_BUILTIN const hop_pattern uniform_all_pattern = {
    .size = sizeof(hop_pattern),
    .name = "uniform-all",
    .summary = "each packet to any node, drawn at random, the source included",
    .sink = sink,
};
