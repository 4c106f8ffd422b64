/* The node program of scatter, gather and total exchange: every value travels alone, from its
 * source to its destination, as a plan directs. */
#ifndef ALGORITHMS_COLLECTIVES_SCHEDULES_UNICAST_H
#define ALGORITHMS_COLLECTIVES_SCHEDULES_UNICAST_H

#include "algorithms/collectives/collective.h"

typedef struct unicast {
    uint32_t source, destination;
    uint32_t hops; /* made so far; only kept for a plan that counts them */
} unicast;

typedef struct next_hop {
    hop_port port;
    uint64_t priority;
} next_hop;

typedef struct unicast_plan {
    const void *data;
    /* The step at which a value leaves its source; without it, all leave at once. */
    hop_time (*departure)(const void *data, unicast trip);
    next_hop (*next)(const void *data, const hop_node *at, unicast trip);
    bool counts_hops, prioritized, routed;
} unicast_plan;

/* The collective's `plan` must begin with room for this one. */
hop_status unicasts_use(collective *self, unicast_plan plan);

#endif
