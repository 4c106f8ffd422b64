/* The complete binary tree, and the one with two roots. */
#include "topology/families/cube.h"
#include "topology/families/heap.h"

enum { MOST_LEVELS = 62 };

#define PORT_ORDER "Ports: 0 parent, 1 left child, 2 right child."

static hop_status create_double_rooted(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 1, MOST_LEVELS, shape));
    shape->edges = shape->nodes - 1;
    shape->ports = HEAP_PORTS;
    return HOP_OK;
}

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(create_double_rooted(spec, shape));
    shape->nodes--;
    shape->edges--;
    return HOP_OK;
}

static hop_id last_label(const void *data)
{
    return ((const cube *)data)->width - 1;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    return heap_step(last_label(data), node + 1, port) - 1; /* none becomes HOP_NO_NODE */
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    (void)data;
    return heap_return_port(node + 1, port);
}

static hop_port route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    return heap_route(at + 1, to + 1);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    (void)data;
    return heap_distance(one + 1, other + 1);
}

static void known_measures(const void *data, hop_formulas *known)
{
    if (last_label(data) == 1)
        return;
    heap_measures(last_label(data), known);
    known->bisection = 1;
}

static int part(const void *data, hop_id node, int parts)
{
    (void)data;
    return heap_part(node + 1, parts);
}

static hop_id part_below(const void *data, int part, int parts, hop_id node)
{
    (void)data;
    return heap_part_below(part, parts, node + 1);
}

static void position(const void *data, hop_id node, double xy[2])
{
    const cube *const self = data;
    const double leaves = (double)self->width / 2;
    xy[0] = heap_across(node + 1) * leaves;
    xy[1] = hop_floor_log2(node + 1) * (0.8 + leaves / (4 * self->bits));
}

/* The H-tree. Wires down from an odd height run across, the others up and down, and they double
 * in length every two levels. */
static hop_point chip_size(const void *data)
{
    const unsigned levels = cube_dimension(data);
    return (hop_point){hop_power_of_2(levels / 2 + 1) - 1, hop_power_of_2((levels + 1) / 2) - 1};
}

static hop_point chip_place(const void *data, hop_id node)
{
    hop_point at = {chip_size(data).x / 2, chip_size(data).y / 2};
    unsigned height = cube_dimension(data) - hop_floor_log2(node + 1); /* of its parent */
    for (hop_id label = node + 1; label > 1; label /= 2, height++) {
        const uint64_t length = hop_power_of_2((height - 1) / 2);
        *(height % 2 ? &at.x : &at.y) += label % 2 ? length : -length;
    }
    return at;
}

static const hop_vlsi_layout layout = {.size = chip_size, .place = chip_place};

static hop_id root(const void *data, hop_id index)
{
    (void)data;
    return index == 0 ? 0 : HOP_NO_NODE;
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
    .layout = &layout,
    .root = root,
    .part = part,
    .part_below = part_below,
};

HOP_BUILTIN const hop_family tree_family = {
    .size = sizeof(hop_family),
    .name = "tree",
    .parameters = "L",
    .summary = "the complete binary tree of L levels: 2^L-1 nodes",
    .numbering = "Node i has the parent (i-1)/2. " PORT_ORDER,
    .example = "tree:4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .extras = &extras,
};

/* From 2 on, a node is its own label; the heap's root is split into 0 and 1. */
enum { ROOTS = 2 };

static hop_id double_neighbor(const void *data, hop_id node, hop_port port)
{
    if (port == HEAP_PARENT)
        return node < ROOTS ? node ^ 1 : node < 2 * ROOTS ? node - ROOTS : node / 2;
    const hop_id child = node >= ROOTS       ? 2 * node + port - HEAP_LEFT
                         : port == HEAP_LEFT ? node + ROOTS
                                             : HOP_NO_NODE;
    return child <= last_label(data) ? child : HOP_NO_NODE;
}

static hop_port double_return_port(const void *data, hop_id node, hop_port port)
{
    (void)data;
    if (port != HEAP_PARENT || node >= 2 * ROOTS)
        return heap_return_port(node, port);
    return node < ROOTS ? HEAP_PARENT : HEAP_LEFT;
}

static hop_port double_route(const void *data, hop_id at, hop_id to)
{
    (void)data;
    if (at >= ROOTS)
        return heap_route(at, to);
    return to >= ROOTS && heap_route(1, to) == HEAP_LEFT + at ? HEAP_LEFT : HEAP_PARENT;
}

static void double_measures(const void *data, hop_formulas *known)
{
    const unsigned levels = cube_dimension(data);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = hop_min(levels, 3);
    known->diameter = 2 * levels - 1;
    known->bisection = 1;
}

static int double_part(const void *data, hop_id node, int parts)
{
    (void)data;
    return heap_part(node < ROOTS ? node + ROOTS : node, parts);
}

static hop_id double_part_below(const void *data, int part, int parts, hop_id node)
{
    hop_id count =
        heap_part_below(part, parts, hop_max(node, ROOTS)) - (heap_part(1, parts) == part);
    for (hop_id each = 0; each < hop_min(node, ROOTS); each++)
        count += double_part(data, each, parts) == part;
    return count;
}

static void double_position(const void *data, hop_id node, double xy[2])
{
    position(data, (node < ROOTS ? node + ROOTS : node) - 1, xy);
    if (node < ROOTS)
        xy[1] = 0;
}

static const hop_family_extras double_extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = double_measures,
    .part = double_part,
    .part_below = double_part_below,
};

HOP_BUILTIN const hop_family double_rooted_tree_family = {
    .size = sizeof(hop_family),
    .name = "double-rooted-tree",
    .parameters = "L",
    .summary = "a tree of L levels whose root is two joined nodes: 2^L nodes",
    .numbering = "The roots 0 and 1 are each other's parent, and have the left children 2 and 3. "
                 "Any other node i has the parent i/2. " PORT_ORDER,
    .example = "double-rooted-tree:4",
    .create = create_double_rooted,
    .neighbor = double_neighbor,
    .return_port = double_return_port,
    .route = double_route,
    .position = double_position,
    .extras = &double_extras,
};
