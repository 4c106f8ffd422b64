/* The butterfly, and its two relatives: wrapped round, and back to back (Benes). */
#include "topology/families/cube.h"

enum { MOST_DIMENSIONS = 55 }; /* the edges still fit a signed 64-bit count */
enum { DOWN = 0, CROSS = 1, UP = 2, PORTS = 4 };

#define PORT_ORDER "Ports: 0 straight and 1 across to the next row, 2 and 3 to the row before."

static hop_status create_rows(const hop_spec *spec, unsigned levels_per_bit, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 1, MOST_DIMENSIONS, shape));
    const cube *const self = shape->data;
    const uint64_t levels = levels_per_bit * self->bits;
    shape->nodes = (levels + 1) * self->width;
    shape->edges = 2 * levels * self->width;
    shape->ports = PORTS;
    return HOP_OK;
}

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    return create_rows(spec, 1, shape);
}

/* The level between a row and the row that a port leads to; huge above row 0. */
static unsigned level_of(const cube *self, hop_id node, hop_port port)
{
    return cube_row(self, node) - port / UP;
}

static hop_id across(const cube *self, hop_id node, hop_port port, hop_id bit)
{
    return (port & UP ? node - self->width : node + self->width) ^ (port & CROSS ? bit : 0);
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    const unsigned level = level_of(self, node, port);
    return level < self->bits ? across(self, node, port, cube_level_bit(self, level)) : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    (void)data, (void)node;
    return port ^ UP;
}

/* First the levels that lie away from the target's row, then the others. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    const cube *const self = data;
    const unsigned row = cube_row(self, at), goal = cube_row(self, to);
    const hop_id wrong = cube_column(self, at ^ to), below = (self->width >> row) - 1;
    const hop_port way = (row <= goal ? wrong <= below : (wrong & below) != 0) ? DOWN : UP;
    return way | ((wrong & cube_level_bit(self, level_of(self, at, way))) != 0);
}

/* A path reaches every level whose bit is wrong, and passes the rows beyond its ends twice. */
static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const cube *const self = data;
    const uint64_t top = cube_row(self, hop_min(one, other));
    const uint64_t bottom = cube_row(self, hop_max(one, other));
    const hop_id wrong = cube_column(self, one ^ other);
    const uint64_t highest = wrong ? hop_min(top, self->bits - 1 - hop_floor_log2(wrong)) : top;
    const uint64_t lowest = wrong ? hop_max(bottom, self->bits - hop_lowest_bit(wrong)) : bottom;
    return 2 * (lowest - highest) - (bottom - top);
}

static void known_measures(const void *data, hop_formulas *known)
{
    const unsigned bits = cube_dimension(data);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 2;
    known->max_degree = bits > 1 ? 4 : 2;
    known->diameter = 2 * bits;
}

static hop_column_map map_of(const void *data, unsigned row)
{
    return (hop_column_map){.base = row * cube_width(data)};
}

static const hop_normal_host host = {
    .style = HOP_CROSS_ON_THE_WAY, .dimension = cube_dimension, .map = map_of};

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .normal = &host,
    .distance = distance,
    .period = cube_width,
};

HOP_BUILTIN const hop_family butterfly_family = {
    .size = sizeof(hop_family),
    .name = "butterfly",
    .parameters = "D",
    .summary = "D+1 rows of 2^D columns; the cross edges below row r flip bit D-1-r",
    .numbering = "Node row*2^D + column. " PORT_ORDER,
    .example = "butterfly:3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = cube_row_position,
    .label = cube_row_label,
    .extras = &extras,
};

static hop_status create_wrapped(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(create_rows(spec, 1, shape));
    const cube *const self = shape->data;
    shape->nodes -= self->width;
    if (self->bits < 3)
        shape->edges = self->bits == 1 ? 1 : 12;
    return HOP_OK;
}

/* With one or two rows, some ports would repeat a lower port's edge. */
static hop_port wrapped_port(const cube *self, hop_port port)
{
    if (self->bits > 2)
        return port;
    return self->bits == 1 ? CROSS : port == UP ? DOWN : port;
}

static unsigned wrapped_level(const cube *self, hop_id node, hop_port port)
{
    return (unsigned)hop_min(level_of(self, node, port), self->bits - 1);
}

static hop_id wrapped_neighbor(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    if (wrapped_port(self, port) != port)
        return HOP_NO_NODE;
    const unsigned level = wrapped_level(self, node, port);
    const hop_id row = port & UP ? level : level + 1 < self->bits ? level + 1 : 0;
    return (row << self->bits | cube_column(self, node)) ^
           (port & CROSS ? cube_level_bit(self, level) : 0);
}

static hop_port wrapped_return_port(const void *data, hop_id node, hop_port port)
{
    (void)node;
    return wrapped_port(data, port ^ UP);
}

static hop_port wrapped_route(const void *data, hop_id at, hop_id to)
{
    const cube *const self = data;
    const hop_port way = cube_cycle_walk(self, at, to, 1).goes_on ? DOWN : UP;
    const bool cross = (at ^ to) & cube_level_bit(self, wrapped_level(self, at, way));
    return wrapped_port(self, way | cross);
}

