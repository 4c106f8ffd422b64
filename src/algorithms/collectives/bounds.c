#include "algorithms/collectives/bounds.h"

#include <hopstep/bits.h>

enum { FUNNEL_WORK = 1 << 27, CUT_WORK = 1 << 25 }; /* in links scanned */

uint64_t funnel_bound(const uint32_t *order, const uint32_t *distance, uint32_t nodes)
{
    uint32_t degree = 0;
    while (degree + 1 < nodes && distance[order[degree + 1]] == 1)
        degree++;
    uint64_t steps = 0;
    for (uint32_t i = 1; i < nodes; i++)
        if (distance[order[i]] > distance[order[i - 1]])
            steps = hop_max(steps, distance[order[i]] - 1 + hop_ceil_div(nodes - i, degree));
    return steps;
}

/* The funnels of as many nodes as the work allows. They are narrowest where the degree is least,
 * so those go first. `hops` is the sum of the distances from those nodes. */
static uint32_t try_funnels(hop_search *bfs, uint64_t *steps, uint64_t *hops)
{
    const hop_adjacency *const graph = bfs->graph;
    const uint64_t affordable = 1 + FUNNEL_WORK / (graph->links + 1);
    uint32_t tried = 0;
    *steps = *hops = 0;
    for (int least = 1; least >= 0; least--) {
        for (uint32_t node = 0; node < graph->nodes && tried < affordable; node++) {
            if ((hop_adjacency_degree(graph, node) == graph->min_degree) != least)
                continue;
            hop_search_from(bfs, node);
            *steps = hop_max(*steps, funnel_bound(bfs->order, bfs->distance, graph->nodes));
            for (uint32_t other = 0; other < graph->nodes; other++)
                *hops += bfs->distance[other];
            tried++;
        }
    }
    return tried;
}

hop_status allgather_bound(hop_scope *scope, const hop_adjacency *graph, uint64_t *steps)
{
    hop_search bfs;
    uint64_t hops = 0;
    HOP_TRY(hop_search_open(scope, graph, &bfs));
    try_funnels(&bfs, steps, &hops);
    hop_search_close(scope, &bfs);
    return HOP_OK;
}

static uint64_t cut_bound(const hop_adjacency *graph, uint64_t inside, uint64_t edges)
{
    return edges > 0 ? hop_ceil_div(inside * (graph->nodes - inside), edges) : 0;
}

/* The cuts after each id, which families tend to number well. */
static uint64_t prefix_cuts_bound(const hop_adjacency *graph)
{
    uint64_t steps = 0, edges = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            edges = graph->neighbors[link] > node ? edges + 1 : edges - 1;
        steps = hop_max(steps, cut_bound(graph, node + 1, edges));
    }
    return steps;
}

/* The cut around the nodes that are nearer to one search's source than to the other's. */
static uint64_t nearer_cut_bound(const hop_search *near, const hop_search *far)
{
    const hop_adjacency *const graph = near->graph;
    uint64_t inside = 0, edges = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        if (near->distance[node] >= far->distance[node])
            continue;
        inside++;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            edges +=
                near->distance[graph->neighbors[link]] >= far->distance[graph->neighbors[link]];
    }
    return cut_bound(graph, inside, edges);
}

/* Those cuts between the ends of edges are the straight ones of a mesh, and all those of a tree. */
static uint64_t edge_cuts_bound(hop_search *near, hop_search *far)
{
    const hop_adjacency *const graph = near->graph;
    uint64_t steps = 0, work = 0;
    for (uint32_t node = 0; node < graph->nodes && work < CUT_WORK; node++) {
        hop_search_from(near, node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            if (graph->neighbors[link] < node || work >= CUT_WORK)
                continue;
            hop_search_from(far, graph->neighbors[link]);
            steps = hop_max(steps, nearer_cut_bound(near, far));
            work += 2 * (uint64_t)graph->links;
        }
    }
    return steps;
}

hop_status alltoall_bound(hop_scope *scope, const hop_topology *topology,
                          const hop_adjacency *graph, uint64_t *steps, uint64_t *hops)
{
    hop_search near, far;
    HOP_TRY(hop_search_open(scope, graph, &near));
    HOP_TRY(hop_search_open(scope, graph, &far));
    const uint32_t tried = try_funnels(&near, steps, hops);
    if (graph->links > 0)
        *steps = hop_max(*steps, hop_ceil_div(*hops, graph->links));
    if (tried < graph->nodes)
        *hops = HOP_UNKNOWN;
    *steps = hop_max(*steps, hop_max(prefix_cuts_bound(graph), edge_cuts_bound(&near, &far)));
    hop_search_close(scope, &near);
    hop_search_close(scope, &far);

    uint64_t between_halves = 0;
    HOP_TRY(hop_topology_bisect(scope, topology, graph, &between_halves));
    *steps = hop_max(*steps, cut_bound(graph, graph->nodes / 2, between_halves));
    return HOP_OK;
}
