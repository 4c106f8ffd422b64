/* The check of mutual exclusion, for any protocol. It sees only times. */
#ifndef HOPSTEP_MUTEX_H
#define HOPSTEP_MUTEX_H

#include <hopstep/algorithm.h>

/* One use of the critical section, with the steps that hop_node_time gave. List every access that
 * was to be made; what never happened is HOP_UNKNOWN. */
typedef struct hop_access {
    hop_id node;
    hop_time requested, entered, left;
} hop_access;

#define HOP_MUTEX_MOST_ACCESSES (UINT64_C(1) << 40)

/* Collective, for the `check` stage; each rank gives its own nodes' accesses. Rejects the run
 * unless there are some, all were served and no two overlap: a node may enter in the step in which
 * another leaves, but not in which another enters. Gives the digest, and the results `accesses`,
 * `wait`, `handover` and `max_bypass`. The ranks share the work, and each needs about 100 bytes for
 * each access of its share. Fails past the limit above, or for lack of memory. */
HOP_API hop_status hop_check_mutex(hop_run *run, const hop_access *accesses, size_t count);

#endif
