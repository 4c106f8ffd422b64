/* How an algorithm ends on all ranks, in the same way on any number of them. */
#ifndef ENGINE_CONSENSUS_H
#define ENGINE_CONSENSUS_H

#include "engine/run.h"

/* The lowest of some nodes or processors that stop, and that go on; HOP_NO_NODE for none. */
typedef struct votes {
    hop_id stops, goes_on;
} votes;

/* Collective, and allowed in the `run` stage. The nodes must have agreed already, on links: this
 * only tells the ranks that have no voter, and shows a disagreement, which the caller must treat
 * as a failure. Replaces this rank's votes by those of all. */
hop_status run_count_votes(hop_run *run, votes *cast);

/* Collective, and allowed in the `run` stage. Fails with the first failure of all ranks, if any. */
hop_status run_report_failure(hop_run *run, const first_failure *failure);

#endif
