#include <hopstep/bits.h>
#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    const hop_id count = ends->count;
    return count > 1 ? hop_rotate_left(source, 1, hop_floor_log2(count)) : source;
}

HOP_BUILTIN const hop_pattern shuffle_pattern = {
    .size = sizeof(hop_pattern),
    .name = "shuffle",
    .summary = "to the id rotated left by one bit",
    .permutes = true,
    .fits = hop_is_power_of_2,
    .needs = "a power of 2",
    .sink = sink,
};
