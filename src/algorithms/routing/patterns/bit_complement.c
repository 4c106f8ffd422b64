#include <hopstep/bits.h>
#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    return source ^ (ends->count - 1);
}

HOP_BUILTIN const hop_pattern bit_complement_pattern = {
    .size = sizeof(hop_pattern),
    .name = "bit-complement",
    .summary = "to the id with all its bits flipped",
    .permutes = true,
    .fits = hop_is_power_of_2,
    .needs = "a power of 2",
    .sink = sink,
};
