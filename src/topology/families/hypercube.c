#include <math.h>

#include "topology/families/cube.h"
#include "topology/families/plane.h"

enum { MOST_DIMENSIONS = 57 }; /* the edges still fit a signed 64-bit count */

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 0, MOST_DIMENSIONS, shape));
    const cube *const self = shape->data;
    shape->edges = self->bits * self->width / 2;
    shape->ports = self->bits;
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    (void)data;
    return node ^ hop_power_of_2(port);
}

/* Bit-fixing, from the highest bit. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    return hop_floor_log2(at ^ to);
}

HOP_CPU_DISPATCH static void route_many(const void *data, const hop_route_batch *batch)
{
    (void)data;
    const uint32_t *restrict const at = batch->at, *restrict const to = batch->to;
    hop_port *restrict const ports = batch->ports, *restrict const back = batch->return_ports;
    uint32_t *restrict const next = batch->next;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const hop_port port = 31 - (hop_port)__builtin_clz(at[i] ^ to[i]);
        ports[i] = back[i] = port;
        next[i] = at[i] ^ UINT32_C(1) << port;
    }
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    (void)data;
    return hop_count_ones(one ^ other);
}

static void known_measures(const void *data, hop_formulas *known)
{
    const unsigned bits = cube_dimension(data);
    const double nodes = ldexp(1, (int)bits);
    known->min_degree = known->max_degree = known->diameter = bits;
    known->vertex_connectivity = known->edge_connectivity = bits;
    known->bisection = hop_power_of_2(bits) / 2;
    known->mean_distance = bits > 0 ? bits * nodes / 2 / (nodes - 1) : 0;
}

/* The ids below `end` that have this bit clear. */
static uint64_t clear_below(hop_id end, hop_id bit)
{
    return end / (2 * bit) * bit + hop_min(end % (2 * bit), bit);
}

static uint64_t edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    const hop_id_range low = one.first < other.first ? one : other;
    const hop_id_range high = one.first < other.first ? other : one;
    uint64_t edges = 0;
    for (hop_id bit = 1; bit < hop_power_of_2(cube_dimension(data)) && bit < high.end; bit *= 2) {
        const hop_id first = hop_max(low.first + bit, high.first) - bit;
        const hop_id end = hop_min(low.end, high.end - bit);
        if (first < end)
            edges += clear_below(end, bit) - clear_below(first, bit);
    }
    return edges;
}

static hop_column_map map_of(const void *data, unsigned row)
{
    (void)data, (void)row;
    return (hop_column_map){0};
}

static void position(const void *data, hop_id node, double xy[2])
{
    lattice_position(NULL, cube_dimension(data), node, xy);
}

static const hop_normal_host host = {
    .style = HOP_CROSS_ANY_BIT, .dimension = cube_dimension, .map = map_of};

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .same_return_port = true,
    .formulas = known_measures,
    .normal = &host,
    .route_many = route_many,
    .distance = distance,
    .edges_between = edges_between,
};

HOP_BUILTIN const hop_family hypercube_family = {
    .size = sizeof(hop_family),
    .name = "hypercube",
    .parameters = "D",
    .summary = "2^D nodes, joined where their ids differ in one bit",
    .numbering = "Port b flips bit b.",
    .example = "hypercube:4",
    .create = create,
    .neighbor = neighbor,
    .route = route,
    .position = position,
    .label = cube_label,
    .extras = &extras,
};
