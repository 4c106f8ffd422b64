/* The hosts on which the ranks run, and the library that joins them. */
#ifndef COMM_HOSTS_H
#define COMM_HOSTS_H

#include "base/record.h"
#include "comm/comm.h"

/* The ranks that share this one's memory. */
typedef struct host_ranks {
    MPI_Comm handle; /* for calls between which nothing can fail */
    int index, count;
    int leader; /* the lowest, among all ranks */
} host_ranks;

/* Collective. Once that has succeeded, all ranks leave. */
hop_status hosts_join(const comm *ranks, host_ranks *host);
void hosts_leave(host_ranks *host);

/* Collective. Writes `ranks`, `hosts`, `peak_bytes` and `mpi` to the record's `machine`. */
hop_status hosts_record(const comm *ranks, const record *out);

#endif
