/* The fat tree of K-port switches. With h = K/2, a switch's place on its level is a number of L-1
 * digits in base h, and the edges between the levels l and l+1 set digit l (from 1) to anything.
 * Below the top level, the highest digit runs up to K. */
#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "topology/families/parts.h"
#include "topology/families/sizes.h"
#include "topology/spec.h"

enum { MOST_PORTS = 1 << 16, MOST_LEVELS = 32, USUAL_LEVELS = 3 };

typedef struct fattree {
    hop_port half, hosts_each; /* the latter on a lowest switch */
    unsigned levels;
    hop_id hosts, width;             /* the switches on each level but the top */
    hop_id weights[MOST_LEVELS + 1]; /* of digit l */
} fattree;

/* Hosts are level 0. */
typedef struct place {
    unsigned level;
    hop_id index;
} place;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    uint64_t sizes[] = {0, USUAL_LEVELS};
    const unsigned count = spec_read_sizes(spec, sizes, HOP_COUNT_OF(sizes));
    const uint64_t ports = sizes[0], levels = sizes[1];
    if (count == 0 || ports % 2 || ports > MOST_PORTS || levels < 2 || levels > MOST_LEVELS)
        return spec_refuse(spec, "K must be even, from 2 to %d, and L from 2 to %d", MOST_PORTS,
                           MOST_LEVELS);
    fattree *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (fattree){.half = (hop_port)ports / 2, .levels = (unsigned)levels, .weights[1] = 1};
    for (unsigned level = 2; level <= levels; level++)
        self->weights[level] = count_product(self->weights[level - 1], self->half);
    self->width = count_product(self->weights[levels], 2);
    self->hosts_each = spec_terminals_each(spec, self->half);
    self->hosts = count_product(self->width, self->hosts_each);
    const uint64_t between_levels = count_product(self->width, self->half);
    *shape = (hop_shape){
        .data = self,
        .nodes = count_sum(self->hosts, count_product(self->weights[levels], 2 * levels - 1)),
        .edges = count_sum(self->hosts, count_product(between_levels, levels - 1)),
        .ports = self->half + (hop_port)hop_max(self->half, self->hosts_each),
    };
    return HOP_OK;
}

static place place_of(const fattree *self, hop_id node)
{
    if (node < self->hosts)
        return (place){0, node};
    place at = {1, node - self->hosts};
    for (; at.index >= self->width; at.level++) /* quicker than a division, with so few levels */
        at.index -= self->width;
    return at;
}

static hop_port digit(const fattree *self, hop_id index, unsigned level)
{
    const hop_id above = index / self->weights[level];
    return (hop_port)(level + 1 < self->levels ? above % self->half : above);
}

static hop_port first_up(const fattree *self, unsigned level)
{
    return level == 1 ? self->hosts_each : self->half;
}

static bool leads_up(const fattree *self, place at, hop_port port)
{
    return port >= first_up(self, at.level) && at.level < self->levels;
}

static hop_port ports(const void *data, hop_id node)
{
    const fattree *const self = data;
    if (node < self->hosts)
        return 1;
    return self->half + (node - self->hosts < self->width ? self->hosts_each : self->half);
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const fattree *const self = data;
    const place at = place_of(self, node);
    if (at.level == 0)
        return self->hosts + node / self->hosts_each;
    const bool up = leads_up(self, at, port);
    if (at.level == 1 && !up)
        return at.index * self->hosts_each + port;
    const unsigned level = up ? at.level : at.level - 1;
    const hop_id change =
        (hop_id)(up ? port - first_up(self, level) : port) - digit(self, at.index, level);
    return (up ? node + self->width : node - self->width) + change * self->weights[level];
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const fattree *const self = data;
    const place at = place_of(self, node);
    if (at.level == 0)
        return (hop_port)(node % self->hosts_each);
    if (leads_up(self, at, port))
        return digit(self, at.index, at.level);
    return at.level == 1 ? 0 : first_up(self, at.level - 1) + digit(self, at.index, at.level - 1);
}

/* Up to a common ancestor, then down. The target's id picks the way up (D-mod-k), so that the
 * packets for different hosts come down different links. */
static hop_port route(const void *data, hop_id from, hop_id to)
{
    const fattree *const self = data;
    const place at = place_of(self, from), goal = place_of(self, to);
    if (at.level == 0)
        return 0;
    const hop_id index = goal.level ? goal.index : to / self->hosts_each,
                 weight = self->weights[at.level];
    const hop_id low_digits = at.index % weight, first_alike = at.index - low_digits;
    const bool up = at.level <= goal.level
                        ? low_digits == index % weight
                        : at.level < self->levels && index - first_alike >= weight;
    if (up)
        return first_up(self, at.level) + (hop_port)(goal.index / weight % self->half);
    return at.level == 1 ? (hop_port)(to % self->hosts_each) : digit(self, index, at.level - 1);
}

static void known_measures(const void *data, hop_formulas *known)
{
    const fattree *const self = data;
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = self->half + hop_max(self->half, self->hosts_each);
    known->diameter = known->terminal_diameter = 2 * self->levels;
    known->switch_diameter = known->diameter - 2;
    known->terminal_edges = self->hosts;
}

static hop_id level_size(const fattree *self, unsigned level)
{
    return level == 0 ? self->hosts : self->width >> (level == self->levels);
}

static int part(const void *data, hop_id node, int parts)
{
    const place at = place_of(data, node);
    return part_of_cell(at.index, level_size(data, at.level), parts);
}

static hop_id part_below(const void *data, int part, int parts, hop_id node)
{
    hop_id count = 0;
    for (cell_row row = {.cell_nodes = 1}; row.first < node; row.first += row.cells) {
        row.cells = level_size(data, place_of(data, row.first).level);
        count += cell_row_below(row, part, parts, node);
    }
    return count;
}

static void position(const void *data, hop_id node, double xy[2])
{
    const fattree *const self = data;
    const place at = place_of(self, node);
    const double width = (double)self->hosts;
    xy[0] = ((double)at.index + 0.5) / (double)level_size(self, at.level) * width;
    xy[1] = (self->levels - at.level) * (1 + width / (5 * self->levels));
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const place at = place_of(data, node);
    if (at.level == 0)
        snprintf(text, size, "h%" PRIu64, at.index);
    else
        snprintf(text, size, "s%u.%" PRIu64, at.level, at.index);
}

static void describe(const void *data, hop_facts *facts)
{
    facts->terminals = ((const fattree *)data)->hosts;
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .formulas = known_measures,
    .part = part,
    .part_below = part_below,
    .describe = describe,
};

HOP_BUILTIN const hop_family fattree_family = {
    .size = sizeof(hop_family),
    .name = "fattree",
    .parameters = "K[xL]",
    .summary = "L levels (3) of switches with K ports, over 2(K/2)^L terminals",
    .numbering = "The terminals, then the switches, level by level upwards. A terminal has one "
                 "port. A switch's first K/2 ports lead down and the others up; on the top level "
                 "all lead down. With --terminals P, a lowest switch has P ports down.",
    .example = "fattree:4",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .ports = ports,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
