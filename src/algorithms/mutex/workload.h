/* Who wants the critical section, and when. */
#ifndef ALGORITHMS_MUTEX_WORKLOAD_H
#define ALGORITHMS_MUTEX_WORKLOAD_H

#include <hopstep/mutex.h>

#define LATEST_STEP (UINT64_C(1) << 40) /* for a request, and the longest hold or think */

typedef struct workload {
    uint64_t requesters;      /* how many */
    uint64_t total;           /* of accesses */
    uint64_t each;            /* without --input */
    const hop_access *listed; /* with it: by node and then by step */
} workload;

/* Collective, for the `plan` stage. Reads --input, or --requesters and --accesses. */
hop_status workload_read(hop_run *run, workload *demand);

/* This rank's accesses, by node and then in their order. Each has the earliest step at which it
 * may be requested. */
hop_status workload_list(hop_run *run, const workload *demand, hop_access **mine, size_t *count);

/* check.c: for qsort, in the order of entry. */
int compare_accesses(const void *left, const void *right);

#endif
