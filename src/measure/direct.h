/* Runs a collective without the emulator in its way, where no rank plays more than one node.
 *
 * The node program is rehearsed once, with a name in each value, while the engine traces the hops.
 * That tells each rank which values it sends, receives and combines in which step. A direct run
 * does just that, through the engine's transport and from buffer to buffer, as a program written by
 * hand for the same schedule would. */
#ifndef MEASURE_DIRECT_H
#define MEASURE_DIRECT_H

#include "algorithms/collectives/collective.h"
#include "engine/trace.h"
#include "run/driver.h"

typedef struct traced_hop {
    hop_time step;
    hop_word name; /* the first word */
    uint64_t bytes;
    int from, to; /* ranks */
} traced_hop;

/* Those that begin and those that end at this rank, by step. */
typedef struct rank_hops {
    traced_hop *sent, *arrived;
    size_t sent_count, arrived_count;
} rank_hops;

/* Collective. `traced` has this rank's own events. */
hop_status direct_share_hops(const network *net, const trace *traced, rank_hops *hops);

typedef struct direct_schedule {
    exchange *transport;
    hop_reduction op;
    size_t words;
    hop_vector actions; /* of struct action */
    hop_vector kept;    /* of struct action: outputs that are copies of the node's own inputs */
} direct_schedule;

/* Collective. Completes a schedule of which `op` and `words` are set. It executes the run, which so
 * gets its cost; the outputs are then garbage. `namer` is the collective's, or NULL if nothing is
 * combined. */
hop_status direct_rehearse(driver *run, const value_arrays *values, value_namer *namer,
                           direct_schedule *self);

/* What a node keeps of its own values does not move, and is not part of direct_run. */
void direct_keep_own(const direct_schedule *self);

/* Collective. */
void direct_run(const direct_schedule *self);

#endif
