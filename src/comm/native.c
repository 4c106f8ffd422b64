#include "comm/native.h"

#include <string.h>

#include <hopstep/bits.h>

hop_status native_open(const comm *ranks, native_job *job)
{
    int *const weights = hop_alloc(ranks->scope, (size_t)job->degree, sizeof *weights);
    if (!weights)
        return HOP_NO_RESOURCE;
    for (int i = 0; i < job->degree; i++)
        weights[i] = 1;
    HOP_TRY(comm_free_with_scope(ranks->scope, &job->nodes));
    HOP_TRY(comm_agree(ranks));
    MPI_Comm_split(ranks->handle, 0, job->node, &job->nodes);
    if (job->call == NATIVE_EXCHANGE) {
        MPI_Comm numbered = job->nodes;
        MPI_Dist_graph_create_adjacent(numbered, job->degree, job->neighbors, weights, job->degree,
                                       job->neighbors, weights, MPI_INFO_NULL, 0, &job->nodes);
        MPI_Comm_free(&numbered);
    }
    return HOP_OK;
}

void native_run(const native_job *job)
{
    hop_word *const in = job->input, *const out = job->output;
    const int count = job->words, root = job->root;
    const bool is_root = job->node == root;
    MPI_Datatype word = MPI_UINT64_T;
    MPI_Op op = comm_operation(job->op);
    switch (job->call) {
    case NATIVE_BROADCAST:
        MPI_Bcast(is_root ? in : out, count, word, root, job->nodes);
        break;
    case NATIVE_REDUCE:
        MPI_Reduce(in, out, count, word, op, root, job->nodes);
        break;
    case NATIVE_SCATTER:
        MPI_Scatter(in, count, word, is_root ? MPI_IN_PLACE : out, count, word, root, job->nodes);
        break;
    case NATIVE_GATHER:
        MPI_Gather(is_root ? MPI_IN_PLACE : in, count, word, out, count, word, root, job->nodes);
        break;
    case NATIVE_ALLGATHER:
        MPI_Allgather(MPI_IN_PLACE, count, word, out, count, word, job->nodes);
        break;
    case NATIVE_REDUCE_SCATTER:
        MPI_Reduce_scatter_block(in, out, count, word, op, job->nodes);
        break;
    case NATIVE_ALLTOALL:
        MPI_Alltoall(in, count, word, out, count, word, job->nodes);
        break;
    case NATIVE_ALLREDUCE:
        MPI_Allreduce(in, out, count, word, op, job->nodes);
        break;
    case NATIVE_SCAN:
        MPI_Scan(in, out, count, word, op, job->nodes);
        break;
    case NATIVE_EXCHANGE:
        MPI_Neighbor_alltoall(in, count, word, out, count, word, job->nodes);
        break;
    }
}

void native_keep_own(const native_job *job)
{
    const size_t words = (size_t)job->words, own = (size_t)job->node * words;
    const bool is_root = job->node == job->root;
    if (job->call == NATIVE_ALLGATHER || (is_root && job->call == NATIVE_GATHER))
        memcpy(job->output + own, job->input, words * sizeof(hop_word));
    else if (is_root && (job->call == NATIVE_BROADCAST || job->call == NATIVE_SCATTER))
        memcpy(job->output, job->input + (job->call == NATIVE_SCATTER ? own : 0),
               words * sizeof(hop_word));
}

const char *native_name(native_call call)
{
    static const char *const names[] = {
        [NATIVE_BROADCAST] = "MPI_Bcast",     [NATIVE_REDUCE] = "MPI_Reduce",
        [NATIVE_SCATTER] = "MPI_Scatter",     [NATIVE_GATHER] = "MPI_Gather",
        [NATIVE_ALLGATHER] = "MPI_Allgather", [NATIVE_REDUCE_SCATTER] = "MPI_Reduce_scatter_block",
        [NATIVE_ALLTOALL] = "MPI_Alltoall",   [NATIVE_ALLREDUCE] = "MPI_Allreduce",
        [NATIVE_SCAN] = "MPI_Scan",           [NATIVE_EXCHANGE] = "MPI_Neighbor_alltoall",
    };
    return names[call];
}

void native_start(const comm *ranks, native_message *messages, size_t count)
{
    for (native_message *at = messages; at < messages + count; at++)
        if (at->receives)
            MPI_Irecv(at->data, at->bytes, MPI_BYTE, at->peer, 0, ranks->handle, &at->request);
        else
            MPI_Isend(at->data, at->bytes, MPI_BYTE, at->peer, 0, ranks->handle, &at->request);
}

/* A call for each would add to the time of a small message. */
void native_wait(const native_message *messages, size_t count)
{
    MPI_Request requests[256];
    MPI_Status statuses[HOP_COUNT_OF(requests)];
    for (size_t done = 0; done < count;) {
        int taken = 0;
        while (done < count && taken < (int)HOP_COUNT_OF(requests))
            requests[taken++] = messages[done++].request;
        MPI_Waitall(taken, requests, statuses);
    }
}

void native_exchange(const comm *ranks, native_message *messages, size_t count)
{
    if (count != 1) {
        native_start(ranks, messages, count);
        native_wait(messages, count);
    } else if (messages->receives) {
        MPI_Recv(messages->data, messages->bytes, MPI_BYTE, messages->peer, 0, ranks->handle,
                 MPI_STATUS_IGNORE);
    } else {
        MPI_Send(messages->data, messages->bytes, MPI_BYTE, messages->peer, 0, ranks->handle);
    }
}
