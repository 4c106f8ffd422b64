#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    if (ends->target_count == 1)
        return ends->target;
    return ends->targets[hop_random_below(ends->stream, source, round, ends->target_count)];
}

HOP_BUILTIN const hop_pattern hotspot_pattern = {
    .size = sizeof(hop_pattern),
    .name = "hotspot",
    .summary = "every node sends to the --target, or each packet to one of several",
    .has_target = true,
    .sink = sink,
};
