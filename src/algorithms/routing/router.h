/* What `route` and `traffic` share in choosing and preparing a router. */
#ifndef ALGORITHMS_ROUTING_ROUTER_H
#define ALGORITHMS_ROUTING_ROUTER_H

#include <hopstep/routed.h>

#include "algorithms/routing/endpoints.h"

#define ROUTER_OPTIONS                                                                           \
    {"router", HOP_TEXT, "NAME", "greedy",                                                       \
     .help = "how packets find their way; see `hopstep list routers`"},                          \
        {"bytes",    HOP_SIZE,                                                                   \
         "SIZE",     .help = "the length of a packet, such as 800 or 1MiB; by default one word", \
         .least = 1, .most = UINT64_C(1) << 40},                                                 \
    {                                                                                            \
        "queue", HOP_CHOICE, "fifo|farthest-first", "fifo",                                      \
            .help = "which waiting packet a link takes"                                          \
    }

/* The router and the order of the queues that those options choose, as a program for packets of one
 * word and that length. The caller adds the callbacks. The program's `user` is this, so a caller
 * that makes it the first member of its own data gets that too. It must not move. */
typedef struct chosen_router {
    hop_run *run;
    hop_routed program;
    void *data; /* the router's */
    endpoints ends;
} chosen_router;

/* For the stages of these names. `steady` is for traffic that is not one batch. */
hop_status router_plan(hop_run *run, bool steady, chosen_router *self);
hop_status router_setup(chosen_router *self, const hop_parcel *parcels, size_t count);

/* For `plan`: declares the routes that so many packets, to at most so many nodes, will ask for. */
void router_expect_routes(const chosen_router *self, double packets, double targets);

/* Refuses any other topology than an intact member of this family. */
hop_status router_require_family(hop_run *run, const char *router, const char *family);

#endif
