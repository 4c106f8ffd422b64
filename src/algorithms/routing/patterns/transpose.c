#include <math.h>

#include <hopstep/pattern.h>

static hop_id side_of(hop_id count)
{
    return (hop_id)llround(sqrt((double)count));
}

static bool is_square(hop_id count)
{
    return side_of(count) * side_of(count) == count;
}

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    const hop_id side = side_of(ends->count);
    return source % side * side + source / side;
}

HOP_BUILTIN const hop_pattern transpose_pattern = {
    .size = sizeof(hop_pattern),
    .name = "transpose",
    .summary = "from row r and column c of a square to row c and column r",
    .permutes = true,
    .fits = is_square,
    .needs = "a square",
    .sink = sink,
};
