/* Swapped (OTIS) and biswapped networks: groups that are copies of any factor, in which
 * processor p of group g is also joined to processor g of group p. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "topology/families/plane.h"
#include "topology/families/sizes.h"
#include "topology/names.h"
#include "topology/spec.h"

enum { SWAP, FIRST_INTRA };
enum { MOST_MEASURED = 1024 }; /* nodes of a factor; a larger one's network is never drawn */

#define PORT_ORDER "Port 0 is the swap (inter), port 1+q is the factor's port q (intra)."

typedef struct swapped {
    const hop_topology *factor;
    hop_id size;      /* M, the factor's nodes */
    bool two_parts;   /* biswapped: a swap also leads to the other part */
    double extent[2]; /* of the factor's drawing */
} swapped;

typedef struct place {
    hop_id part, group, processor;
} place;

static place place_of(const swapped *self, hop_id node)
{
    const hop_id group = node / self->size, part = group >= self->size;
    return (place){part, part ? group - self->size : group, node % self->size};
}

static void factor_position(const swapped *self, hop_id node, double xy[2])
{
    if (self->factor->family->position)
        self->factor->family->position(self->factor->data, node, xy);
    else
        circle_position(node, self->size, 1, xy);
}

static void measure_factor(swapped *self)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, xy[2];
    for (hop_id node = 0; node < hop_min(self->size, MOST_MEASURED); node++) {
        factor_position(self, node, xy);
        for (unsigned i = 0; i < 2; i++) {
            low[i] = fmin(low[i], xy[i]);
            high[i] = fmax(high[i], xy[i]);
            self->extent[i] = high[i] - low[i];
        }
    }
}

static hop_status create(const hop_spec *spec, const char *factor, bool two_parts, hop_shape *shape)
{
    swapped *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self || !factor)
        return HOP_NO_RESOURCE;
    HOP_TRY(spec_load_factor(spec, factor, &self->factor));
    const hop_id size = self->size = self->factor->nodes, groups = two_parts ? 2 * size : size;
    if (size < 2)
        return spec_refuse(spec, "the factor must have at least two nodes");
    self->two_parts = two_parts;
    measure_factor(self);
    const uint64_t pairs = count_product(size, size);
    *shape = (hop_shape){
        .data = self,
        .nodes = count_product(groups, size),
        .edges = count_sum(count_product(groups, self->factor->edges),
                           two_parts ? pairs : (pairs - size) / 2),
        .ports = FIRST_INTRA + self->factor->ports,
    };
    return HOP_OK;
}

static hop_status create_bsn(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, spec->text, true, shape);
}

static hop_status create_otis(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, spec->text, false, shape);
}

static hop_status create_bsn_mot(const hop_spec *spec, hop_shape *shape)
{
    enum { MOST_SIDE = 1 << 15 };
    uint64_t side = 0;
    HOP_TRY(hop_spec_number(spec, 2, MOST_SIDE, &side));
    return create(spec, hop_format(hop_spec_scope(spec), "mct:%" PRIu64, side), true, shape);
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const swapped *const self = data;
    const place at = place_of(self, node);
    if (port == SWAP) {
        const hop_id first_group = self->two_parts && !at.part ? self->size : 0;
        const hop_id other = (first_group + at.processor) * self->size + at.group;
        return other != node ? other : HOP_NO_NODE;
    }
    const hop_id next = topology_neighbor(self->factor, at.processor, port - FIRST_INTRA);
    return next == HOP_NO_NODE ? next : node - at.processor + next;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const swapped *const self = data;
    if (port == SWAP)
        return SWAP;
    return FIRST_INTRA + topology_return_port(self->factor, node % self->size, port - FIRST_INTRA);
}

static hop_port ports(const void *data, hop_id node)
{
    const swapped *const self = data;
    return FIRST_INTRA + topology_ports(self->factor, node % self->size);
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    (void)data, (void)node;
    return port == SWAP ? HOP_INTER : HOP_INTRA;
}

static hop_link_speed link_speed(const void *data, hop_id node, hop_port port)
{
    const swapped *const self = data;
    const hop_topology *const factor = self->factor;
    return port == SWAP
               ? (hop_link_speed){0}
               : factor->extras->link_speed(factor->data, node % self->size, port - FIRST_INTRA);
}

/* Towards a processor of the same group, and from there across its swap. */
static hop_port head_for(const swapped *self, hop_id at, hop_id to)
{
    return at == to ? SWAP : FIRST_INTRA + self->factor->family->route(self->factor->data, at, to);
}

static hop_port bsn_route(const void *data, hop_id from, hop_id to)
{
    const place at = place_of(data, from), goal = place_of(data, to);
    return head_for(data, at.processor, at.part == goal.part ? goal.processor : goal.group);
}

static uint64_t with_one_swap(const swapped *self, place at, place goal)
{
    return topology_distance(self->factor, at.processor, goal.group) +
           topology_distance(self->factor, at.group, goal.processor) + 1;
}

static uint64_t with_two_swaps(const swapped *self, place at, place goal)
{
    return topology_distance(self->factor, at.processor, goal.processor) +
           topology_distance(self->factor, at.group, goal.group) + 2;
}

static hop_port otis_route(const void *data, hop_id from, hop_id to)
{
    const swapped *const self = data;
    const place at = place_of(self, from), goal = place_of(self, to);
    const bool processor_first =
        at.group == goal.group || (self->factor->extras->shortest_routes &&
                                   with_two_swaps(self, at, goal) < with_one_swap(self, at, goal));
    return head_for(self, at.processor, processor_first ? goal.processor : goal.group);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const swapped *const self = data;
    const place at = place_of(self, one), goal = place_of(self, other);
    if (at.part != goal.part)
        return with_one_swap(self, at, goal);
    if (at.group == goal.group)
        return topology_distance(self->factor, at.processor, goal.processor);
    const uint64_t longer = with_two_swaps(self, at, goal);
    return self->two_parts ? longer : hop_min(longer, with_one_swap(self, at, goal));
}

