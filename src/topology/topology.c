#include "topology/topology.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

enum { MOST_PORTS_COUNTED = 1 << 30 };

static hop_status count_edges(hop_scope *scope, hop_topology *topology)
{
    if ((double)topology->nodes * topology->ports > MOST_PORTS_COUNTED && !topology->family->ports)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "%s is too large to count its edges; its family must state their number",
                        topology->spec);
    uint64_t links = 0;
    for (hop_id node = 0; node < topology->nodes; node++)
        links += hop_topology_degree(topology, node);
    topology->edges = links / 2;
    return HOP_OK;
}

static void take_description(hop_topology *topology)
{
    hop_facts facts = {0};
    topology->extras->describe(topology->data, &facts);
    topology->sides = facts.sides;
    topology->side_count = facts.side_count;
    topology->side = facts.side;
    topology->factor = facts.group;
    topology->groups = facts.groups;
    topology->terminals.count = hop_min(facts.terminals, topology->nodes);
}

hop_status topology_create(hop_scope *scope, const hop_family *family, const hop_shape *shape,
                           const char *spec, hop_topology **topology)
{
    struct {
        hop_topology topology;
        hop_family family;
        hop_family_extras extras;
    } *const made = hop_alloc(scope, 1, sizeof *made);
    if (!made)
        return HOP_NO_RESOURCE;
    made->family = *family;
    if (family->extras)
        made->extras = *family->extras;
    made->family.extras = &made->extras;
    if (made->extras.refine)
        made->extras.refine(shape->data, &made->family, &made->extras);
    made->topology = (hop_topology){
        .family = &made->family,
        .extras = &made->extras,
        .data = shape->data,
        .scope = scope,
        .spec = spec,
        .nodes = shape->nodes,
        .edges = shape->edges,
        .ports = shape->ports,
        .two_level = made->family.link_class != NULL,
    };
    if (made->extras.describe)
        take_description(&made->topology);
    *topology = &made->topology;
    return shape->edges == HOP_UNKNOWN ? count_edges(scope, *topology) : HOP_OK;
}

hop_id hop_topology_nodes(const hop_topology *topology)
{
    return topology->nodes;
}

const char *hop_topology_family(const hop_topology *topology)
{
    return topology->family->name;
}

hop_facts hop_topology_facts(const hop_topology *topology)
{
    const hop_topology *const grid =
        topology->fabric && !topology->among_all ? topology->fabric : topology;
    return (hop_facts){.spec = topology->spec,
                       .nodes = topology->nodes,
                       .terminals = topology_terminal_count(topology),
                       .switches = topology_switch_count(topology),
                       .edges = topology->edges,
                       .ports = topology->ports,
                       .connected = topology->extras->connected,
                       .two_level = topology->two_level,
                       .diameter = topology_formulas(topology).diameter,
                       .intact = topology_intact(topology),
                       .sides = grid->sides,
                       .side_count = grid->side_count,
                       .side = topology->side,
                       .group = topology->factor,
                       .groups = topology->groups};
}

hop_id hop_topology_terminal(const hop_topology *topology, hop_id index)
{
    return index < topology_terminal_count(topology) ? topology_terminal(topology, index)
                                                     : HOP_NO_NODE;
}

hop_port hop_topology_ports(const hop_topology *topology, hop_id node)
{
    return node < topology->nodes ? topology_ports(topology, node) : 0;
}

hop_id hop_topology_neighbor(const hop_topology *topology, hop_id node, hop_port port)
{
    return port < hop_topology_ports(topology, node) ? topology_neighbor(topology, node, port)
                                                     : HOP_NO_NODE;
}

hop_port hop_topology_neighbors(const hop_topology *topology, hop_id node, hop_id *neighbors)
{
    hop_id (*const neighbor)(const void *, hop_id, hop_port) = topology->family->neighbor;
    const hop_port ports = hop_topology_ports(topology, node);
    for (hop_port port = 0; port < ports; port++)
        neighbors[port] = neighbor(topology->data, node, port);
    return ports;
}

