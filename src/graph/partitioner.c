#include "graph/partitioner.h"

#ifdef HAVE_METIS

#include <signal.h>
#include <string.h>

#include <metis.h>

bool partitioner_available(void)
{
    return true;
}

/* The arrays below, and what METIS was measured to need. In a random graph, clusters and METIS's
 * own coarser graphs keep most of the edges; a mesh needs less than half of this. */
double partitioner_bytes(const hop_topology *topology, uint32_t cluster_nodes)
{
    return (double)topology->nodes * (20 + 100.0 / cluster_nodes) +
           (double)topology->edges * (cluster_nodes > 1 ? 56 : 96);
}

/* Groups of neighbouring nodes, and the weighted graph between them, as METIS takes it. */
typedef struct clustering {
    uint32_t *members;    /* the nodes, cluster by cluster */
    uint32_t *cluster_of; /* for each node */
    idx_t count;
    idx_t *sizes, *first, *neighbors, *weights;
} clustering;

#define UNCLUSTERED UINT32_MAX

/* Grows each cluster breadth-first from the lowest node that is left. */
static void grow_clusters(const hop_adjacency *graph, uint32_t most, clustering *self)
{
    memset(self->cluster_of, 0xff, graph->nodes * sizeof *self->cluster_of);
    for (uint32_t seed = 0, taken = 0; seed < graph->nodes; seed++) {
        if (self->cluster_of[seed] != UNCLUSTERED)
            continue;
        const uint32_t start = taken, cluster = (uint32_t)self->count++;
        self->cluster_of[self->members[taken++] = seed] = cluster;
        for (const uint32_t *head = self->members + start; head < self->members + taken; head++)
            for (uint32_t link = graph->first[*head];
                 link < graph->first[*head + 1] && taken - start < most; link++)
                if (self->cluster_of[graph->neighbors[link]] == UNCLUSTERED)
                    self->cluster_of[self->members[taken++] = graph->neighbors[link]] = cluster;
        self->sizes[cluster] = (idx_t)(taken - start);
    }
}

/* `listed_until` is zeroed: for each cluster, the end of the lists when it last entered one. */
static void join_clusters(const hop_adjacency *graph, clustering *self, idx_t *listed_until)
{
    idx_t links = 0;
    for (const uint32_t *node = self->members; node < self->members + graph->nodes; node++) {
        const uint32_t own = self->cluster_of[*node];
        for (uint32_t link = graph->first[*node]; link < graph->first[*node + 1]; link++) {
            const uint32_t other = self->cluster_of[graph->neighbors[link]];
            if (other == own)
                continue;
            if (listed_until[other] <= self->first[own]) {
                self->neighbors[links] = (idx_t)other;
                listed_until[other] = ++links;
            }
            self->weights[listed_until[other] - 1]++;
        }
        self->first[own + 1] = links;
    }
}

/* METIS reports its own errors by raising signals, which it catches while it runs. So it also takes
 * a SIGTERM from outside, jumps out of its handler and returns METIS_ERROR, which our valid
 * arguments never cause. And it puts handlers back without their flags. */
typedef struct signal_state {
    struct sigaction on_abort, on_terminate;
    sigset_t blocked;
} signal_state;

static signal_state save_signals(void)
{
    signal_state saved;
    sigaction(SIGABRT, NULL, &saved.on_abort);
    sigaction(SIGTERM, NULL, &saved.on_terminate);
    pthread_sigmask(SIG_SETMASK, NULL, &saved.blocked);
    return saved;
}

static void restore_signals(const signal_state *saved, int outcome)
{
    sigaction(SIGABRT, &saved->on_abort, NULL);
    sigaction(SIGTERM, &saved->on_terminate, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->blocked, NULL);
    if (outcome == METIS_ERROR)
        raise(SIGTERM);
}

static int cut_clusters(clustering *self, real_t share, unsigned seed, idx_t *parts)
{
    idx_t options[METIS_NOPTIONS], constraints = 1, sides = 2, cut = 0;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = (idx_t)seed;
    real_t shares[] = {1 - share, share};
    const signal_state saved = save_signals();
    const int outcome = METIS_PartGraphRecursive(&self->count, &constraints, self->first,
                                                 self->neighbors, self->sizes, NULL, self->weights,
                                                 &sides, shares, NULL, options, &cut, parts);
    restore_signals(&saved, outcome);
    return outcome;
}

hop_status partitioner_cut(hop_scope *scope, const hop_adjacency *graph, uint32_t ones,
                           partitioner_method method, uint8_t *side)
{
    /* These have room for clusters of one node; what larger ones leave untouched costs nothing. */
    clustering self = {.members = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
                       .cluster_of = hop_alloc(scope, graph->nodes, sizeof(uint32_t)),
                       .sizes = hop_alloc(scope, graph->nodes, sizeof(idx_t)),
                       .first = hop_alloc(scope, graph->nodes + 1, sizeof(idx_t)),
                       .neighbors = hop_alloc(scope, graph->links, sizeof(idx_t)),
                       .weights = hop_alloc(scope, graph->links, sizeof(idx_t))};
    idx_t *const parts = hop_alloc(scope, graph->nodes, sizeof *parts);
    HOP_TRY(scope->status);
    grow_clusters(graph, method.cluster_nodes, &self);
    join_clusters(graph, &self, parts);
    const int outcome =
        cut_clusters(&self, (real_t)ones / (real_t)graph->nodes, method.seed, parts);
    for (uint32_t node = 0; node < graph->nodes; node++)
        side[node] = parts[self.cluster_of[node]] != 0;
    HOP_FREE_ALL(scope, self.members, self.cluster_of, self.sizes, self.first, self.neighbors,
                 self.weights, parts);
    if (outcome == METIS_ERROR) /* a stop by a signal is no failure of the command */
        HOP_TRY(hop_progress(scope, "partitioning", 0, 1));
    if (outcome != METIS_OK)
        return hop_fail(scope, HOP_NO_RESOURCE, "METIS could not cut the graph: %s",
                        outcome == METIS_ERROR_MEMORY ? "out of memory"
                        : outcome == METIS_ERROR      ? "it was stopped by SIGTERM"
                                                      : "it refused its input");
    return HOP_OK;
}

#else

bool partitioner_available(void)
{
    return false;
}

double partitioner_bytes(const hop_topology *topology, uint32_t cluster_nodes)
{
    (void)topology, (void)cluster_nodes;
    return 0;
}

hop_status partitioner_cut(hop_scope *scope, const hop_adjacency *graph, uint32_t ones,
                           partitioner_method method, uint8_t *side)
{
    (void)graph, (void)ones, (void)method, (void)side;
    return hop_fail(scope, HOP_BAD_INPUT, "this build has no METIS; install libmetis-dev");
}

#endif
