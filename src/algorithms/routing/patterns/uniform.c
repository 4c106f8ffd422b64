#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    const hop_id count = ends->count;
    /* A switching network has no output that is the input itself. */
    if (ends->apart || count == 1)
        return hop_random_below(ends->stream, source, round, count);
    const hop_id other = hop_random_below(ends->stream, source, round, count - 1);
    return other + (other >= source);
}

HOP_BUILTIN const hop_pattern uniform_pattern = {
    .size = sizeof(hop_pattern),
    .name = "uniform",
    .summary = "each packet to another node, drawn at random",
    .sink = sink,
};