hop_port hop_topology_return_port(const hop_topology *topology, hop_id node, hop_port port)
{
    return hop_topology_neighbor(topology, node, port) != HOP_NO_NODE
               ? topology_return_port(topology, node, port)
               : HOP_NO_PORT;
}

hop_port hop_topology_degree(const hop_topology *topology, hop_id node)
{
    hop_port degree = 0;
    for (hop_port port = 0; port < hop_topology_ports(topology, node); port++)
        degree += topology_neighbor(topology, node, port) != HOP_NO_NODE;
    return degree;
}

uint64_t topology_distance(const hop_topology *topology, hop_id at, hop_id to)
{
    if (topology->extras->distance)
        return topology->extras->distance(topology->data, at, to);
    uint64_t hops = 0;
    for (; at != to; hops++)
        at = topology_neighbor(topology, at, topology->family->route(topology->data, at, to));
    return hops;
}

hop_port hop_topology_port_to(const hop_topology *topology, hop_id node, hop_id neighbor)
{
    const hop_port ports = neighbor == HOP_NO_NODE ? 0 : hop_topology_ports(topology, node);
    for (hop_port port = 0; port < ports; port++)
        if (topology_neighbor(topology, node, port) == neighbor)
            return port;
    return HOP_NO_PORT;
}

bool edge_walk_next(edge_walk *walk)
{
    walk->port += walk->to > walk->from; /* past the last edge, if there was one */
    for (; walk->from < walk->topology->nodes; walk->from++, walk->port = 0)
        for (; walk->port < topology_ports(walk->topology, walk->from); walk->port++) {
            walk->to = topology_neighbor(walk->topology, walk->from, walk->port);
            if (walk->to != HOP_NO_NODE && walk->to > walk->from)
                return true;
        }
    return false;
}

hop_id hop_topology_terminal_index(const hop_topology *topology, hop_id node)
{
    const hop_node_set terminals = topology_participants(topology);
    const hop_id index = terminals.members ? hop_node_set_count_below(&terminals, node) : node;
    return index < terminals.count && node_set_member(&terminals, index) == node ? index
                                                                                 : HOP_NO_NODE;
}

hop_id node_set_outsider(const hop_node_set *set, hop_id index)
{
    /* The i-th member has members[i] - i outsiders below it. */
    hop_id low = set->members ? 0 : set->count;
    for (hop_id high = set->count; low < high;) {
        const hop_id middle = low + (high - low) / 2;
        if (set->members[middle] - middle <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return index + low;
}

hop_id hop_topology_switch(const hop_topology *topology, hop_id index)
{
    return index < topology_switch_count(topology) ? node_set_outsider(&topology->terminals, index)
                                                   : HOP_NO_NODE;
}

bool hop_topology_is_switch(const hop_topology *topology, hop_id node)
{
    return topology->terminals.count > 0 && node < topology->nodes &&
           !hop_node_set_has(&topology->terminals, node);
}

bool hop_topology_is(const hop_topology *topology, const char *family)
{
    const char *const also = topology->extras->also_is;
    return strcmp(topology->family->name, family) == 0 || (also && strcmp(also, family) == 0);
}

hop_formulas topology_formulas(const hop_topology *topology)
{
    hop_formulas known;
    memset(&known, 0xff, sizeof known); /* HOP_UNKNOWN in every count */
    known.mean_distance = known.terminal_mean_distance = known.switch_mean_distance = NAN;
    if (topology->extras->formulas)
        topology->extras->formulas(topology->data, &known);
    return known;
}

hop_status topology_require_within(hop_scope *scope, const hop_topology *topology, int nodes,
                                   int edges, const char *what)
{
    if (topology->nodes <= (hop_id)nodes && topology->edges <= (uint64_t)edges)
        return HOP_OK;
    return hop_fail(scope, HOP_NO_RESOURCE,
                    "%s has %" PRIu64 " nodes and %" PRIu64
                    " edges, but the limit for %s is %d nodes and %d edges",
                    topology->spec, topology->nodes, topology->edges, what, nodes, edges);
}
