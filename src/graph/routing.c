#include "graph/routing.h"

#include <math.h>

#include <hopstep/bits.h>

/* Work is counted in the links that a plain search scans. This many take a rank a minute or so. */
#define MOST_WORK 0x1p34

/* About how many plain searches the tables make in the time of one. */
enum { TABLE_SPEEDUP = 4 };

/* About how many plain searches take the time of one of Dijkstra's. */
enum { DIJKSTRA_SLOWDOWN = 4 };

/* Taken for each node, where an algorithm does not count the packets that it will route. */
enum { USUAL_PACKETS = 64 };

/* A plan must not allocate much, so it tries no searches on a larger graph. */
enum { MOST_PLANNED_EDGES = 1 << 22 };

/* A short search takes less time than a look at the clock. */
enum { SEARCHES_PER_REPORT = 16 };

enum { MOST_CACHED_NODES = 1 << 11 }; /* their tables take 1 MiB */

enum { MANY_LINKS = 64 }; /* of one node */

/* Of the table of distances. */
enum { NO_PATH = UINT16_MAX, MOST_TABLE_NODES = UINT16_MAX, MOST_TABLE_EDGES = 1 << 20 };

static hop_status open_backbone(routing *self)
{
    return self->backbone.anchors
               ? self->scope->status
               : backbone_open(self->scope, self->topology, self->timing, &self->backbone);
}

static hop_status open_search(routing *self)
{
    HOP_TRY(open_backbone(self));
    return self->search.on_paths
               ? HOP_OK
               : pair_search_open(self->scope, &self->backbone.graph, &self->search);
}

/* Spares a hub, or a node of a dense graph, the look at all its links. It finds the link to a
 * neighbour only where they ascend, as in a file, and otherwise may give HOP_NO_LINK. */
static uint32_t short_cut(const hop_adjacency *graph, uint32_t from, uint32_t to)
{
    uint32_t link = graph->first[from], count = hop_adjacency_degree(graph, from);
    if (count < MANY_LINKS)
        return HOP_NO_LINK;
    for (; count > 1; count -= count / 2)
        link += graph->neighbors[link + count / 2] <= to ? count / 2 : 0;
    return graph->neighbors[link] == to ? link : HOP_NO_LINK;
}

/* Between two different nodes. */
static uint32_t search_distance(routing *self, hop_id from, hop_id to)
{
    const anchor here = self->backbone.anchors[from], there = self->backbone.anchors[to];
    if (here.component != there.component)
        return HOP_UNREACHED;
    const bool adjacent = short_cut(&self->backbone.graph, here.node, there.node) != HOP_NO_LINK;
    return anchor_is_leaf(here) + anchor_is_leaf(there) +
           (adjacent ? 1 : pair_search_distance(&self->search, here.node, there.node));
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
        const uint32_t length = from == to ? HOP_UNREACHED : search_distance(self, from, to);
        const double searches = length == HOP_UNREACHED ? 1 : 1 + length / 3.0;
        work += searches * (double)(1 + self->search.source.work + self->search.target.work);
    }
    return work / PAIRS;
}

/* Both are the backbone's, once that is known. */
static double routed_nodes(const routing *self)
{
    return self->backbone.anchors ? self->backbone.graph.nodes : (double)self->topology->nodes;
}

static double whole_search_work(const routing *self)
{
    return routed_nodes(self) + (self->backbone.anchors ? self->backbone.graph.links
                                                        : 2 * (double)self->topology->edges);
}

static double table_work(const routing *self)
{
    return routed_nodes(self) * whole_search_work(self) / TABLE_SPEEDUP;
}

/* At worst, a rank has the entries of every neighbour of its nodes too. */
static double table_copies(const routing *self)
{
    const hop_topology *const topology = self->topology;
    return fmin(self->ranks, 1 + 2 * (double)topology->edges / (double)topology->nodes);
}

static double expected_targets(const routing *self, double nodes)
{
    return self->demand.uncounted ? nodes : fmax(1, fmin(nodes, self->demand.targets));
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
    const double targets = expected_targets(self, (double)self->topology->nodes);
    return (detours_cost){.work = targets * trial.work,
                          .bytes = targets * trial.bytes + trial.base_bytes};
}

/* More ranks make the tables smaller and quicker on each, but not the lists. */
static bool detours_beat_tables(const routing *self, detours_cost trial, bool tables_too_long)
{
    const hop_topology *const topology = self->topology;
    const double table_bytes = route_tables_bytes(routed_nodes(self)) * table_copies(self);
    const detours_cost lists =
        self->distances == BY_DETOURS ? (detours_cost){0} : cost_of_lists(self, trial);
    if (tables_too_long)
        return lists.work <= MOST_WORK && lists.bytes <= table_bytes;
    const double packets = self->demand.packets +
                           (self->demand.uncounted ? USUAL_PACKETS * (double)topology->nodes : 0);
    return lists.bytes * self->ranks <= table_bytes &&
           lists.work * self->ranks + packets * trial.route_work < table_work(self);
}

