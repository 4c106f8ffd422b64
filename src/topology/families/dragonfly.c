/* The dragonfly at its full size: groups of fully joined routers, with one global link between
 * any two groups. A group's global links are its channels, in the order of the other groups. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "topology/families/parts.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"
#include "topology/spec.h"

enum { MOST_PER_ROUTER = 1 << 16 };

typedef struct dragonfly {
    hop_port hosts_each, routers_each, globals_each; /* P, A and H */
    hop_port first_global;                           /* a router's port */
    hop_id hosts, groups;
} dragonfly;

/* A router, or a host's. */
typedef struct place {
    hop_id group, router;
} place;

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    uint64_t sizes[3] = {0};
    const unsigned count = spec_read_sizes(spec, sizes, HOP_COUNT_OF(sizes));
    if (count % 2 == 0 || hop_max(sizes[0], hop_max(sizes[1], sizes[2])) > MOST_PER_ROUTER)
        return spec_refuse(spec, "the size must be H or PxAxH, whole numbers from 1 to %d",
                           MOST_PER_ROUTER);
    dragonfly *const self = hop_alloc(hop_spec_scope(spec), 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->hosts_each = spec_terminals_each(spec, (hop_port)sizes[0]);
    self->routers_each = (hop_port)(count == 1 ? 2 * sizes[0] : sizes[1]);
    self->globals_each = (hop_port)sizes[count - 1];
    self->first_global = self->hosts_each + self->routers_each - 1;
    self->groups = (hop_id)self->routers_each * self->globals_each + 1;
    const hop_id routers = self->groups * self->routers_each;
    const uint64_t edges =
        count_regular_edges(routers, self->routers_each - 1 + self->globals_each);
    self->hosts = count_product(routers, self->hosts_each);
    *shape = (hop_shape){
        .data = self,
        .nodes = count_sum(self->hosts, routers),
        .edges = count_sum(self->hosts, edges),
        .ports = self->first_global + self->globals_each,
    };
    return HOP_OK;
}

static hop_id router_of(const dragonfly *self, hop_id node)
{
    return node < self->hosts ? node / self->hosts_each : node - self->hosts;
}

static place place_of(const dragonfly *self, hop_id node)
{
    const hop_id router = router_of(self, node);
    return (place){router / self->routers_each, router % self->routers_each};
}

static hop_id group_behind(const dragonfly *self, place at, hop_port port)
{
    return index_past(at.group, at.router * self->globals_each + port - self->first_global);
}

/* The router of `group` that has the link to `other`. */
static hop_id gateway(const dragonfly *self, hop_id group, hop_id other)
{
    return index_without(group, other) / self->globals_each;
}

static hop_port global_port(const dragonfly *self, hop_id group, hop_id other)
{
    return self->first_global + (hop_port)(index_without(group, other) % self->globals_each);
}

static hop_port local_port(const dragonfly *self, hop_id router, hop_id other)
{
    return self->hosts_each + (hop_port)index_without(router, other);
}

static hop_port ports(const void *data, hop_id node)
{
    const dragonfly *const self = data;
    return node < self->hosts ? 1 : self->first_global + self->globals_each;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const dragonfly *const self = data;
    if (node < self->hosts)
        return self->hosts + router_of(self, node);
    if (port < self->hosts_each)
        return router_of(self, node) * self->hosts_each + port;
    const place at = place_of(self, node);
    if (port < self->first_global)
        return node - at.router + index_past(at.router, port - self->hosts_each);
    const hop_id group = group_behind(self, at, port);
    return self->hosts + group * self->routers_each + gateway(self, group, at.group);
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const dragonfly *const self = data;
    if (node < self->hosts)
        return (hop_port)(node % self->hosts_each);
    if (port < self->hosts_each)
        return 0;
    const place at = place_of(self, node);
    if (port < self->first_global)
        return local_port(self, index_past(at.router, port - self->hosts_each), at.router);
    return global_port(self, group_behind(self, at, port), at.group);
}

/* Minimal routing: local, global, local. Two global links are sometimes shorter. */
static hop_port route(const void *data, hop_id from, hop_id to)
{
    const dragonfly *const self = data;
    if (from < self->hosts)
        return 0;
    const place at = place_of(self, from), goal = place_of(self, to);
    const bool arrived = at.group == goal.group;
    const hop_id router = arrived ? goal.router : gateway(self, at.group, goal.group);
    if (router != at.router)
        return local_port(self, at.router, router);
    return arrived ? (hop_port)(to % self->hosts_each) : global_port(self, at.group, goal.group);
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    (void)node;
    return port < ((const dragonfly *)data)->first_global ? HOP_INTRA : HOP_INTER;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const dragonfly *const self = data;
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = ports(self, self->hosts);
    /* The first and the last router have no common neighbour, unless each is a whole group. */
    known->switch_diameter = self->routers_each > 1 ? 3 : 1;
    known->diameter = known->terminal_diameter = known->switch_diameter + 2;
    known->terminal_edges = self->hosts;
}

static int part(const void *data, hop_id node, int parts)
{
    const dragonfly *const self = data;
    return part_of_cell(router_of(self, node), self->groups * self->routers_each, parts);
}

static hop_id part_below(const void *data, int part, int parts, hop_id node)
{
    const dragonfly *const self = data;
    const hop_id routers = self->groups * self->routers_each;
    return cell_row_below((cell_row){0, routers, self->hosts_each}, part, parts, node) +
           cell_row_below((cell_row){self->hosts, routers, 1}, part, parts, node);
}

/* The routers on a circle, with a gap after each group, and their hosts outside it. */
static void position(const void *data, hop_id node, double xy[2])
{
    const dragonfly *const self = data;
    const place at = place_of(self, node);
    const double each = self->hosts_each, group = self->routers_each * each + 1.5;
    const double round = (double)self->groups * group, outer = round / FULL_TURN + 2;
    const double within = node < self->hosts ? (double)(node % self->hosts_each) : (each - 1) / 2;
    const double along = (double)at.group * group + (double)at.router * each + within;
    const double bow = sin(FULL_TURN / 2 * ((double)at.router + 0.5) / self->routers_each);
    const double radius = node < self->hosts ? outer : outer - 1 - bow * group / 3;
    xy[0] = radius * sin(FULL_TURN * along / round);
    xy[1] = -radius * cos(FULL_TURN * along / round);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const dragonfly *const self = data;
    const place at = place_of(self, node);
    if (node < self->hosts)
        snprintf(text, size, "h%" PRIu64, node);
    else
        snprintf(text, size, "r%" PRIu64 ".%" PRIu64, at.group, at.router);
}

static void describe(const void *data, hop_facts *facts)
{
    const dragonfly *const self = data;
    facts->terminals = self->hosts;
    facts->groups = self->groups;
}

static const hop_family_extras extras = {
    .connected = true,
    .formulas = known_measures,
    .part = part,
    .part_below = part_below,
    .describe = describe,
};

HOP_BUILTIN const hop_family dragonfly_family = {
    .size = sizeof(hop_family),
    .name = "dragonfly",
    .parameters = "H|PxAxH",
    .summary = "AH+1 groups of A (2H) routers, each with P (H) terminals and H global links",
    .numbering = "The terminals, then the routers, group by group. A terminal has one port. A "
                 "router's ports: its terminals, the other routers of its group, its global links "
                 "(inter). A group's global links lead to the other groups in ascending order.",
    .example = "dragonfly:2",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .ports = ports,
    .route = route,
    .link_class = link_class,
    .position = position,
    .label = label,
    .extras = &extras,
};
