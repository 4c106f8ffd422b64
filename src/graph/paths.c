#include "graph/paths.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "graph/effort.h"
#include "topology/names.h"

static hop_status append(hop_scope *scope, hop_vector *path, hop_id node)
{
    if (path->count == PATH_MOST_NODES)
        return hop_fail(scope, HOP_NO_RESOURCE, "the path is longer than the limit of %d nodes",
                        PATH_MOST_NODES);
    return hop_vector_append(scope, path, &node, sizeof node);
}

bool pathfinder_has_rule(const hop_topology *topology, bool shortest)
{
    const bool is_textbook = topology->extras->whole_route || hop_topology_is(topology, "debruijn");
    return topology->family->route &&
           (topology->extras->shortest_routes ||
            (!shortest && (is_textbook || !hop_adjacency_fits(topology))));
}

hop_status pathfinder_open(hop_scope *scope, const hop_topology *topology,
                           const link_timing *timing, bool shortest, pathfinder *finder)
{
    *finder = (pathfinder){scope, topology, .by_rule = pathfinder_has_rule(topology, shortest),
                           .routes = {scope, topology, .ranks = 1, .timing = timing}};
    return finder->by_rule ? HOP_OK : routing_prepare_searches(&finder->routes);
}

static hop_status follow_rule(pathfinder *finder, hop_id at, hop_id to)
{
    const hop_topology *const topology = finder->topology;
    if (topology->extras->whole_route) {
        if (!hop_vector_reserve(finder->scope, &finder->path, HOP_LONGEST_WHOLE_ROUTE,
                                sizeof(hop_id)))
            return HOP_NO_RESOURCE;
        finder->path.count =
            topology->extras->whole_route(topology->data, at, to, finder->path.items);
        return HOP_OK;
    }
    while (at != to) {
        HOP_TRY(append(finder->scope, &finder->path, at));
        const hop_id next =
            hop_topology_neighbor(topology, at, topology->family->route(topology->data, at, to));
        if (next == HOP_NO_NODE || finder->path.count == topology->nodes)
            return hop_fail(finder->scope, HOP_FAILED,
                            "the routing rule of %s does not lead from %s to %s", topology->spec,
                            hop_topology_name(topology, at).text,
                            hop_topology_name(topology, to).text);
        at = next;
    }
    return append(finder->scope, &finder->path, to);
}

static hop_status follow_search(pathfinder *finder, hop_id from, hop_id to)
{
    for (hop_id at = from; at != to;) {
        const hop_port port = routing_port(&finder->routes, at, from, to);
        if (port == HOP_NO_PORT)
            return finder->scope->status;
        HOP_TRY(append(finder->scope, &finder->path, at));
        at = topology_neighbor(finder->topology, at, port);
    }
    /* The balls round the sources take about as much together. */
    finder->work += 2 * (uint64_t)finder->routes.search.target.nodes.reached;
    return append(finder->scope, &finder->path, to);
}

hop_status pathfinder_find(pathfinder *finder, hop_id from, hop_id to)
{
    finder->path.count = 0;
    return finder->by_rule ? follow_rule(finder, from, to) : follow_search(finder, from, to);
}

static hop_vector *add_path(hop_scope *scope, hop_vector *paths)
{
    hop_vector *const path = hop_vector_extend(scope, paths, 1, sizeof *path);
    if (path)
        *path = (hop_vector){0};
    return path;
}

static hop_status flip_ascending(hop_scope *scope, hop_vector *path, hop_id bits)
{
    for (; bits; bits &= bits - 1)
        HOP_TRY(append(scope, path, ((hop_id *)path->items)[path->count - 1] ^ (bits & -bits)));
    return HOP_OK;
}

/* A path that starts with a differing bit flips those in cyclic order. One that starts with
 * another bit flips it, then the differing bits, then it again. */
static hop_status add_cube_path(hop_scope *scope, hop_id from, hop_id differing, hop_id bit,
                                hop_vector *paths)
{
    hop_vector *const path = add_path(scope, paths);
    if (!path)
        return HOP_NO_RESOURCE;
    const hop_id detour = bit & ~differing, last = detour ? detour : differing & (bit - 1);
    HOP_TRY(append(scope, path, from));
    HOP_TRY(flip_ascending(scope, path, detour));
    HOP_TRY(flip_ascending(scope, path, differing & ~last));
    return flip_ascending(scope, path, last);
}

static hop_status construct_in_cube(hop_scope *scope, hop_id nodes, hop_id from, hop_id to,
                                    hop_vector *paths)
{
    const hop_id first_bits[] = {from ^ to, (nodes - 1) & ~(from ^ to)};
    for (size_t i = 0; i < HOP_COUNT_OF(first_bits); i++)
        for (hop_id rest = first_bits[i]; rest; rest &= rest - 1)
            HOP_TRY(add_cube_path(scope, from, from ^ to, rest & -rest, paths));
    return HOP_OK;
}

/* By length, then by the first hop, which no two share. */
static int compare_paths(const void *left, const void *right)
{
    const hop_vector *const a = left, *const b = right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return hop_compare_words((const hop_id *)a->items + 1, (const hop_id *)b->items + 1);
}

static hop_status find_by_flow(flow *found, uint32_t from, uint32_t to, hop_vector *paths)
{
    const hop_adjacency *const graph = found->graph;
    const uint64_t most =
        hop_min(hop_adjacency_degree(graph, from), hop_adjacency_degree(graph, to));
    found->cheapest = most * graph->links <= USUAL_BUDGET / 8;
    found->shared_sinks = found->is_sink[to] = true;
    const uint32_t count = flow_from(found, from, (uint32_t)most, USUAL_BUDGET);
    if (count < most && found->work > USUAL_BUDGET)
        return hop_fail(found->scope, HOP_NO_RESOURCE,
                        "the search for disjoint paths is too large; there are %" PRIu32
                        " to %" PRIu64,
                        count, most);
    for (uint32_t i = 0; i < count; i++) {
        hop_vector *const path = add_path(found->scope, paths);
        if (!path)
            return HOP_NO_RESOURCE;
        HOP_TRY(flow_take_path(found, path));
    }
    if (count > 0)
        qsort(paths->items, count, sizeof(hop_vector), compare_paths);
    return found->scope->status;
}

double paths_disjoint_bytes(const hop_topology *topology)
{
    return hop_topology_is(topology, "hypercube")
               ? 0
               : hop_adjacency_bytes(topology) + flow_bytes(topology);
}

hop_status paths_disjoint(hop_scope *scope, const hop_topology *topology, hop_id from, hop_id to,
                          disjointness kind, hop_vector *paths, const char **method)
{
    *paths = (hop_vector){0};
    *method = "hypercube-construction";
    if (hop_topology_is(topology, "hypercube"))
        return construct_in_cube(scope, topology->nodes, from, to, paths);
    hop_adjacency graph;
    flow found;
    HOP_TRY(hop_adjacency_build(scope, topology, &graph));
    HOP_TRY(flow_open(scope, &graph, kind, &found));
    HOP_TRY(find_by_flow(&found, (uint32_t)from, (uint32_t)to, paths));
    *method = found.cheapest ? "min-cost-flow" : "max-flow";
    flow_close(&found);
    hop_adjacency_free(scope, &graph);
    return HOP_OK;
}

hop_status hop_topology_disjoint_paths(hop_scope *scope, const hop_topology *topology, hop_id from,
                                       hop_id to, hop_vector *paths)
{
    const char *method;
    return paths_disjoint(scope, topology, from, to, DISJOINT_EDGES, paths, &method);
}
