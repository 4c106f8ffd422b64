#include "analysis/bisection_proof.h"

#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

typedef struct branching {
    uint64_t neighbors[BISECTION_SEARCH_MOST_NODES]; /* sets of nodes, as bits */
    uint64_t best_cut, best_ones;
    uint64_t work, budget;
} branching;

typedef struct partial_cut {
    uint64_t open, sides[2];
    int room[2];  /* for more nodes on each side */
    uint64_t cut; /* between the two sides so far */
} partial_cut;

/* Twice the edges that an open node will cut on one side: those to the other side, and half of
 * those to the open nodes for which its side has no room. */
static HOP_ALWAYS_INLINE int double_cost(const partial_cut *at, uint64_t neighbors, unsigned side)
{
    const int excluded = (int)hop_count_ones(neighbors & at->open) - (at->room[side] - 1);
    return 2 * (int)hop_count_ones(neighbors & at->sides[!side]) + (excluded > 0 ? excluded : 0);
}

/* A lower bound on every completion. `*next` is the open node that is most tied to the others. */
HOP_CPU_DISPATCH static uint64_t bound_cut(const branching *self, const partial_cut *at,
                                           unsigned *next)
{
    enum { NEUTRAL = 3 * BISECTION_SEARCH_MOST_NODES };
    uint8_t preferences[2 * NEUTRAL] = {0}; /* how many nodes pay each extra cost on side 1 */
    int total = 0, least = 2 * NEUTRAL, most_tied = -1;
    for (uint64_t rest = at->open; rest; rest &= rest - 1) {
        const uint64_t neighbors = self->neighbors[hop_lowest_bit(rest)];
        const int on_zero = double_cost(at, neighbors, 0);
        const int extra = NEUTRAL + double_cost(at, neighbors, 1) - on_zero;
        const int tied = 2 * (int)hop_count_ones(neighbors & at->open) +
                         (int)hop_count_ones(neighbors & ~at->open);
        total += on_zero;
        preferences[extra]++;
        least = extra < least ? extra : least;
        if (tied > most_tied) {
            most_tied = tied;
            *next = hop_lowest_bit(rest);
        }
    }
    for (int extra = least, room = at->room[1]; room > 0; extra++) {
        const int taken = preferences[extra] < room ? preferences[extra] : room;
        total += taken * (extra - NEUTRAL);
        room -= taken;
    }
    return at->cut + (uint64_t)(total + 1) / 2;
}

static partial_cut assign(const branching *self, partial_cut at, unsigned node, unsigned side)
{
    at.open &= ~hop_power_of_2(node);
    at.sides[side] |= hop_power_of_2(node);
    at.room[side]--;
    at.cut += hop_count_ones(self->neighbors[node] & at.sides[!side]);
    return at;
}

static void branch(branching *self, partial_cut at)
{
    self->work += 2 * hop_count_ones(at.open) + 16;
    while (at.open && (at.room[0] == 0 || at.room[1] == 0))
        at = assign(self, at, hop_lowest_bit(at.open), at.room[0] == 0);
    if (!at.open && at.cut < self->best_cut) {
        self->best_cut = at.cut;
        self->best_ones = at.sides[1];
    }
    unsigned node = 0;
    if (!at.open || self->work > self->budget || bound_cut(self, &at, &node) >= self->best_cut)
        return;
    branch(self, assign(self, at, node, 0));
    /* Halves of one size are alike, so the first node needs one side only. */
    if (at.sides[0] || at.sides[1] || at.room[0] != at.room[1])
        branch(self, assign(self, at, node, 1));
}

