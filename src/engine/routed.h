/* Routed programs: nodes hand over packets of one word, and a router moves them. */
#ifndef ENGINE_ROUTED_H
#define ENGINE_ROUTED_H

#include <hopstep/node.h>
#include <hopstep/router.h>

#include "engine/cargo.h"
#include "engine/footprint.h"
#include "engine/network.h"

/* Where and when a packet's journey ended. It was delivered if `at` is `to`. */
typedef struct journey_end {
    hop_id at, to;
    hop_word word;
    hop_time step;
    bool dropped; /* at a full queue */
} journey_end;

/* For each of this rank's queues, how many packets did not have it to themselves. A node with one
 * port has one queue. The list stays empty while no packet meets another. */
typedef struct queue_use {
    uint64_t *packets;
    size_t queues;
} queue_use;

/* Nodes are given by their index on this rank. A step is HOP_UNKNOWN for never. In a step, a node
 * passes on its arrivals, by port, before it hands over packets of its own. */
typedef struct routed_program {
    const hop_router *router;
    const void *router_data;
    void *user;

    /* The step of a node's first packet. */
    hop_time (*first_due)(void *user, size_t index);
    /* Hands over the packet that is due, and returns the step of the next, which may be this. */
    hop_time (*take)(void *user, size_t index, hop_parcel *parcel);
    /* Called in no particular order. */
    void (*end)(void *user, const journey_end *end);

    /* Optional: queues serve first the packet for which this is largest. */
    uint64_t (*hops_to_go)(const void *ruler, hop_id at, hop_id to);
    const void *ruler;
    /* A packet that finds this many waiting for its link is given up; 0 for no limit. */
    uint32_t queue_limit;
    queue_use *use;           /* optional */
    cargo *cargo;             /* optional, and only for routed_fast_run: see engine/freight.h */
    struct courier *prepared; /* by routed_prepare */
} routed_program;

/* Optional, for the `setup` stage: makes the executor's memory ready for one run, in which this
 * rank starts with so many packets. Not collective. */
hop_status routed_prepare(hop_run *run, routed_program *program, size_t packets);

/* Collective. Runs the program as one phase. */
hop_status routed_run(hop_run *run, const routed_program *program);

/* For the `plan` stage: declares the executor's memory. It reads only `router` and `hops_to_go`,
 * and knows the packets' words itself. */
void routed_expect_memory(hop_run *run, const routed_program *program, phase_size size);

/* The rest is between the two executors. */

struct hop_junction {
    const network *network;
    hop_id at;
    size_t index;
    const hop_node *queues; /* NULL for an oblivious router */
};

/* The decision of the program's router. */
hop_port routed_choose(const routed_program *program, const hop_junction *junction, hop_id to,
                       hop_tag *tag);

/* Counts a packet for the program's `use`. */
void routed_count_use(const network *net, queue_use *use, size_t index, hop_port port);

/* Whether the fast executor can hold this topology. */
bool routed_fast_fits(const hop_topology *topology);
double routed_fast_bytes(const hop_run *run, phase_size size);

hop_status routed_fast_prepare(network *net, routed_program *program, size_t packets);

/* Collective. The fast executor, for an oblivious router and queues in the order of arrival. */
hop_status routed_fast_run(network *net, const routed_program *program);

#endif
