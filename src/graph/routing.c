#include "graph/routing.h"

#include <math.h>

#include <hopstep/bits.h>

/* Work is counted in the links that a plain search scans. This many take a rank a minute or so. */
#define MOST_WORK 0x1p34

/* About how many plain searches the tables make in the time of one. */
enum { TABLE_SPEEDUP = 4 };

/* Taken for each node, where an algorithm does not count the packets that it will route. */
enum { USUAL_PACKETS = 64 };

/* A plan must not allocate much, so it tries no searches on a larger graph. */
enum { MOST_PLANNED_EDGES = 1 << 22 };

/* A short search takes less time than a look at the clock. */
enum { SEARCHES_PER_REPORT = 16 };

/* Of the table of distances. */
enum { NO_PATH = UINT16_MAX, MOST_TABLE_NODES = UINT16_MAX, MOST_TABLE_EDGES = 1 << 20 };

/* No shortest path passes through a leaf, and a hub with many would cost every search dear. */
static hop_status open_search(routing *self)
{
    hop_adjacency *const graph = &self->pruned;
    if (graph->first)
        return self->scope->status;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, graph));
    bool *const is_leaf = hop_alloc(self->scope, graph->nodes, sizeof *is_leaf);
    if (!is_leaf)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < graph->nodes; node++)
        is_leaf[node] = hop_adjacency_degree(graph, node) == 1;
    graph->links = 0;
    for (uint32_t node = 0, link = 0; node < graph->nodes; node++) {
        for (; link < graph->first[node + 1]; link++) {
            graph->neighbors[graph->links] = graph->neighbors[link];
            graph->ports[graph->links] = graph->ports[link];
            graph->links += !is_leaf[graph->neighbors[link]];
        }
        graph->first[node + 1] = graph->links;
    }
    hop_free(self->scope, is_leaf);
    return pair_search_open(self->scope, graph, &self->search);
}

/* The port between two neighbours, found from the one with fewer ports; else HOP_NO_PORT. */
static hop_port direct_port(const hop_topology *topology, hop_id from, hop_id to)
{
    if (topology_ports(topology, from) <= topology_ports(topology, to))
        return hop_topology_port_to(topology, from, to);
    const hop_port back = hop_topology_port_to(topology, to, from);
    return back == HOP_NO_PORT ? back : topology_return_port(topology, to, back);
}

/* Between two different nodes. One that has a single way out is reached by that way. */
static shortest_path search_path(routing *self, hop_id from, hop_id to)
{
    const hop_adjacency *const graph = &self->pruned;
    const hop_port port = direct_port(self->topology, from, to);
    if (port != HOP_NO_PORT)
        return (shortest_path){1, port};
    if (hop_adjacency_degree(graph, (uint32_t)to) != 1)
        return pair_search_find(&self->search, (uint32_t)from, (uint32_t)to);
    shortest_path path =
        pair_search_find(&self->search, (uint32_t)from, graph->neighbors[graph->first[to]]);
    path.length += path.length != HOP_UNREACHED;
    return path;
}

/* Of one packet, from a few random pairs. Its searches get smaller on the way: on a grid they
 * average a third of the first, and on other graphs less. */
static double search_work(routing *self)
{
    enum { PAIRS = 8 };
    const hop_stream stream = hop_stream_for(0, "routes");
    double work = 0;
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        const hop_id from = hop_random_below(stream, pair, 0, self->topology->nodes);
        const hop_id to = hop_random_below(stream, pair, 1, self->topology->nodes);
        const uint32_t length = from == to ? HOP_UNREACHED : search_path(self, from, to).length;
        const double searches = length == HOP_UNREACHED ? 1 : 1 + length / 3.0;
        work += searches * (double)(1 + self->search.source.work + self->search.target.work);
    }
    return work / PAIRS;
}

static double table_work(const hop_topology *topology)
{
    const double nodes = (double)topology->nodes;
    return nodes * (nodes + 2 * (double)topology->edges) / TABLE_SPEEDUP;
}

static double distance_table_bytes(const hop_topology *topology)
{
    return (double)topology->nodes * (double)topology->nodes * sizeof(uint16_t);
}

