#include "algorithms/routing/ruler.h"

#include <math.h>

#include "base/bits.h"
#include "engine/routes.h"
#include "engine/run.h"
#include "graph/search.h"

enum { NO_PATH = UINT16_MAX, MOST_TABLE_NODES = UINT16_MAX, MOST_TABLE_EDGES = 1 << 20 };

static bool family_measures(const hop_topology *topology, ruler_kind kind)
{
    if (kind == SHORTEST_PATHS && topology->extras->distance)
        return true;
    return topology->family->route && (kind == ALONG_ROUTES || topology->extras->shortest_routes);
}

bool ruler_needs_tables(hop_run *run, ruler_kind kind)
{
    return !family_measures(hop_run_topology(run), kind) && !routes_detours(&run->network);
}

/* The ranks that hold a node's row: its own, and those of its neighbours. */
static double copies_of_a_row(const hop_run *run)
{
    const hop_topology *const topology = hop_run_topology(run);
    const double others = run_placement(run)->ranks - 1;
    const double degree = 2 * (double)topology->edges / (double)topology->nodes;
    const double to_each = placement_likely_cut(run_placement(run), topology) / fmax(others, 1);
    return 1 + others * (1 - pow(1 - to_each, degree));
}

hop_status ruler_plan(hop_run *run, ruler_kind kind, const char *who)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (family_measures(topology, kind))
        return HOP_OK;
    if (topology->nodes > MOST_TABLE_NODES || topology->edges > MOST_TABLE_EDGES) {
        if (routes_claim_detours(run, INFINITY))
            return HOP_OK;
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "%s needs a table of all distances in %s, and that is limited to %d nodes "
                        "and %d edges",
                        who, topology->spec, MOST_TABLE_NODES, MOST_TABLE_EDGES);
    }
    const double nodes = (double)topology->nodes;
    const double bytes = copies_of_a_row(run) * nodes * nodes * sizeof(uint16_t);
    /* Without a formula, detours walk a route for each distance, which a table far outruns. Then
     * they serve only if the packets are so few that the routes take them anyway. */
    if (topology->intact && topology->intact->extras->distance)
        routes_claim_detours(run, bytes / run_placement(run)->ranks);
    routes_expect_unless_detours(run, bytes, adjacency_bytes(topology));
    return HOP_OK;
}

static hop_status add_row(hop_scope *scope, search *bfs, uint32_t from, ruler *self)
{
    if (self->rows[from])
        return HOP_OK;
    uint16_t *const row = self->rows[from] = hop_alloc(scope, bfs->graph->nodes, sizeof *row);
    if (!row)
        return HOP_NO_RESOURCE;
    search_from(bfs, from);
    for (uint32_t to = 0; to < bfs->graph->nodes; to++)
        row[to] = (uint16_t)min_u64(bfs->distance[to], NO_PATH);
    return HOP_OK;
}

hop_status ruler_setup(hop_run *run, ruler_kind kind, ruler *self)
{
    hop_scope *const scope = hop_run_scope(run);
    *self = (ruler){.topology = hop_run_topology(run), .detours = routes_detours(&run->network)};
    if (!ruler_needs_tables(run, kind))
        return HOP_OK;
    adjacency graph;
    search bfs;
    HOP_TRY(adjacency_build(scope, self->topology, &graph));
    HOP_TRY(search_open(scope, &graph, &bfs));
    self->rows = hop_alloc(scope, graph.nodes, sizeof *self->rows);
    if (!self->rows)
        return HOP_NO_RESOURCE;
    const size_t count = hop_run_local_nodes(run);
    for (size_t index = 0; index < count; index++) {
        const uint32_t node = (uint32_t)hop_run_local_node(run, index);
        HOP_TRY(add_row(scope, &bfs, node, self));
        for (uint32_t link = graph.first[node]; link < graph.first[node + 1]; link++)
            HOP_TRY(add_row(scope, &bfs, graph.neighbors[link], self));
        scope_progress(scope, "distances", (double)index + 1, (double)count);
    }
    search_close(scope, &bfs);
    adjacency_free(scope, &graph);
    return HOP_OK;
}

uint64_t ruler_measure(const ruler *self, hop_id from, hop_id to)
{
    if (self->detours) {
        const uint32_t distance = detours_distance(self->detours, from, to);
        return distance == UNREACHED ? HOP_UNKNOWN : distance;
    }
    if (!self->rows)
        return topology_distance(self->topology, from, to);
    return self->rows[from][to] == NO_PATH ? HOP_UNKNOWN : self->rows[from][to];
}
