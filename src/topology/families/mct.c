/* Mesh-connected trees, and the multi-mesh of trees that is made of them. */
#include <inttypes.h>
#include <stdio.h>

#include "topology/families/heap.h"
#include "topology/families/sizes.h"

enum { PORTS = 2 * HEAP_PORTS };

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 2, INT32_MAX, shape));
    const hop_id side = side_of(shape->data);
    shape->nodes = side * side;
    shape->edges = 2 * side * (side - 1);
    shape->ports = PORTS;
    return HOP_OK;
}

/* The label that a port changes: x for the first three, y for the others. */
static hop_id label_at(hop_id side, hop_id node, hop_port port)
{
    return (port < HEAP_PORTS ? node / side : node % side) + 1;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data), at = label_at(side, node, port);
    const hop_id next = heap_step(side, at, port % HEAP_PORTS);
    return next ? node + (next - at) * (port < HEAP_PORTS ? side : 1) : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const hop_port in_tree = port % HEAP_PORTS;
    return port - in_tree + heap_return_port(label_at(side_of(data), node, port), in_tree);
}

/* The tree of x first, then that of y. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    const hop_id side = side_of(data);
    if (at / side != to / side)
        return heap_route(at / side + 1, to / side + 1);
    return HEAP_PORTS + heap_route(at % side + 1, to % side + 1);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const hop_id side = side_of(data);
    return heap_distance(one / side + 1, other / side + 1) +
           heap_distance(one % side + 1, other % side + 1);
}

static void known_measures(const void *data, hop_formulas *known)
{
    const double side = (double)side_of(data);
    heap_measures(side_of(data), known);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 2;
    known->max_degree *= 2;
    known->diameter *= 2;
    known->mean_distance *= 2 * side / (side + 1);
}

/* The first row and the first column. */
static hop_id root(const void *data, hop_id index)
{
    const hop_id side = side_of(data);
    return index < side ? index : index < 2 * side - 1 ? (index - side + 1) * side : HOP_NO_NODE;
}

/* Whole rows, by the subtrees of x. */
static int part(const void *data, hop_id node, int parts)
{
    return heap_part(node / side_of(data) + 1, parts);
}

static hop_id part_below(const void *data, int own, int parts, hop_id node)
{
    const hop_id side = side_of(data);
    return heap_part_below(own, parts, node / side + 1) * side +
           (part(data, node, parts) == own ? node % side : 0);
}

static double depth_shift(hop_id side)
{
    return side > 3 ? 0.4 : 0;
}

static double tree_pitch(hop_id side)
{
    return 1 + depth_shift(side) * hop_floor_log2(side);
}

/* Each tree in order, with its depth as a slight shift across. */
static void position(const void *data, hop_id node, double xy[2])
{
    const hop_id side = side_of(data), labels[] = {node % side + 1, node / side + 1};
    const double shift = depth_shift(side), pitch = tree_pitch(side);
    for (unsigned i = 0; i < 2; i++)
        xy[i] = pitch * (double)heap_in_order(side, labels[i]) + shift * hop_floor_log2(labels[!i]);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const hop_id side = side_of(data);
    snprintf(text, size, "(%" PRIu64 ",%" PRIu64 ")", node / side + 1, node % side + 1);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
    .root = root,
    .part = part,
    .part_below = part_below,
    .describe = describe_side,
};

HOP_BUILTIN const hop_family mct_family = {
    .size = sizeof(hop_family),
    .name = "mct",
    .parameters = "N",
    .summary = "mesh-connected trees: NxN nodes, whose rows and columns are binary trees",
    .numbering = "Node (x-1)*N + y-1, for the heap labels x and y from 1. Ports: 0 parent, 1 and 2 "
                 "children in x; 3, 4 and 5 in y.",
    .example = "mct:3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};

enum { ALONG_ROW = PORTS, ALONG_COLUMN, MMT_PORTS };
enum { MOST_MMT_SIDE = 1 << 15 };

/* Node (x,y) of the block (a,b). */
typedef struct mmt_place {
    hop_id a, b, x, y;
} mmt_place;

static mmt_place mmt_place_of(hop_id side, hop_id node)
{
    const hop_id block = node / (side * side), inside = node % (side * side);
    return (mmt_place){block / side, block % side, inside / side, inside % side};
}

/* In a small tree the first and last labels are neighbours already. */
static bool ends_are_joined(hop_id side)
{
    return side <= 3;
}

static hop_status create_mmt(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 2, MOST_MMT_SIDE, shape));
    const hop_id side = side_of(shape->data), blocks = side * side;
    shape->nodes = blocks * blocks;
    shape->edges = 2 * shape->nodes - (ends_are_joined(side) ? 2 * blocks : 0);
    shape->ports = MMT_PORTS;
    return HOP_OK;
}

static hop_id mmt_neighbor(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data), last = side - 1, inside = node % (side * side);
    if (port < PORTS) {
        const hop_id next = neighbor(data, inside, port);
        return next == HOP_NO_NODE ? next : node - inside + next;
    }
    const mmt_place at = mmt_place_of(side, node);
    const hop_id border = port == ALONG_ROW ? at.y : at.x;
    const mmt_place to = port == ALONG_ROW ? (mmt_place){at.a, at.x, at.b, last - at.y}
                                           : (mmt_place){at.y, at.b, last - at.x, at.a};
    if ((border != 0 && border != last) || (ends_are_joined(side) && to.a == at.a && to.b == at.b))
        return HOP_NO_NODE;
    return ((to.a * side + to.b) * side + to.x) * side + to.y;
}

static hop_port mmt_return_port(const void *data, hop_id node, hop_port port)
{
    return port < PORTS ? return_port(data, node % (side_of(data) * side_of(data)), port) : port;
}

static hop_link_class mmt_link_class(const void *data, hop_id node, hop_port port)
{
    (void)data, (void)node;
    return port < PORTS ? HOP_INTRA : HOP_INTER;
}

static void mmt_measures(const void *data, hop_formulas *known)
{
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 2;
    known->max_degree = side_of(data) > 2 ? 6 : 4;
}

static void mmt_position(const void *data, hop_id node, double xy[2])
{
    const hop_id side = side_of(data);
    const mmt_place at = mmt_place_of(side, node);
    const double pitch = (double)side * tree_pitch(side) + 1;
    position(data, at.x * side + at.y, xy);
    xy[0] += (double)at.b * pitch;
    xy[1] += (double)at.a * pitch;
}

static void mmt_label(const void *data, hop_id node, char *text, size_t size)
{
    const mmt_place at = mmt_place_of(side_of(data), node);
    snprintf(text, size, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", at.a, at.b, at.x,
             at.y);
}

static const hop_family_extras mmt_extras = {
    .connected = true,
    .formulas = mmt_measures,
    .describe = describe_side,
};

HOP_BUILTIN const hop_family mmt_family = {
    .size = sizeof(hop_family),
    .name = "mmt",
    .parameters = "N",
    .summary = "multi-mesh of trees, a reconstruction: NxN blocks of mct:N, joined at the borders",
    .numbering = "Node ((a*N + b)*N + x)*N + y, all from 0. Ports 0 to 5 are mct's; port 6 joins "
                 "(a,b,x,0) and (a,x,b,N-1), port 7 (a,b,0,y) and (y,b,N-1,a) (inter).",
    .example = "mmt:3",
    .create = create_mmt,
    .neighbor = mmt_neighbor,
    .return_port = mmt_return_port,
    .link_class = mmt_link_class,
    .position = mmt_position,
    .label = mmt_label,
    .extras = &mmt_extras,
};