static hop_status plan_delay_tables(routing *self)
{
    const double targets = expected_targets(self, routed_nodes(self));
    self->ports = BY_DELAYS;
    if (DIJKSTRA_SLOWDOWN * targets * whole_search_work(self) <= MOST_WORK)
        return HOP_OK;
    return hop_fail(self->scope, HOP_NO_RESOURCE,
                    "%s%s has no routing rule and its links differ in delay, and finding the "
                    "quickest paths to %.0f nodes would take too long",
                    self->topology->spec, self->topology->intact ? " with faults" : "", targets);
}

static bool tables_take_too_long(const routing *self)
{
    return table_work(self) > MOST_WORK * self->ranks;
}

static hop_status plan_ports(routing *self, detours_cost trial)
{
    const bool small = self->topology->edges <= MOST_PLANNED_EDGES;
    if (self->timing && self->timing->delays_differ)
        HOP_TRY(open_backbone(self));
    if (self->backbone.delays)
        return plan_delay_tables(self);
    if (detours_beat_tables(self, trial, tables_take_too_long(self))) {
        self->ports = self->distances = BY_DETOURS;
        return HOP_OK;
    }
    if (small)
        HOP_TRY(open_search(self));
    const bool searches = !self->demand.uncounted &&
                          (tables_take_too_long(self) ||
                           (small && self->demand.packets * search_work(self) < table_work(self)));
    self->ports = searches ? BY_SEARCHES : BY_TABLES;
    return HOP_OK;
}

static routing_bytes planned_bytes(const routing *self, detours_cost trial)
{
    const hop_topology *const topology = self->topology;
    const double nodes = routed_nodes(self);
    routing_bytes bytes = {0};
    if (self->ports == BY_TABLES)
        bytes.divided += route_tables_bytes(nodes) * table_copies(self);
    if (self->ports == BY_DELAYS)
        bytes.replicated +=
            delay_tables_bytes(&self->backbone.graph, expected_targets(self, nodes));
    if (self->distances == BY_TABLES)
        bytes.divided += distance_table_bytes(topology) * table_copies(self);
    if (self->distances == BY_DETOURS)
        bytes.replicated += cost_of_lists(self, trial).bytes;
    if (self->ports != BY_DETOURS)
        bytes.replicated += backbone_bytes(topology) + nodes * PAIR_SEARCH_BYTES_PER_NODE;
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
                    ceil(fmin(work, table_work(self)) / MOST_WORK));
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

static hop_status build_distance_rows(routing *self, const local_nodes *nodes)
{
    hop_adjacency whole;
    const hop_adjacency *const graph = &whole;
    hop_search bfs;
    HOP_TRY(hop_adjacency_build(self->scope, self->topology, &whole));
    self->distance_rows = hop_alloc(self->scope, graph->nodes, sizeof *self->distance_rows);
    HOP_TRY(hop_search_open(self->scope, graph, &bfs));
    HOP_TRY(self->scope->status);
    for (size_t index = 0; index < nodes->count; index++) {
        const uint32_t node = (uint32_t)nodes->node(nodes->owner, index);
        HOP_TRY(add_row(self, &bfs, node));
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            HOP_TRY(add_row(self, &bfs, graph->neighbors[link]));
        HOP_TRY(hop_progress(self->scope, "distances", (double)index + 1, (double)nodes->count));
    }
    hop_search_close(self->scope, &bfs);
    hop_adjacency_free(self->scope, &whole);
    return HOP_OK;
}

static hop_status build_port_tables(routing *self, const local_nodes *nodes)
{
    HOP_TRY(refuse_long_work(self, table_work(self)));
    HOP_TRY(open_backbone(self));
    bool *const is_local = hop_alloc(self->scope, self->backbone.graph.nodes, sizeof *is_local);
    if (!is_local)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < nodes->count; index++) {
        const anchor place = self->backbone.anchors[nodes->node(nodes->owner, index)];
        is_local[place.node] |= !anchor_is_leaf(place);
    }
    self->port_tables = route_tables_build(self->scope, &self->backbone.graph, is_local);
    hop_free(self->scope, is_local);
    return self->port_tables ? HOP_OK : HOP_NO_RESOURCE;
}

static hop_status prepare_ports(routing *self, const local_nodes *nodes)
{
    if (!self->quickest &&
        !(self->quickest = hop_alloc(self->scope, self->topology->ports, sizeof *self->quickest)))
        return HOP_NO_RESOURCE;
    if (self->ports == BY_TABLES && !self->port_tables)
        return build_port_tables(self, nodes);
    if (self->ports == BY_DELAYS && !self->delay_tables)
        self->delay_tables = delay_tables_open(self->scope, &self->backbone);
    if (self->ports == BY_SEARCHES && open_search(self) == HOP_OK && self->demand.packets > 1)
        return refuse_long_work(self, self->demand.packets * search_work(self));
    return self->scope->status;
}

