/* A router that uses all that a router may, and two patterns with mistakes. */
#include <hopstep/catalog.h>
#include <hopstep/pattern.h>
#include <hopstep/plugin.h>
#include <hopstep/router.h>

typedef struct wanderer {
    const hop_topology *topology;
    hop_word detours;
} wanderer;

static hop_status plan(hop_run *run, void *data)
{
    const hop_router *const router = hop_run_choose(run, HOP_ROUTER_KIND, "router");
    *(wanderer *)data = (wanderer){hop_run_topology(run), *(const hop_word *)router->user};
    return HOP_OK;
}

static void launch(const void *data, const hop_parcel *parcel, hop_tag *tag)
{
    tag->notes[0] = ((const wanderer *)data)->detours;
    tag->priority = (parcel->word + parcel->from) % 3;
}

/* Its first hops take the emptiest port, wherever that leads. */
static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    const hop_topology *const topology = ((const wanderer *)data)->topology;
    const hop_id at = hop_junction_node(junction);
    if (tag->notes[0] == 0)
        return hop_junction_route(junction, to);
    tag->notes[0]--;
    hop_port best = HOP_NO_PORT;
    for (hop_port port = 0; port < hop_topology_ports(topology, at); port++)
        if (hop_topology_neighbor(topology, at, port) != HOP_NO_NODE &&
            (best == HOP_NO_PORT ||
             hop_junction_queue(junction, port) < hop_junction_queue(junction, best)))
            best = port;
    return best;
}

static const hop_router wander = {.size = sizeof wander,
                                  .name = "wander",
                                  .summary = "two hops anywhere, and then greedy",
                                  .data_size = sizeof(wanderer),
                                  .user = &(const hop_word){2},
                                  .prioritized = true,
                                  .plan = plan,
                                  .launch = launch,
                                  .choose = choose};

static hop_id given_sink(const hop_endpoints *ends, hop_id source, uint64_t round)
{
    (void)source, (void)round;
    return *(const hop_id *)ends->user;
}

static const hop_pattern beyond = {sizeof beyond, "beyond", "to a sink that is not there",
                                   &(const hop_id){99}, .sink = given_sink};
static const hop_pattern liar = {sizeof liar,        "liar",     "no permutation",
                                 &(const hop_id){1}, given_sink, .permutes = true};

static const hop_router *const routers[] = {&wander, NULL};
static const hop_pattern *const patterns[] = {&beyond, &liar, NULL};
HOP_PLUGIN(.routers = routers, .patterns = patterns);
