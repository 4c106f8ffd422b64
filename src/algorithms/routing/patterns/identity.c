#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)ends, (void)round;
    return source;
}

HOP_BUILTIN const hop_pattern identity_pattern = {
    .size = sizeof(hop_pattern),
    .name = "identity",
    .summary = "every node sends to itself",
    .permutes = true,
    .sink = sink,
};