hop_status routing_prepare(routing *self, const local_nodes *nodes)
{
    if (self->ports != BY_FAMILY && self->ports != UNPLANNED)
        HOP_TRY(prepare_ports(self, nodes));
    if (self->distances == BY_TABLES && !self->distance_rows)
        HOP_TRY(build_distance_rows(self, nodes));
    if (self->distances == BY_DETOURS && !self->detours &&
        !(self->detours = detours_open(self->scope, self->topology)))
        return HOP_NO_RESOURCE;
    self->ready = true;
    return HOP_OK;
}

hop_status routing_prepare_searches(routing *self)
{
    HOP_TRY(open_backbone(self));
    self->ports = self->backbone.delays ? BY_DELAYS : BY_SEARCHES;
    return prepare_ports(self, NULL);
}

void routing_close(routing *self)
{
    hop_scope *const scope = self->scope;
    for (hop_id node = 0; self->distance_rows && node < self->topology->nodes; node++)
        hop_free(scope, self->distance_rows[node]);
    HOP_FREE_ALL(scope, self->distance_rows, self->quickest);
    detours_close(self->detours);
    route_tables_free(scope, self->port_tables);
    delay_tables_close(self->delay_tables);
    pair_search_close(scope, &self->search);
    backbone_close(scope, &self->backbone);
    *self = (routing){scope, self->topology, self->ranks, self->timing, .demand = self->demand};
}

static hop_port list_one(routing *self, hop_port port)
{
    self->quickest[0] = port;
    return 1;
}

static hop_port list_in_backbone(routing *self, hop_id at, hop_id to)
{
    const anchor here = self->backbone.anchors[at], there = self->backbone.anchors[to];
    if (here.component != there.component)
        return 0;
    if (anchor_is_leaf(here) || here.node == there.node)
        return list_one(self, anchor_is_leaf(here) ? here.up : there.down);
    if (self->ports == BY_DELAYS)
        return delay_tables_ports(self->delay_tables, here.node, there.node, self->quickest);
    const uint32_t direct = short_cut(&self->backbone.graph, here.node, there.node);
    if (direct != HOP_NO_LINK)
        return list_one(self, self->backbone.graph.ports[direct]);
    if (self->ports == BY_TABLES)
        return route_tables_ports(self->port_tables, here.node, there.node, self->quickest);
    if (++self->searches % SEARCHES_PER_REPORT == 0)
        hop_progress(self->scope, "searches for routes", (double)self->searches, 0);
    return pair_search_ports(&self->search, here.node, there.node, self->quickest);
}

bool routing_gains_by_prefetch(const routing *self)
{
    return self->ports == BY_TABLES && self->backbone.graph.nodes > MOST_CACHED_NODES;
}

void routing_prefetch(const routing *self, hop_id at, hop_id to)
{
    const anchor *const anchors = self->backbone.anchors;
    if (!anchor_is_leaf(anchors[at]))
        route_tables_prefetch(self->port_tables, anchors[at].node, anchors[to].node);
}

hop_port routing_quickest_ports(routing *self, hop_id at, hop_id to)
{
    return self->ports == BY_DETOURS ? detours_ports(self->detours, at, to, false, self->quickest)
                                     : list_in_backbone(self, at, to);
}

/* The port that the family's rule takes where nothing has failed, or HOP_NO_PORT. */
static hop_port own_port(const hop_topology *topology, hop_id at, hop_id to)
{
    const hop_topology *const intact = topology_intact(topology);
    return intact->family->route
               ? intact->family->route(intact->data, hop_topology_intact_id(topology, at),
                                       hop_topology_intact_id(topology, to))
               : HOP_NO_PORT;
}

static HOP_NEVER_INLINE hop_port quickest_port(routing *self, hop_id at, hop_id source, hop_id to)
{
    const hop_topology *const topology = self->topology;
    const hop_port *const ports = self->quickest;
    const hop_port count = self->ports == BY_DETOURS
                               ? detours_ports(self->detours, at, to, true, self->quickest)
                               : list_in_backbone(self, at, to);
    if (count <= 1)
        return count == 1 ? ports[0] : HOP_NO_PORT;
    const hop_port own = own_port(topology, at, to);
    for (hop_port i = 0; own != HOP_NO_PORT && i < count; i++)
        if (ports[i] == own)
            return own;
    /* Without the node, all switches on a packet's way would make the same choice. */
    return ports[(hop_hash(at, source << 32 | to) >> 32) * count >> 32];
}

hop_port routing_port(routing *self, hop_id at, hop_id source, hop_id to)
{
    return self->ports == BY_FAMILY ? self->topology->family->route(self->topology->data, at, to)
                                    : quickest_port(self, at, source, to);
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
        distance = search_distance(self, from, to);
    return distance == HOP_UNREACHED ? HOP_UNKNOWN : distance;
}
