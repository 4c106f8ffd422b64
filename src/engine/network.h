/* The core: a topology spread over the ranks, with its clock and its counters. */
#ifndef ENGINE_NETWORK_H
#define ENGINE_NETWORK_H

#include "comm/exchange.h"
#include "engine/link.h"
#include "engine/placement.h"

typedef struct network {
    hop_scope *scope;
    const comm *ranks;
    const hop_topology *topology;
    placement placement;
    exchange exchange;
    model model;
    uint64_t seed;
    hop_time max_steps; /* HOP_UNKNOWN for no limit */
    bool counts_link_loads;
    bool reference_only; /* --engine reference */

    double phase_bytes; /* of the largest phase that the plan has declared */
    bool has_declared_phase, may_queue;

    hop_time now;            /* where the next phase starts */
    hop_cost cost;           /* over all ranks, up to the end of the last phase */
    bool ran_fast;           /* a fast executor has run a phase */
    double planning_seconds; /* spent on plans during the run; counted as set-up */

    uint64_t *first_links;   /* see network_link; NULL where all nodes have as many ports */
    uint64_t local_links;    /* the ports of this rank's nodes */
    uint64_t *link_loads;    /* crossings of each of those, or NULL when not counted */
    struct routes *routes;   /* see routes.h */
    struct carrier *carrier; /* with --on: the host that carries this network's packets */
    struct trace *trace;
} network;

/* Collective. Completes a network whose fields up to `reference_only`, but for the exchange, are
 * set and whose others are zero. The network must not move afterwards. */
hop_status network_open(network *net, transport how);

/* The ports of all nodes, as network_link numbers them: for estimates of memory. */
double network_link_slots(const hop_topology *topology);

/* For the `plan` stage: an executor takes so many bytes, over all ranks, for a phase, and frees
 * them after it. `may_queue` says that waiting packets may take more. */
void network_expect_phase(network *net, double bytes, bool may_queue);

/* Whether a lockstep or routed program may use its fast executor instead of node programs. */
bool network_allows_fast(const network *net);

/* Whether its options take every packet of a node program through a queue. */
bool network_always_queues(const network *net);

/* Numbers the links that leave this rank's nodes, from 0 to local_links - 1. */
static inline uint64_t network_link(const network *net, size_t index, hop_port port)
{
    return (net->first_links ? net->first_links[index] : index * net->topology->ports) + port;
}

/* What one rank has seen in the course of a phase. */
typedef struct tally {
    uint64_t packets, words, max_queue;
    hop_time last_arrival, last_event;
} tally;

/* What one rank has sent in one step. */
typedef struct step_figures {
    uint64_t largest_packet;
    uint64_t class_entered[2]; /* 0 or 1, by hop_link_class */
} step_figures;

enum { LONGEST_WINDOW = 1024 };

/* The figures of steps that the ranks have yet to compare. Zeroed, it is empty. */
typedef struct step_window {
    size_t count;
    uint64_t largest_packets[LONGEST_WINDOW];
    uint64_t classes_entered[2][LONGEST_WINDOW];
} step_window;

/* Moves a step's figures into a window that has room. */
static inline void step_window_add(step_window *steps, step_figures *step)
{
    const size_t at = steps->count++;
    steps->largest_packets[at] = step->largest_packet;
    steps->classes_entered[HOP_INTRA][at] = step->class_entered[HOP_INTRA];
    steps->classes_entered[HOP_INTER][at] = step->class_entered[HOP_INTER];
    *step = (step_figures){0};
}

/* Collective. Adds a window to the cost, and empties it. All ranks' have the same steps. */
hop_status network_count_steps(network *net, step_window *steps);

/* Collective. Adds all ranks' tallies to the cost, and moves the clock to the last event. */
hop_status network_count_tally(network *net, const tally *mine);

/* The failure of a run that would go past --max-steps. */
hop_status network_fail_max_steps(const network *net);

/* Collective. The same, naming a node. `index` is that of this rank's lowest node that still has
 * work, or HOP_UNKNOWN. */
hop_status network_fail_still_busy(const network *net, uint64_t index);

#endif
