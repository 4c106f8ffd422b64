/* Who wants the critical section, and when. */
#ifndef ALGORITHMS_MUTEX_REQUESTS_H
#define ALGORITHMS_MUTEX_REQUESTS_H

#include <hopstep/mutex.h>

#define LATEST_STEP (UINT64_C(1) << 40) /* for a request, and the longest hold or think */

typedef struct request_list {
    uint64_t requesters;  /* how many */
    uint64_t total;       /* of accesses */
    hop_access *accesses; /* this rank's, by node and then in their order */
    size_t count;
} request_list;

/* For `plan`: the counts. For --input they are a guess: its likely rows, by one requester. */
hop_status requests_plan(hop_run *run, request_list *demand);

/* Collective, for `setup`: all of it. An access has the earliest step at which it may be
 * requested. */
hop_status requests_setup(hop_run *run, request_list *demand);

#endif
