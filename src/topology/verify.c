#include "topology/verify.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "topology/names.h"

/* In calls of the family's callbacks. */
enum { LINK_EFFORT = 1 << 22, ROUTE_EFFORT = 1 << 20, ROUTES = 1 << 10, LOOKS = 1 << 12 };

/* What is wrong with a port that is not empty, or NULL. */
static const char *link_problem(const hop_topology *topology, hop_id node, hop_port port)
{
    const hop_id other = topology_neighbor(topology, node, port);
    if (other >= topology->nodes)
        return "which does not exist";
    if (other == node)
        return "itself; a loop must be HOP_NO_NODE";
    if (hop_topology_port_to(topology, node, other) != port)
        return "as a lower port does; a repeated edge must be HOP_NO_NODE";
    const hop_port back = hop_topology_port_to(topology, other, node);
    if (back == HOP_NO_PORT)
        return "which has no port that leads back";
    if (topology_return_port(topology, node, port) != back)
        return "but return_port does not give the port that leads back";
    if (topology_link_class(topology, node, port) != topology_link_class(topology, other, back))
        return "but the link back has another class";
    return NULL;
}

static hop_status verify_node(hop_scope *scope, const hop_topology *topology, hop_id node,
                              uint64_t *links)
{
    const hop_port ports = topology_ports(topology, node);
    if (ports > topology->ports)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: node %" PRIu64 " has %" PRIu32
                        " ports, but the shape allows at most %" PRIu32,
                        topology->spec, node, ports, topology->ports);
    for (hop_port port = 0; port < hop_min(ports, LINK_EFFORT / hop_max(ports, 1) + 1); port++) {
        const hop_id other = topology_neighbor(topology, node, port);
        const char *const problem =
            other == HOP_NO_NODE ? NULL : link_problem(topology, node, port);
        if (problem)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: port %" PRIu32 " of node %" PRIu64 " leads to node %" PRIu64
                            ", %s",
                            topology->spec, port, node, other, problem);
        *links += other != HOP_NO_NODE;
    }
    return HOP_OK;
}

static hop_status verify_links(hop_scope *scope, const hop_topology *topology)
{
    const uint64_t ports = hop_max(topology->ports, 1), sample = LINK_EFFORT / ports / ports + 2;
    const hop_id stride = hop_ceil_div(topology->nodes, sample) | 1;
    uint64_t links = 0;
    for (hop_id node = 0; node < topology->nodes - 1; node += stride)
        HOP_TRY(verify_node(scope, topology, node, &links));
    HOP_TRY(verify_node(scope, topology, topology->nodes - 1, &links));
    if (stride == 1 && ports * ports <= LINK_EFFORT && links / 2 != topology->edges)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s: the shape states %" PRIu64 " edges, but the ports make %" PRIu64,
                        topology->spec, topology->edges, links / 2);
    return HOP_OK;
}

static hop_status verify_routes(hop_scope *scope, const hop_topology *topology)
{
    const hop_stream stream = hop_stream_for(0, "routes to verify");
    for (uint64_t route = 0, effort = 0; route < ROUTES; route++) {
        const hop_id to = hop_random_below(stream, route, 0, topology->nodes);
        hop_id at = hop_random_below(stream, route, 1, topology->nodes);
        for (hop_id hops = 1; at != to && effort < ROUTE_EFFORT; hops++, effort++) {
            const hop_port port = topology->family->route(topology->data, at, to);
            const hop_id next = hop_topology_neighbor(topology, at, port);
            if (next >= topology->nodes || hops == topology->nodes)
                return hop_fail(scope, HOP_BAD_INPUT,
                                "%s: on the way to node %" PRIu64 ", route takes port %" PRIu32
                                " of node %" PRIu64 ", which %s",
                                topology->spec, to, port, at,
                                next >= topology->nodes ? "has no link" : "leads round in circles");
            at = next;
        }
    }
    return HOP_OK;
}

/* What is wrong with a node's label or position, or NULL. Either would spoil an exported file. */
static const char *look_problem(const hop_topology *topology, hop_id node)
{
    const hop_family *const family = topology->family;
    double xy[2] = {0, 0};
    if (family->position)
        family->position(topology->data, node, xy);
    if (!isfinite(xy[0]) || !isfinite(xy[1]))
        return "has no finite position";
    if (!family->label)
        return NULL;
    hop_name name = {.text = ""};
    family->label(topology->data, node, name.text, sizeof name.text);
    if (!*name.text || !memchr(name.text, '\0', sizeof name.text))
        return "has a label that is empty or does not end";
    return text_is_utf8(name.text) ? NULL : "has a label that is not UTF-8";
}

static hop_status verify_looks(hop_scope *scope, const hop_topology *topology)
{
    const hop_id stride = hop_ceil_div(topology->nodes, LOOKS);
    for (hop_id node = 0; node < topology->nodes; node += stride) {
        const char *const problem = look_problem(topology, node);
        if (problem)
            return hop_fail(scope, HOP_BAD_INPUT, "%s: node %" PRIu64 " %s", topology->spec, node,
                            problem);
    }
    return HOP_OK;
}

static hop_status verify_extras(hop_scope *scope, const hop_topology *topology)
{
    const hop_family_extras *const extras = topology->extras;
    const char *lack = NULL;
    if (extras->namer &&
        !(extras->namer->find && extras->namer->all_numbers && topology->family->label))
        lack = ".label, and .find and .all_numbers in its namer";
    else if (extras->normal && !(extras->normal->dimension && extras->normal->map))
        lack = ".dimension and .map in its hop_normal_host";
    else if (extras->layout && !(extras->layout->size && extras->layout->place))
        lack = ".size and .place in its hop_vlsi_layout";
    else if ((extras->shortest_routes || extras->route_many) && !topology->family->route)
        lack = ".route with .shortest_routes or .route_many";
    return lack ? hop_fail(scope, HOP_BAD_INPUT, "%s needs %s", topology->spec, lack) : HOP_OK;
}

hop_status topology_verify(hop_scope *scope, const hop_topology *topology)
{
    if (topology->nodes == 0)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: its family gave it no nodes", topology->spec);
    HOP_TRY(verify_extras(scope, topology));
    HOP_TRY(verify_links(scope, topology));
    HOP_TRY(verify_looks(scope, topology));
    return topology->family->route ? verify_routes(scope, topology) : HOP_OK;
}
