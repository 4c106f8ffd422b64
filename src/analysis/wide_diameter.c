/* For each pair the paths of least total length are tried first. Only where one of those is too
 * long does a backtracking search decide whether shorter ones exist. */
#include "analysis/wide_diameter.h"

#include <string.h>

#include <hopstep/bits.h>

#include "graph/flow.h"

typedef struct backtracker {
    const hop_adjacency *graph;
    uint32_t width, limit; /* the paths wanted, and the hops allowed to each */
    uint32_t source, target;
    bool *taken;         /* for each node, by a path */
    bool *is_start;      /* the source's neighbours: a path that meets one has a shortcut */
    uint32_t *distances; /* for each path, from each node to the target around the earlier paths */
    uint32_t *queue;
    uint64_t work, budget;
} backtracker;

static void measure_to_target(backtracker *self, uint32_t *distance)
{
    const hop_adjacency *const graph = self->graph;
    memset(distance, 0xff, graph->nodes * sizeof *distance);
    uint32_t reached = 0;
    distance[self->target] = 0;
    self->queue[reached++] = self->target;
    for (uint32_t head = 0; head < reached; head++) {
        const uint32_t node = self->queue[head];
        if (head > 0 && (self->is_start[node] || distance[node] + 1 >= self->limit))
            continue;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t next = graph->neighbors[link];
            if (distance[next] == HOP_UNREACHED && !self->taken[next]) {
                distance[next] = distance[node] + 1;
                self->queue[reached++] = next;
            }
        }
    }
    self->work += graph->links;
}

static bool place_paths(backtracker *self, uint32_t path, uint32_t first_link);

/* Continues a path that has reached `node` in `hops`, and then places the remaining paths. */
static bool extend_path(backtracker *self, uint32_t path, uint32_t first_link, uint32_t node,
                        uint32_t hops)
{
    const hop_adjacency *const graph = self->graph;
    const uint32_t *const distance = self->distances + (size_t)path * graph->nodes;
    if (distance[node] == 0)
        return place_paths(self, path + 1, first_link + 1);
    self->taken[node] = true;
    bool done = distance[node] == 1 && place_paths(self, path + 1, first_link + 1);
    /* The nearest neighbours first. No distance was measured through a path's first node. */
    const uint32_t farthest = distance[node] == 1 ? 0
                              : hops == 1         ? self->limit
                                                  : distance[node] + 1;
    for (uint32_t wanted = distance[node] > 1 ? distance[node] - 1 : 1;
         wanted <= farthest && hops + wanted < self->limit && !done && self->work <= self->budget;
         wanted++) {
        self->work += hop_adjacency_degree(graph, node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1] && !done; link++) {
            const uint32_t next = graph->neighbors[link];
            done = distance[next] == wanted && !self->taken[next] && !self->is_start[next] &&
                   extend_path(self, path, first_link, next, hops + 1);
        }
    }
    self->taken[node] = false;
    return done;
}

/* The paths leave the source in the order of its links, this one by `first_link` or a later one. */
static bool place_paths(backtracker *self, uint32_t path, uint32_t first_link)
{
    if (path == self->width)
        return true;
    const hop_adjacency *const graph = self->graph;
    uint32_t *const distance = self->distances + (size_t)path * graph->nodes;
    measure_to_target(self, distance);
    uint32_t usable = 0;
    for (uint32_t link = first_link; link < graph->first[self->source + 1]; link++)
        usable += distance[graph->neighbors[link]] < self->limit;
    for (uint32_t link = first_link; usable >= self->width - path && self->work <= self->budget;
         link++) {
        const uint32_t start = graph->neighbors[link];
        if (distance[start] >= self->limit)
            continue;
        if (path + 1 == self->width || extend_path(self, path, link, start, 1))
            return true;
        usable--;
    }
    return false;
}

/* False if there are none, and also if `allowance` is too little work to tell. */
static bool has_short_paths(backtracker *self, uint64_t allowance)
{
    self->budget = self->work + allowance;
    return place_paths(self, 0, self->graph->first[self->source]);
}

typedef struct wide_search {
    backtracker pair;
    flow cheapest;
    hop_vector path;
    interval found; /* by this rank */
} wide_search;

