/* Leighton's mesh of trees: a binary tree over every line of a grid of leaves. Axis 0 is the
 * coordinate that counts fastest. A node has a label in a heap with n leaves on each axis, and on
 * all but at most one that is a leaf's. */
#include <inttypes.h>
#include <stdio.h>

#include "topology/families/heap.h"
#include "topology/families/sizes.h"

enum { MOST_SIDE = 1 << 30, NO_AXIS = MOST_SIDES };

typedef struct mot {
    hop_id side; /* first, for side_of */
    unsigned bits, axes;
    hop_id leaves, lines; /* the latter along one axis */
} mot;

typedef struct place {
    hop_id leaf;   /* itself, or the first of its tree */
    unsigned axis; /* of its tree; NO_AXIS for a leaf */
    hop_id label;  /* in that tree */
} place;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    hop_id sides[MOST_SIDES] = {0};
    const unsigned count = spec_read_sizes(spec, sides, MOST_SIDES);
    const hop_id side = sides[0];
    bool valid = count > 0 && side >= 2 && side <= MOST_SIDE && hop_is_power_of_2(side);
    for (unsigned axis = 1; axis < count; axis++)
        valid &= sides[axis] == side;
    if (!valid)
        return spec_refuse(spec, "N must be a power of 2 from 2 to %d, and the same on all sides",
                           MOST_SIDE);
    mot *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (mot){side, hop_floor_log2(side), (unsigned)hop_max(count, 2), .lines = 1};
    for (unsigned axis = 1; axis < self->axes; axis++)
        self->lines = count_product(self->lines, side);
    self->leaves = count_product(self->lines, side);
    const hop_id inner = count_product(self->lines, self->axes * (side - 1));
    *shape = (hop_shape){self, count_sum(self->leaves, inner), count_product(inner, 2),
                         (hop_port)hop_max(self->axes, HEAP_PORTS)};
    return HOP_OK;
}

/* A leaf's id without one coordinate numbers the lines along that axis. */
static hop_id line_of(const mot *self, hop_id leaf, unsigned axis)
{
    const unsigned shift = axis * self->bits;
    return leaf >> shift >> self->bits << shift | (leaf & (hop_power_of_2(shift) - 1));
}

static place place_of(const mot *self, hop_id node)
{
    if (node < self->leaves)
        return (place){node, NO_AXIS, 0};
    const hop_id inner = node - self->leaves, tree = inner / (self->side - 1);
    const unsigned axis = (unsigned)(tree >> (self->axes - 1) * self->bits);
    const hop_id line = tree & (self->lines - 1);
    const hop_id low = line & (hop_power_of_2(axis * self->bits) - 1);
    return (place){(line - low) << self->bits | low, axis, inner % (self->side - 1) + 1};
}

static hop_id label_on(const mot *self, place at, unsigned axis)
{
    return axis == at.axis ? at.label
                           : self->side + (at.leaf >> axis * self->bits & (self->side - 1));
}

/* A port changes the label on one axis, as one of a heap's ports would. */
typedef struct move {
    unsigned axis;
    hop_port port;
} move;

static move move_of(place at, hop_port port)
{
    return at.axis == NO_AXIS ? (move){port, HEAP_PARENT} : (move){at.axis, port};
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const mot *const self = data;
    const place at = place_of(self, node);
    const move step = move_of(at, port);
    if (step.axis >= self->axes || step.port >= HEAP_PORTS)
        return HOP_NO_NODE;
    const hop_id label = heap_step(2 * self->side, label_on(self, at, step.axis), step.port);
    if (label >= self->side)
        return at.leaf + ((label - self->side) << step.axis * self->bits);
    const hop_id tree = step.axis * self->lines + line_of(self, at.leaf, step.axis);
    return label ? self->leaves + tree * (self->side - 1) + label - 1 : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const mot *const self = data;
    const place at = place_of(self, node);
    const move step = move_of(at, port);
    const hop_id label = label_on(self, at, step.axis);
    return step.port != HEAP_PARENT && 2 * label >= self->side ? step.axis
                                                               : heap_return_port(label, step.port);
}

/* A label can change only while the others are leaves, so the target's own tree comes last. */
static hop_port route(const void *data, hop_id from, hop_id to)
{
    const mot *const self = data;
    const place at = place_of(self, from), goal = place_of(self, to);
    if (at.axis == NO_AXIS) {
        for (unsigned axis = 0; axis < self->axes; axis++)
            if (axis != goal.axis && label_on(self, at, axis) != label_on(self, goal, axis))
                return axis;
        return goal.axis;
    }
    const hop_id there = label_on(self, goal, at.axis);
    const unsigned depth = hop_floor_log2(at.label);
    if (depth < hop_floor_log2(there) || at.leaf == goal.leaf)
        return heap_route(at.label, there);
    /* Between inner nodes of parallel trees: change over at a leaf below the deeper one. */
    return HEAP_LEFT + (hop_port)(line_of(self, goal.leaf, at.axis) >> depth & 1);
}

/* Between neighbouring leaves of the layout: room for a row's and a column's tracks. */
static uint64_t pitch(const mot *self)
{
    return 2 * self->bits + 2;
}

static unsigned height(const mot *self, hop_id label)
{
    return self->bits - hop_floor_log2(label);
}

