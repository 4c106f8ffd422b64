/* The most links between routers that a route crosses. */
#include "engine/flits/executor.h"
#include "graph/effort.h"

/* A few seconds. On a network that would take longer, the routes to random nodes are tried. */
#define MOST_WORK (USUAL_BUDGET / 8)
enum { WORK_OF_A_RULE = 8 }; /* for one hop, beside one for scanning a link */

/* The quickest way to a node, and of those the one of most links. */
typedef struct way {
    hop_time time;
    uint32_t links;
    bool is_queued;
} way;

typedef struct route_survey {
    const hop_topology *topology;
    rounds plan;
    /* Without a rule. */
    hop_adjacency graph;
    hop_time *delays; /* for each link; 0 if it leads to no router */
    way *ways;
    uint32_t *queue;
} route_survey;

static uint64_t longest_by_rule(route_survey *self, hop_id to)
{
    uint64_t longest = 0;
    for (hop_id from = 0; from < self->topology->nodes; from++) {
        const uint64_t links = flits_has_router(self->topology, from)
                                   ? topology_distance(self->topology, from, to)
                                   : 0;
        longest = hop_max(longest, links);
        self->plan.work += 1 + WORK_OF_A_RULE * links;
    }
    return longest;
}

/* Bellman, Ford and Moore's search, which on equal links is breadth-first. */
static uint64_t longest_by_search(route_survey *self, uint32_t to)
{
    const hop_adjacency *const graph = &self->graph;
    for (uint32_t node = 0; node < graph->nodes; node++)
        self->ways[node] = (way){.time = node == to ? 0 : HOP_UNKNOWN};
    self->queue[0] = to;
    for (uint64_t front = 0, end = 1; front < end; front++) {
        const uint32_t node = self->queue[front % graph->nodes];
        way *const here = &self->ways[node];
        here->is_queued = false;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const way onward = {here->time + self->delays[link], here->links + 1, true};
            way *const known = &self->ways[graph->neighbors[link]];
            if (self->delays[link] == 0 || onward.time > known->time ||
                (onward.time == known->time && onward.links <= known->links))
                continue;
            if (!known->is_queued)
                self->queue[end++ % graph->nodes] = graph->neighbors[link];
            *known = onward;
        }
        self->plan.work += 1 + hop_adjacency_degree(graph, node);
    }
    uint64_t longest = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        longest = hop_max(longest, self->ways[node].links);
    self->plan.work += graph->nodes;
    return longest;
}

static hop_status open_search(const network *net, route_survey *self)
{
    hop_adjacency *const graph = &self->graph;
    HOP_TRY(hop_adjacency_build(net->scope, self->topology, graph));
    self->delays = hop_alloc(net->scope, graph->links, sizeof *self->delays);
    self->ways = hop_alloc(net->scope, graph->nodes, sizeof *self->ways);
    self->queue = hop_alloc(net->scope, graph->nodes, sizeof *self->queue);
    HOP_TRY(net->scope->status);
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            if (flits_has_router(self->topology, graph->neighbors[link]))
                self->delays[link] = timing_delay(&net->model.timing, node, graph->ports[link]);
    return HOP_OK;
}

static hop_status survey_routes(const network *net, uint64_t *longest)
{
    const hop_topology *const topology = net->topology;
    const bool has_rule = topology->family->route;
    route_survey self = {
        topology, .plan = {net->ranks, "longest route", topology->nodes, .budget = MOST_WORK}};
    if (!has_rule)
        HOP_TRY(open_search(net, &self));
    const hop_stream order = hop_stream_for(1, "longest route");
    while (rounds_next(&self.plan))
        for (uint64_t item = self.plan.mine; item < self.plan.end; item += self.plan.stride) {
            const hop_id to = hop_random_permuted(order, topology->nodes, item);
            if (flits_has_router(topology, to))
                *longest = hop_max(*longest, has_rule ? longest_by_rule(&self, to)
                                                      : longest_by_search(&self, (uint32_t)to));
        }
    hop_adjacency_free(net->scope, &self.graph);
    HOP_FREE_ALL(net->scope, self.delays, self.ways, self.queue);
    return comm_reduce(net->ranks, HOP_MAX, longest, 1);
}

hop_status flits_longest_route(const network *net, bool spans_diameter, uint64_t *longest)
{
    const hop_topology *const topology = net->topology;
    const hop_formulas known = topology_formulas(topology);
    const uint64_t diameter = topology_terminal_count(topology) < topology->nodes
                                  ? known.switch_diameter
                                  : known.diameter;
    *longest = diameter == HOP_UNKNOWN ? 0 : diameter;
    return spans_diameter && diameter != HOP_UNKNOWN ? HOP_OK : survey_routes(net, longest);
}
