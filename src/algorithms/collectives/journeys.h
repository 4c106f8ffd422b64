/* The node program of scatter, gather and total exchange: every value travels alone, from its
 * source to its destination, as an itinerary directs. */
#ifndef ALGORITHMS_COLLECTIVES_JOURNEYS_H
#define ALGORITHMS_COLLECTIVES_JOURNEYS_H

#include "algorithms/collectives/collective.h"

typedef struct journey {
    uint32_t source, destination;
    uint32_t hops; /* made so far; only kept for an itinerary that counts them */
} journey;

typedef struct turn {
    hop_port port;
    uint64_t priority;
} turn;

typedef struct itinerary {
    const void *data;
    /* The step at which a value leaves its source; without it, all leave at once. */
    hop_time (*departure)(const void *data, journey trip);
    turn (*next)(const void *data, const hop_node *at, journey trip);
    bool counts_hops, prioritized, routed;
} itinerary;

hop_status journeys_use(collective *self, itinerary plan);

/* For an itinerary with these flags, and at most so many packets moving and waiting in a step. */
void journeys_expect_memory(const collective *self, itinerary plan, double moving, double queued);

#endif
