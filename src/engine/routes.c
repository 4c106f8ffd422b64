#include "engine/routes.h"

#include <math.h>

#include "analysis/pair_search.h"
#include "engine/route_tables.h"
#include "engine/run.h"

/* Work is counted in the links that a plain search scans. This many take a rank a minute or so. */
#define MOST_WORK 0x1p34

/* About how many plain searches the tables make in the time of one. */
enum { TABLE_SPEEDUP = 4 };

/* A plan must not allocate much, so it tries no searches on a larger graph. */
enum { MOST_TRIED_EDGES = 1 << 22 };

struct routes {
    double searched_packets; /* 0 for tables */
    route_tables *tables;
    adjacency graph;
    pair_search search;
    uint64_t searches; /* so far */
    bool ready;
};

double routes_bytes(const hop_topology *topology)
{
    return topology->family->route ? 0 : route_tables_bytes(topology) + adjacency_bytes(topology);
}

static double table_work(const hop_topology *topology)
{
    const double nodes = (double)topology->nodes;
    return nodes * (nodes + 2 * (double)topology->edges) / TABLE_SPEEDUP;
}

static hop_status open_search(const network *net, struct routes *self)
{
    HOP_TRY(adjacency_build(net->scope, net->topology, &self->graph));
    return pair_search_open(net->scope, &self->graph, &self->search);
}

/* Of one packet, from a few random pairs. Its searches get smaller on the way: on a grid they
 * average a third of the first, and on other graphs less. */
static double search_work(struct routes *self)
{
    enum { PAIRS = 8 };
    const hop_stream stream = hop_stream_for(0, "routes");
    pair_search *const search = &self->search;
    double work = 0;
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        const shortest_path path =
            pair_search_find(search, (uint32_t)hop_random_below(stream, pair, 0, self->graph.nodes),
                             (uint32_t)hop_random_below(stream, pair, 1, self->graph.nodes));
        const double searches = path.length == UNREACHED ? 1 : 1 + path.length / 3.0;
        work += searches * (double)(1 + search->source.work + search->target.work);
    }
    return work / PAIRS;
}

static hop_status choose_search(const network *net, double packets, bool *searches)
{
    const double tables = table_work(net->topology);
    *searches = tables > MOST_WORK * net->placement.ranks;
    if (*searches || net->topology->edges > MOST_TRIED_EDGES)
        return HOP_OK;
    struct routes trial = {0};
    HOP_TRY(open_search(net, &trial));
    *searches = packets * search_work(&trial) < tables;
    pair_search_close(net->scope, &trial.search);
    adjacency_free(net->scope, &trial.graph);
    return HOP_OK;
}

hop_status routes_plan(hop_run *run, double packets)
{
    network *const net = &run->network;
    const hop_topology *const topology = net->topology;
    bool searches = false;
    if (!topology->family->route && packets > 0)
        HOP_TRY(choose_search(net, packets, &searches));
    if (!searches) {
        hop_run_expect_memory(run, routes_bytes(topology), 0);
        return HOP_OK;
    }
    if (!(net->routes = hop_alloc(net->scope, 1, sizeof *net->routes)))
        return HOP_NO_RESOURCE;
    net->routes->searched_packets = packets;
    hop_run_expect_memory(
        run, 0, adjacency_bytes(topology) + (double)topology->nodes * PAIR_SEARCH_BYTES_PER_NODE);
    return HOP_OK;
}

static hop_status refuse_long_work(const network *net, double work)
{
    if (work <= MOST_WORK * net->placement.ranks)
        return HOP_OK;
    return hop_fail(net->scope, HOP_NO_RESOURCE,
                    "%s has no routing rule, and finding its shortest paths would take too long on "
                    "fewer than %.0f ranks",
                    net->topology->spec, ceil(fmin(work, table_work(net->topology)) / MOST_WORK));
}

static hop_status build_tables(const network *net, struct routes *self)
{
    HOP_TRY(refuse_long_work(net, table_work(net->topology)));
    HOP_TRY(adjacency_build(net->scope, net->topology, &self->graph));
    self->tables = route_tables_build(net, &self->graph);
    adjacency_free(net->scope, &self->graph);
    return self->tables ? HOP_OK : HOP_NO_RESOURCE;
}

hop_status routes_prepare(network *net)
{
    if (net->topology->family->route || (net->routes && net->routes->ready))
        return HOP_OK;
    if (!net->routes && !(net->routes = hop_alloc(net->scope, 1, sizeof *net->routes)))
        return HOP_NO_RESOURCE;
    struct routes *const self = net->routes;
    const double start = seconds_now();
    if (self->searched_packets > 0) {
        HOP_TRY(open_search(net, self));
        HOP_TRY(refuse_long_work(net, self->searched_packets * search_work(self)));
    } else {
        HOP_TRY(build_tables(net, self));
    }
    self->ready = true;
    net->planning_seconds += seconds_now() - start;
    return HOP_OK;
}

hop_port routes_next(const network *net, size_t index, hop_id at, hop_id to)
{
    const hop_topology *const topology = net->topology;
    if (topology->family->route)
        return topology->family->route(topology->data, at, to);
    struct routes *const self = net->routes;
    if (self->tables)
        return route_tables_port(self->tables, index, to);
    scope_progress(net->scope, "searches for routes", (double)++self->searches, 0);
    return pair_search_find(&self->search, (uint32_t)at, (uint32_t)to).port;
}
