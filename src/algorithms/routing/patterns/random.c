#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    const hop_stream stream = {{hop_random(ends->stream, 0, round), ends->stream.key[1]}};
    return hop_random_permuted(stream, ends->count, source);
}

HOP_BUILTIN const hop_pattern random_pattern = {
    .size = sizeof(hop_pattern),
    .name = "random",
    .summary = "a random permutation, and another for each further packet of a node",
    .permutes = true,
    .sink = sink,
};
