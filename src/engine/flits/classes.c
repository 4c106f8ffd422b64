/* The classes of VCs, which keep routes free of deadlock. */
#include <inttypes.h>

#include <hopstep/routes.h>

#include "engine/flits/executor.h"
#include "engine/routed/junction.h"
#include "graph/search.h"

enum { LEAST_USUAL_VCS = 2 };

static const hop_topology *fabric_of(const hop_topology *topology)
{
    return topology->fabric ? topology->fabric : topology;
}

/* Between two of a fat tree's switches a route may climb after it has descended. */
static class_rule rule_of(const hop_topology *topology)
{
    static const struct {
        const char *family;
        class_rule rule;
    } known[] = {{"line", ONE_CLASS},           {"mesh", ONE_CLASS},      {"hypercube", ONE_CLASS},
                 {"fattree", ONE_CLASS},        {"ring", BY_WRAP_AROUND}, {"torus", BY_WRAP_AROUND},
                 {"dragonfly", BY_GLOBAL_LINKS}};
    if (topology->among_all && hop_topology_is(topology, "fattree"))
        return BY_HOPS;
    for (size_t i = 0; i < HOP_COUNT_OF(known); i++)
        if (hop_topology_is(fabric_of(topology), known[i].family))
            return known[i].rule;
    return BY_HOPS;
}

/* Shortest routes never turn back, so without a cycle of links no buffers can wait in one. */
static hop_status find_forest(const network *net, bool *found)
{
    const hop_topology *const topology = net->topology;
    *found = topology->edges < topology->nodes && hop_topology_rule(topology) != HOP_OTHER_RULE;
    if (!*found || topology->extras->connected)
        return HOP_OK;
    components parts;
    HOP_TRY(components_find(net->scope, topology, &parts));
    hop_free(net->scope, parts.lowest);
    *found = topology->edges + parts.count == topology->nodes;
    return HOP_OK;
}

hop_status flits_survey_routes(network *net)
{
    flow_control *const flow = &net->flow;
    bool is_forest;
    HOP_TRY(find_forest(net, &is_forest));
    flow->rule = is_forest ? ONE_CLASS : rule_of(net->topology);
    const bool spans_diameter =
        net->topology->extras->shortest_routes || flow->rule == BY_GLOBAL_LINKS;
    return flow->classless ? HOP_OK
                           : flits_longest_route(net, spans_diameter, &flow->longest_route);
}

static bool follows_routes(const hop_routed *program)
{
    return routed_chooser(program) == routed_take_route || program->router->follows_routes;
}

static uint64_t classes_needed(const flow_control *flow, const hop_routed *program)
{
    const hop_router *const router = program->router;
    if (router && router->classes)
        return flow->rule_classes *
               hop_min(hop_max(router->classes(program->router_data, flow->longest_route), 1),
                       UINT32_MAX);
    return follows_routes(program) ? flow->rule_classes : hop_max(flow->longest_route, 1);
}

hop_status flits_count_classes(network *net, const hop_routed *program)
{
    flow_control *const flow = &net->flow;
    flow->rule_classes = !follows_routes(program) || flow->rule == ONE_CLASS ? 1
                         : flow->rule == BY_HOPS ? (uint32_t)hop_max(flow->longest_route, 1)
                                                 : 2;
    const uint64_t needed = flow->classless ? 1 : classes_needed(flow, program);
    const uint64_t vcs = flow->given_vcs ? flow->given_vcs : hop_max(needed, LEAST_USUAL_VCS);
    if (needed > hop_min(vcs, MOST_VCS))
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "--router %s needs %" PRIu64 " virtual channels to be free of deadlock on "
                        "%s%s, but --vcs is %s%" PRIu64 "; --vc-classes none takes the risk",
                        program->router ? program->router->name : "greedy", needed,
                        net->topology->spec, net->topology->intact ? " with faults" : "",
                        flow->given_vcs ? "" : "at most ", hop_min(vcs, MOST_VCS));
    flow->classes = (uint32_t)needed;
    flow->vcs = (uint32_t)vcs;
    return HOP_OK;
}

/* `before` is the class in which the packet came, or NULL. A grid's port 2i raises coordinate i,
 * and port 2i+1 lowers it; under --terminals its nodes and ports follow those of the terminals. */
static uint32_t class_in_ring(const hop_topology *topology, const flit_port *in,
                              const flit_port *out, const uint32_t *before, hop_id target)
{
    const hop_topology *const grid = fabric_of(topology);
    const hop_port each = topology->ports - grid->ports, port = out->number - each;
    const unsigned axis = port / 2;
    if (out->number < each || (before && (in->number - each) / 2 == axis))
        return before ? *before : 0;
    const hop_id terminals = topology->nodes - grid->nodes, at = out->node - terminals;
    target = target < terminals ? target / each : target - terminals;
    hop_id stride = 1;
    for (unsigned later = axis + 1; later < grid->side_count; later++)
        stride *= grid->sides[later];
    const hop_id here = at / stride % grid->sides[axis],
                 there = target / stride % grid->sides[axis];
    return port % 2 ? there > here : there < here;
}

/* `before` is the class in which the packet came, or NULL at the start of a route. */
static uint32_t class_on_route(const flit_executor *self, const flit_port *in, const flit_port *out,
                               const uint32_t *before, hop_id target)
{
    switch (self->flow.rule) {
    case BY_WRAP_AROUND:
        return class_in_ring(self->net->topology, in, out, before, target);
    case BY_GLOBAL_LINKS:
        return (before ? *before : 0) + (out->crossing == 1 << HOP_INTER);
    default:
        return before ? *before + 1 : 0;
    }
}

/* A packet carries no class: the VC in which it came tells. It never passes the last. */
uint32_t flits_class(const flit_executor *self, uint32_t lane, const flit_port *out,
                     const stored_packet *packet, hop_id target)
{
    const flow_control *const flow = &self->flow;
    const hop_router *const router = self->program->router;
    const flit_port *const in = port_of(self, lane);
    const uint32_t came = ((vc_of(self, lane) + 1) * flow->classes - 1) / flow->vcs;
    uint64_t own = 0;
    if (router && router->choose_class)
        own = router->choose_class(self->program->router_data, in->node, out->number, packet->to,
                                   self->tag_words ? (const hop_tag *)packet->body : &(hop_tag){0});
    else if (!follows_routes(self->program))
        own = in->to_terminal ? 0 : came + 1;
    const uint32_t each = flow->rule_classes;
    const uint32_t first = (uint32_t)hop_min(own, flow->classes / each - 1) * each;
    if (each == 1)
        return first;
    const uint32_t before = came - first;
    const bool goes_on = !in->to_terminal && before < each;
    return first + (uint32_t)hop_min(
                       class_on_route(self, in, out, goes_on ? &before : NULL, target), each - 1);
}
