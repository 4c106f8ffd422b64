/* Slim Fly: the McKay-Miller-Siran graph over the field of q elements (Besta and Hoefler, 2014).
 * Its two halves are the points (0,x,y) and the lines (1,m,c) of a plane. A point is joined to the
 * lines with y = mx + c. Within a group, which shares x or m, two nodes are joined if they differ
 * by one of their half's generators. */
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "topology/families/field.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"

enum { POINTS, LINES };

typedef struct slimfly {
    field numbers;
    uint32_t order, generator_count;
    uint32_t *generators[2];
    /* For each difference but 0: the generator that equals it, or else the first of two that add
     * up to it. */
    uint32_t *first_steps[2];
} slimfly;

typedef struct place {
    uint32_t half, group, member;
} place;

/* Even powers. Where q = 4w-1 the second w are odd, so that each one's negative is among them. */
static uint32_t exponent_of_generator(const slimfly *self, uint32_t index)
{
    return 2 * index - (self->order % 4 == 3 && 2 * index >= self->generator_count);
}

static bool is_generator(const slimfly *self, uint32_t half, uint32_t element)
{
    return self->generators[half][self->first_steps[half][element]] == element;
}

static hop_status tabulate(hop_scope *scope, slimfly *self, uint32_t half)
{
    uint32_t *const generators = self->generators[half] =
        hop_alloc(scope, self->generator_count, sizeof *generators);
    uint32_t *const steps = self->first_steps[half] = hop_alloc(scope, self->order, sizeof *steps);
    if (!generators || !steps)
        return HOP_NO_RESOURCE;
    for (uint32_t i = 0; i < self->generator_count; i++) {
        generators[i] = self->numbers.powers[exponent_of_generator(self, i) + half];
        steps[generators[i]] = i;
    }
    for (uint32_t gap = 1; gap < self->order; gap++)
        while (!is_generator(self, half, gap) &&
               !is_generator(self, half,
                             field_difference(&self->numbers, gap, generators[steps[gap]])))
            steps[gap]++;
    return HOP_OK;
}

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    hop_scope *const scope = hop_spec_scope(spec);
    uint64_t order = 0;
    if (parse_unsigned(hop_spec_text(spec), &order) != NUMBER_OK || order < 2 ||
        order > MOST_FIELD_ORDER || !prime_of_power((uint32_t)order))
        return spec_refuse(spec, "Q must be a prime or a power of one, up to %d", MOST_FIELD_ORDER);
    slimfly *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->order = (uint32_t)order;
    self->generator_count = self->order / 2 + (order % 4 == 3);
    HOP_TRY(field_create(scope, self->order, &self->numbers));
    HOP_TRY(tabulate(scope, self, POINTS));
    HOP_TRY(tabulate(scope, self, LINES));
    const hop_port ports = self->order + self->generator_count;
    *shape = (hop_shape){self, 2 * order * order, order * order * ports, ports};
    return HOP_OK;
}

static hop_id half_size(const void *data)
{
    const hop_id order = ((const slimfly *)data)->order;
    return order * order;
}

static place place_of(const slimfly *self, hop_id node)
{
    const uint32_t half = node >= half_size(self),
                   within = (uint32_t)(node - half * half_size(self));
    return (place){half, within / self->order, within % self->order};
}

/* Its one neighbour in a group of the other half. */
static place across(const slimfly *self, place at, uint32_t group)
{
    const uint32_t product = field_product(&self->numbers, at.group, group);
    return (place){!at.half, group,
                   at.half == POINTS ? field_difference(&self->numbers, at.member, product)
                                     : field_sum(&self->numbers, at.member, product)};
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const slimfly *const self = data;
    place at = place_of(self, node);
    if (port < self->order)
        at = across(self, at, port);
    else
        at.member =
            field_sum(&self->numbers, at.member, self->generators[at.half][port - self->order]);
    return ((hop_id)at.half * self->order + at.group) * self->order + at.member;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const slimfly *const self = data;
    const place at = place_of(self, node);
    if (port < self->order)
        return at.group;
    const uint32_t step = self->generators[at.half][port - self->order];
    return self->order + self->first_steps[at.half][field_difference(&self->numbers, 0, step)];
}

static hop_port route(const void *data, hop_id from, hop_id to)
{
    const slimfly *const self = data;
    const field *const numbers = &self->numbers;
    const place at = place_of(self, from), goal = place_of(self, to);
    const place aim = at.half == goal.half ? goal : across(self, goal, at.group);
    const uint32_t gap = field_difference(numbers, aim.member, at.member);
    if (at.half != goal.half && !is_generator(self, at.half, gap))
        return goal.group; /* a gap that is left is a generator of the other half */
    if (aim.group == at.group)
        return self->order + self->first_steps[at.half][gap];
    /* The line through two points, or the point where two lines meet. */
    const uint32_t slope =
        field_quotient(numbers, gap, field_difference(numbers, aim.group, at.group));
    return at.half == POINTS ? slope : field_difference(numbers, 0, slope);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    return one == other ? 0 : neighbor(data, one, route(data, one, other)) == other ? 1 : 2;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const slimfly *const self = data;
    known->min_degree = known->max_degree = self->order + self->generator_count;
    known->diameter = 2;
    known->mean_distance = 2 - (double)known->min_degree / (double)(2 * half_size(self) - 1);
}

/* Each group is a small circle on a large one, where the halves alternate. */
static void position(const void *data, hop_id node, double xy[2])
{
    const slimfly *const self = data;
    const place at = place_of(self, node);
    double within[2];
    circle_position(2 * at.group + at.half, 2 * (hop_id)self->order, 0.5 * self->order + 1.6, xy);
    circle_position(at.member, self->order, 1.3, within);
    xy[0] += within[0];
    xy[1] += within[1];
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const place at = place_of(data, node);
    snprintf(text, size, "(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")", at.half, at.group, at.member);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .distance = distance,
    .period = half_size, /* a rack has a group of each half */
};

HOP_BUILTIN const hop_family slimfly_family = {
    .size = sizeof(hop_family),
    .name = "slimfly",
    .parameters = "Q",
    .summary = "2Q^2 nodes of degree about 3Q/2 and diameter 2, for a prime power Q",
    .numbering = "Node (h*Q + g)*Q + y, for half h, group g and member y. Port p < Q leads to "
                 "group p of the other half; the others stay in the group.",
    .example = "slimfly:5",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
