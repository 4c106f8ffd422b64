#include "topology/topology.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { MOST_PORTS_COUNTED = 1 << 30 };

static hop_status count_edges(hop_scope *scope, hop_topology *topology)
{
    if ((double)topology->nodes * topology->ports > MOST_PORTS_COUNTED && !topology->family->ports)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "%s is too large to count its edges; its family must state their number",
                        topology->spec);
    uint64_t links = 0;
    for (hop_id node = 0; node < topology->nodes; node++)
        for (hop_port port = topology_ports(topology, node); port-- > 0;)
            links += topology_neighbor(topology, node, port) != HOP_NO_NODE;
    topology->edges = links / 2;
    return HOP_OK;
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
        .spec = spec,
        .nodes = shape->nodes,
        .edges = shape->edges,
        .ports = shape->ports,
        .two_level = made->family.link_class != NULL,
    };
    if (made->extras.describe)
        made->extras.describe(shape->data, &made->topology);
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

hop_port hop_topology_ports(const hop_topology *topology, hop_id node)
{
    return node < topology->nodes ? topology_ports(topology, node) : 0;
}

hop_id hop_topology_neighbor(const hop_topology *topology, hop_id node, hop_port port)
{
    return port < hop_topology_ports(topology, node) ? topology_neighbor(topology, node, port)
                                                     : HOP_NO_NODE;
}

hop_port topology_port_to(const hop_topology *topology, hop_id node, hop_id neighbor)
{
    const hop_port ports = topology_ports(topology, node);
    for (hop_port port = 0; port < ports; port++)
        if (topology_neighbor(topology, node, port) == neighbor)
            return port;
    return HOP_NO_PORT;
}

bool edge_walk_next(edge_walk *walk)
{
    for (; walk->from < walk->topology->nodes; walk->from++, walk->next_port = 0)
        while (walk->next_port < topology_ports(walk->topology, walk->from)) {
            walk->to = topology_neighbor(walk->topology, walk->from, walk->next_port++);
            if (walk->to != HOP_NO_NODE && walk->to > walk->from)
                return true;
        }
    return false;
}

bool topology_is_terminal(const hop_topology *topology, hop_id node)
{
    const hop_id count = topology_terminal_count(topology);
    if (topology->terminal_ids)
        return bsearch(&node, topology->terminal_ids, count, sizeof node, compare_u64);
    return node - topology->terminals.first < count;
}

bool topology_is(const hop_topology *topology, const char *family)
{
    const char *const also = topology->extras->also_is;
    return strcmp(topology->family->name, family) == 0 || (also && strcmp(also, family) == 0);
}

formulas topology_formulas(const hop_topology *topology)
{
    formulas known;
    memset(&known, 0xff, sizeof known); /* HOP_UNKNOWN in every count */
    known.mean_distance = NAN;
    if (topology->extras->formulas)
        topology->extras->formulas(topology->data, &known);
    return known;
}
