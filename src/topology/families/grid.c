/* Products of lines, or of rings: the line, the ring, the mesh and the torus. */
#include "topology/families/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "topology/families/plane.h"
#include "topology/families/sizes.h"

enum { AXIS_UP, AXIS_DOWN, AXIS_PORTS };

/* Wrapping adds no edge to a side of one or two, and on a side of two port 0 has the only one. */
static hop_id ring_step(hop_id side, hop_id at, hop_port way)
{
    if (side <= 1 + way)
        return HOP_NO_NODE;
    if (way == AXIS_UP)
        return at + 1 < side ? at + 1 : 0;
    return (at > 0 ? at : side) - 1;
}

static hop_id line_step(hop_id side, hop_id at, hop_port way)
{
    const hop_id next = way == AXIS_UP ? at + 1 : at - 1;
    return next < side ? next : HOP_NO_NODE;
}

/* The shorter way round. To the opposite node it is up from even places and down from odd ones,
 * which loads both directions evenly. */
static hop_port ring_way(hop_id side, hop_id at, hop_id to)
{
    const hop_id up = to > at ? to - at : to + side - at;
    return side > 2 && 2 * up + (at & ~side & 1) > side ? AXIS_DOWN : AXIS_UP;
}

hop_status grid_create(const hop_spec *spec, const hop_id *sides, unsigned count, bool wraps,
                       hop_shape *shape)
{
    grid *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (grid){.wraps = wraps, .count = count};
    memcpy(self->sides, sides, count * sizeof *sides);
    *shape = (hop_shape){.data = self, .nodes = 1, .ports = AXIS_PORTS * self->count};
    for (unsigned i = self->count; i-- > 0;) {
        self->strides[i] = shape->nodes;
        shape->nodes = count_product(shape->nodes, self->sides[i]);
    }
    for (unsigned i = 0; i < self->count; i++) {
        const bool closed = wraps && self->sides[i] > 2;
        const uint64_t edges = shape->nodes - (closed ? 0 : shape->nodes / self->sides[i]);
        shape->edges = count_sum(shape->edges, edges);
    }
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const grid *const self = data;
    const unsigned axis = port / AXIS_PORTS;
    const hop_id side = self->sides[axis], at = grid_coordinate(self, node, axis);
    const hop_id next = self->wraps ? ring_step(side, at, port % AXIS_PORTS)
                                    : line_step(side, at, port % AXIS_PORTS);
    return next == HOP_NO_NODE ? next : node + (next - at) * self->strides[axis];
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    (void)node;
    const grid *const self = data;
    return port ^ (!self->wraps || self->sides[port / AXIS_PORTS] > 2);
}

/* Dimension order, from the first coordinate. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    const grid *const self = data;
    unsigned axis = 0;
    for (; axis + 1 < self->count; axis++) {
        const hop_id stride = self->strides[axis], here = at / stride, there = to / stride;
        if (here != there) {
            at = here, to = there;
            break;
        }
        at -= here * stride, to -= there * stride;
    }
    return AXIS_PORTS * axis + (self->wraps ? ring_way(self->sides[axis], at, to) : to < at);
}

/* The rule along one axis, without branches or divisions, so that it compiles to vectors. It
 * overwrites the answers of the packets that differ in this coordinate. */
HOP_CPU_DISPATCH static void route_along(const grid *self, unsigned axis,
                                         const hop_route_batch *batch)
{
    const uint32_t *restrict const at = batch->at, *restrict const to = batch->to;
    hop_port *restrict const ports = batch->ports, *restrict const back = batch->return_ports;
    uint32_t *restrict const next = batch->next;
    const int32_t side = (int32_t)self->sides[axis], stride = (int32_t)self->strides[axis];
    const double per_stride = 1.0 / stride, per_block = per_stride / side;
    const int32_t wraps = self->wraps && side > 2, one_port = self->wraps && side == 2;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (size_t i = 0, count = batch->count; i < count; i++) {
        /* Adding a half keeps a rounded product from falling below a whole quotient. */
        const double from = (int32_t)at[i] + 0.5, goal = (int32_t)to[i] + 0.5;
        const int32_t here = (int32_t)(from * per_stride) - (int32_t)(from * per_block) * side;
        const int32_t there = (int32_t)(goal * per_stride) - (int32_t)(goal * per_block) * side;
        const int32_t lower = there < here, up = there - here + (side & -lower);
        const int32_t down = wraps ? up + (here & ~side & 1) > side - up : lower;
        const int32_t beyond = here + 1 - 2 * down;
        const int32_t step = beyond + (side & -(beyond < 0)) - (side & -(beyond == side)) - here;
        const hop_port port = AXIS_PORTS * axis + (hop_port)(down & ~one_port);
        const uint32_t keep = -(uint32_t)(here == there);
        ports[i] = (ports[i] & keep) | (port & ~keep);
        back[i] = (back[i] & keep) | ((port ^ !one_port) & ~keep);
        next[i] = (next[i] & keep) | ((at[i] + (uint32_t)(step * stride)) & ~keep);
    }
}

