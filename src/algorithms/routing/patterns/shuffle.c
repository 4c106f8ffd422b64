#include "algorithms/routing/pattern.h"
#include "base/bits.h"

static hop_id sink(const demand *wanted, hop_id source, uint64_t round)
{
    (void)round;
    const hop_id count = wanted->ends.count;
    return count > 1 ? rotate_left(source, 1, floor_log2(count)) : source;
}

HOP_BUILTIN const traffic_pattern shuffle_pattern = {
    .name = "shuffle",
    .summary = "to the id rotated left by one bit",
    .permutes = true,
    .fits = is_power_of_2,
    .needs = "a power of 2",
    .sink = sink,
};
