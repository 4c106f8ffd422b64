/* Losing a node changes the distance from a source only to the nodes that have no shortest path
 * around it. They are few, so one search from each source is repaired for every lost node. */
#include "analysis/fault_diameter.h"

#include <hopstep/bits.h>

typedef struct repair {
    hop_search bfs;
    uint32_t *parents;   /* for each node, its neighbours one step nearer to the source */
    uint32_t *cut_off;   /* how many of those are stranded */
    uint32_t *stranded;  /* the lost node, then those that have lost all their shortest paths */
    uint32_t *detour;    /* the new distance of a stranded node; 0 for the others */
    uint32_t *queue;     /* circular */
    uint32_t *is_queued; /* for each node */
    uint32_t count;      /* of `stranded` */
    uint64_t work;
} repair;

static void count_parents(repair *self)
{
    const hop_adjacency *const graph = self->bfs.graph;
    const uint32_t *const distance = self->bfs.distance;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        self->parents[node] = 0;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            self->parents[node] += distance[graph->neighbors[link]] < distance[node];
    }
}

static void strand(repair *self, uint32_t lost)
{
    const hop_adjacency *const graph = self->bfs.graph;
    const uint32_t *const distance = self->bfs.distance;
    self->stranded[0] = lost;
    self->count = 1;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t node = self->stranded[i];
        self->detour[node] = HOP_UNREACHED;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t child = graph->neighbors[link];
            if (distance[child] > distance[node] && ++self->cut_off[child] == self->parents[child])
                self->stranded[self->count++] = child;
        }
    }
}

/* Gives each stranded node its distance by way of a neighbour that is not. */
static uint32_t start_detours(repair *self)
{
    const hop_adjacency *const graph = self->bfs.graph;
    uint32_t queued = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t node = self->stranded[i];
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t neighbor = graph->neighbors[link];
            self->cut_off[neighbor] = 0;
            if (i > 0 && !self->detour[neighbor] &&
                self->bfs.distance[neighbor] < self->detour[node])
                self->detour[node] = self->bfs.distance[neighbor] + 1;
        }
        if (self->detour[node] != HOP_UNREACHED) {
            self->is_queued[node] = true;
            self->queue[queued++] = node;
        }
        self->work += 2 * hop_adjacency_degree(graph, node);
    }
    return queued;
}

static void shorten_detours(repair *self, uint32_t tail)
{
    const hop_adjacency *const graph = self->bfs.graph;
    for (uint32_t head = 0; head != tail; head = (head + 1) % graph->nodes) {
        const uint32_t node = self->queue[head];
        self->is_queued[node] = false;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
            const uint32_t next = graph->neighbors[link];
            if (next == self->stranded[0] || self->detour[next] <= self->detour[node] + 1)
                continue;
            self->detour[next] = self->detour[node] + 1;
            if (!self->is_queued[next]) {
                self->is_queued[next] = true;
                self->queue[tail] = next;
                tail = (tail + 1) % graph->nodes;
            }
        }
        self->work += hop_adjacency_degree(graph, node);
    }
}

/* Tries to lose each node, unless the work passes `budget`. */
static uint64_t longest_from(repair *self, uint32_t source, uint64_t budget)
{
    const uint32_t eccentricity = hop_search_from(&self->bfs, source);
    const uint32_t nodes = self->bfs.graph->nodes;
    uint64_t longest = nodes > 2 ? eccentricity : 0;
    count_parents(self);
    self->work = 2 * (uint64_t)self->bfs.graph->links;
    for (uint32_t i = 1; i < nodes && self->work <= budget; i++) {
        strand(self, self->bfs.order[i]);
        shorten_detours(self, start_detours(self));
        self->detour[self->stranded[0]] = 0;
        for (uint32_t j = 1; j < self->count; j++) {
            longest = hop_max(longest, self->detour[self->stranded[j]]);
            self->detour[self->stranded[j]] = 0;
        }
    }
    return longest;
}

hop_status fault_diameter_measure(const comm *ranks, const hop_adjacency *graph, uint64_t budget,
                                  interval *diameter)
{
    const size_t nodes = graph->nodes;
    uint32_t *const arrays = hop_alloc(ranks->scope, 6 * nodes, sizeof *arrays);
    if (!arrays)
        return HOP_NO_RESOURCE;
    repair self = {.parents = arrays,
                   .cut_off = arrays + nodes,
                   .stranded = arrays + 2 * nodes,
                   .detour = arrays + 3 * nodes,
                   .queue = arrays + 4 * nodes,
                   .is_queued = arrays + 5 * nodes};
    HOP_TRY(hop_search_open(ranks->scope, graph, &self.bfs));
    rounds plan = {.ranks = ranks, .what = "fault diameter", .items = nodes, .budget = budget};
    diameter->lower = 0;
    while (rounds_next(&plan))
        for (uint64_t source = plan.mine; source < plan.end; source += plan.stride) {
            diameter->lower =
                hop_max(diameter->lower, longest_from(&self, (uint32_t)source, budget));
            plan.work += self.work;
        }
    hop_search_close(ranks->scope, &self.bfs);
    hop_free(ranks->scope, arrays);
    HOP_TRY(comm_reduce(ranks, HOP_MAX, &diameter->lower, 1));
    diameter->upper = plan.spent < budget ? diameter->lower : nodes - 2;
    return HOP_OK;
}
