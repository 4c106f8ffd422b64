#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)source, (void)round;
    return ends->target;
}

HOP_BUILTIN const hop_pattern hotspot_pattern = {
    .size = sizeof(hop_pattern),
    .name = "hotspot",
    .summary = "every node sends to one, the --target",
    .has_target = true,
    .sink = sink,
};
