/* The mesh and the torus, in any number of dimensions. */
#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "topology/families/axis.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"

#define NUMBERING                                                                                 \
    "The last coordinate counts fastest: r*C + c. Port 2i raises coordinate i, port 2i+1 lowers " \
    "it."

typedef struct grid {
    bool wraps;
    unsigned count;
    hop_id sides[MOST_SIDES], strides[MOST_SIDES];
} grid;

static hop_status create(const hop_spec *spec, bool wraps, hop_shape *shape)
{
    grid *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->wraps = wraps;
    self->count = spec_read_sizes(spec, self->sides, MOST_SIDES);
    if (self->count == 0)
        return spec_refuse(spec, "the size must be 1 to %d whole numbers from 1, joined by x",
                           MOST_SIDES);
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

static hop_status create_mesh(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, false, shape);
}

static hop_status create_torus(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, true, shape);
}

static hop_id coordinate(const grid *self, hop_id node, unsigned axis)
{
    const hop_id above = axis + 1 < self->count ? node / self->strides[axis] : node;
    return axis > 0 ? above % self->sides[axis] : above;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const grid *const self = data;
    const unsigned axis = port / AXIS_PORTS;
    const hop_id side = self->sides[axis], at = coordinate(self, node, axis);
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
    for (unsigned axis = 0; axis < self->count; axis++)
        sum += axis_distance(self->sides[axis], self->wraps, coordinate(self, one, axis),
                             coordinate(self, other, axis));
    return sum;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const grid *const self = data;
    grid_measures(self->sides, self->count, self->wraps, known);
    if (self->count == 2 && !self->wraps)
        known->layout_area = self->sides[0] * self->sides[1];
}

static uint64_t unit_length(const void *data, hop_id node, hop_port port)
{
    (void)data, (void)node, (void)port;
    return 1;
}

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    (void)family;
    const grid *const self = data;
    if (self->sides[0] * self->strides[0] <= INT32_MAX)
        extras->route_many = route_many;
    if (self->count == 2 && !self->wraps)
        extras->wire_length = unit_length;
}

static void describe(const void *data, hop_facts *facts)
{
    const grid *const self = data;
    facts->sides = self->sides;
    facts->side_count = self->count;
}

static void position(const void *data, hop_id node, double xy[2])
{
    const grid *const self = data;
    lattice_position(self->sides, self->count, node, xy);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const grid *const self = data;
    size_t used = 0;
    for (unsigned axis = 0; axis < self->count && used < size; axis++)
        used += (size_t)snprintf(text + used, size - used, "%c%" PRIu64 "%s", axis ? ',' : '(',
                                 coordinate(self, node, axis), axis + 1 < self->count ? "" : ")");
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
    .refine = refine,
    .describe = describe,
};

HOP_BUILTIN const hop_family mesh_family = {
    .size = sizeof(hop_family),
    .name = "mesh",
    .parameters = "RxC[x...]",
    .summary = "a grid with these sides, in any number of dimensions",
    .numbering = NUMBERING,
    .example = "mesh:4x4",
    .create = create_mesh,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};

HOP_BUILTIN const hop_family torus_family = {
    .size = sizeof(hop_family),
    .name = "torus",
    .parameters = "RxC[x...]",
    .summary = "a mesh with these sides, in which every coordinate wraps round",
    .numbering = NUMBERING,
    .example = "torus:4x4",
    .create = create_torus,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
