/* The MPI library's own calls for the jobs that `bench` times. */
#ifndef COMM_NATIVE_H
#define COMM_NATIVE_H

#include "comm/comm.h"

typedef enum native_call {
    NATIVE_BROADCAST,
    NATIVE_REDUCE,
    NATIVE_SCATTER,
    NATIVE_GATHER,
    NATIVE_ALLGATHER,
    NATIVE_REDUCE_SCATTER,
    NATIVE_ALLTOALL,
    NATIVE_ALLREDUCE,
    NATIVE_SCAN,
    NATIVE_EXCHANGE
} native_call;

/* One rank's part. Ranks are numbered by the one node that each plays. Where MPI can leave a
 * rank's own value in place it does, and native_keep_own puts it in the output. */
typedef struct native_job {
    native_call call;
    int node, root;
    hop_reduction op;
    int words; /* in one value */
    hop_word *input, *output;
    int degree;
    const int *neighbors; /* for an exchange, in the order of the values */
    MPI_Comm nodes;       /* set by native_open */
} native_job;

/* Both are collective. The job must last as long as the scope. */
hop_status native_open(const comm *ranks, native_job *job);
void native_run(const native_job *job);

void native_keep_own(const native_job *job);

/* The name of the MPI function. */
const char *native_name(native_call call);

typedef struct native_message {
    void *data;
    int bytes, peer;
    bool receives;
    MPI_Request request;
} native_message;

/* Point to point, so only the peers take part. The last does both of the others, and moves a single
 * message with MPI_Send or MPI_Recv.
 *
 * They start in their order, and sends should come first. A late rank that begins with its receive
 * clears its peer's long message before it has announced its own. The answer to that announcement
 * then waits behind the peer's data, and the two messages go one after the other. */
void native_start(const comm *ranks, native_message *messages, size_t count);
void native_wait(const native_message *messages, size_t count);
void native_exchange(const comm *ranks, native_message *messages, size_t count);

#endif