static hop_point chip_size(const void *data)
{
    const mot *const self = data;
    return (hop_point){self->side * pitch(self), self->side * pitch(self)};
}

/* Midway between the first and the last leaf below the label. */
static uint64_t along(const mot *self, hop_id label)
{
    const unsigned below = height(self, label);
    return (2 * ((label << below) - self->side) + hop_power_of_2(below) - 1) * (pitch(self) / 2);
}

/* A tree has a track for each height, beside its line of leaves. */
static hop_point chip_place(const void *data, hop_id node)
{
    const place at = place_of(data, node);
    const hop_id x = label_on(data, at, 0), y = label_on(data, at, 1);
    return (hop_point){along(data, x) + height(data, y), along(data, y) + height(data, x)};
}

/* Along the parent's track, and then one step to the child. */
static hop_wire wire(const void *data, hop_id node, hop_port port)
{
    const move step = move_of(place_of(data, node), port);
    const hop_point from = chip_place(data, node),
                    to = chip_place(data, neighbor(data, node, port));
    const hop_point bend = (step.axis == 0) == (step.port == HEAP_PARENT)
                               ? (hop_point){from.x, to.y}
                               : (hop_point){to.x, from.y};
    return (hop_wire){{from, bend, to, to}};
}

static const hop_vlsi_layout layout = {.size = chip_size, .place = chip_place, .wire = wire};

static hop_id root(const void *data, hop_id index)
{
    const mot *const self = data;
    return index < self->axes * self->lines ? self->leaves + index * (self->side - 1) : HOP_NO_NODE;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const mot *const self = data;
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 2;
    known->max_degree = hop_max(self->axes, self->side > 2 ? 3 : 2);
    known->diameter = 2 * self->axes * self->bits;
    if (self->axes == 2)
        known->bisection = self->side;
}

/* Slabs across the slowest axis, which cut only the tops of its trees. */
static int part(const void *data, hop_id node, int parts)
{
    const mot *const self = data;
    return heap_part(label_on(self, place_of(self, node), self->axes - 1), parts);
}

static hop_id part_below(const void *data, int part, int parts, hop_id node)
{
    const mot *const self = data;
    const hop_id side = self->side, each_axis = self->lines * (side - 1);
    hop_id count = cell_row_below((cell_row){0, side, self->lines}, part, parts, node);
    hop_id first = self->leaves;
    for (unsigned axis = 0; axis + 1 < self->axes; axis++, first += each_axis)
        count += cell_row_below((cell_row){first, side, each_axis / side}, part, parts, node);
    if (node <= first)
        return count;
    return count + (node - first) / (side - 1) * heap_part_below(part, parts, side) +
           heap_part_below(part, parts, (node - first) % (side - 1) + 1);
}

/* In two dimensions, the layout whose wires are measured. A third one recedes. */
static void position(const void *data, hop_id node, double xy[2])
{
    static const double directions[][2] = {{1, 0}, {0, 1}, {0.37, -0.23}};
    static const double upwards[][2] = {{0, 1}, {1, 0}, {-0.8, -0.8}};
    const mot *const self = data;
    const place at = place_of(self, node);
    const double width = (double)(self->side * pitch(self)) * (self->axes > 2 ? 2 : 1);
    xy[0] = xy[1] = 0;
    for (unsigned axis = 0; axis < self->axes; axis++) {
        const hop_id label = label_on(self, at, axis);
        for (unsigned i = 0; i < 2; i++)
            xy[i] += 0.55 * (heap_across(label) * width * directions[axis][i] +
                             height(self, label) * upwards[axis][i]);
    }
}

/* A leaf's coordinates; an inner node has t and its label instead of one. */
static void label(const void *data, hop_id node, char *text, size_t size)
{
    const mot *const self = data;
    const place at = place_of(self, node);
    if (self->axes == 2 && at.axis != NO_AXIS) {
        snprintf(text, size, "%c%" PRIu64 ".%" PRIu64, "rc"[at.axis],
                 line_of(self, at.leaf, at.axis), at.label);
        return;
    }
    size_t used = 0;
    for (unsigned axis = self->axes; axis-- > 0 && used < size;)
        used += (size_t)snprintf(text + used, size - used, "%c%s%" PRIu64 "%s", used ? ',' : '(',
                                 axis == at.axis ? "t" : "",
                                 label_on(self, at, axis) & (self->side - 1), axis ? "" : ")");
}

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    const mot *const self = data;
    extras->layout = self->axes == 2 ? &layout : NULL;
    extras->describe = self->axes == 2 ? describe_side : NULL;
    family->position = self->axes <= 3 ? position : NULL;
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .root = root,
    .part = part,
    .part_below = part_below,
    .refine = refine,
};

HOP_BUILTIN const hop_family mot_family = {
    .size = sizeof(hop_family),
    .name = "mot",
    .parameters = "N[xNx...]",
    .summary = "mesh of trees (orthogonal trees): a tree over each line of NxN leaves, or more",
    .numbering = "Leaf r*N + c; then each row's N-1 inner nodes in heap order, then each column's. "
                 "A leaf's port 0 leads up its row's tree, port 1 up its column's. An inner node's "
                 "ports: 0 parent, 1 and 2 children. In more dimensions likewise, the last "
                 "coordinate first.",
    .example = "mot:4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .label = label,
    .extras = &extras,
};
