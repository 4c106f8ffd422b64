/* The line and the ring. */
#include <hopstep/bits.h>

#include "topology/families/axis.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"

static hop_status create_line(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 1, MOST_NODES, shape));
    shape->nodes = side_of(shape->data);
    shape->edges = shape->nodes - 1;
    shape->ports = AXIS_PORTS;
    return HOP_OK;
}

static void describe(const void *data, hop_facts *facts)
{
    facts->sides = data;
    facts->side_count = 1;
}

static hop_id line_neighbor(const void *data, hop_id node, hop_port port)
{
    return line_step(side_of(data), node, port);
}

static hop_port line_return_port(const void *data, hop_id node, hop_port port)
{
    (void)data, (void)node;
    return port ^ 1;
}

static hop_port line_route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    return to > at ? AXIS_UP : AXIS_DOWN;
}

static uint64_t line_distance(const void *data, hop_id one, hop_id other)
{
    return axis_distance(side_of(data), false, one, other);
}

static void line_measures(const void *data, hop_formulas *known)
{
    grid_measures(data, 1, false, known);
}

static uint64_t line_edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    (void)data;
    return one.first < one.end && other.first < other.end &&
           (one.end == other.first || other.end == one.first);
}

static void line_position(const void *data, hop_id node, double xy[2])
{
    (void)data;
    xy[0] = (double)node;
    xy[1] = 0;
}

static const hop_family_extras line_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = line_measures,
    .distance = line_distance,
    .edges_between = line_edges_between,
    .describe = describe,
};

HOP_BUILTIN const hop_family line_family = {
    .size = sizeof(hop_family),
    .name = "line",
    .parameters = "N",
    .summary = "N nodes in a row",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "line:8",
    .create = create_line,
    .neighbor = line_neighbor,
    .return_port = line_return_port,
    .route = line_route,
    .position = line_position,
    .extras = &line_extras,
};

static hop_status create_ring(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(create_line(spec, shape));
    shape->edges += shape->nodes > 2;
    return HOP_OK;
}

static hop_id ring_neighbor(const void *data, hop_id node, hop_port port)
{
    return ring_step(side_of(data), node, port);
}

static hop_port ring_return_port(const void *data, hop_id node, hop_port port)
{
    (void)node;
    return port ^ (side_of(data) > 2);
}

static hop_port ring_route(const void *data, hop_id at, hop_id to)
{
    return ring_way(side_of(data), at, to);
}

static uint64_t ring_distance(const void *data, hop_id one, hop_id other)
{
    return axis_distance(side_of(data), true, one, other);
}

static void ring_measures(const void *data, hop_formulas *known)
{
    grid_measures(data, 1, true, known);
}

static uint64_t ring_edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    const bool hold_both_ends = one.first < one.end && other.first < other.end &&
                                hop_min(one.first, other.first) == 0 &&
                                hop_max(one.end, other.end) == side_of(data);
    return line_edges_between(data, one, other) + (hold_both_ends && side_of(data) > 2);
}

static void ring_position(const void *data, hop_id node, double xy[2])
{
    circle_position(node, side_of(data), 1, xy);
}

static const hop_family_extras ring_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = ring_measures,
    .distance = ring_distance,
    .edges_between = ring_edges_between,
    .describe = describe,
};

HOP_BUILTIN const hop_family ring_family = {
    .size = sizeof(hop_family),
    .name = "ring",
    .parameters = "N",
    .summary = "N nodes in a cycle",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "ring:8",
    .create = create_ring,
    .neighbor = ring_neighbor,
    .return_port = ring_return_port,
    .route = ring_route,
    .position = ring_position,
    .extras = &ring_extras,
};
