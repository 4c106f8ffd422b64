#include "graph/backbone.h"

double backbone_bytes(const hop_topology *topology)
{
    return hop_adjacency_bytes(topology) + (double)topology->nodes * sizeof(anchor);
}

/* Of two nodes that have only each other, the lower is in the backbone. */
static bool is_leaf(const hop_adjacency *graph, uint32_t node)
{
    if (hop_adjacency_degree(graph, node) != 1)
        return false;
    const uint32_t neighbor = graph->neighbors[graph->first[node]];
    return neighbor < node || hop_adjacency_degree(graph, neighbor) > 1;
}

static void place_anchors(const hop_adjacency *graph, const uint32_t *components, anchor *anchors)
{
    for (uint32_t node = 0, kept = 0; node < graph->nodes; node++) {
        if (is_leaf(graph, node))
            continue;
        anchors[node] = (anchor){kept, components[node], HOP_NO_PORT, HOP_NO_PORT};
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t leaf = graph->neighbors[link];
            if (is_leaf(graph, leaf))
                anchors[leaf] = (anchor){kept, components[node], graph->ports[graph->first[leaf]],
                                         graph->ports[link]};
        }
        kept++;
    }
}

/* In place. Returns whether the delays of the links that are left differ. */
static bool drop_leaves(backbone *self, const link_timing *timing)
{
    hop_adjacency *const graph = &self->graph;
    uint32_t nodes = 0, links = 0;
    bool delays_differ = false;
    for (uint32_t node = 0, link = 0; node < graph->nodes; node++) {
        const bool stays = !anchor_is_leaf(self->anchors[node]);
        for (; link < graph->first[node + 1]; link++) {
            const anchor next = self->anchors[graph->neighbors[link]];
            if (!stays || anchor_is_leaf(next))
                continue;
            if (self->delays) {
                self->delays[links] = timing_delay(timing, node, graph->ports[link]);
                delays_differ |= self->delays[links] != self->delays[0];
            }
            graph->neighbors[links] = next.node;
            graph->ports[links++] = graph->ports[link];
        }
        if (stays)
            graph->first[++nodes] = links;
    }
    graph->nodes = nodes;
    graph->links = links;
    return delays_differ;
}

hop_status backbone_open(hop_scope *scope, const hop_topology *topology, const link_timing *timing,
                         backbone *self)
{
    uint32_t *components;
    *self = (backbone){0};
    HOP_TRY(hop_adjacency_build(scope, topology, &self->graph));
    HOP_TRY(hop_topology_components(scope, topology, &components));
    if (timing && timing->delays_differ &&
        !(self->delays = hop_alloc(scope, self->graph.links, sizeof *self->delays)))
        return HOP_NO_RESOURCE;
    if (!(self->anchors = hop_alloc(scope, topology->nodes, sizeof *self->anchors)))
        return HOP_NO_RESOURCE;
    place_anchors(&self->graph, components, self->anchors);
    hop_free(scope, components);
    if (!drop_leaves(self, timing)) {
        hop_free(scope, self->delays);
        self->delays = NULL;
    }
    return HOP_OK;
}

void backbone_close(hop_scope *scope, backbone *self)
{
    hop_adjacency_free(scope, &self->graph);
    HOP_FREE_ALL(scope, self->anchors, self->delays);
    *self = (backbone){0};
}
