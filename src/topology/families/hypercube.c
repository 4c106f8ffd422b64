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

HOP_CPU_DISPATCH static uint64_t distance(const void *data, hop_id one, hop_id other)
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

/* On the chip, the low half of a node's bits gives its place in a row, and the high half the row.
 * So each row and each column is a subcube, with a channel of tracks before it. Its bits are taken
 * in pairs, after the lowest if their number is odd. A pair makes cycles of four nodes, which lie
 * in the order of the Gray code and need two tracks each. */
static uint64_t tracks(unsigned bits)
{
    return hop_power_of_2(bits + 1) / 3;
}

static hop_id place_in_line(hop_id subcube, unsigned bits)
{
    return subcube ^ (subcube >> 1 & UINT64_C(0x5555555555555555) << bits % 2);
}

static unsigned row_bits(const void *data)
{
    return (cube_dimension(data) + 1) / 2;
}

static unsigned column_bits(const void *data)
{
    return cube_dimension(data) / 2;
}

/* A pin for each wire: those of its row along the top, those of its column down the left. */
static hop_point node_size(const void *data)
{
    return (hop_point){hop_max(row_bits(data), 1), hop_max(column_bits(data), 1)};
}

static hop_point cell_size(const void *data)
{
    return (hop_point){tracks(column_bits(data)) + node_size(data).x,
                       tracks(row_bits(data)) + node_size(data).y};
}

static hop_point chip_size(const void *data)
{
    return (hop_point){cell_size(data).x << row_bits(data), cell_size(data).y << column_bits(data)};
}

static hop_point cell_of(const void *data, hop_id node)
{
    const unsigned bits = row_bits(data);
    return (hop_point){place_in_line(node & (hop_power_of_2(bits) - 1), bits),
                       place_in_line(node >> bits, column_bits(data))};
}

static hop_point chip_place(const void *data, hop_id node)
{
    const hop_point cell = cell_of(data, node), size = cell_size(data), own = node_size(data);
    return (hop_point){(cell.x + 1) * size.x - own.x, (cell.y + 1) * size.y - own.y};
}

typedef struct channel_wire {
    uint64_t from_pin, to_pin, track; /* the last counts from 1, away from the nodes */
} channel_wire;

/* Between two places of a line. An edge leaves by the later pin of its pair if it goes on round
 * its cycle, so those that share a track do not overlap. */
static channel_wire wire_in_line(unsigned bits, hop_id from, hop_id to)
{
    const unsigned top = hop_floor_log2(from ^ to);
    if (top < bits % 2)
        return (channel_wire){.track = 1};
    const unsigned pair = top - (top - bits % 2) % 2;
    const hop_id one = from >> pair & 3, other = to >> pair & 3;
    const bool goes_on = other == (one + 1) % 4, closes = one + other == 3 && one * other == 0;
    return (channel_wire){pair + goes_on, pair + !goes_on,
                          tracks(pair) + 2 * (from & (hop_power_of_2(pair) - 1)) + closes + 1};
}

static hop_wire wire(const void *data, hop_id node, hop_port port)
{
    const hop_id next = neighbor(data, node, port);
    const hop_point one = cell_of(data, node), other = cell_of(data, next);
    hop_point from = chip_place(data, node), to = chip_place(data, next);
    if (port < row_bits(data)) {
        const channel_wire way = wire_in_line(row_bits(data), one.x, other.x);
        from.x += way.from_pin, to.x += way.to_pin;
        return (hop_wire){{from, {from.x, from.y - way.track}, {to.x, to.y - way.track}, to}};
    }
    const channel_wire way = wire_in_line(column_bits(data), one.y, other.y);
    from.y += way.from_pin, to.y += way.to_pin;
    return (hop_wire){{from, {from.x - way.track, from.y}, {to.x - way.track, to.y}, to}};
}

static const hop_vlsi_layout layout = {chip_size, chip_place, node_size, wire};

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
    .layout = &layout,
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
