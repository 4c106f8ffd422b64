/* Runs a collective without the emulator in its way, where no rank plays more than one node.
 *
 * The node program is rehearsed once, with a name in each value, while the engine traces the hops.
 * That tells each rank which values it sends, receives and combines in which step. A direct run
 * does just that, through the engine's transport and from buffer to buffer, as a program written by
 * hand for the same schedule would. */
#ifndef MEASURE_DIRECT_H
#define MEASURE_DIRECT_H

#include "algorithms/collectives/collective.h"
#include "measure/messages.h"
#include "run/driver.h"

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

/* Collective. For a run whose packets are not whole values: executes it, and lists messages of the
 * traced lengths, step by step. */
hop_status direct_trace_messages(driver *run, message_list *list);

#endif
