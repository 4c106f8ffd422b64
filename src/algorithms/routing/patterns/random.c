#include "base/random.h"
#include "algorithms/routing/pattern.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    const hop_stream stream = {{hop_random(wanted->stream, 0, round), wanted->stream.key[1]}};
    return random_permuted(stream, wanted->ends.count, source);
}

HOP_BUILTIN const traffic_pattern random_pattern = {
    .name = "random",
    .summary = "a random permutation, and another for each further packet of a node",
    .permutes = true,
    .sink = sink,
};
