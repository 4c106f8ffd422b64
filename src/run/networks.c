#include "run/networks.h"

#include <inttypes.h>
#include <math.h>

#include "engine/nodes/host.h"
#include "engine/routes.h"
#include "engine/trace.h"
#include "graph/search.h"
#include "run/guests.h"
#include "run/placing.h"

network *physical_network(hop_run *run)
{
    return run->network.host ? &run->network.host->network : &run->network;
}

bool has_faults(hop_run *run)
{
    return faults_apply(&run->network.model.faults) ||
           faults_apply(&physical_network(run)->model.faults);
}

static bool counts_link_loads(const hop_options *options)
{
    return hop_option_given(options, "link-loads") || hop_option_given(options, "link-loads-file");
}

static network plain_network(const run_request *request, const hop_topology *topology)
{
    const hop_options *const options = request->options;
    network net = {
        .scope = request->ranks->scope,
        .ranks = request->ranks,
        .topology = topology,
        .seed = hop_option_count(options, "seed"),
        .max_steps = option_count_or(options, "max-steps", HOP_UNKNOWN),
        .reference_only = option_is(options, "engine", "reference"),
    };
    placing_plan(options, &net);
    return net;
}

static hop_status plan_host(const run_request *request, hop_run *run)
{
    if (!(run->network.host = hop_alloc(request->ranks->scope, 1, sizeof(host))))
        return HOP_NO_RESOURCE;
    run->network.host->network = plain_network(request, request->host);
    return HOP_OK;
}

static void expect_host_memory(const run_request *request, hop_run *run)
{
    const double guests = (double)request->topology->nodes;
    physical_network(run)->routes.demand.uncounted = true;
    hop_run_expect_memory(run, 0, 2 * guests * sizeof(int));
    /* The search for the map is over before the algorithm takes its memory. */
    const double running = run->divided_bytes / run->network.placement.ranks;
    const double searching = embedding_bytes(request->topology, request->host) - running;
    hop_run_expect_memory(run, 0, fmax(searching, guests * sizeof(hop_id)));
}

hop_status networks_finish_plan(const run_request *request, hop_run *run)
{
    if (run->network.flow.buffer > 0 && run->network.flow.flits == 0)
        return hop_fail(run->network.scope, HOP_BAD_INPUT,
                        "--buffer does not apply to %s: flow control is for `route` and `traffic`",
                        run->algorithm->name);
    if (!run->network.may_order_columns)
        HOP_TRY(options_refuse(request->options, "column-order",
                               "unless the columns of a sort or of fft are on a graph file"));
    hop_run_expect_memory(run, run->network.phase_bytes, 0);
    HOP_TRY(routes_plan(run, &run->network));
    if (!request->host)
        return HOP_OK;
    expect_host_memory(request, run);
    return routes_plan(run, physical_network(run));
}

static hop_status plan_trace(hop_run *run)
{
    network *const net = &run->network;
    if (net->topology->nodes > TRACE_MOST_NODES)
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "--trace takes networks of at most %d nodes, and %s has %" PRIu64,
                        TRACE_MOST_NODES, net->topology->spec, net->topology->nodes);
    net->trace = hop_alloc(net->scope, 1, sizeof *net->trace);
    return net->scope->status;
}

hop_status networks_plan(const run_request *request, hop_run *run)
{
    const hop_options *const options = request->options;
    run->network = plain_network(request, request->topology);
    if (request->host)
        HOP_TRY(plan_host(request, run));
    if (request->algorithm->maps_guests == (request->host != NULL))
        HOP_TRY(options_refuse(options, "map",
                               request->host ? "both to an algorithm's ranks and to --on"
                                             : "without --on"));
    network *const physical = physical_network(run);
    HOP_TRY(model_choose(physical->scope, options, physical->topology, &physical->model));
    run->network.model.timing.step_picoseconds = physical->model.timing.step_picoseconds;
    HOP_TRY(faults_choose(options, &run->network, physical));
    HOP_TRY(flits_choose(options, physical));
    physical->counts_link_loads = counts_link_loads(options);
    hop_run_expect_memory(run, links_bytes(physical), placing_bytes(physical));
    return hop_option_given(options, "trace") ? plan_trace(run) : HOP_OK;
}

/* Each guest node goes to the rank of its host node. */
static hop_status place_guest(const hop_options *options, network *guest)
{
    const network *const physical = &guest->host->network;
    embedding placed = {.guest = guest->topology, .host = physical->topology, .may_share = true};
    const char *const map = hop_option_text(options, "map");
    HOP_TRY(hop_topology_require_connected(guest->scope, physical->topology, "--on"));
    HOP_TRY(guests_place(guest, options, map ? map : "optimized", &placed));
    int *const owners = hop_alloc(guest->scope, guest->topology->nodes, sizeof *owners);
    if (!owners)
        return HOP_NO_RESOURCE;
    for (hop_id node = 0; node < guest->topology->nodes; node++)
        owners[node] = placement_locate(&physical->placement, placed.map[node]).rank;
    guest->host->map = placed.map;
    return placement_by_table(guest->scope, owners, &guest->placement);
}

hop_status networks_open(const run_request *request, hop_run *run)
{
    const transport how =
        option_is(request->options, "transport", "p2p") ? TRANSPORT_P2P : TRANSPORT_NEIGHBOR;
    network *const physical = physical_network(run);
    HOP_TRY(placing_complete(physical));
    HOP_TRY(network_open(physical, how));
    if (!run->network.host)
        return HOP_OK;
    HOP_TRY(place_guest(request->options, &run->network));
    return network_open(&run->network, how);
}

static hop_status share_graph(void *ranks, void **bytes, size_t *size)
{
    return comm_share(ranks, bytes, size);
}

topology_loader loader_for(const comm *ranks)
{
    return (topology_loader){.scope = ranks->scope,
                             .reads_elsewhere = ranks->rank != 0,
                             .share = share_graph,
                             .user = (void *)ranks};
}
