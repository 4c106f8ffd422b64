/* Total exchange by shortest paths: in random order, each pair takes the one with the least sum
 * of load^4. */
#include <hopstep/graph.h>

#include "algorithms/collectives/schedules/path_table.h"

/* In links scanned. Once it is spent, the remaining pairs look only one hop ahead. */
#define MOST_WORK (UINT64_C(1) << 29)

typedef struct option {
    double price;    /* of the cheapest way on from a node */
    uint32_t link;   /* its first link */
    uint32_t priced; /* for which pair, from 1 */
} option;

typedef struct planner {
    const hop_adjacency *graph;
    uint16_t *distances; /* between all pairs */
    uint32_t *loads;
    double *weights;
    option *options;
    uint64_t work;
    uint32_t pair;
    const uint16_t *distance; /* to the pair's destination */
} planner;

static double price_from(planner *self, uint32_t node)
{
    option *const best = &self->options[node];
    if (self->distance[node] == 0)
        return 0;
    if (best->priced == self->pair)
        return best->price;
    const hop_adjacency *const graph = self->graph;
    const bool looks_ahead = self->work < MOST_WORK;
    self->work += hop_adjacency_degree(graph, node);
    option found = {.link = HOP_NO_LINK, .priced = self->pair};
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
        const uint32_t next = graph->neighbors[link];
        if (self->distance[next] >= self->distance[node])
            continue;
        const double price = self->weights[link] + (looks_ahead ? price_from(self, next) : 0);
        if (found.link == HOP_NO_LINK || price < found.price) {
            found.price = price;
            found.link = link;
        }
    }
    *best = found;
    return found.price;
}

static void take_path(planner *self, uint32_t node, hop_port *ports)
{
    while (self->distance[node] > 0) {
        price_from(self, node);
        const uint32_t link = self->options[node].link;
        const double load = ++self->loads[link];
        self->weights[link] = load * load * load * load;
        *ports++ = self->graph->ports[link];
        node = self->graph->neighbors[link];
    }
}

static void give_paths_their_room(const collective *call, const uint16_t *distances, path *paths)
{
    const uint32_t nodes = (uint32_t)call->facts.nodes;
    for (uint32_t pair = 0, first = 0; pair < nodes * nodes; first += paths[pair++].length)
        if (is_member(call, pair / nodes) && is_member(call, pair % nodes))
            paths[pair] = (path){.first = first, .length = distances[pair]};
}

hop_status alltoall_balance_paths(const collective *call, const hop_adjacency *graph, uint64_t hops,
                                  path_table *table)
{
    hop_scope *const scope = call->scope;
    const uint32_t nodes = graph->nodes, pairs = nodes * nodes;
    *table = (path_table){.source_stride = nodes,
                          .destination_stride = 1,
                          .paths = hop_alloc(scope, pairs, sizeof(path)),
                          .ports = hop_alloc(scope, hops, sizeof(hop_port))};
    planner plan = {.graph = graph,
                    .distances = hop_search_all_pairs(scope, graph),
                    .loads = hop_alloc(scope, graph->links, sizeof(uint32_t)),
                    .weights = hop_alloc(scope, graph->links, sizeof(double)),
                    .options = hop_alloc(scope, nodes, sizeof(option))};
    HOP_TRY(hop_scope_status(scope));
    give_paths_their_room(call, plan.distances, table->paths);
    /* A plan does not depend on --seed. */
    const hop_stream stream = hop_stream_for(0, "total exchange");
    for (plan.pair = 1; plan.pair <= pairs; plan.pair++) {
        const uint32_t pair = (uint32_t)hop_random_permuted(stream, pairs, plan.pair - 1);
        plan.distance = plan.distances + pair % nodes * nodes;
        if (table->paths[pair].length > 0)
            take_path(&plan, pair / nodes, table->ports + table->paths[pair].first);
        if (plan.pair % nodes == 0)
            HOP_TRY(hop_progress(scope, "planning", plan.pair, pairs));
    }
    HOP_FREE_ALL(scope, plan.distances, plan.loads, plan.weights, plan.options);
    return HOP_OK;
}
