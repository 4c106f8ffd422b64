/* Plans a scatter or a gather for which a tree is too slow. It finds how many values each link
 * carries, and then which ones and when; both take time and memory in proportion to the hops. On
 * an irregular network that may lose a few steps, which an exact search wins back on a small one.
 */
#ifndef ALGORITHMS_COLLECTIVES_SCHEDULES_SCATTER_H
#define ALGORITHMS_COLLECTIVES_SCHEDULES_SCATTER_H

#include "algorithms/collectives/schedules/path_table.h"
#include "algorithms/collectives/trees/tree.h"

typedef struct scatter_search {
    hop_adjacency graph;
    uint32_t *opposite;   /* for each link, the other link of its edge */
    const tree *branches; /* labelled, and of shortest paths */
    bool gathers;

    uint64_t lower_steps; /* the best bound so far */
    uint64_t steps;       /* of the best plan so far */
    uint64_t work;        /* links scanned and hops played */
    int32_t *loads;       /* for each link: the values that a scatter sends, less those it gets */
    uint32_t *detours;    /* for each link: hops beyond the shortest that its last value needed */
} scatter_search;

/* The links in all the steps of the bound. */
static inline uint64_t scatter_slots(const scatter_search *goal)
{
    return goal->lower_steps * goal->graph.links;
}

/* scatter_loads.c. Fills the loads. Attempt 0 raises the bound to what any loads need; later ones
 * break ties differently and leave time for the detours. `found` is false once the work has run
 * out. */
hop_status scatter_find_loads(hop_scope *scope, scatter_search *goal, unsigned attempt,
                              bool *found);

/* scatter_timing.c. Notes the detours, and replaces the steps and the table if the loads give a
 * quicker plan. */
hop_status scatter_time_loads(hop_scope *scope, scatter_search *goal, path_table *table);

/* Frees the table, which may be zero, and makes it one of these paths with room for their hops. */
hop_status scatter_renew_table(hop_scope *scope, bool gathers, path *paths, size_t hops,
                               path_table *table);

/* scatter_exact.c. Replaces the steps and the table if any plan is quicker. Its memory is that of
 * every link in every step. */
hop_status scatter_exactly(hop_scope *scope, scatter_search *goal, path_table *table);
bool scatter_exact_is_affordable(const scatter_search *goal);

#endif