/* Without a formula, detours walk a route for each distance, which a table far outruns. */
static hop_status plan_distances(routing *self, detours_cost trial)
{
    const hop_topology *const topology = self->topology;
    const double nodes = (double)topology->nodes;
    const bool fits = topology->nodes <= MOST_TABLE_NODES && topology->edges <= MOST_TABLE_EDGES;
    const bool lists_are_better =
        !fits || (topology_intact(topology)->extras->distance &&
                  nodes * trial.bytes <= distance_table_bytes(topology) / self->ranks);
    self->distances = nodes * trial.work <= MOST_WORK && lists_are_better ? BY_DETOURS : BY_TABLES;
    if (fits || self->distances == BY_DETOURS)
        return HOP_OK;
    return hop_fail(self->scope, HOP_NO_RESOURCE,
                    "%s needs a table of all distances in %s, and that is limited to %d nodes and "
                    "%d edges",
                    self->demand.needs_distances, topology->spec, MOST_TABLE_NODES,
                    MOST_TABLE_EDGES);
}

/* The work and the bytes of the detours' lists for all targets. Each rank makes its own. */
static detours_cost cost_of_lists(const routing *self, detours_cost trial)
{
    const double nodes = (double)self->topology->nodes;
    const double targets =
        self->demand.uncounted ? nodes : fmax(1, fmin(nodes, self->demand.targets));
    return (detours_cost){.work = targets * trial.work,
                          .bytes = targets * trial.bytes + trial.base_bytes};
}

/* More ranks make the tables smaller and quicker on each, but not the lists. */
static bool detours_beat_tables(const routing *self, detours_cost trial, bool tables_too_long)
{
    const hop_topology *const topology = self->topology;
    const double table_bytes = route_tables_bytes(topology);
    const detours_cost lists =
        self->distances == BY_DETOURS ? (detours_cost){0} : cost_of_lists(self, trial);
    if (tables_too_long)
        return lists.work <= MOST_WORK && lists.bytes <= table_bytes;
    const double packets = self->demand.packets +
                           (self->demand.uncounted ? USUAL_PACKETS * (double)topology->nodes : 0);
    return lists.bytes * self->ranks <= table_bytes &&
           lists.work * self->ranks + packets * trial.route_work < table_work(topology);
}

static hop_status plan_ports(routing *self, detours_cost trial)
{
    const double tables = table_work(self->topology);
    const bool too_long = tables > MOST_WORK * self->ranks, counted = !self->demand.uncounted;
    self->ports = BY_TABLES;
    if (detours_beat_tables(self, trial, too_long)) {
        self->ports = self->distances = BY_DETOURS;
    } else if (counted && too_long) {
        self->ports = BY_SEARCHES;
    } else if (counted && self->topology->edges <= MOST_PLANNED_EDGES) {
        HOP_TRY(open_search(self));
        if (self->demand.packets * search_work(self) < tables)
            self->ports = BY_SEARCHES;
        pair_search_close(self->scope, &self->search);
        hop_adjacency_free(self->scope, &self->pruned);
    }
    return HOP_OK;
}

static routing_bytes planned_bytes(const routing *self, detours_cost trial)
{
    const hop_topology *const topology = self->topology;
    const double graph = hop_adjacency_bytes(topology), nodes = (double)topology->nodes;
    routing_bytes bytes = {0};
    if (self->ports == BY_TABLES)
        bytes.divided += route_tables_bytes(topology);
    if (self->distances == BY_TABLES) /* at worst, a rank has the row of every neighbour too */
        bytes.divided += distance_table_bytes(topology) *
                         fmin(self->ranks, 1 + 2 * (double)topology->edges / nodes);
    if (self->distances == BY_DETOURS)
        bytes.replicated += cost_of_lists(self, trial).bytes;
    if (self->ports != BY_DETOURS)
        bytes.replicated += graph + nodes * PAIR_SEARCH_BYTES_PER_NODE;
    return bytes;
}

hop_status routing_plan(routing *self, routing_bytes *bytes)
{
    const hop_topology *const topology = self->topology;
    const routing_demand *const demand = &self->demand;
    *bytes = (routing_bytes){0};
    if (topology->family->route) {
        self->ports = BY_FAMILY;
        self->distances = topology->extras->shortest_routes ? BY_FAMILY : UNPLANNED;
    }
    const bool plans_ports = self->ports == UNPLANNED && (demand->uncounted || demand->targets > 0);
    const bool plans_distances = self->distances == UNPLANNED && demand->needs_distances;
    if (!plans_ports && !plans_distances)
        return HOP_OK;
    const detours_cost trial = detours_try(self->scope, topology);
    if (plans_distances)
        HOP_TRY(plan_distances(self, trial));
    if (plans_ports)
        HOP_TRY(plan_ports(self, trial));
    *bytes = planned_bytes(self, trial);
    return self->scope->status;
}

