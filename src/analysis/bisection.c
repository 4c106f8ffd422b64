#include "analysis/bisection.h"

#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "analysis/bisection_proof.h"
#include "graph/cut.h"
#include "graph/partitioner.h"

enum { ALWAYS_EXACT_NODES = 32, QUICK_BUDGET = 1 << 22, QUICK_GROWTHS = 4, MOST_TRIALS = 128 };

typedef struct trials {
    hop_scope *scope;
    const hop_adjacency *graph;
    bisection *best;
    uint8_t *side; /* the cut on trial */
    uint64_t work;
} trials;

static hop_status trials_open(hop_scope *scope, const hop_adjacency *graph, bisection *best,
                              trials *self)
{
    *self = (trials){scope, graph, best, hop_alloc(scope, graph->nodes, 1), 0};
    return self->side ? HOP_OK : HOP_NO_RESOURCE;
}

static void keep_if_better(trials *self, const char *method)
{
    const uint64_t edges = cut_edges(self->graph, self->side);
    if (edges >= self->best->upper)
        return;
    self->best->upper = edges;
    self->best->upper_method = method;
    memcpy(self->best->side, self->side, self->graph->nodes);
}

static hop_status refine(trials *self, const char *method)
{
    HOP_TRY(cut_refine(self->scope, self->graph, self->graph->nodes / 2, self->side, &self->work));
    keep_if_better(self, method);
    return HOP_OK;
}

/* A family's numbering often holds its best cut: the halves of the ids, or one bit of them. */
static hop_status try_numbering(trials *self, uint64_t budget)
{
    const uint32_t nodes = self->graph->nodes;
    for (uint32_t node = 0; node < nodes; node++)
        self->side[node] = node < nodes / 2;
    HOP_TRY(refine(self, "numbering"));
    for (unsigned bit = hop_floor_log2(nodes); bit-- > 0 && self->work < budget;) {
        for (uint32_t node = 0; node < nodes; node++)
            self->side[node] = node >> bit & 1;
        HOP_TRY(refine(self, "numbering"));
    }
    return HOP_OK;
}

/* The refiner grows a side from one node, always by the node that cuts the fewest edges. */
static hop_status try_growth(trials *self, uint64_t trial)
{
    const uint32_t nodes = self->graph->nodes;
    memset(self->side, 0, nodes);
    self->side[hop_random_below(hop_stream_for(1, "bisection"), trial, 0, nodes)] = nodes > 1;
    return refine(self, "growth");
}

static hop_status try_partitioner(trials *self, uint64_t trial)
{
    const hop_adjacency *const graph = self->graph;
    const partitioner_method method = {.seed = (unsigned)trial, .cluster_nodes = 1};
    HOP_TRY(partitioner_cut(self->scope, graph, graph->nodes / 2, method, self->side));
    self->work += 64 * ((uint64_t)graph->links + graph->nodes);
    return refine(self, "metis");
}

void cut_in_complex_plane(uint32_t nodes, uint8_t *side)
{
    const unsigned bits = hop_floor_log2(nodes);
    const double tolerance = 1e-9;
    double heights[32];
    for (unsigned bit = 0; bit < bits; bit++)
        heights[bit] = sin(2 * M_PI * bit / bits);
    for (uint32_t node = 0; node < nodes; node++) {
        double height = 0;
        for (uint32_t rest = node; rest; rest &= rest - 1)
            height += heights[hop_lowest_bit(rest)];
        side[node] = fabs(height) > tolerance ? height > 0 : node < nodes / 2;
    }
}

hop_status bisection_cut(hop_scope *scope, const hop_topology *topology, const hop_adjacency *graph,
                         bisection *best)
{
    trials self;
    *best = (bisection){
        .upper = UINT64_MAX, .side = hop_alloc(scope, graph->nodes, 1), .lower_method = "trivial"};
    if (!best->side)
        return HOP_NO_RESOURCE;
    HOP_TRY(trials_open(scope, graph, best, &self));
    if (hop_topology_is(topology, "shuffle-exchange")) {
        cut_in_complex_plane(graph->nodes, self.side);
        HOP_TRY(refine(&self, "complex-plane"));
    }
    HOP_TRY(try_numbering(&self, QUICK_BUDGET + 256 * (uint64_t)graph->links));
    for (uint64_t trial = 0; trial < QUICK_GROWTHS; trial++)
        HOP_TRY(try_growth(&self, trial));
    hop_free(scope, self.side);
    return HOP_OK;
}

static hop_status improve_cut(hop_scope *scope, const hop_adjacency *graph, uint64_t budget,
                              bisection *best)
{
    trials self;
    HOP_TRY(trials_open(scope, graph, best, &self));
    for (uint64_t trial = 0; trial < MOST_TRIALS && self.work < budget && best->lower < best->upper;
         trial++) {
        HOP_TRY(hop_progress(scope, "cuts", (double)self.work, (double)budget));
        if (partitioner_available())
            HOP_TRY(try_partitioner(&self, trial));
        HOP_TRY(try_growth(&self, QUICK_GROWTHS + trial));
    }
    hop_free(scope, self.side);
    return HOP_OK;
}

double bisection_bytes(const hop_topology *topology)
{
    return fmax(bisection_congest_bytes(topology), partitioner_bytes(topology, 1));
}

hop_status bisection_bound(hop_scope *scope, const hop_topology *topology,
                           const hop_adjacency *graph, uint64_t budget, bisection *best)
{
    HOP_TRY(bisection_cut(scope, topology, graph, best));
    if (best->upper > 0)
        HOP_TRY(bisection_congest(scope, graph, budget / 4, best));
    if (graph->nodes > ALWAYS_EXACT_NODES)
        HOP_TRY(improve_cut(scope, graph, budget / 8, best));
    if (best->lower < best->upper && graph->nodes <= BISECTION_SEARCH_MOST_NODES)
        bisection_search(graph, graph->nodes <= ALWAYS_EXACT_NODES ? UINT64_MAX : budget / 8, best);
    return HOP_OK;
}

hop_status hop_topology_bisect(hop_scope *scope, const hop_topology *topology,
                               const hop_adjacency *graph, uint64_t *edges)
{
    bisection halves;
    HOP_TRY(bisection_cut(scope, topology, graph, &halves));
    *edges = halves.upper;
    hop_free(scope, halves.side);
    return HOP_OK;
}
