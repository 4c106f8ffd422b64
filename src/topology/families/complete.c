/* The complete graph, and the complete bipartite one: a crossbar. */
#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "topology/families/plane.h"
#include "topology/families/sizes.h"

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 1, INT32_MAX, shape));
    shape->nodes = side_of(shape->data);
    shape->edges = shape->nodes * (shape->nodes - 1) / 2;
    shape->ports = (hop_port)shape->nodes - 1;
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    (void)data;
    return index_past(node, port);
}

static hop_port route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    return (hop_port)index_without(at, to);
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    return route(data, index_past(node, port), node);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    (void)data;
    return one != other;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const hop_id nodes = side_of(data);
    known->min_degree = known->max_degree = nodes - 1;
    known->vertex_connectivity = known->edge_connectivity = nodes - 1;
    known->diameter = nodes > 1;
    known->mean_distance = nodes > 1;
    known->bisection = nodes * nodes / 4;
}

static uint64_t edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    (void)data;
    return (one.end - one.first) * (other.end - other.first);
}

static void position(const void *data, hop_id node, double xy[2])
{
    circle_position(node, side_of(data), 1.4, xy);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
    .edges_between = edges_between,
};

HOP_BUILTIN const hop_family complete_family = {
    .size = sizeof(hop_family),
    .name = "complete",
    .parameters = "N",
    .summary = "N nodes, each joined to all the others",
    .numbering = "The ports lead to the other nodes in ascending order.",
    .example = "complete:8",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .extras = &extras,
};

static hop_status create_crossbar(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 1, INT32_MAX, shape));
    const hop_id side = side_of(shape->data);
    shape->nodes = 2 * side;
    shape->edges = side * side;
    shape->ports = (hop_port)side;
    return HOP_OK;
}

static bool is_output(const void *data, hop_id node)
{
    return node >= side_of(data);
}

static hop_port place(const void *data, hop_id node)
{
    return (hop_port)(is_output(data, node) ? node - side_of(data) : node);
}

static hop_id crossbar_neighbor(const void *data, hop_id node, hop_port port)
{
    return is_output(data, node) ? port : side_of(data) + port;
}

static hop_port crossbar_return_port(const void *data, hop_id node, hop_port port)
{
    (void)port;
    return place(data, node);
}

/* Two nodes of one side meet at the sum of their places, which spreads the load evenly. */
static hop_port crossbar_route(const void *data, hop_id at, hop_id to)
{
    const bool same_side = is_output(data, at) == is_output(data, to);
    return same_side ? place(data, (hop_id)place(data, at) + place(data, to)) : place(data, to);
}

static void crossbar_measures(const void *data, hop_formulas *known)
{
    const hop_id side = side_of(data);
    known->min_degree = known->max_degree = side;
    known->vertex_connectivity = known->edge_connectivity = side;
    known->diameter = hop_min(side, 2);
    known->mean_distance = (double)(3 * side - 2) / (double)(2 * side - 1);
    known->bisection = hop_ceil_div(side * side, 2);
    known->switches = side * side;
    known->switched_ports = side;
}

static uint64_t inputs_in(const void *data, hop_id_range range)
{
    return hop_min(range.end, side_of(data)) - hop_min(range.first, side_of(data));
}

static uint64_t crossbar_edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    const uint64_t these = inputs_in(data, one), those = inputs_in(data, other);
    return these * (other.end - other.first - those) + those * (one.end - one.first - these);
}

static void crossbar_position(const void *data, hop_id node, double xy[2])
{
    xy[0] = place(data, node);
    xy[1] = is_output(data, node) ? 1 + (double)side_of(data) / 3 : 0;
}

static void crossbar_label(const void *data, hop_id node, char *text, size_t size)
{
    snprintf(text, size, "%s%" PRIu32, is_output(data, node) ? "out" : "in", place(data, node));
}

static const hop_family_extras crossbar_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = crossbar_measures,
    .edges_between = crossbar_edges_between,
    .period = side_of,
    .describe = describe_side,
};

HOP_BUILTIN const hop_family crossbar_family = {
    .size = sizeof(hop_family),
    .name = "crossbar",
    .parameters = "N",
    .summary = "N inputs, each joined to each of N outputs",
    .numbering = "Inputs 0..N-1, outputs N..2N-1. Port p leads to the other side's p-th node.",
    .example = "crossbar:4",
    .create = create_crossbar,
    .neighbor = crossbar_neighbor,
    .return_port = crossbar_return_port,
    .route = crossbar_route,
    .position = crossbar_position,
    .label = crossbar_label,
    .extras = &crossbar_extras,
};
