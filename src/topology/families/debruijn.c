#include "topology/families/cube.h"
#include "topology/families/plane.h"

enum { MOST_DIMENSIONS = 62 };
enum { SHIFT_RIGHT = 2, PORTS = 4 };

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 1, MOST_DIMENSIONS, shape));
    shape->edges = 2 * shape->nodes - 3;
    shape->ports = PORTS;
    return HOP_OK;
}

static bool shifts_left_to(const cube *self, hop_id from, hop_id to)
{
    return cube_column(self, from << 1 ^ to) <= 1;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    if (port < SHIFT_RIGHT) {
        const hop_id next = cube_column(self, node << 1 | port);
        return next != node ? next : HOP_NO_NODE;
    }
    const hop_id previous = (node | (port & 1 ? self->width : 0)) >> 1;
    return shifts_left_to(self, node, previous) ? HOP_NO_NODE : previous;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    if (port >= SHIFT_RIGHT || shifts_left_to(self, node << 1 | port, node))
        return node & 1;
    return SHIFT_RIGHT + (node >= self->width / 2);
}

/* Shifts the target's bits in, after the longest end of `at` with which the target begins. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    for (hop_id mask = ((const cube *)data)->width / 2 - 1; (at ^ to >> 1) & mask; mask >>= 1)
        to >>= 1;
    return to & 1;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const unsigned bits = cube_dimension(data);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = hop_min(bits, 2);
    known->max_degree = hop_min(2 * bits - 1, 4);
    known->diameter = bits;
}

static void position(const void *data, hop_id node, double xy[2])
{
    circle_position(node, cube_width(data), 1.4, xy);
}

static const hop_normal_host host = {.style = HOP_CROSS_ON_THE_WAY,
                                     .cyclic = true,
                                     .dimension = cube_dimension,
                                     .map = cube_rotated_map};

static const hop_family_extras extras = {
    .connected = true,
    .formulas = known_measures,
    .normal = &host,
};

HOP_BUILTIN const hop_family debruijn_family = {
    .size = sizeof(hop_family),
    .name = "debruijn",
    .parameters = "D",
    .summary = "2^D nodes; x is joined to 2x and 2x+1, modulo 2^D",
    .numbering = "Ports 0 and 1 shift that bit in from the right; 2 and 3 shift 0 and 1 in from "
                 "the left.",
    .example = "debruijn:3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = cube_label,
    .extras = &extras,
};