void bisection_search(const hop_adjacency *graph, uint64_t budget, bisection *best)
{
    branching self = {.best_cut = best->upper, .budget = budget};
    partial_cut start = {.room = {(int)(graph->nodes + 1) / 2, (int)graph->nodes / 2}};
    for (uint32_t node = 0; node < graph->nodes; node++) {
        start.open |= hop_power_of_2(node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            self.neighbors[node] |= hop_power_of_2(graph->neighbors[link]);
    }
    branch(&self, start);
    if (self.best_cut < best->upper) {
        best->upper = self.best_cut;
        best->upper_method = "branch-and-bound";
        for (uint32_t node = 0; node < graph->nodes; node++)
            best->side[node] = self.best_ones >> node & 1;
    }
    if (self.work <= self.budget) {
        best->lower = best->upper;
        best->lower_method = "branch-and-bound";
    }
}

/* Traffic on shortest paths. Each node divides what it sends towards the source among its links
 * by their weights, and busy edges lose weight from one routing to the next. */
typedef struct traffic {
    hop_search bfs;
    uint32_t *reverse;
    double *weight, *load; /* for each link */
    double *passing;       /* for each node */
} traffic;

double bisection_congest_bytes(const hop_topology *topology)
{
    return (double)topology->nodes * (2 * sizeof(uint32_t) + sizeof(double)) +
           2 * (double)topology->edges * (sizeof(uint32_t) + 2 * sizeof(double));
}

static void route_to(traffic *self, uint32_t source)
{
    const hop_adjacency *const graph = self->bfs.graph;
    const uint32_t *const distance = self->bfs.distance;
    hop_search_from(&self->bfs, source);
    for (uint32_t i = self->bfs.reached; i-- > 0;) {
        const uint32_t node = self->bfs.order[i];
        double weights = 0;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            weights += distance[graph->neighbors[link]] < distance[node] ? self->weight[link] : 0;
        const double share = i > 0 ? (self->passing[node] + 1) / weights : 0;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            if (distance[graph->neighbors[link]] < distance[node]) {
                self->load[link] += share * self->weight[link];
                self->passing[graph->neighbors[link]] += share * self->weight[link];
            }
        self->passing[node] = 0;
    }
}

/* Returns the load of the busiest edge, and clears the loads. */
static double reweigh(traffic *self)
{
    const uint32_t links = self->bfs.graph->links;
    double busiest = 0;
    for (uint32_t link = 0; link < links; link++)
        busiest = fmax(busiest, self->load[link] + self->load[self->reverse[link]]);
    for (uint32_t link = 0; link < links; link++) {
        const double use = (self->load[link] + self->load[self->reverse[link]]) / busiest;
        self->weight[link] /= 1 + use * use;
    }
    memset(self->load, 0, links * sizeof *self->load);
    return busiest;
}

/* Routes from every `stride`-th node. A bisection parts each from all but ceil(N/2) nodes. */
static uint64_t bound_by_routing(traffic *self, uint32_t stride)
{
    const uint32_t nodes = self->bfs.graph->nodes, larger = (nodes + 1) / 2, smaller = nodes / 2;
    double crossing = 0;
    for (uint32_t source = 0; source < nodes; source += stride) {
        route_to(self, source);
        crossing += self->bfs.reached > larger ? self->bfs.reached - larger : 0;
    }
    if (stride == 1 && self->bfs.reached == nodes)
        crossing = 2.0 * larger * smaller;
    if (crossing == 0) /* perhaps no edge has a load, either */
        return 0;
    const double rounding_margin = 1 - 1e-7;
    return (uint64_t)ceil(crossing / reweigh(self) * rounding_margin);
}

hop_status bisection_congest(hop_scope *scope, const hop_adjacency *graph, uint64_t budget,
                             bisection *best)
{
    enum { MOST_ROUTINGS = 64, PATIENCE = 24 };
    traffic self = {.reverse = hop_adjacency_reverse_links(scope, graph),
                    .weight = hop_alloc(scope, graph->links, sizeof(double)),
                    .load = hop_alloc(scope, graph->links, sizeof(double)),
                    .passing = hop_alloc(scope, graph->nodes, sizeof(double))};
    HOP_TRY(scope->status);
    HOP_TRY(hop_search_open(scope, graph, &self.bfs));
    for (uint32_t link = 0; link < graph->links; link++)
        self.weight[link] = 1;
    const uint64_t sources = hop_max(budget / (4 * (uint64_t)graph->links), 1);
    const uint64_t routings = hop_min(hop_max(sources / graph->nodes, 1), MOST_ROUTINGS);
    for (uint64_t done = 0, raised = 0;
         done < routings && done < raised + PATIENCE && best->lower < best->upper; done++) {
        HOP_TRY(hop_progress(scope, "bisection", (double)done, (double)routings));
        const uint64_t bound =
            bound_by_routing(&self, (uint32_t)hop_ceil_div(graph->nodes, sources));
        if (bound > best->lower) {
            best->lower = bound;
            best->lower_method = "all-pairs-congestion";
            raised = done;
        }
    }
    hop_search_close(scope, &self.bfs);
    HOP_FREE_ALL(scope, self.reverse, self.weight, self.load, self.passing);
    return HOP_OK;
}
