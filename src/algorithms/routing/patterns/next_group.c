/* A dragonfly's worst case: under minimal routing all of a group's packets share one link. */
#include <hopstep/pattern.h>

static hop_id sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    const hop_id size = ends->count / ends->groups, next = (source / size + 1) % ends->groups;
    return next * size + hop_random_below(ends->stream, source, round, size);
}

HOP_BUILTIN const hop_pattern next_group_pattern = {
    .size = sizeof(hop_pattern),
    .name = "next-group",
    .summary = "each packet to a node of the following group, drawn at random",
    .needs_groups = true,
    .sink = sink,
};
