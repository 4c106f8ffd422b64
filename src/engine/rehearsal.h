/* A rehearsal plays the start of a run in a copy of the process, as node programs, to find state
 * that nodes share. The copy has no files and no signal handlers, so nothing that users' code does
 * in it shows. It needs one rank, and makes no MPI call that communicates. */
#ifndef ENGINE_REHEARSAL_H
#define ENGINE_REHEARSAL_H

#include "base/scope.h"

/* In memory that the copies share with the process. */
typedef struct rehearsal {
    unsigned phases_left;
    bool met_trouble; /* a callback has crashed, or taken seconds */

    /* The first call that acts differently when other nodes are left out. */
    const char *callback; /* NULL for none */
    hop_id node;
    hop_time step;
} rehearsal;

typedef enum copy_end { COPY_RETURNED, COPY_CRASHED, COPY_INTERRUPTED } copy_end;

/* Does the work in a copy of this process, and waits for it. The copy has two seconds. */
copy_end in_a_copy(void (*work)(void *user), void *user);

/* Zeroed memory that later copies share; NULL if there is none. Free it with munmap. */
void *shared_with_copies(size_t bytes);

#endif
