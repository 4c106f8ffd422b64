/* The optical multi-trees network. A leaf has no children, so those ports take its inter links. */
#include <inttypes.h>
#include <stdio.h>

#include "topology/families/heap.h"
#include "topology/families/sizes.h"

enum { MOST_SIDE = 1 << 20 };
enum { ALONG_ROW = HEAP_LEFT };

typedef struct place {
    hop_id row, column, label;
} place;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 2, MOST_SIDE, shape));
    const hop_id side = side_of(shape->data);
    if (!hop_is_power_of_2(side))
        return spec_refuse(spec, "N must be a power of 2 from 2 to %d", MOST_SIDE);
    shape->nodes = side * side * (2 * side - 1);
    shape->edges = 3 * side * side * (side - 1);
    shape->ports = HEAP_PORTS;
    return HOP_OK;
}

static place place_of(hop_id side, hop_id node)
{
    const hop_id tree = node / (2 * side - 1);
    return (place){tree >> hop_floor_log2(side), tree & (side - 1), node % (2 * side - 1) + 1};
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data);
    return port != HEAP_PARENT && place_of(side, node).label >= side ? HOP_INTER : HOP_INTRA;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const hop_id side = side_of(data), size = 2 * side - 1;
    const place at = place_of(side, node);
    if (port == HEAP_PARENT || at.label < side) {
        const hop_id next = heap_step(size, at.label, port);
        return next ? node - at.label + next : HOP_NO_NODE;
    }
    const hop_id leaf = at.label - side;
    const place to = port == ALONG_ROW ? (place){at.row, leaf, side + at.column}
                                       : (place){leaf, at.column, side + at.row};
    return to.label == at.label ? HOP_NO_NODE : (to.row * side + to.column) * size + to.label - 1;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    if (link_class(data, node, port) == HOP_INTER)
        return port;
    return heap_return_port(place_of(side_of(data), node).label, port);
}

static void known_measures(const void *data, hop_formulas *known)
{
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = 3;
    known->diameter = 6 * hop_floor_log2(side_of(data)) + 2;
}

static void position(const void *data, hop_id node, double xy[2])
{
    const hop_id side = side_of(data);
    const place at = place_of(side, node);
    xy[0] = (double)(at.column * (side + 1)) + heap_across(at.label) * (double)side;
    xy[1] = (double)(at.row * (hop_floor_log2(side) + 2) + hop_floor_log2(at.label));
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const place at = place_of(side_of(data), node);
    snprintf(text, size, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", at.row, at.column, at.label);
}

static const hop_family_extras extras = {
    .connected = true,
    .formulas = known_measures,
    .describe = describe_side,
};

HOP_BUILTIN const hop_family omult_family = {
    .size = sizeof(hop_family),
    .name = "omult",
    .parameters = "N",
    .summary = "optical multi-trees: NxN binary trees of N leaves, joined at the leaves",
    .numbering = "Node (i*N + j)*(2N-1) + x-1, for the heap label x of tree (i,j). Ports: 0 "
                 "parent, 1 and 2 children. From the leaf (i,j,l), port 1 leads to (i,l,j) and "
                 "port 2 to (l,j,i) (inter).",
    .example = "omult:4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .link_class = link_class,
    .position = position,
    .label = label,
    .extras = &extras,
};