static uint64_t wrapped_distance(const void *data, hop_id one, hop_id other)
{
    return cube_cycle_walk(data, one, other, 1).length;
}

static void wrapped_measures(const void *data, hop_formulas *known)
{
    const cube *const self = data;
    known->min_degree = known->max_degree = self->bits > 2 ? 4 : 2 * self->bits - 1;
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->diameter = 3 * self->bits / 2;
    known->bisection = self->bits > 1 ? self->width : 1;
}

static hop_column_map wrapped_map(const void *data, unsigned row)
{
    return map_of(data, row % cube_dimension(data));
}

static const hop_normal_host wrapped_host = {
    .style = HOP_CROSS_ON_THE_WAY, .cyclic = true, .dimension = cube_dimension, .map = wrapped_map};

static const hop_family_extras wrapped_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = wrapped_measures,
    .normal = &wrapped_host,
    .distance = wrapped_distance,
    .period = cube_width,
};

HOP_BUILTIN const hop_family wrapped_butterfly_family = {
    .size = sizeof(hop_family),
    .name = "wrapped-butterfly",
    .parameters = "D",
    .summary = "a butterfly whose last row is its first: D rows of 2^D columns",
    .numbering = "Node row*2^D + column. " PORT_ORDER,
    .example = "wrapped-butterfly:3",
    .create = create_wrapped,
    .neighbor = wrapped_neighbor,
    .return_port = wrapped_return_port,
    .route = wrapped_route,
    .position = cube_row_position,
    .label = cube_row_label,
    .extras = &wrapped_extras,
};

static hop_status create_benes(const hop_spec *spec, hop_shape *shape)
{
    return create_rows(spec, 2, shape);
}

static hop_id benes_bit(const cube *self, unsigned level)
{
    return level < self->bits ? cube_level_bit(self, level) : hop_power_of_2(level - self->bits);
}

static hop_id benes_neighbor(const void *data, hop_id node, hop_port port)
{
    const cube *const self = data;
    const unsigned level = level_of(self, node, port);
    return level < 2 * self->bits ? across(self, node, port, benes_bit(self, level)) : HOP_NO_NODE;
}

/* The length of a walk over the rows that also reaches the rows `top` and `bottom`. */
static unsigned walk_length(unsigned from, unsigned to, unsigned top, unsigned bottom)
{
    const uint64_t low = hop_min(from, to), high = hop_max(from, to);
    return (unsigned)(2 * (hop_max(high, bottom) - hop_min(low, top)) - (high - low));
}

/* Bit b has a level in each half, D-1-b and D+b. Rows that hold both the highest and the lowest
 * wrong bit's level in one half hold all the others, and rows that span the middle hold them too,
 * so one half always suffices. */
static uint64_t benes_distance(const void *data, hop_id at, hop_id to)
{
    const cube *const self = data;
    const unsigned row = cube_row(self, at), goal = cube_row(self, to), middle = self->bits;
    const hop_id wrong = cube_column(self, at ^ to);
    if (!wrong)
        return walk_length(row, goal, row, row);
    const unsigned near = hop_lowest_bit(wrong), far = hop_floor_log2(wrong) + 1;
    return hop_min(walk_length(row, goal, middle - far, middle - near),
                   walk_length(row, goal, middle + near, middle + far));
}

static hop_port benes_route(const void *data, hop_id at, hop_id to)
{
    const cube *const self = data;
    hop_port ports[2];
    uint64_t distances[2];
    for (unsigned up = 0; up < 2; up++) {
        const unsigned level = level_of(self, at, up * UP);
        const bool exists = level < 2 * self->bits;
        ports[up] = up * UP | (exists && (at ^ to) & benes_bit(self, level));
        distances[up] =
            exists ? benes_distance(self, benes_neighbor(self, at, ports[up]), to) : HOP_UNKNOWN;
    }
    return ports[distances[1] < distances[0]];
}

static void benes_measures(const void *data, hop_formulas *known)
{
    const cube *const self = data;
    known_measures(data, known);
    known->max_degree = 4;
    known->switched_ports = self->width;
    known->switches = self->width * self->bits - self->width / 2;
}

static const hop_family_extras benes_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = benes_measures,
    .distance = benes_distance,
    .period = cube_width,
};

HOP_BUILTIN const hop_family benes_family = {
    .size = sizeof(hop_family),
    .name = "benes",
    .parameters = "D",
    .summary = "two butterflies back to back: 2D+1 rows, from 2^D inputs to 2^D outputs",
    .numbering = "Node row*2^D + column. " PORT_ORDER
                 " The cross edges below row r flip bit D-1-r, and from row D on bit r-D.",
    .example = "benes:3",
    .create = create_benes,
    .neighbor = benes_neighbor,
    .return_port = return_port,
    .route = benes_route,
    .position = cube_row_position,
    .label = cube_row_label,
    .extras = &benes_extras,
};
