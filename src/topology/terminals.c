#include "topology/terminals.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "topology/families/plane.h"
#include "topology/families/sizes.h"
#include "topology/names.h"

#define INFIX ".h" /* between a switch's name and the number of its terminal */

typedef struct switched {
    const hop_topology *fabric;
    hop_port each;
    hop_id terminals;
} switched;

static bool is_terminal(const switched *self, hop_id node)
{
    return node < self->terminals;
}

/* The fabric's node that it is, or hangs on. */
static hop_id switch_of(const switched *self, hop_id node)
{
    return is_terminal(self, node) ? node / self->each : node - self->terminals;
}

static bool is_in_fabric(const switched *self, hop_id node, hop_port port)
{
    return !is_terminal(self, node) && port >= self->each;
}

static hop_port ports(const void *data, hop_id node)
{
    const switched *const self = data;
    return is_terminal(self, node)
               ? 1
               : self->each + topology_ports(self->fabric, switch_of(self, node));
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    const switched *const self = data;
    const hop_id at = switch_of(self, node);
    if (!is_in_fabric(self, node, port))
        return is_terminal(self, node) ? self->terminals + at : at * self->each + port;
    const hop_id next = topology_neighbor(self->fabric, at, port - self->each);
    return next == HOP_NO_NODE ? next : self->terminals + next;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    const switched *const self = data;
    if (!is_in_fabric(self, node, port))
        return is_terminal(self, node) ? (hop_port)(node % self->each) : 0;
    return self->each +
           topology_return_port(self->fabric, switch_of(self, node), port - self->each);
}

static hop_port route(const void *data, hop_id from, hop_id to)
{
    const switched *const self = data;
    if (is_terminal(self, from))
        return 0;
    const hop_id at = switch_of(self, from), goal = switch_of(self, to);
    return at == goal ? (hop_port)(to % self->each)
                      : self->each + self->fabric->family->route(self->fabric->data, at, goal);
}

static uint64_t distance(const void *data, hop_id one, hop_id other)
{
    const switched *const self = data;
    if (one == other)
        return 0;
    return topology_distance(self->fabric, switch_of(self, one), switch_of(self, other)) +
           is_terminal(self, one) + is_terminal(self, other);
}

static hop_link_class link_class(const void *data, hop_id node, hop_port port)
{
    const switched *const self = data;
    return is_in_fabric(self, node, port)
               ? topology_link_class(self->fabric, switch_of(self, node), port - self->each)
               : HOP_INTRA;
}

static hop_link_speed link_speed(const void *data, hop_id node, hop_port port)
{
    const switched *const self = data;
    const hop_topology *const fabric = self->fabric;
    return is_in_fabric(self, node, port)
               ? fabric->extras->link_speed(fabric->data, switch_of(self, node), port - self->each)
               : (hop_link_speed){0};
}

static void known_measures(const void *data, hop_formulas *known)
{
    const switched *const self = data;
    const hop_formulas fabric = topology_formulas(self->fabric);
    known->min_degree = 1;
    known->max_degree = count_sum(fabric.max_degree, self->each);
    known->terminal_edges = self->terminals;
    if (!self->fabric->extras->connected || self->terminals == 1)
        return;
    known->vertex_connectivity = known->edge_connectivity = 1;
    known->switch_diameter = fabric.diameter;
    known->diameter = known->terminal_diameter = count_sum(fabric.diameter, 2);
    /* Sums over the ordered pairs. */
    const double each = self->each, switches = (double)self->fabric->nodes;
    const double terminals = (double)self->terminals, nodes = terminals + switches;
    const double in_fabric = fabric.mean_distance * switches * (switches - 1);
    known->switch_mean_distance = fabric.mean_distance;
    known->terminal_mean_distance = in_fabric * each * each / terminals / (terminals - 1) + 2;
    known->mean_distance =
        (in_fabric * (each + 1) * (each + 1) / (nodes - 1) + 2 * terminals) / nodes;
}

