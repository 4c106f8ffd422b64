#include <hopstep/pattern.h>

static hop_id blown(hop_id position, hop_id side)
{
    return (position + (side - 1) / 2) % side;
}

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)round;
    const hop_facts grid = hop_topology_facts(ends->topology);
    if (grid.side_count == 0 || ends->count != grid.terminals)
        return blown(source, ends->count);
    /* Where the grid is one of switches, a terminal keeps its place on its switch. */
    hop_id stride = ends->count;
    for (unsigned dimension = 0; dimension < grid.side_count; dimension++)
        stride /= grid.sides[dimension];
    hop_id to = source % stride;
    for (unsigned dimension = grid.side_count; dimension-- > 0;) {
        const hop_id side = grid.sides[dimension];
        to += blown(source / stride % side, side) * stride;
        stride *= side;
    }
    return to;
}

HOP_BUILTIN const hop_pattern tornado_pattern = {
    .size = sizeof(hop_pattern),
    .name = "tornado",
    .summary = "just short of halfway round: in each dimension of a grid, and else in the ids",
    .permutes = true,
    .sink = sink,
};
