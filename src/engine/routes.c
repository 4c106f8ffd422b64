#include "engine/routes.h"

#include <math.h>

#include "engine/route_tables.h"
#include "engine/run.h"
#include "graph/pair_search.h"

/* Work is counted in the links that a plain search scans. This many take a rank a minute or so. */
#define MOST_WORK 0x1p34

/* About how many plain searches the tables make in the time of one. */
enum { TABLE_SPEEDUP = 4 };

/* Taken for each node, where an algorithm does not count the packets that it will route. */
enum { USUAL_PACKETS = 64 };

typedef enum route_source { UNDECIDED, BY_TABLES, BY_DETOURS, BY_SEARCHES } route_source;

struct routes {
    double packets, targets; /* that are expected */
    bool uncounted;          /* and others besides */
    route_source source;
    bool ready;

    route_tables *tables;
    bool tried_detours, claimed_detours;
    detours_cost trial;
    detours *detours;
    double spared_divided, spared_replicated; /* bytes that the run needs without detours */
    adjacency graph;
    pair_search search;
    uint64_t searches; /* so far */
};

/* NULL for a family with a rule, and after recording a failure. */
static struct routes *routes_of(network *net)
{
    if (!net->routes && !net->topology->family->route)
        net->routes = hop_alloc(net->scope, 1, sizeof *net->routes);
    return net->routes;
}

void routes_expect(hop_run *run, double packets, double targets)
{
    struct routes *const self = routes_of(&run->network);
    if (!self)
        return;
    self->packets += packets;
    self->targets += targets;
}

void routes_expect_any(network *net)
{
    struct routes *const self = routes_of(net);
    if (self)
        self->uncounted = true;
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

static void try_detours(const network *net, struct routes *self)
{
    if (!self->tried_detours)
        self->trial = detours_try(net->scope, net->topology);
    self->tried_detours = true;
}

/* The work and the bytes of all lists that the expected packets need. Each rank makes its own. */
static detours_cost cost_of_lists(const network *net, struct routes *self)
{
    try_detours(net, self);
    const double nodes = (double)net->topology->nodes;
    const double targets = self->uncounted ? nodes : fmax(1, fmin(nodes, self->targets));
    return (detours_cost){.work = targets * self->trial.work,
                          .bytes = targets * self->trial.bytes + self->trial.base_bytes};
}

bool routes_claim_detours(hop_run *run, double most_bytes)
{
    network *const net = &run->network;
    struct routes *const self = routes_of(net);
    if (!self)
        return false;
    try_detours(net, self);
    const double nodes = (double)net->topology->nodes;
    return self->claimed_detours |=
           nodes * self->trial.work <= MOST_WORK && nodes * self->trial.bytes <= most_bytes;
}

void routes_expect_unless_detours(hop_run *run, double divided_bytes, double replicated_bytes)
{
    struct routes *const self = routes_of(&run->network);
    if (!self) {
        hop_run_expect_memory(run, divided_bytes, replicated_bytes);
        return;
    }
    self->spared_divided += divided_bytes;
    self->spared_replicated += replicated_bytes;
}

static bool uses_detours(const struct routes *self)
{
    return self->claimed_detours || self->source == BY_DETOURS;
}

detours *routes_detours(network *net)
{
    struct routes *const self = net->routes;
    if (self && !self->detours && uses_detours(self))
        self->detours = detours_open(net->scope, net->topology);
    return self ? self->detours : NULL;
}

/* More ranks make the tables smaller and quicker on each, but not the lists. */
static bool detours_beat_tables(const network *net, struct routes *self, bool tables_too_long)
{
    const hop_topology *const topology = net->topology;
    const double ranks = net->placement.ranks, table_bytes = route_tables_bytes(topology);
    const detours_cost lists = self->claimed_detours ? (detours_cost){0} : cost_of_lists(net, self);
    if (tables_too_long)
        return lists.work <= MOST_WORK && lists.bytes <= table_bytes;
    const double packets =
        self->packets + (self->uncounted ? USUAL_PACKETS * (double)topology->nodes : 0);
    return lists.bytes * ranks <= table_bytes &&
           lists.work * ranks + packets * self->trial.route_work < table_work(topology);
}

static hop_status choose_source(network *net, struct routes *self)
{
    const hop_topology *const topology = net->topology;
    const double tables = table_work(topology);
    const bool too_long = tables > MOST_WORK * net->placement.ranks;
    self->source = BY_TABLES;
    if (detours_beat_tables(net, self, too_long)) {
        self->source = BY_DETOURS;
    } else if (!self->uncounted && too_long) {
        self->source = BY_SEARCHES;
    } else if (!self->uncounted && topology->edges <= PAIR_SEARCH_MOST_PLANNED_EDGES) {
        HOP_TRY(open_search(net, self));
        if (self->packets * search_work(self) < tables)
            self->source = BY_SEARCHES;
        pair_search_close(net->scope, &self->search);
        adjacency_free(net->scope, &self->graph);
    }
    return net->scope->status;
}

hop_status routes_plan(hop_run *run, network *net)
{
    const hop_topology *const topology = net->topology;
    struct routes *const self = net->routes;
    if (!self)
        return net->scope->status;
    HOP_TRY(choose_source(net, self));
    const double graph = adjacency_bytes(topology), nodes = (double)topology->nodes;
    if (uses_detours(self))
        hop_run_expect_memory(run, 0, cost_of_lists(net, self).bytes);
    else
        hop_run_expect_memory(run, self->spared_divided, self->spared_replicated);
    if (self->source == BY_TABLES)
        hop_run_expect_memory(run, route_tables_bytes(topology) + graph, 0);
    if (self->source == BY_SEARCHES)
        hop_run_expect_memory(run, 0, graph + nodes * PAIR_SEARCH_BYTES_PER_NODE);
    return HOP_OK;
}

static hop_status refuse_long_work(const network *net, double work)
{
    if (work <= MOST_WORK * net->placement.ranks)
        return HOP_OK;
    return hop_fail(
        net->scope, HOP_NO_RESOURCE,
        "%s%s has no routing rule, and finding its shortest paths would take too long on "
        "fewer than %.0f ranks",
        net->topology->spec, net->topology->intact ? " with faults" : "",
        ceil(fmin(work, table_work(net->topology)) / MOST_WORK));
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
    struct routes *const self = routes_of(net);
    if (!self)
        return HOP_NO_RESOURCE;
    const double start = seconds_now();
    if (self->source == UNDECIDED) {
        self->uncounted = true;
        HOP_TRY(choose_source(net, self));
    }
    if (self->source == BY_TABLES)
        HOP_TRY(build_tables(net, self));
    if (self->source == BY_DETOURS && !routes_detours(net))
        return HOP_NO_RESOURCE;
    if (self->source == BY_SEARCHES) {
        HOP_TRY(open_search(net, self));
        HOP_TRY(refuse_long_work(net, self->packets * search_work(self)));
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
    if (self->source == BY_TABLES)
        return route_tables_port(self->tables, index, to);
    if (self->source == BY_DETOURS)
        return detours_port(self->detours, at, to);
    scope_progress(net->scope, "searches for routes", (double)++self->searches, 0);
    return pair_search_find(&self->search, (uint32_t)at, (uint32_t)to).port;
}
