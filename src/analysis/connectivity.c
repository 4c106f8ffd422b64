/* Even's method. Take the nodes in any order: the first one that a smallest cut separates from
 * the earlier ones has no more disjoint paths to them than the cut is large. In a random order
 * earlier nodes are soon everywhere, so nearly all searches are short. */
#include "analysis/connectivity.h"

enum { LINKS_PER_STEP = 4 }; /* a step of a flow takes as long as scanning these */

typedef struct cut_search {
    flow paths;
    hop_stream order;
    uint32_t smallest; /* of the cuts found */
    uint64_t budget;
} cut_search;

static uint32_t node_at(const cut_search *self, uint32_t position)
{
    return (uint32_t)hop_random_permuted(self->order, self->paths.graph->nodes, position);
}

static bool goes_on(const cut_search *self)
{
    return self->smallest > 1 && self->paths.work <= self->budget &&
           self->paths.scope->status == HOP_OK;
}

static void try_source(cut_search *self, uint32_t source)
{
    const uint32_t found = flow_from(&self->paths, source, self->smallest, self->budget);
    if (self->paths.work <= self->budget)
        self->smallest = found;
}

/* The first nodes have too few before them for node-disjoint paths to different ends. */
static void try_pairs(cut_search *self, uint32_t count)
{
    flow *const paths = &self->paths;
    paths->shared_sinks = true;
    for (uint32_t i = 1; i < count && goes_on(self); i++) {
        const uint32_t sink = node_at(self, i);
        paths->is_sink[sink] = true;
        for (uint32_t j = 0; j < i && goes_on(self); j++) {
            paths->work += hop_adjacency_degree(paths->graph, sink);
            if (hop_adjacency_link(paths->graph, sink, node_at(self, j)) == HOP_NO_LINK)
                try_source(self, node_at(self, j));
        }
        paths->is_sink[sink] = false;
    }
    paths->shared_sinks = false;
}

/* So many edges that every smallest cut isolates one node. */
static bool is_dense(const hop_adjacency *graph, disjointness kind)
{
    return graph->min_degree >= (kind == DISJOINT_EDGES ? graph->nodes / 2 : graph->nodes - 1);
}

hop_status connectivity_measure(hop_scope *scope, const hop_adjacency *graph, disjointness kind,
                                uint64_t budget, interval *connectivity)
{
    *connectivity = (interval){graph->min_degree, graph->min_degree};
    if (graph->min_degree <= 1 || is_dense(graph, kind))
        return HOP_OK;
    cut_search self = {.order = hop_stream_for(1, "connectivity"),
                       .smallest = graph->min_degree,
                       .budget = budget / LINKS_PER_STEP};
    HOP_TRY(flow_open(scope, graph, kind, &self.paths));
    const uint32_t paired = kind == DISJOINT_NODES ? graph->min_degree : 1;
    try_pairs(&self, paired);
    for (uint32_t position = 0; position < graph->nodes && goes_on(&self); position++) {
        const uint32_t node = node_at(&self, position);
        if (position >= paired)
            try_source(&self, node);
        self.paths.is_sink[node] = true;
        if (position % 1024 == 0)
            hop_progress(scope, "connectivity", position, graph->nodes);
    }
    *connectivity = (interval){self.paths.work <= self.budget ? self.smallest : 1, self.smallest};
    flow_close(&self.paths);
    return scope->status;
}
