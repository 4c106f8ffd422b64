/* Starting and ending MPI, with or without a launcher. */
#ifndef COMM_LAUNCH_H
#define COMM_LAUNCH_H

#include "comm/comm.h"

/* What a launcher has put in the environment; rank 0 of 1 without one. */
typedef struct launch {
    bool by_launcher;
    int rank, size;
} launch;

launch launch_detect(void);

/* Starts MPI and attaches all ranks. Fails, with MPI started, when the launcher belongs to
 * another MPI library, so that each process is a job of its own. */
hop_status launch_start(hop_scope *scope, const launch *started, comm *ranks);

/* Collective. Ends MPI once every rank has written what it had to say. */
void launch_end(void);

#endif
