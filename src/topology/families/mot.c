/* Leighton's mesh of trees. A node is a pair of labels in a heap with n leaves, of which at least
 * one is a leaf: row r's tree is (n+r, any), and column c's is (any, n+c). */
#include <inttypes.h>
#include <stdio.h>

#include "topology/families/heap.h"
#include "topology/families/sizes.h"

enum { MOST_SIDE = 1 << 30 };
enum { ROW, COLUMN };

typedef struct place {
    hop_id label[2]; /* the one that names the row, and the one that names the column */
} place;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_binary_side(spec, MOST_SIDE, shape));
    const hop_id side = side_of(shape->data);
    shape->nodes = 3 * side * side - 2 * side;
    shape->edges = 4 * side * (side - 1);
    shape->ports = HEAP_PORTS;
    return HOP_OK;
}

static place place_of(hop_id side, hop_id node)
{
    if (node < side * side)
        return (place){{side + (node >> hop_floor_log2(side)), side + (node & (side - 1))}};
    const hop_id inner = node - side * side, tree = inner / (side - 1);
    const hop_id label = inner % (side - 1) + 1;
    return tree < side ? (place){{side + tree, label}} : (place){{label, tree}};
}

static hop_id node_at(hop_id side, place at)
{
    const hop_id row = at.label[ROW], column = at.label[COLUMN];
    if (row < side)
        return side * side + column * (side - 1) + row - 1;
    if (column < side)
        return side * side + (row - side) * (side - 1) + column - 1;
    return (row - side) * side + column - side;
}

static bool is_leaf(hop_id side, place at)
{
    return at.label[ROW] >= side && at.label[COLUMN] >= side;
}

/* A port changes one of the labels, as one of a heap's ports would. */
typedef struct move {
    unsigned axis;
    hop_port port;
} move;

static move move_of(hop_id side, place at, hop_port port)
{
    if (is_leaf(side, at))
        return (move){port == 0 ? COLUMN : ROW, HEAP_PARENT};
    return (move){at.label[ROW] < side ? ROW : COLUMN, port};
}

static hop_port port_of(hop_id side, place at, move step)
{
    return is_leaf(side, at) ? step.axis == ROW : step.port;
}

static place after(hop_id side, place at, move step)
{
    at.label[step.axis] = heap_step(2 * side, at.label[step.axis], step.port);
    return at;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node), next = after(side, at, move_of(side, at, port));
    if (!next.label[ROW] || !next.label[COLUMN] || (port == HEAP_RIGHT && is_leaf(side, at)))
        return HOP_NO_NODE;
    return node_at(side, next);
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node);
    const move step = move_of(side, at, port);
    const move back = {step.axis, heap_return_port(at.label[step.axis], step.port)};
    return port_of(side, after(side, at, step), back);
}

/* A label can change only while the other is a leaf. */
static hop_port route(const void *data, hop_id from, hop_id to)
{
    const hop_id side = side_of(data);
    const place at = place_of(side, from), goal = place_of(side, to);
    for (unsigned axis = COLUMN + 1; axis-- > 0;) {
        const hop_id here = at.label[axis], there = goal.label[axis], other = at.label[!axis];
        if (here != there && other >= side && (there >= side || other == goal.label[!axis]))
            return port_of(side, at, (move){axis, heap_route(here, there)});
    }
    /* Between inner nodes of parallel trees: change over at a leaf below the deeper one. */
    const unsigned axis = move_of(side, at, HEAP_PARENT).axis,
                   depth = hop_floor_log2(at.label[axis]);
    if (depth < hop_floor_log2(goal.label[axis]))
        return heap_route(at.label[axis], goal.label[axis]);
    return HEAP_LEFT + (hop_port)(goal.label[!axis] >> depth & 1);
}

/* Between neighbouring leaves of the layout: room for a row's and a column's tracks. */
static uint64_t pitch(hop_id side)
{
    return 2 * hop_floor_log2(side) + 2;
}

static unsigned height(hop_id side, hop_id label)
{
    return hop_floor_log2(side) - hop_floor_log2(label);
}

static uint64_t wire_length(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node);
    const move step = move_of(side, at, port);
    const unsigned top = height(side, at.label[step.axis]) + (step.port == HEAP_PARENT);
    return (pitch(side) << top) / 4 + 1;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const hop_id side = side_of(data);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 2;
    known->max_degree = side > 2 ? 3 : 2;
    known->diameter = 4 * hop_floor_log2(side);
    known->bisection = side;
    known->layout_area = count_product(side * pitch(side), side * pitch(side));
}

/* Bands of rows, which cut only the tops of the columns' trees. */
static int part(const void *data, hop_id node, int parts)
{
    return heap_part(place_of(side_of(data), node).label[ROW], parts);
}

/* The layout whose wires are measured, at a smaller scale. */
static void position(const void *data, hop_id node, double xy[2])
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node);
    for (unsigned axis = ROW; axis <= COLUMN; axis++)
        xy[!axis] = 0.55 * (heap_across(at.label[axis]) * (double)(side * pitch(side)) +
                            height(side, at.label[!axis]));
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node);
    const hop_id row = at.label[ROW], column = at.label[COLUMN];
    if (row < side)
        snprintf(text, size, "c%" PRIu64 ".%" PRIu64, column - side, row);
    else if (column < side)
        snprintf(text, size, "r%" PRIu64 ".%" PRIu64, row - side, column);
    else
        snprintf(text, size, "(%" PRIu64 ",%" PRIu64 ")", row - side, column - side);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .wire_length = wire_length,
    .part = part,
    .describe = describe_side,
};

HOP_BUILTIN const hop_family mot_family = {
    .size = sizeof(hop_family),
    .name = "mot",
    .parameters = "N",
    .summary = "mesh of trees (orthogonal trees): a tree over each row and column of NxN leaves",
    .numbering = "Leaf r*N + c; then each row's N-1 inner nodes in heap order, then each column's. "
                 "A leaf's port 0 leads up its row's tree, port 1 up its column's. An inner node's "
                 "ports: 0 parent, 1 and 2 children.",
    .example = "mot:4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