static void route_many(const void *data, const hop_route_batch *batch)
{
    const grid *const self = data;
    for (unsigned axis = self->count; axis-- > 0;)
        route_along(self, axis, batch);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const grid *const self = data;
    uint64_t sum = 0;
    for (unsigned axis = 0; axis < self->count; axis++) {
        const hop_id here = grid_coordinate(self, one, axis),
                     there = grid_coordinate(self, other, axis);
        const hop_id apart = hop_max(here, there) - hop_min(here, there);
        sum += self->wraps ? hop_min(apart, self->sides[axis] - apart) : apart;
    }
    return sum;
}

/* Cuts across the longest side. An odd side leaves a middle slice, which is halved in turn. */
static uint64_t mesh_bisection(const hop_id *ascending, unsigned count, hop_id nodes)
{
    uint64_t cut = 0;
    for (unsigned i = count; i-- > 0 && nodes > 1;) {
        nodes /= ascending[i];
        cut += nodes;
        if (ascending[i] % 2 == 0)
            break;
    }
    return cut;
}

static uint64_t bisection(const grid *self, hop_id nodes)
{
    const unsigned count = self->count;
    hop_id ascending[MOST_SIDES];
    memcpy(ascending, self->sides, sizeof ascending);
    qsort(ascending, count, sizeof *ascending, hop_compare_words);
    const uint64_t cut = mesh_bisection(ascending, count, nodes);
    const hop_id longest = ascending[count - 1], two = 2;
    if (!self->wraps || longest <= 2)
        return cut;
    /* A side of two has no second edge to cut, and can make another cut the best. */
    const bool has_two = bsearch(&two, ascending, count, sizeof two, hop_compare_words);
    return longest % 2 == 0 || !has_two ? 2 * cut : HOP_UNKNOWN;
}

/* Over all ordered pairs, a node and itself included. */
static double mean_axis_distance(hop_id side, bool wraps)
{
    const double length = (double)side;
    return wraps ? (length - (double)(side % 2) / length) / 4 : (length - 1 / length) / 3;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const grid *const self = data;
    hop_id nodes = 1;
    double mean = 0;
    known->min_degree = known->max_degree = known->diameter = 0;
    for (unsigned axis = 0; axis < self->count; axis++) {
        const hop_id side = self->sides[axis];
        nodes *= side;
        known->min_degree += hop_min(side - 1, self->wraps ? 2 : 1);
        known->max_degree += hop_min(side - 1, 2);
        known->diameter += self->wraps ? side / 2 : side - 1;
        mean += mean_axis_distance(side, self->wraps);
    }
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->mean_distance = nodes > 1 ? mean * (double)nodes / (double)(nodes - 1) : 0;
    known->bisection = bisection(self, nodes);
}

static hop_point chip_size(const void *data)
{
    const grid *const self = data;
    return (hop_point){self->sides[self->count - 1], self->count > 1 ? self->sides[0] : 1};
}

static hop_point chip_place(const void *data, hop_id node)
{
    const hop_id width = chip_size(data).x;
    return (hop_point){node % width, node / width};
}

static const hop_vlsi_layout layout = {.size = chip_size, .place = chip_place};

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    (void)family;
    const grid *const self = data;
    if (self->sides[0] * self->strides[0] <= INT32_MAX)
        extras->route_many = route_many;
    if (self->count <= 2 && !self->wraps)
        extras->layout = &layout;
}

static void describe(const void *data, hop_facts *facts)
{
    const grid *const self = data;
    facts->sides = self->sides;
    facts->side_count = self->count;
}

void grid_position(const void *data, hop_id node, double xy[2])
{
    const grid *const self = data;
    lattice_position(self->sides, self->count, node, xy);
}

