/* The packets that `route` delivers, from a pattern or from a file of pairs.
 *
 * A batch is a vector of hop_parcel: those that leave this rank's nodes, by ascending source. A
 * node's k-th has the word k * N + node. The calls with a status are collective. */
#ifndef ALGORITHMS_ROUTING_BATCH_H
#define ALGORITHMS_ROUTING_BATCH_H

#include <hopstep/vector.h>

#include "algorithms/routing/delivery_check.h"
#include "algorithms/routing/demand.h"
#include "algorithms/routing/link_times.h"
#include "algorithms/routing/router.h"

/* The order of a batch, for qsort and bsearch. */
int compare_by_source(const void *left, const void *right);

/* Both enter every packet in the check, and leave out those for failed nodes. */
hop_status batch_draw(hop_run *run, const demand *wanted, uint64_t rounds, delivery_check *sent,
                      hop_vector *batch);
hop_status batch_read(hop_run *run, const endpoints *ends, const char *path, delivery_check *sent,
                      hop_vector *batch);

/* Refuses a batch of which two packets share a source or a destination, or that has too few,
 * if the router asks that. */
hop_status batch_require(hop_run *run, const hop_vector *batch, const chosen_router *chosen);

/* A packet at its destination. */
typedef struct arrival {
    hop_id at; /* first, for hop_compare_words */
    hop_time step;
    hop_word word;
} arrival;

/* No router can deliver the batch in fewer steps. `arrivals` are those at this rank's nodes, and
 * may be reordered. */
hop_status batch_lower_bound(hop_run *run, const link_times *links, const hop_vector *batch,
                             const delivery_check *sent, hop_vector *arrivals, hop_time *steps);

static inline hop_id batch_source_of(const hop_topology *topology, hop_word word)
{
    return word % hop_topology_nodes(topology);
}

#endif
