#include <hopstep/bits.h>
#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    hop_id reversed = 0;
    for (hop_id bit = 1; bit < ends->count; bit *= 2)
        reversed = 2 * reversed + ((source & bit) != 0);
    return reversed;
}

HOP_BUILTIN const hop_pattern bit_reversal_pattern = {
    .size = sizeof(hop_pattern),
    .name = "bit-reversal",
    .summary = "to the id with its bits in the opposite order",
    .permutes = true,
    .fits = hop_is_power_of_2,
    .needs = "a power of 2",
    .sink = sink,
};