void grid_label(const void *data, hop_id node, char *text, size_t size)
{
    const grid *const self = data;
    size_t used = 0;
    for (unsigned axis = 0; axis < self->count && used < size; axis++)
        used +=
            (size_t)snprintf(text + used, size - used, "%c%" PRIu64 "%s", axis ? ',' : '(',
                             grid_coordinate(self, node, axis), axis + 1 < self->count ? "" : ")");
}

#define GRID_CALLBACKS .neighbor = neighbor, .return_port = return_port, .route = route
#define GRID_EXTRAS                                                                               \
    .connected = true, .shortest_routes = true, .formulas = known_measures, .distance = distance, \
    .refine = refine, .describe = describe

static hop_status create_row(const hop_spec *spec, bool wraps, hop_shape *shape)
{
    uint64_t nodes = 0;
    HOP_TRY(hop_spec_number(spec, 1, MOST_NODES, &nodes));
    return grid_create(spec, &nodes, 1, wraps, shape);
}

static hop_status create_line(const hop_spec *spec, hop_shape *shape)
{
    return create_row(spec, false, shape);
}

static hop_status create_ring(const hop_spec *spec, hop_shape *shape)
{
    return create_row(spec, true, shape);
}

static uint64_t edges_between(const void *data, hop_id_range one, hop_id_range other)
{
    const grid *const self = data;
    if (one.first >= one.end || other.first >= other.end)
        return 0;
    const uint64_t touch = one.end == other.first || other.end == one.first;
    const bool hold_both_ends =
        hop_min(one.first, other.first) == 0 && hop_max(one.end, other.end) == self->sides[0];
    return touch + (hold_both_ends && self->wraps && self->sides[0] > 2);
}

static void ring_position(const void *data, hop_id node, double xy[2])
{
    circle_position(node, ((const grid *)data)->sides[0], 1, xy);
}

static const hop_family_extras row_extras = {GRID_EXTRAS, .edges_between = edges_between};

HOP_BUILTIN const hop_family line_family = {
    .size = sizeof(hop_family),
    .name = "line",
    .parameters = "N",
    .summary = "N nodes in a row",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "line:8",
    .create = create_line,
    .position = grid_position,
    .extras = &row_extras,
    GRID_CALLBACKS,
};

HOP_BUILTIN const hop_family ring_family = {
    .size = sizeof(hop_family),
    .name = "ring",
    .parameters = "N",
    .summary = "N nodes in a cycle",
    .numbering = "Port 0 leads to the next node, port 1 to the one before.",
    .example = "ring:8",
    .create = create_ring,
    .position = ring_position,
    .extras = &row_extras,
    GRID_CALLBACKS,
};

#define NUMBERING                                                                                 \
    "The last coordinate counts fastest: r*C + c. Port 2i raises coordinate i, port 2i+1 lowers " \
    "it."

static hop_status create_grid(const hop_spec *spec, bool wraps, hop_shape *shape)
{
    hop_id sides[MOST_SIDES];
    const unsigned count = spec_read_sizes(spec, sides, MOST_SIDES);
    if (count == 0)
        return spec_refuse(spec, "the size must be 1 to %d whole numbers from 1, joined by x",
                           MOST_SIDES);
    return grid_create(spec, sides, count, wraps, shape);
}

static hop_status create_mesh(const hop_spec *spec, hop_shape *shape)
{
    return create_grid(spec, false, shape);
}

static hop_status create_torus(const hop_spec *spec, hop_shape *shape)
{
    return create_grid(spec, true, shape);
}

static const hop_family_extras extras = {GRID_EXTRAS};

HOP_BUILTIN const hop_family mesh_family = {
    .size = sizeof(hop_family),
    .name = "mesh",
    .parameters = "RxC[x...]",
    .summary = "a grid with these sides, in any number of dimensions",
    .numbering = NUMBERING,
    .example = "mesh:4x4",
    .create = create_mesh,
    .position = grid_position,
    .label = grid_label,
    .extras = &extras,
    GRID_CALLBACKS,
};

HOP_BUILTIN const hop_family torus_family = {
    .size = sizeof(hop_family),
    .name = "torus",
    .parameters = "RxC[x...]",
    .summary = "a mesh with these sides, in which every coordinate wraps round",
    .numbering = NUMBERING,
    .example = "torus:4x4",
    .create = create_torus,
    .position = grid_position,
    .label = grid_label,
    .extras = &extras,
    GRID_CALLBACKS,
};