/* The fabric's picture, enlarged to make room for a wreath of terminals round each switch. */
static void position(const void *data, hop_id node, double xy[2])
{
    const switched *const self = data;
    const double radius = fmax(1, 0.8 * self->each / FULL_TURN);
    self->fabric->family->position(self->fabric->data, switch_of(self, node), xy);
    xy[0] *= 2 * radius + 1;
    xy[1] *= 2 * radius + 1;
    if (!is_terminal(self, node))
        return;
    const double angle = FULL_TURN * ((double)(node % self->each) / self->each - 0.11);
    xy[0] += radius * sin(angle);
    xy[1] -= radius * cos(angle);
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    const switched *const self = data;
    const hop_topology *const fabric = self->fabric;
    if (fabric->family->label)
        fabric->family->label(fabric->data, switch_of(self, node), text, size);
    else
        snprintf(text, size, "s%" PRIu64, switch_of(self, node));
    const size_t used = strlen(text);
    if (is_terminal(self, node))
        snprintf(text + used, size - used, INFIX "%" PRIu64, node % self->each);
}

static hop_id find_terminal(const switched *self, const char *name)
{
    const char *const infix = strrchr(name, INFIX[0]);
    uint64_t number = 0;
    if (!infix || strncmp(infix, INFIX, strlen(INFIX)) != 0 ||
        parse_unsigned(infix + strlen(INFIX), &number) != NUMBER_OK || number >= self->each)
        return HOP_NO_NODE;
    hop_name owner;
    snprintf(owner.text, sizeof owner.text, "%.*s", (int)(infix - name), name);
    const hop_id at = topology_find_node(self->fabric, owner.text);
    return at == HOP_NO_NODE ? at : at * self->each + number;
}

static hop_id find(const void *data, const char *name)
{
    const switched *const self = data;
    const hop_id at = topology_find_node(self->fabric, name);
    return at == HOP_NO_NODE ? find_terminal(self, name) : self->terminals + at;
}

static bool all_numbers(const void *data)
{
    (void)data;
    return false;
}

static void refine(const void *data, hop_family *family, hop_family_extras *extras)
{
    static const hop_node_namer namer = {find, all_numbers};
    const hop_topology *const fabric = ((const switched *)data)->fabric;
    family->route = fabric->family->route ? route : NULL;
    family->link_class = fabric->two_level ? link_class : NULL;
    family->position = fabric->family->position ? position : NULL;
    extras->connected = fabric->extras->connected;
    extras->shortest_routes = fabric->extras->shortest_routes;
    extras->distance = fabric->extras->distance ? distance : NULL;
    extras->link_speed = fabric->extras->link_speed ? link_speed : NULL;
    extras->namer = fabric->extras->namer ? &namer : NULL;
}

static void describe(const void *data, hop_facts *facts)
{
    const switched *const self = data;
    facts->terminals = self->terminals;
    facts->groups = self->fabric->groups;
}

static const hop_family_extras extras = {
    .formulas = known_measures, .refine = refine, .describe = describe};

static const hop_family switched_family = {
    .size = sizeof(hop_family),
    .name = "switched",
    .neighbor = neighbor,
    .return_port = return_port,
    .ports = ports,
    .label = label,
    .extras = &extras,
};

/* A file's own names must leave those of the terminals free. */
static hop_status require_free_names(hop_scope *scope, const switched *self)
{
    for (hop_id at = 0; self->fabric->extras->namer && at < self->fabric->nodes; at++) {
        const hop_name name = hop_topology_name(self->fabric, at);
        const bool too_long = strlen(name.text) + sizeof INFIX "65535" > sizeof name.text;
        if (too_long || find_terminal(self, name.text) != HOP_NO_NODE)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--terminals calls the terminals of a node NAME" INFIX
                            "0 and so on, but in %s the name '%s' is %s",
                            self->fabric->spec, name.text, too_long ? "too long" : "taken");
    }
    return HOP_OK;
}

hop_status topology_with_terminals(hop_scope *scope, const hop_topology *fabric, hop_port each,
                                   hop_topology **topology)
{
    if (topology_switch_count(fabric) > 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--terminals does not apply to %s, which has terminals of its own",
                        fabric->spec);
    switched *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (switched){fabric, each, count_product(fabric->nodes, each)};
    const hop_shape shape = {self, count_sum(fabric->nodes, self->terminals),
                             count_sum(fabric->edges, self->terminals), fabric->ports + each};
    if (shape.nodes > MOST_NODES || shape.edges == HOP_UNKNOWN || shape.ports < each ||
        shape.ports == HOP_NO_PORT)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s is too large with --terminals %" PRIu32 ": " TOPOLOGY_LIMITS,
                        fabric->spec, each);
    HOP_TRY(require_free_names(scope, self));
    HOP_TRY(topology_create(scope, &switched_family, &shape, fabric->spec, topology));
    (*topology)->fabric = fabric;
    return HOP_OK;
}
