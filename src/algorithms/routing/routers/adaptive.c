/* Minimal adaptive routing, by the lengths of the node's own queues. */
#include <hopstep/router.h>
#include <hopstep/routes.h>

typedef struct adaptive {
    hop_run *run;
    const hop_topology *topology;
    hop_rule rule;
} adaptive;

static hop_status plan(hop_run *run, void *data)
{
    const hop_topology *const topology = hop_run_topology(run);
    *(adaptive *)data = (adaptive){run, topology, hop_topology_rule(topology)};
    if (hop_topology_rule(topology) != HOP_NO_RULE)
        hop_run_expect_distances(run, "--router adaptive");
    return HOP_OK;
}

static uint64_t distance_by(const adaptive *self, hop_id at, hop_port port, hop_id to)
{
    return hop_run_distance(self->run, hop_topology_neighbor(self->topology, at, port), to);
}

static hop_port emptiest_quickest(const adaptive *self, const hop_junction *junction, hop_id to,
                                  hop_port best)
{
    const hop_port *ports;
    const hop_port count =
        hop_run_quickest_ports(self->run, hop_junction_node(junction), to, &ports);
    for (hop_port i = 0; i < count; i++)
        if (hop_junction_queue(junction, ports[i]) < hop_junction_queue(junction, best))
            best = ports[i];
    return best;
}

/* Of equally long queues it takes the greedy router's, and else the lowest port. */
static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)tag;
    const adaptive *const self = data;
    hop_port best = hop_junction_route(junction, to);
    uint64_t shortest = hop_junction_queue(junction, best);
    if (best == HOP_NO_PORT || (shortest == 0 && self->rule != HOP_OTHER_RULE))
        return best;
    if (self->rule == HOP_NO_RULE)
        return emptiest_quickest(self, junction, to, best);
    const hop_id at = hop_junction_node(junction);
    const uint64_t distance = hop_run_distance(self->run, at, to);
    if (self->rule == HOP_OTHER_RULE && distance_by(self, at, best, to) >= distance)
        shortest = UINT64_MAX;
    const hop_port ports = hop_topology_ports(self->topology, at);
    for (hop_port port = 0; port < ports && shortest > 0; port++) {
        const uint64_t length = hop_junction_queue(junction, port);
        if (length < shortest && distance_by(self, at, port, to) < distance) {
            best = port;
            shortest = length;
        }
    }
    return best;
}

HOP_BUILTIN const hop_router adaptive_router = {
    .size = sizeof(hop_router),
    .name = "adaptive",
    .summary = "of the ports on a shortest path, the one with the shortest queue",
    .data_size = sizeof(adaptive),
    .plan = plan,
    .choose = choose,
};
