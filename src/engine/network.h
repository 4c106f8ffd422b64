/* The core: a topology spread over the ranks, with its clock and its counters. */
#ifndef ENGINE_NETWORK_H
#define ENGINE_NETWORK_H

#include <hopstep/base.h>

#include "comm/exchange.h"
#include "engine/flits/flits.h"
#include "engine/link.h"
#include "engine/placement.h"
#include "engine/watch.h"
#include "graph/routing.h"

typedef struct network {
    hop_scope *scope;
    const comm *ranks;
    const hop_topology *topology;
    placement placement;
    exchange exchange;
    model model;
    flow_control flow;
    uint64_t seed;
    hop_time max_steps; /* HOP_UNKNOWN for no limit */
    /* If that limit is only a default, the steps that it stands for; see clock_run. Else 0. */
    uint64_t patience;
    bool counts_link_loads;
    bool reference_only; /* --engine reference */

    double phase_bytes;      /* of the largest phase that the plan has declared */
    uint64_t routed_packets; /* the most that it has declared for a routed program */
    bool has_declared_phase, may_queue;

    hop_time now; /* the step being played; between phases, that at which the next starts */
    tally tally;
    phase_clock clock;
    hop_cost cost;           /* over all ranks, up to the end of the last phase */
    bool ran_fast;           /* a fast executor has run a phase */
    double planning_seconds; /* spent on plans during the run; counted as set-up */
    struct progress {
        bool is_shown;      /* a host's is not */
        hop_time steps;     /* that the algorithm expects, or 0 */
        double done, total; /* as it counts its work; 0 if it does not */
    } progress;

    uint64_t *first_links;   /* see network_link; NULL where all nodes have as many ports */
    uint64_t local_links;    /* the ports of this rank's nodes */
    uint64_t *link_loads;    /* crossings of each of those, or NULL when not counted */
    hop_time *last_arrivals; /* on each of those, under --jitter */
    hop_stream jitter_stream;
    hop_time common_delay; /* of all links; 0 if they may differ */
    uint64_t last_length;  /* for link_occupancy, with its answer */
    hop_time last_occupancy;
    bool has_faults; /* as faults_apply says */
    fault_log faults;
    bool knows_border;
    uint64_t *border;      /* see network_border */
    routing routes;        /* see routes.h */
    hop_time routes_until; /* the step from which an outage outdates those */
    struct host *host;     /* with --on: what carries this network's packets */
    struct trace *trace;
    bool may_order_columns;                  /* by the structure of a graph file */
    const struct column_order *column_order; /* from the first columns on; may be NULL */

    /* The checks on users' code. */
    bool is_watched, has_fences;
    whereabouts turn;
    struct rehearsal *rehearsal; /* only in a process that rehearses */
} network;

/* Collective. Completes a network whose fields up to `reference_only`, but for the exchange, are
 * set and whose others are zero. The network must not move afterwards. */
hop_status network_open(network *net, transport how);

/* The ports of all nodes, as network_link numbers them: for estimates of memory. */
double network_link_slots(const hop_topology *topology);

/* For the `plan` stage: an executor takes so many bytes, over all ranks, for a phase, and frees
 * them after it. `may_queue` says that waiting packets may take more. */
void network_expect_phase(network *net, double bytes, bool may_queue);

/* Reports the progress of the run: by the algorithm's own count if there is one, else by the share
 * of the phase that an executor knows (`total` is 0 if it does not), else by the step. */
void network_progress(const network *net, hop_time step, double done, double total);

/* Whether a lockstep or routed program may use its fast executor instead of node programs. */
bool network_allows_fast(const network *net);

/* Numbers the links that leave this rank's nodes, from 0 to local_links - 1. A node's end where
 * those of the next index begin. */
static inline uint64_t network_link(const network *net, size_t index, hop_port port)
{
    return (net->first_links ? net->first_links[index] : index * net->topology->ports) + port;
}

/* A set, with a bit for each of this rank's nodes, of those that have a link to another rank. NULL
 * if all have, and after recording a failure. */
const uint64_t *network_border(network *net);

#endif
