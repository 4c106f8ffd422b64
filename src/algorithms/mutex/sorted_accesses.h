/* All ranks' accesses in one order, of which each rank holds a stretch. */
#ifndef ALGORITHMS_MUTEX_SORTED_ACCESSES_H
#define ALGORITHMS_MUTEX_SORTED_ACCESSES_H

#include <hopstep/mutex.h>

typedef int access_order(const void *left, const void *right);

/* By the step of entry. */
access_order compare_accesses;

typedef struct sorted_accesses {
    hop_access *items; /* in the scope's memory */
    size_t count;
    uint64_t first;    /* the place of the first among all */
    hop_access before; /* the one before it, if `first` is not 0 */
} sorted_accesses;

/* Collective. Sorts the accesses of all ranks, `total` of them, and spreads them about evenly. */
hop_status sort_accesses(hop_run *run, const hop_access *accesses, size_t count, uint64_t total,
                         access_order *compare, sorted_accesses *sorted);

#endif