static void known_measures(const void *data, hop_formulas *known)
{
    const swapped *const self = data;
    const hop_formulas factor = topology_formulas(self->factor);
    known->min_degree = count_sum(factor.min_degree, self->two_parts);
    known->max_degree = count_sum(factor.max_degree, 1);
    if (!self->factor->extras->connected)
        return;
    /* Over any connected factor, both networks are as well connected as their degrees allow. */
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->diameter = count_sum(count_product(factor.diameter, 2), 1 + self->two_parts);
    const double size = (double)self->size, nodes = 2 * size * size;
    const double over_all_pairs = 2 * factor.mean_distance * (size - 1) / size + 1.5 - 1 / size;
    if (self->two_parts)
        known->mean_distance = over_all_pairs * nodes / (nodes - 1);
}

/* A rank takes the same groups of both parts, which keeps some swaps at home. */
static hop_id part_size(const void *data)
{
    const swapped *const self = data;
    return self->size * self->size;
}

/* OTIS: the groups stand as the factor's nodes do. Biswapped: the two parts face each other. */
static void position(const void *data, hop_id node, double xy[2])
{
    const swapped *const self = data;
    const place at = place_of(self, node);
    double group[2], pitch[2] = {self->extent[0] + 1.6, self->extent[1] + 1.6};
    if (self->two_parts) {
        const hop_id rows = self->size <= 9 ? 1 : (hop_id)sqrt((double)self->size / 3);
        const hop_id columns = hop_ceil_div(self->size, rows), row = at.group / columns;
        const double gap = (double)columns * pitch[0] / pitch[1] / 5;
        group[0] = (double)(at.group % columns);
        group[1] = (double)row + (at.part ? (double)rows + gap : 0);
    } else {
        factor_position(self, at.group, group);
    }
    factor_position(self, at.processor, xy);
    for (unsigned i = 0; i < 2; i++)
        xy[i] += group[i] * pitch[i];
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const swapped *const self = data;
    const place at = place_of(self, node);
    hop_topology factor = *self->factor;
    factor.native_labels = true;
    const char *const part = !self->two_parts ? "" : at.part ? "1," : "0,";
    if (snprintf(text, size, "(%s%s,%s)", part, hop_topology_name(&factor, at.group).text,
                 hop_topology_name(&factor, at.processor).text) >= (int)size)
        snprintf(text, size, "%" PRIu64, node);
}

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    const swapped *const self = data;
    const hop_topology *const factor = self->factor;
    if (!factor->family->route)
        family->route = NULL;
    if (factor->family->ports)
        family->ports = ports;
    extras->period = self->two_parts ? part_size : NULL;
    extras->connected = factor->extras->connected;
    extras->shortest_routes = factor->extras->shortest_routes;
    extras->same_return_port = factor->extras->same_return_port;
    extras->distance = factor->extras->distance ? distance : NULL;
    extras->link_speed = factor->extras->link_speed ? link_speed : NULL;
    if (self->two_parts && !extras->also_is && hop_topology_is(factor, "mct"))
        extras->also_is = "bsn-mot";
}

static void describe(const void *data, hop_facts *facts)
{
    const swapped *const self = data;
    facts->group = self->factor;
    facts->groups = self->two_parts ? 2 * self->size : self->size;
}

#define SHARED_EXTRAS .formulas = known_measures, .refine = refine, .describe = describe
#define SHARED_CALLBACKS                                                                        \
    .neighbor = neighbor, .return_port = return_port, .link_class = link_class, .label = label, \
    .position = position

static const hop_family_extras extras = {SHARED_EXTRAS};
static const hop_family_extras bsn_mot_extras = {SHARED_EXTRAS, .also_is = "bsn"};

HOP_BUILTIN const hop_family otis_family = {
    .size = sizeof(hop_family),
    .name = "otis",
    .parameters = "F",
    .summary = "swapped network: M copies of any topology F of M nodes; (g,p) is joined to (p,g)",
    .numbering = "Node g*M + p, for group g and processor p. " PORT_ORDER,
    .example = "otis:mesh:2x2",
    .create = create_otis,
    .route = otis_route,
    .extras = &extras,
    SHARED_CALLBACKS,
};

HOP_BUILTIN const hop_family bsn_family = {
    .size = sizeof(hop_family),
    .name = "bsn",
    .parameters = "F",
    .summary = "biswapped network: two parts of M copies of any topology F of M nodes",
    .numbering = "Node (i*M + g)*M + p, for part i, group g and processor p; its swap leads to "
                 "(1-i,p,g). " PORT_ORDER,
    .example = "bsn:ring:4",
    .create = create_bsn,
    .route = bsn_route,
    .extras = &extras,
    SHARED_CALLBACKS,
};

HOP_BUILTIN const hop_family bsn_mot_family = {
    .size = sizeof(hop_family),
    .name = "bsn-mot",
    .parameters = "N",
    .summary = "Li and Sun's BSN-MOT, of 2N^4 nodes: it is bsn:mct:N, not bsn:mot:N",
    .numbering = "As in bsn, with M = N^2.",
    .example = "bsn-mot:3",
    .create = create_bsn_mot,
    .route = bsn_route,
    .extras = &bsn_mot_extras,
    SHARED_CALLBACKS,
};
