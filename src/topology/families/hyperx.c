/* HyperX, also called the flattened butterfly or Hamming graph: a product of complete graphs. */
#include <hopstep/bits.h>

#include "topology/families/grid.h"
#include "topology/families/sizes.h"

enum { MOST_SIDE = 1 << 20 };

typedef struct hyperx {
    grid points;                          /* first, so that a grid's labels and positions serve */
    hop_port first_ports[MOST_SIDES + 1]; /* of each axis */
} hyperx;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    hop_id sides[MOST_SIDES], longest = 0;
    const unsigned count = spec_read_sizes(spec, sides, MOST_SIDES);
    for (unsigned axis = 0; axis < count; axis++)
        longest = hop_max(longest, sides[axis]);
    if (count == 0 || longest > MOST_SIDE)
        return spec_refuse(spec, "the size must be whole numbers from 1 to %d, joined by x",
                           MOST_SIDE);
    hyperx *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    HOP_TRY(grid_create(spec, sides, count, false, shape));
    self->points = *(const grid *)shape->data;
    for (unsigned axis = 0; axis < count; axis++)
        self->first_ports[axis + 1] = self->first_ports[axis] + (hop_port)sides[axis] - 1;
    shape->data = self;
    shape->ports = self->first_ports[count];
    shape->edges = count_regular_edges(shape->nodes, shape->ports);
    return HOP_OK;
}

static unsigned axis_of(const hyperx *self, hop_port port)
{
    unsigned axis = 0;
    while (port >= self->first_ports[axis + 1])
        axis++;
    return axis;
}

static hop_port port_for(const hyperx *self, unsigned axis, hop_id here, hop_id there)
{
    return self->first_ports[axis] + (hop_port)index_without(here, there);
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const hyperx *const self = data;
    const unsigned axis = axis_of(self, port);
    const hop_id here = grid_coordinate(&self->points, node, axis);
    const hop_id there = index_past(here, port - self->first_ports[axis]);
    return node + (there - here) * self->points.strides[axis];
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const hyperx *const self = data;
    const unsigned axis = axis_of(self, port);
    const hop_id left = grid_coordinate(&self->points, node, axis);
    return port_for(self, axis, index_past(left, port - self->first_ports[axis]), left);
}

/* Dimension order, from the first coordinate. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    const hyperx *const self = data;
    for (unsigned axis = 0;; axis++) {
        const hop_id here = grid_coordinate(&self->points, at, axis);
        const hop_id there = grid_coordinate(&self->points, to, axis);
        if (here != there)
            return port_for(self, axis, here, there);
    }
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const grid *const points = data;
    uint64_t differences = 0;
    for (unsigned axis = 0; axis < points->count; axis++)
        differences += grid_coordinate(points, one, axis) != grid_coordinate(points, other, axis);
    return differences;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const hyperx *const self = data;
    const grid *const points = &self->points;
    const hop_id nodes = points->sides[0] * points->strides[0];
    hop_id shortest = nodes;
    double mean = 0;
    for (unsigned axis = 0; axis < points->count; axis++) {
        const hop_id side = points->sides[axis];
        shortest = side > 1 ? hop_min(shortest, side) : shortest;
        mean += 1 - 1 / (double)side;
    }
    known->min_degree = known->max_degree = self->first_ports[points->count];
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->diameter = distance(self, 0, nodes - 1);
    known->mean_distance = nodes > 1 ? mean * (double)nodes / (double)(nodes - 1) : 0;
    if (shortest % 2 == 0) /* across the shortest side */
        known->bisection = nodes / 2 * (shortest / 2);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
};

HOP_BUILTIN const hop_family hyperx_family = {
    .size = sizeof(hop_family),
    .name = "hyperx",
    .parameters = "AxB[x...]",
    .summary = "a grid in which every line is a complete graph (flattened butterfly)",
    .numbering = "The last coordinate counts fastest. The ports lead to the other nodes of each "
                 "line in ascending order, those along the first coordinate first.",
    .example = "hyperx:3x4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = grid_position,
    .label = grid_label,
    .extras = &extras,
};
