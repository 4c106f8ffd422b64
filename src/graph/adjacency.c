#include "graph/adjacency.h"

#include <inttypes.h>
#include <string.h>

bool hop_adjacency_fits(const hop_topology *topology)
{
    return topology->nodes <= ADJACENCY_MOST_NODES && topology->edges <= ADJACENCY_MOST_EDGES;
}

hop_status adjacency_require_fit(hop_scope *scope, const hop_topology *topology)
{
    if (hop_adjacency_fits(topology))
        return HOP_OK;
    return hop_fail(scope, HOP_NO_RESOURCE,
                    "this needs all of %s on one rank, which is limited to %d nodes and %d edges; "
                    "it has %" PRIu64 " and %" PRIu64,
                    topology->spec, ADJACENCY_MOST_NODES, ADJACENCY_MOST_EDGES, topology->nodes,
                    topology->edges);
}

double hop_adjacency_bytes(const hop_topology *topology)
{
    return (double)topology->nodes * sizeof(uint32_t) +
           2 * (double)topology->edges * (sizeof(uint32_t) + sizeof(hop_port));
}

/* Returns the node's links, counting those for which there is no room. */
static uint32_t list_links(const hop_topology *topology, uint32_t node, hop_adjacency *graph)
{
    const hop_port ports = topology_ports(topology, node);
    uint32_t link = graph->first[node];
    for (hop_port port = 0; port < ports; port++) {
        const hop_id neighbor = topology_neighbor(topology, node, port);
        if (neighbor == HOP_NO_NODE)
            continue;
        if (link < graph->links) {
            graph->neighbors[link] = (uint32_t)neighbor;
            graph->ports[link] = port;
        }
        link++;
    }
    return link - graph->first[node];
}

hop_status hop_adjacency_build(hop_scope *scope, const hop_topology *topology, hop_adjacency *graph)
{
    HOP_TRY(adjacency_require_fit(scope, topology));
    *graph = (hop_adjacency){.nodes = (uint32_t)topology->nodes,
                             .links = (uint32_t)(2 * topology->edges),
                             .min_degree = UINT32_MAX};
    graph->first = hop_alloc(scope, graph->nodes + 1, sizeof *graph->first);
    graph->neighbors = hop_alloc(scope, graph->links, sizeof *graph->neighbors);
    graph->ports = hop_alloc(scope, graph->links, sizeof *graph->ports);
    if (!graph->first || !graph->neighbors || !graph->ports)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        const uint32_t degree = list_links(topology, node, graph);
        graph->first[node + 1] = graph->first[node] + degree;
        graph->min_degree = degree < graph->min_degree ? degree : graph->min_degree;
        graph->max_degree = degree > graph->max_degree ? degree : graph->max_degree;
    }
    if (graph->first[graph->nodes] != graph->links)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "%s declares %" PRIu64 " edges, but its nodes have %" PRIu32 " links",
                        topology->spec, topology->edges, graph->first[graph->nodes]);
    return HOP_OK;
}

void hop_adjacency_free(hop_scope *scope, hop_adjacency *graph)
{
    HOP_FREE_ALL(scope, graph->first, graph->neighbors, graph->ports);
    *graph = (hop_adjacency){0};
}

uint32_t hop_adjacency_link(const hop_adjacency *graph, uint32_t from, uint32_t to)
{
    for (uint32_t link = graph->first[from]; link < graph->first[from + 1]; link++)
        if (graph->neighbors[link] == to)
            return link;
    return HOP_NO_LINK;
}

/* Sorts the links by their ends first, so that a node of high degree costs no more per link. */
uint32_t *hop_adjacency_reverse_links(hop_scope *scope, const hop_adjacency *graph)
{
    uint32_t *const reverse = hop_alloc(scope, graph->links, sizeof *reverse);
    uint32_t *const cursor = hop_alloc(scope, graph->nodes, sizeof *cursor);
    struct {
        uint32_t from, link;
    } *const arriving = hop_alloc(scope, graph->links, sizeof *arriving);
    if (!reverse || !cursor || !arriving)
        return NULL;
    memcpy(cursor, graph->first, graph->nodes * sizeof *cursor);
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t slot = cursor[graph->neighbors[link]]++;
            arriving[slot].from = node;
            arriving[slot].link = link;
        }
    uint32_t *const link_to = cursor;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            link_to[graph->neighbors[link]] = link;
        for (uint32_t slot = graph->first[node]; slot < graph->first[node + 1]; slot++)
            reverse[arriving[slot].link] = link_to[arriving[slot].from];
    }
    hop_free(scope, arriving);
    hop_free(scope, cursor);
    return reverse;
}
