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

/* The failure that comes first, by its keys, among those that a rank's nodes have met. */
typedef struct first_failure {
    bool found;
    uint64_t keys[2]; /* below 2^64 - 1 */
    char message[MESSAGE_SIZE];
} first_failure;

/* Failures with the same keys must have the same message. */
void failure_note(first_failure *failure, uint64_t key, uint64_t second_key, const char *format,
                  ...) HOP_PRINTF(4);

/* Collective, and allowed in the `run` stage. Fails with the first failure of all ranks, if any. */
hop_status run_report_failure(hop_run *run, const first_failure *failure);

#endif
