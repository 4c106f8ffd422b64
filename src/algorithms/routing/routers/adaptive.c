#include "algorithms/routing/router.h"

static hop_status plan(hop_run *run, void *data)
{
    (void)data;
    return ruler_plan(run, SHORTEST_PATHS, "--router adaptive");
}

static hop_status setup(hop_run *run, void *data, const hop_parcel *parcels, size_t count)
{
    (void)parcels, (void)count;
    return ruler_setup(run, SHORTEST_PATHS, data);
}

static bool leads_nearer(const ruler *distances, hop_id at, hop_port port, hop_id to,
                         uint64_t distance)
{
    const hop_id next = topology_neighbor(distances->topology, at, port);
    return next != HOP_NO_NODE && ruler_measure(distances, next, to) < distance;
}

/* Of equally long queues it takes the greedy router's, and else the lowest port. */
static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)tag;
    const ruler *const distances = data;
    const hop_id at = hop_junction_node(junction);
    hop_port best = hop_junction_route(junction, to);
    if (best == HOP_NO_PORT)
        return best;
    const uint64_t distance = ruler_measure(distances, at, to);
    uint64_t shortest = leads_nearer(distances, at, best, to, distance)
                            ? hop_junction_queue(junction, best)
                            : UINT64_MAX;
    const hop_port ports = topology_ports(distances->topology, at);
    for (hop_port port = 0; port < ports && shortest > 0; port++) {
        if (leads_nearer(distances, at, port, to, distance) &&
            hop_junction_queue(junction, port) < shortest) {
            best = port;
            shortest = hop_junction_queue(junction, port);
        }
    }
    return best;
}

static const hop_router_extras extras = {.shape = ANY_SHORTEST_PATH};

HOP_BUILTIN const hop_router adaptive_router = {
    .size = sizeof(hop_router),
    .name = "adaptive",
    .summary = "of the ports on a shortest path, the one with the shortest queue",
    .data_size = sizeof(ruler),
    .plan = plan,
    .setup = setup,
    .choose = choose,
    .extras = &extras,
};
