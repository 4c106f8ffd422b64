/* Plans a scatter or a gather for which a tree is too slow, in two stages: how many values each
 * link carries, and then which ones and when. Both take time and memory in proportion to the hops.
 */
#ifndef COLLECTIVES_SCATTER_H
#define COLLECTIVES_SCATTER_H

#include "algorithms/collectives/path_table.h"

typedef struct scatter_search {
    const adjacency *graph;
    const uint32_t *opposite; /* for each link, the other link of its edge */
    const uint32_t *distance; /* from the root */
    uint32_t root;
    bool gathers;

    uint64_t lower_steps; /* the best bound so far */
    uint64_t steps;       /* of the best plan so far */
    uint64_t work;        /* links scanned and hops played */
    int32_t *loads;       /* for each link: the values that a scatter sends, less those it gets */
    uint32_t *detours; /* for each link: hops that its values were seen to need beyond `distance` */
} scatter_search;

/* Fills the loads. Attempt 0 raises the bound to what any loads need; later ones break ties
 * differently and leave time for the detours. `found` is false once the work has run out. */
hop_status scatter_find_loads(hop_scope *scope, scatter_search *goal, unsigned attempt,
                              bool *found);

/* Notes the detours. If the loads give a quicker plan, it replaces the steps and the table, which
 * may be zero. */
hop_status scatter_time_loads(hop_scope *scope, scatter_search *goal, path_table *table);

/* What the search takes on each rank with its table, for paths of so many hops in all. */
double scatter_timing_bytes(const hop_topology *topology, uint64_t hops);

#endif
