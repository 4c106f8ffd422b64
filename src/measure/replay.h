/* Runs a collective without the emulator in its way, where no rank plays more than one node.
 *
 * The node program is rehearsed once, with a name in each value, while the engine traces the hops.
 * That tells each rank which values it sends, receives and combines in which step. The replay does
 * just that, through the engine's transport and from buffer to buffer, as a program written by
 * hand for the same schedule would. */
#ifndef MEASURE_REPLAY_H
#define MEASURE_REPLAY_H

#include "algorithms/collectives/collective.h"
#include "run/driver.h"

typedef struct replay {
    exchange *transport;
    hop_reduction op;
    size_t words;
    vector actions; /* of struct action */
    vector kept;    /* of struct action: outputs that are copies of the node's own inputs */
} replay;

/* Collective. Completes a replay of which `op` and `words` are set. It executes the run, which so
 * gets its cost; the outputs are then garbage. `namer` is the collective's, or NULL if nothing is
 * combined. */
hop_status replay_rehearse(driver *run, const value_arrays *values, value_namer *namer,
                           replay *self);

/* What a node keeps of its own values does not move, and is not part of replay_run. */
void replay_keep_own(const replay *self);

/* Collective. */
void replay_run(const replay *self);

#endif
