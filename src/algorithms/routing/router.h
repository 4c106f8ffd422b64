/* The routers, and what `route` and `traffic` share in choosing and preparing one. */
#ifndef ALGORITHMS_ROUTING_ROUTER_H
#define ALGORITHMS_ROUTING_ROUTER_H

#include "algorithms/routing/endpoints.h"
#include "algorithms/routing/ruler.h"
#include "engine/routed.h"

typedef enum batch_rule { ANY_BATCH, PARTIAL_PERMUTATIONS, FULL_PERMUTATIONS } batch_rule;

typedef enum route_shape { ALONG_THE_RULE, BY_A_RANDOM_NODE, ANY_SHORTEST_PATH } route_shape;

/* All optional. */
typedef struct hop_router_extras {
    batch_rule takes;
    route_shape shape; /* for the estimate of memory */
    bool single_hop;   /* every packet arrives over its first link */
    bool never_waits;
    size_t bytes_per_packet; /* that `setup` allocates */
    /* For a router whose packets do not run between the terminals. Called after its `plan`. */
    endpoints (*endpoints)(const hop_topology *topology);
    /* Moves the batch that `setup` got in a way of its own, and tells the program's `end`. */
    hop_status (*deliver)(hop_run *run, void *data, const routed_program *program);
    /* For any batch that is not empty. */
    hop_time (*expected_steps)(const hop_topology *topology);
    /* Writes --output in place of the list of arrivals. */
    hop_status (*write)(hop_run *run, const void *data, const char *path);
} hop_router_extras;

#define ROUTER_OPTIONS                                               \
    {"router", HOP_TEXT, "NAME", "greedy",                           \
     .help = "how packets find their way; `hopstep list` has them"}, \
    {                                                                \
        "queue", HOP_CHOICE, "fifo|farthest-first", "fifo",          \
            .help = "which waiting packet a link takes"              \
    }

/* The router and the queue discipline that those options choose. It must not move. */
typedef struct dispatcher {
    routed_program program;          /* the caller adds its own callbacks */
    const hop_router_extras *extras; /* never NULL */
    void *router_data;
    endpoints ends;
    ruler routes; /* for farthest-first */
} dispatcher;

/* For the stages of these names. */
hop_status dispatcher_plan(hop_run *run, dispatcher *self);
hop_status dispatcher_setup(hop_run *run, dispatcher *self, const hop_parcel *parcels,
                            size_t count);

/* For the `plan` stage: declares the routes that so many packets will ask for. */
void dispatcher_expect_routes(hop_run *run, const dispatcher *self, double packets,
                              bool one_target);

/* Refuses any other topology than an intact member of this family. */
hop_status router_require_family(hop_run *run, const char *router, const char *family);

#endif
