/* The links on the routes of some of a pattern's packets. It leaves out queues and a few faults,
 * and is the same on every rank. Nothing here is collective. */
#ifndef ALGORITHMS_ROUTING_ROUTE_SAMPLE_H
#define ALGORITHMS_ROUTING_ROUTE_SAMPLE_H

#include "algorithms/routing/pattern.h"
#include "algorithms/routing/router.h"

#define END_OF_ROUTE UINT32_MAX

typedef struct route_sample {
    vector hops; /* of uint32_t: the numbers of a route's links, END_OF_ROUTE, and the next route */
    uint64_t routes;
    uint64_t delays;  /* the steps of all hops, beyond one for each */
    uint32_t links;   /* the different ones, which are numbered from 0 */
    bool same_routes; /* each sender keeps to one, so the sample has it at most once */
    bool complete;    /* and has all of those */
} route_sample;

/* False for a graph without a rule that is too large for a plan to search. */
bool route_sample_possible(const endpoints *ends);

/* Takes about `hops` of them, or fewer where searches would take long. With one port, all links
 * that leave a node count as one. */
hop_status route_sample_take(hop_run *run, const demand *wanted, route_shape shape, size_t hops,
                             route_sample *sample);

#endif
