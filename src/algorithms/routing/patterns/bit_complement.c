#include "algorithms/routing/pattern.h"
#include "base/bits.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    (void)round;
    return source ^ (wanted->ends.count - 1);
}

HOP_BUILTIN const traffic_pattern bit_complement_pattern = {
    .name = "bit-complement",
    .summary = "to the id with all its bits flipped",
    .permutes = true,
    .fits = is_power_of_2,
    .needs = "a power of 2",
    .sink = sink,
};
