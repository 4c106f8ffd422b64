/* On a fat tree every way up leads to a common ancestor, so a packet may take any. */
#include "algorithms/routing/router.h"

typedef struct spread {
    const hop_topology *topology;
    hop_stream stream;
    hop_id hosts;
    hop_port up_ports; /* a switch's last ones */
} spread;

static hop_status plan(hop_run *run, void *data)
{
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology);
    *(spread *)data =
        (spread){topology, hop_run_stream(run, "spread"), facts.nodes - facts.switches,
                 hop_topology_ports(topology, facts.nodes - 1) / 2};
    return router_require_family(run, "spread", "fattree");
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    tag->notes[0] = hop_random(((const spread *)data)->stream, parcel->word, 0);
}

/* Each level up takes a digit of the random number, as the family's rule takes one of the host. */
static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const spread *const self = data;
    const hop_id at = hop_junction_node(junction);
    const hop_port port = hop_junction_route(junction, to);
    if (port == HOP_NO_PORT || at < self->hosts || to >= self->hosts ||
        hop_topology_neighbor(self->topology, at, port) < at)
        return port;
    const hop_port digit = (hop_port)(tag->notes[0] % self->up_ports);
    tag->notes[0] /= self->up_ports;
    return hop_topology_ports(self->topology, at) - self->up_ports + digit;
}

HOP_BUILTIN const hop_router spread_router = {
    .size = sizeof(hop_router),
    .name = "spread",
    .summary = "on a fat tree, each packet climbs by a random way",
    .data_size = sizeof(spread),
    .plan = plan,
    .launch = launch,
    .choose = choose,
    .follows_routes = true,
};
