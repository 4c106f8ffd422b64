#include "graph/catchments.h"

#include <inttypes.h>

#include <hopstep/bits.h>

#include "graph/adjacency.h"

#define MOST_DISTANCES 0x1p28

hop_status catchments_plan(hop_scope *scope, const hop_topology *topology,
                           const hop_node_set *servers, const char *who, double *bytes)
{
    const double nodes = (double)topology->nodes, distances = nodes * (double)servers->count;
    *bytes = 0;
    if (!catchments_need_search(topology, servers))
        return HOP_OK;
    if (distances > MOST_DISTANCES)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "%s needs the distances from %" PRIu64 " nodes to the %" PRIu64
                        " of %s, and the limit is 2^28",
                        who, servers->count, topology->nodes, topology->spec);
    *bytes =
        distances * sizeof(uint16_t) + 3 * nodes * sizeof(hop_id) + hop_adjacency_bytes(topology);
    return adjacency_require_fit(scope, topology);
}

/* A row for each server. Distances beyond its type count as equal. */
static hop_status measure(hop_scope *scope, const hop_topology *topology,
                          const hop_node_set *servers, const hop_node_set *clients, uint16_t *rows)
{
    hop_adjacency graph;
    hop_search bfs;
    HOP_TRY(hop_adjacency_build(scope, topology, &graph));
    HOP_TRY(hop_search_open(scope, &graph, &bfs));
    for (hop_id server = 0; server < servers->count; server++) {
        hop_search_from(&bfs, (uint32_t)node_set_member(servers, server));
        for (hop_id client = 0; client < clients->count; client++)
            *rows++ = (uint16_t)hop_min(bfs.distance[node_set_member(clients, client)], UINT16_MAX);
    }
    hop_search_close(scope, &bfs);
    hop_adjacency_free(scope, &graph);
    return HOP_OK;
}

/* The clients choose in a random order. In their own, the first of a mesh of trees would leave
 * their rows' roots idle, and the last find their columns' full. */
hop_status catchments_divide(hop_scope *scope, const hop_topology *topology,
                             const hop_node_set *servers, const hop_node_set *clients,
                             hop_id **chosen)
{
    const hop_id count = clients->count, most = hop_ceil_div(5 * count, 4 * servers->count);
    uint16_t *const rows = hop_alloc(scope, servers->count * count, sizeof *rows);
    hop_id *const loads = hop_alloc(scope, servers->count, sizeof *loads);
    *chosen = hop_alloc(scope, count, sizeof **chosen);
    HOP_TRY(scope->status);
    HOP_TRY(measure(scope, topology, servers, clients, rows));
    const hop_stream order = hop_stream_for(1, "catchments");
    for (hop_id turn = 0; turn < count; turn++) {
        const hop_id client = hop_random_permuted(order, count, turn);
        hop_id best = 0, least = HOP_UNKNOWN;
        for (hop_id server = 0; server < servers->count; server++) {
            const uint64_t cost = rows[server * count + client] * most + loads[server];
            if (loads[server] < most && cost < least)
                least = cost, best = server;
        }
        loads[best]++;
        (*chosen)[client] = node_set_member(servers, best);
    }
    HOP_FREE_ALL(scope, rows, loads);
    return HOP_OK;
}