static uint32_t longest_of_cheapest(wide_search *self)
{
    const backtracker *const pair = &self->pair;
    uint32_t longest = 0;
    self->cheapest.is_sink[pair->target] = true;
    self->cheapest.work = 0;
    uint32_t paths = flow_from(&self->cheapest, pair->source, pair->width, UINT64_MAX);
    for (; paths > 0; paths--) {
        self->path.count = 0;
        if (flow_take_path(&self->cheapest, &self->path) != HOP_OK)
            break;
        longest = (uint32_t)hop_max(longest, self->path.count - 1);
    }
    self->cheapest.is_sink[pair->target] = false;
    self->pair.work += 4 * self->cheapest.work;
    return longest;
}

/* Raises the limit until the pair is served. Returns the least limit known to serve it. */
static uint32_t serve_pair(wide_search *self, uint64_t budget)
{
    backtracker *const pair = &self->pair;
    if (has_short_paths(pair, 2 * (uint64_t)pair->width * pair->graph->links))
        return pair->limit;
    const uint32_t enough = longest_of_cheapest(self);
    for (; pair->limit < enough && pair->work < budget; pair->limit++) {
        if (has_short_paths(pair, budget - pair->work))
            return pair->limit;
        if (pair->work > pair->budget)
            break;
    }
    return enough;
}

static void mark_source(backtracker *pair, bool marked)
{
    const hop_adjacency *const graph = pair->graph;
    pair->taken[pair->source] = marked;
    for (uint32_t link = graph->first[pair->source]; link < graph->first[pair->source + 1]; link++)
        pair->is_start[graph->neighbors[link]] = marked;
}

/* `budget` is for backtracking; without it the pairs still get an upper bound. */
static void serve_source(wide_search *self, uint32_t source, uint64_t limit, uint64_t budget)
{
    backtracker *const pair = &self->pair;
    pair->source = source;
    pair->limit = (uint32_t)limit;
    pair->work = 0;
    mark_source(pair, true);
    for (pair->target = source + 1; pair->target < pair->graph->nodes; pair->target++)
        self->found.upper = hop_max(self->found.upper, serve_pair(self, budget));
    mark_source(pair, false);
    self->found.lower = hop_max(self->found.lower, pair->limit);
}

static hop_status open_search(hop_scope *scope, const hop_adjacency *graph, uint32_t width,
                              wide_search *self)
{
    self->pair =
        (backtracker){.graph = graph,
                      .width = width,
                      .taken = hop_alloc(scope, graph->nodes, sizeof(bool)),
                      .is_start = hop_alloc(scope, graph->nodes, sizeof(bool)),
                      .distances = hop_alloc(scope, (size_t)width * graph->nodes, sizeof(uint32_t)),
                      .queue = hop_alloc(scope, graph->nodes, sizeof(uint32_t))};
    HOP_TRY(flow_open(scope, graph, DISJOINT_NODES, &self->cheapest));
    self->cheapest.cheapest = self->cheapest.shared_sinks = true;
    return HOP_OK;
}

hop_status wide_diameter_measure(const comm *ranks, const hop_adjacency *graph, uint32_t width,
                                 uint64_t budget, interval *diameter)
{
    /* The other paths take width - 1 nodes, of which one path may be the edge itself. */
    diameter->upper = graph->nodes - width + 1;
    if (graph->nodes > WIDE_DIAMETER_MOST_NODES ||
        (double)graph->nodes * graph->nodes / 2 * width * graph->links > 2 * (double)budget)
        return HOP_OK;
    wide_search self = {.found = {diameter->lower, diameter->lower}};
    HOP_TRY(open_search(ranks->scope, graph, width, &self));
    rounds plan = {
        .ranks = ranks, .what = "wide diameter", .items = graph->nodes, .budget = budget};
    while (rounds_next(&plan)) {
        for (uint64_t source = plan.mine; source < plan.end; source += plan.stride) {
            serve_source(&self, (uint32_t)source, diameter->lower, budget / 32);
            plan.work += self.pair.work;
        }
        diameter->lower = self.found.lower;
        HOP_TRY(comm_reduce(ranks, HOP_MAX, &diameter->lower, 1));
    }
    HOP_TRY(comm_reduce(ranks, HOP_MAX, &self.found.upper, 1));
    if (plan.end == plan.items)
        diameter->upper = self.found.upper;
    flow_close(&self.cheapest);
    return HOP_OK;
}
