#include "topology/families/cube.h"
#include "topology/families/plane.h"

enum { MOST_DIMENSIONS = 56 }; /* the edges still fit a signed 64-bit count */
enum { NEXT, PREVIOUS, CROSS, PORTS };

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 1, MOST_DIMENSIONS, shape));
    const cube *const self = shape->data;
    shape->nodes = self->bits * self->width;
    shape->ports = PORTS;
    shape->edges = shape->nodes / 2 * hop_min(self->bits, 3);
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    const unsigned place = cube_row(self, node);
    if (port == CROSS)
        return node ^ cube_level_bit(self, place);
    if (self->bits <= 1 + port) /* a cycle of one has no edge, and a cycle of two has one */
        return HOP_NO_NODE;
    if (port == NEXT)
        return place + 1 < self->bits ? node + self->width : cube_column(self, node);
    return place > 0 ? node - self->width : node + (self->bits - 1) * self->width;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    (void)node;
    return port == CROSS || cube_dimension(data) == 2 ? port : port ^ 1;
}

static hop_port route(const void *data, hop_id at, hop_id to)
{
    const cube *const self = data;
    if ((at ^ to) & cube_level_bit(self, cube_row(self, at)))
        return CROSS;
    return self->bits == 2 || cube_cycle_walk(self, at, to, 0).goes_on ? NEXT : PREVIOUS;
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    return cube_cycle_walk(data, one, other, 0).length +
           hop_count_ones(cube_column(data, one ^ other));
}

static void known_measures(const void *data, hop_formulas *known)
{
    const cube *const self = data;
    const unsigned bits = self->bits;
    known->min_degree = known->max_degree = hop_min(bits, 3);
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->diameter = bits == 1 ? 1 : bits < 4 ? 2 * bits : 2 * bits + bits / 2 - 2;
    known->bisection = self->width / 2;
}

static hop_column_map map_of(const void *data, unsigned row)
{
    const cube *const self = data;
    return (hop_column_map){.base = (row + self->bits - 1) % self->bits * self->width};
}

/* A small cycle at each corner of the hypercube's drawing: up to D = 3, the cube with its corners
 * cut off. */
static void position(const void *data, hop_id node, double xy[2])
{
    const cube *const self = data;
    double corner[2], other[2];
    lattice_position(NULL, self->bits, cube_column(self, node), corner);
    lattice_position(NULL, self->bits, cube_column(self, neighbor(self, node, CROSS)), other);
    circle_position(cube_row(self, node), self->bits, 1, xy);
    for (unsigned i = 0; i < 2; i++)
        xy[i] = self->bits <= 3 ? 2.8 * corner[i] + 0.7 * other[i]
                                : xy[i] + corner[i] * (0.6 + self->bits / 2.5);
}

static const hop_normal_host host = {
    .style = HOP_CROSS_ON_ROW, .cyclic = true, .dimension = cube_dimension, .map = map_of};

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .normal = &host,
    .distance = distance,
    .period = cube_width,
};

HOP_BUILTIN const hop_family ccc_family = {
    .size = sizeof(hop_family),
    .name = "ccc",
    .parameters = "D",
    .summary = "cube-connected cycles: a cycle of D nodes at each of a hypercube's 2^D corners",
    .numbering = "Node p*2^D + corner, for place p. Ports: 0 next place, 1 previous, 2 flips bit "
                 "D-1-p.",
    .example = "ccc:3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = cube_row_label,
    .extras = &extras,
};
