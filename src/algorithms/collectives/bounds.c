#include "algorithms/collectives/bounds.h"

#include <math.h>

#include <hopstep/bits.h>

enum { FUNNEL_WORK = 1 << 27, CUT_WORK = 1 << 25 }; /* in links scanned */

/* The searches below look at every node many times, so they ask the topology only once. */
typedef struct marked_graph {
    const hop_adjacency *graph;
    bool *is_terminal;
    uint64_t terminals;
    hop_search near, far;
} marked_graph;

static hop_status open_marked(hop_scope *scope, const hop_topology *topology,
                              const hop_adjacency *graph, marked_graph *self)
{
    *self = (marked_graph){graph, hop_alloc(scope, graph->nodes, sizeof(bool)),
                           .terminals = hop_topology_facts(topology).terminals};
    if (!self->is_terminal)
        return HOP_NO_RESOURCE;
    for (uint32_t node = 0; node < graph->nodes; node++)
        self->is_terminal[node] = hop_topology_is_terminal(topology, node);
    HOP_TRY(hop_search_open(scope, graph, &self->near));
    return hop_search_open(scope, graph, &self->far);
}

static void close_marked(hop_scope *scope, marked_graph *self)
{
    hop_search_close(scope, &self->near);
    hop_search_close(scope, &self->far);
    hop_free(scope, self->is_terminal);
}

uint64_t funnel_bound(const hop_topology *topology, const uint32_t *order, const uint32_t *distance)
{
    const hop_facts facts = hop_topology_facts(topology);
    const hop_port degree = hop_topology_degree(topology, order[0]);
    uint64_t steps = 0, beyond = 0;
    for (hop_id i = facts.nodes - 1; i > 0; i--) {
        beyond += facts.terminals == facts.nodes || hop_topology_is_terminal(topology, order[i]);
        if (beyond > 0 && distance[order[i]] > distance[order[i - 1]])
            steps = hop_max(steps, distance[order[i]] - 1 + hop_ceil_div(beyond, degree));
    }
    return steps;
}

/* The funnels of as many terminals as the work allows. They are narrowest where the degree is
 * least, so those go first. `hops` is the sum of the distances from those terminals. */
static uint32_t try_funnels(const hop_topology *topology, marked_graph *self, uint64_t *steps,
                            uint64_t *hops)
{
    const hop_adjacency *const graph = self->graph;
    const uint64_t affordable = 1 + FUNNEL_WORK / (graph->links + 1);
    uint32_t tried = 0;
    *steps = *hops = 0;
    for (int least = 1; least >= 0; least--) {
        for (uint32_t node = 0; node < graph->nodes && tried < affordable; node++) {
            if (!self->is_terminal[node] ||
                (hop_adjacency_degree(graph, node) == graph->min_degree) != least)
                continue;
            hop_search_from(&self->near, node);
            *steps = hop_max(*steps, funnel_bound(topology, self->near.order, self->near.distance));
            for (uint32_t other = 0; other < graph->nodes; other++)
                *hops += self->is_terminal[other] ? self->near.distance[other] : 0;
            tried++;
        }
    }
    return tried;
}

hop_status allgather_bound(hop_scope *scope, const hop_topology *topology,
                           const hop_adjacency *graph, uint64_t *steps)
{
    marked_graph marked;
    uint64_t hops = 0;
    HOP_TRY(open_marked(scope, topology, graph, &marked));
    try_funnels(topology, &marked, steps, &hops);
    close_marked(scope, &marked);
    return HOP_OK;
}

/* The values on each edge of a cut that has so many terminals on one side. */
static double cut_load(const marked_graph *self, uint64_t inside, uint64_t edges)
{
    return edges > 0 ? (double)(inside * (self->terminals - inside)) / (double)edges : 0;
}

/* The cuts after each id, which families tend to number well. */
static double prefix_cuts_load(const marked_graph *self)
{
    const hop_adjacency *const graph = self->graph;
    double load = 0;
    uint64_t inside = 0, edges = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            edges = graph->neighbors[link] > node ? edges + 1 : edges - 1;
        inside += self->is_terminal[node];
        load = fmax(load, cut_load(self, inside, edges));
    }
    return load;
}

/* The cut around the nodes that are nearer to one search's source than to the other's. */
static double nearer_cut_load(const marked_graph *self)
{
    const hop_adjacency *const graph = self->graph;
    const uint32_t *const near = self->near.distance, *const far = self->far.distance;
    uint64_t inside = 0, edges = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        if (near[node] >= far[node])
            continue;
        inside += self->is_terminal[node];
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            edges += near[graph->neighbors[link]] >= far[graph->neighbors[link]];
    }
    return cut_load(self, inside, edges);
}

/* Those cuts between the ends of edges are the straight ones of a mesh, and all those of a tree. */
static double edge_cuts_load(marked_graph *self)
{
    const hop_adjacency *const graph = self->graph;
    double load = 0;
    uint64_t work = 0;
    for (uint32_t node = 0; node < graph->nodes && work < CUT_WORK; node++) {
        hop_search_from(&self->near, node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            if (graph->neighbors[link] < node || work >= CUT_WORK)
                continue;
            hop_search_from(&self->far, graph->neighbors[link]);
            load = fmax(load, nearer_cut_load(self));
            work += 2 * (uint64_t)graph->links;
        }
    }
    return load;
}

hop_status alltoall_bound(hop_scope *scope, const hop_topology *topology,
                          const hop_adjacency *graph, exchange_bound *bound)
{
    marked_graph marked;
    HOP_TRY(open_marked(scope, topology, graph, &marked));
    const uint32_t tried = try_funnels(topology, &marked, &bound->steps, &bound->hops);
    double load = graph->links > 0 ? (double)bound->hops / graph->links : 0;
    if (tried < marked.terminals)
        bound->hops = HOP_UNKNOWN;
    load = fmax(load, fmax(prefix_cuts_load(&marked), edge_cuts_load(&marked)));
    close_marked(scope, &marked);

    uint64_t between_halves = 0;
    if (marked.terminals == graph->nodes)
        HOP_TRY(hop_topology_bisect(scope, topology, graph, &between_halves));
    bound->link_load = fmax(load, cut_load(&marked, graph->nodes / 2, between_halves));
    bound->steps = hop_max(bound->steps, (uint64_t)ceil(bound->link_load));
    return HOP_OK;
}
