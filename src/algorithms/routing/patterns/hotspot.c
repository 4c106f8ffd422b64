#include "algorithms/routing/pattern.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    (void)source, (void)round;
    return wanted->target;
}

HOP_BUILTIN const traffic_pattern hotspot_pattern = {
    .name = "hotspot",
    .summary = "every node sends to one, the --target",
    .has_target = true,
    .sink = sink,
};
