#include "engine/routes.h"

#include <math.h>

#include "engine/run.h"

hop_rule hop_topology_rule(const hop_topology *topology)
{
    if (!topology->family->route)
        return HOP_NO_RULE;
    return topology->extras->shortest_routes ? HOP_SHORTEST_RULE : HOP_OTHER_RULE;
}

hop_port hop_topology_rule_port(const hop_topology *topology, hop_id at, hop_id to)
{
    return topology->family->route && at != to && at < topology->nodes && to < topology->nodes
               ? topology->family->route(topology->data, at, to)
               : HOP_NO_PORT;
}

void hop_run_expect_routes(hop_run *run, double packets, double targets)
{
    routing_demand *const demand = &run->network.routes.demand;
    if (isinf(packets)) {
        demand->uncounted = true;
        return;
    }
    demand->packets += packets;
    demand->targets += fmax(targets, 1);
}

void hop_run_expect_distances(hop_run *run, const char *who)
{
    routing_demand *const demand = &run->network.routes.demand;
    demand->needs_distances = demand->needs_distances ? demand->needs_distances : who;
}

static hop_status plan(network *net, routing_bytes *bytes)
{
    net->routes.scope = net->scope;
    net->routes.topology = net->routes.topology ? net->routes.topology : net->topology;
    net->routes.ranks = net->placement.ranks;
    net->routes.timing = &net->model.timing;
    net->routes.ready = false;
    return routing_plan(&net->routes, bytes);
}

hop_status routes_plan(hop_run *run, network *net)
{
    routing_bytes bytes;
    HOP_TRY(plan(net, &bytes));
    hop_run_expect_memory(run, bytes.divided, bytes.replicated);
    return HOP_OK;
}

static hop_id local_node(const void *where, size_t index)
{
    return placement_node(where, index);
}

static hop_status build(network *net)
{
    const double start = seconds_now();
    const local_nodes nodes = {net->placement.local_count, &net->placement, local_node};
    HOP_TRY(routing_prepare(&net->routes, &nodes));
    net->planning_seconds += seconds_now() - start;
    return HOP_OK;
}

hop_status routes_prepare(network *net)
{
    if (net->routes.ports == UNPLANNED) {
        net->routes.demand.uncounted = true;
        HOP_TRY(plan(net, &(routing_bytes){0}));
    }
    return net->routes.ready ? HOP_OK : build(net);
}

static hop_status route_on(network *net, const hop_topology *topology)
{
    routing *const routes = &net->routes;
    if (topology == routes->topology)
        return HOP_OK;
    routing_close(routes);
    routes->topology = topology;
    return plan(net, &(routing_bytes){0});
}

hop_status routes_avoid_outages(network *net)
{
    const outages *const down = &net->model.faults.down;
    if (net->now < net->routes_until)
        return HOP_OK;
    net->routes_until = outages_next_change(down, net->now);
    const hop_topology *left = NULL;
    HOP_TRY(outages_leave(net->scope, down, net->topology, net->now, &left));
    return route_on(net, left);
}

hop_status routes_forget_outages(network *net)
{
    net->routes_until = 0;
    return route_on(net, net->topology);
}

uint64_t hop_run_distance(hop_run *run, hop_id from, hop_id to)
{
    network *const net = &run->network;
    if (from >= net->topology->nodes || to >= net->topology->nodes ||
        (!net->routes.ready &&
         (run_require(run, NEEDS_PLACEMENT) != HOP_OK || build(net) != HOP_OK)))
        return HOP_UNKNOWN;
    return routing_distance(&net->routes, from, to);
}

hop_port hop_run_quickest_ports(hop_run *run, hop_id at, hop_id to, const hop_port **ports)
{
    network *const net = &run->network;
    const bool applies = !net->topology->family->route && at != to && to < net->topology->nodes &&
                         hop_run_local_index(run, at) != HOP_NOT_LOCAL;
    if (!applies || routes_prepare(net) != HOP_OK)
        return 0;
    *ports = net->routes.quickest;
    return routing_quickest_ports(&net->routes, at, to);
}

uint64_t hop_run_route_length(hop_run *run, hop_id from, hop_id to)
{
    const hop_topology *const topology = run->network.topology;
    if (topology->family->route && from < topology->nodes && to < topology->nodes)
        return topology_distance(topology, from, to);
    return hop_run_distance(run, from, to);
}
