/* Plays a collective's method with MPI's own messages, straight to each partner's rank, where no
 * rank has more than one node. Nothing here is collective, but all partners must play. */
#ifndef MEASURE_DIRECT_ROUNDS_H
#define MEASURE_DIRECT_ROUNDS_H

#include "algorithms/collectives/collective.h"
#include "measure/session.h"

/* The emulator must have run the method, which shows that its rounds are sound. The operation lasts
 * as long as the scope. */
hop_status direct_rounds_open(const session *bench, timed_operation *operation);

/* After the last run: moves the answer to the outputs, for the check. */
void direct_rounds_end(const timed_operation *operation);

#endif