static hop_status refuse_long_work(const routing *self, double work)
{
    const hop_topology *const topology = self->topology;
    if (work <= MOST_WORK * self->ranks)
        return HOP_OK;
    return hop_fail(self->scope, HOP_NO_RESOURCE,
                    "%s%s has no routing rule, and finding its shortest paths would take too long "
                    "on fewer than %.0f ranks",
                    topology->spec, topology->intact ? " with faults" : "",
                    ceil(fmin(work, table_work(topology)) / MOST_WORK));
}

static hop_status add_row(routing *self, hop_search *bfs, uint32_t from)
{
    if (self->distance_rows[from])
        return HOP_OK;
    uint16_t *const row = hop_alloc(self->scope, bfs->graph->nodes, sizeof *row);
    if (!(self->distance_rows[from] = row))
        return HOP_NO_RESOURCE;
    hop_search_from(bfs, from);
    for (uint32_t to = 0; to < bfs->graph->nodes; to++)
        row[to] = (uint16_t)hop_min(bfs->distance[to], NO_PATH);
    return HOP_OK;
}

static hop_status build_distance_rows(routing *self, const hop_adjacency *graph,
                                      const local_nodes *nodes)
{
    hop_search bfs;
    self->distance_rows = hop_alloc(self->scope, graph->nodes, sizeof *self->distance_rows);
    HOP_TRY(hop_search_open(self->scope, graph, &bfs));
    HOP_TRY(self->scope->status);
    for (size_t index = 0; index < nodes->count; index++) {
        const uint32_t node = (uint32_t)nodes->node(nodes->owner, index);
        HOP_TRY(add_row(self, &bfs, node));
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            HOP_TRY(add_row(self, &bfs, graph->neighbors[link]));
        hop_progress(self->scope, "distances", (double)index + 1, (double)nodes->count);
    }
    hop_search_close(self->scope, &bfs);
    return HOP_OK;
}

static hop_status build_tables(routing *self, const local_nodes *nodes)
{
    const bool ports = self->ports == BY_TABLES && !self->port_tables;
    const bool distances = self->distances == BY_TABLES && !self->distance_rows;
    if (!ports && !distances)
        return HOP_OK;
    HOP_TRY(refuse_long_work(self, ports ? table_work(self->topology) : 0));
    hop_adjacency graph;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &graph));
    if (ports && !(self->port_tables =
                       route_tables_build(self->scope, &graph, self->topology->ports, nodes)))
        return HOP_NO_RESOURCE;
    if (distances)
        HOP_TRY(build_distance_rows(self, &graph, nodes));
    hop_adjacency_free(self->scope, &graph);
    return HOP_OK;
}

hop_status routing_prepare(routing *self, const local_nodes *nodes)
{
    HOP_TRY(build_tables(self, nodes));
    if (self->distances == BY_DETOURS && !self->detours &&
        !(self->detours = detours_open(self->scope, self->topology)))
        return HOP_NO_RESOURCE;
    if (self->ports == BY_SEARCHES) {
        HOP_TRY(open_search(self));
        HOP_TRY(refuse_long_work(self, self->demand.packets * search_work(self)));
    }
    self->ready = true;
    return HOP_OK;
}

hop_port routing_port(routing *self, hop_id at, hop_id source, hop_id to)
{
    (void)source;
    const hop_topology *const topology = self->topology;
    if (topology->family->route)
        return topology->family->route(topology->data, at, to);
    if (self->ports == BY_TABLES)
        return route_tables_port(self->port_tables, at, to);
    if (self->ports == BY_DETOURS)
        return detours_port(self->detours, at, to);
    if (++self->searches % SEARCHES_PER_REPORT == 0)
        hop_progress(self->scope, "searches for routes", (double)self->searches, 0);
    return search_path(self, at, to).port;
}

uint64_t routing_distance(routing *self, hop_id from, hop_id to)
{
    if (self->distances == BY_FAMILY)
        return topology_distance(self->topology, from, to);
    uint16_t *const *const rows = self->distance_rows;
    if (rows && (rows[from] || rows[to])) {
        const uint16_t distance = rows[from] ? rows[from][to] : rows[to][from];
        return distance == NO_PATH ? HOP_UNKNOWN : distance;
    }
    uint32_t distance = from == to ? 0 : HOP_UNREACHED;
    if (self->detours)
        distance = detours_distance(self->detours, from, to);
    else if (from != to && open_search(self) == HOP_OK)
        distance = search_path(self, from, to).length;
    return distance == HOP_UNREACHED ? HOP_UNKNOWN : distance;
}
