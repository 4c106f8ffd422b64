#include "graph/search.h"

#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

hop_status hop_search_open(hop_scope *scope, const hop_adjacency *graph, hop_search *bfs)
{
    *bfs = (hop_search){.graph = graph,
                        .distance = hop_alloc(scope, graph->nodes, sizeof *bfs->distance),
                        .order = hop_alloc(scope, graph->nodes, sizeof *bfs->order)};
    if (!bfs->distance || !bfs->order)
        return HOP_NO_RESOURCE;
    memset(bfs->distance, 0xff, graph->nodes * sizeof *bfs->distance);
    return HOP_OK;
}

void hop_search_close(hop_scope *scope, hop_search *bfs)
{
    HOP_FREE_ALL(scope, bfs->distance, bfs->order);
    *bfs = (hop_search){0};
}

void search_until(hop_search *bfs, uint32_t source, uint32_t target)
{
    const uint32_t *const first = bfs->graph->first, *const neighbors = bfs->graph->neighbors;
    uint32_t *const distance = bfs->distance, *const order = bfs->order;
    for (uint32_t i = 0; i < bfs->reached; i++)
        distance[order[i]] = HOP_UNREACHED;
    uint32_t reached = 0;
    order[reached++] = source;
    distance[source] = 0;
    for (uint32_t head = 0; head < reached; head++) {
        if (target != HOP_UNREACHED && distance[target] != HOP_UNREACHED)
            break;
        const uint32_t node = order[head], next = distance[node] + 1, end = first[node + 1];
        for (uint32_t link = first[node]; link < end; link++)
            if (distance[neighbors[link]] == HOP_UNREACHED) {
                distance[neighbors[link]] = next;
                order[reached++] = neighbors[link];
            }
    }
    bfs->reached = reached;
}

uint32_t hop_search_from(hop_search *bfs, uint32_t source)
{
    search_until(bfs, source, HOP_UNREACHED);
    return bfs->distance[bfs->order[bfs->reached - 1]];
}

uint32_t hop_search_link_back(const hop_search *bfs, uint32_t node)
{
    const hop_adjacency *const graph = bfs->graph;
    if (bfs->distance[node] == HOP_UNREACHED)
        return HOP_NO_LINK;
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
        if (bfs->distance[graph->neighbors[link]] < bfs->distance[node])
            return link;
    return HOP_NO_LINK;
}

uint16_t *hop_search_all_pairs(hop_scope *scope, const hop_adjacency *graph)
{
    const size_t nodes = graph->nodes;
    uint16_t *const table = hop_alloc(scope, nodes * nodes, sizeof *table);
    hop_search bfs;
    if (!table || hop_search_open(scope, graph, &bfs) != HOP_OK)
        return NULL;
    for (uint32_t source = 0; source < nodes; source++) {
        hop_search_from(&bfs, source);
        for (size_t node = 0; node < nodes; node++)
            table[source * nodes + node] = (uint16_t)bfs.distance[node];
    }
    hop_search_close(scope, &bfs);
    return table;
}

/* Union-find: a parent for each node. A tree's root is its lowest node. */
static uint32_t *forest_create(hop_scope *scope, hop_id nodes)
{
    uint32_t *const parent = hop_alloc(scope, nodes, sizeof *parent);
    for (uint32_t node = 0; parent && node < nodes; node++)
        parent[node] = node;
    return parent;
}

static uint32_t forest_root(uint32_t *parent, uint32_t node)
{
    for (; parent[node] != node; node = parent[node])
        parent[node] = parent[parent[node]];
    return node;
}

/* Returns whether the two were apart. */
static bool forest_join(uint32_t *parent, uint32_t one, uint32_t other)
{
    one = forest_root(parent, one);
    other = forest_root(parent, other);
    parent[hop_max(one, other)] = (uint32_t)hop_min(one, other);
    return one != other;
}

hop_status hop_topology_components(hop_scope *scope, const hop_topology *topology,
                                   uint32_t **lowest)
{
    HOP_TRY(adjacency_require_fit(scope, topology));
    uint32_t *const parent = *lowest = forest_create(scope, topology->nodes);
    if (!parent)
        return HOP_NO_RESOURCE;
    hop_id count = topology->nodes;
    for (edge_walk edge = {.topology = topology}; count > 1 && edge_walk_next(&edge);)
        count -= forest_join(parent, (uint32_t)edge.from, (uint32_t)edge.to);
    for (uint32_t node = 0; node < topology->nodes; node++)
        parent[node] = parent[parent[node]]; /* a parent is lower, and so already has its root */
    return HOP_OK;
}

hop_status components_find(hop_scope *scope, const hop_topology *topology, components *parts)
{
    *parts = (components){0};
    HOP_TRY(hop_topology_components(scope, topology, &parts->lowest));
    uint32_t *const sizes = hop_alloc(scope, topology->nodes, sizeof *sizes);
    if (!sizes)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < topology->nodes; node++)
        sizes[parts->lowest[node]]++;
    for (uint32_t node = 0; node < topology->nodes; node++) {
        parts->count += sizes[node] > 0;
        parts->largest = sizes[node] > sizes[parts->largest] ? node : parts->largest;
    }
    parts->largest_size = sizes[parts->largest];
    hop_free(scope, sizes);
    return HOP_OK;
}

hop_status hop_topology_require_connected(hop_scope *scope, const hop_topology *topology,
                                          const char *who)
{
    if (topology->extras->connected)
        return HOP_OK;
    uint32_t *lowest = NULL, count = 0;
    HOP_TRY(hop_topology_components(scope, topology, &lowest));
    for (uint32_t node = 0; node < topology->nodes; node++)
        count += lowest[node] == node;
    hop_free(scope, lowest);
    if (count == 1)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "%s needs a connected network, but %s has %" PRIu32 " components", who,
                    topology->spec, count);
}
