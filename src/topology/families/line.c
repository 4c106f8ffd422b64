/* The line and the ring: grids of one dimension. */
#include <hopstep/bits.h>

#include "topology/families/grid.h"
#include "topology/families/plane.h"

static hop_status create(const hop_spec *spec, bool wraps, hop_shape *shape)
{
    uint64_t nodes = 0;
    HOP_TRY(hop_spec_number(spec, 1, MOST_NODES, &nodes));
    return grid_create(spec, &nodes, 1, wraps, shape);
}

static hop_status create_line(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, false, shape);
}

static hop_status create_ring(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, true, shape);
}

static uint64_t edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    const grid *const self = data;
    if (one.first >= one.end || other.first >= other.end)
        return 0;
    const uint64_t touch = one.end == other.first || other.end == one.first;
    const bool hold_both_ends =
        hop_min(one.first, other.first) == 0 && hop_max(one.end, other.end) == self->sides[0];
    return touch + (hold_both_ends && self->wraps && self->sides[0] > 2);
}

static void ring_position(const void *data, hop_id node, double xy[2])
{
    circle_position(node, ((const grid *)data)->sides[0], 1, xy);
}

static const hop_family_extras extras = {GRID_EXTRAS, .edges_between = edges_between};

HOP_BUILTIN const hop_family line_family = {
    .size = sizeof(hop_family),
    .name = "line",
    .parameters = "N",
    .summary = "N nodes in a row",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "line:8",
    .create = create_line,
    .position = grid_position,
    .extras = &extras,
    GRID_CALLBACKS,
};

HOP_BUILTIN const hop_family ring_family = {
    .size = sizeof(hop_family),
    .name = "ring",
    .parameters = "N",
    .summary = "N nodes in a cycle",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "ring:8",
    .create = create_ring,
    .position = ring_position,
    .extras = &extras,
    GRID_CALLBACKS,
};
