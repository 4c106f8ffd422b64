#include "comm/comm.h"

#include <limits.h>

#include <hopstep/bits.h>

/* MPI counts are ints, so long arrays cross in pieces. */
enum { PIECE = 1 << 27 };

comm comm_attach(hop_scope *scope, MPI_Comm handle)
{
    comm ranks = {.scope = scope, .handle = handle};
    MPI_Comm_rank(handle, &ranks.rank);
    MPI_Comm_size(handle, &ranks.size);
    return ranks;
}

comm comm_alone(hop_scope *scope)
{
    return (comm){.scope = scope, .handle = MPI_COMM_NULL, .size = 1};
}

comm comm_duplicate(const comm *ranks)
{
    comm copy = *ranks;
    MPI_Comm_dup(ranks->handle, &copy.handle);
    return copy;
}

void comm_release(comm *ranks)
{
    MPI_Comm_free(&ranks->handle);
}

static void release_communicator(void *resource)
{
    if (*(MPI_Comm *)resource != MPI_COMM_NULL)
        MPI_Comm_free(resource);
}

hop_status comm_free_with_scope(hop_scope *scope, MPI_Comm *handle)
{
    *handle = MPI_COMM_NULL;
    return scope_defer(scope, release_communicator, handle);
}

MPI_Op comm_operation(hop_reduction how)
{
    return how == HOP_SUM ? MPI_SUM : how == HOP_MIN ? MPI_MIN : MPI_MAX;
}

hop_status comm_agree(const comm *ranks)
{
    hop_scope *const scope = ranks->scope;
    if (scope->agreed || ranks->size == 1)
        return scope->status;
    int reporter = scope->status == HOP_OK ? INT_MAX : ranks->rank;
    MPI_Allreduce(MPI_IN_PLACE, &reporter, 1, MPI_INT, MPI_MIN, ranks->handle);
    if (reporter == INT_MAX)
        return HOP_OK;
    int status = (int)scope->status;
    MPI_Bcast(&status, 1, MPI_INT, reporter, ranks->handle);
    MPI_Bcast(scope->message, MESSAGE_SIZE, MPI_CHAR, reporter, ranks->handle);
    scope->status = (hop_status)status;
    scope->agreed = true;
    return scope->status;
}

static void reduce_words(const comm *ranks, hop_reduction how, MPI_Datatype type, void *values,
                         size_t count)
{
    for (size_t done = 0; ranks->size > 1 && done < count; done += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, (hop_word *)values + done, (int)hop_min(count - done, PIECE),
                      type, comm_operation(how), ranks->handle);
}

static void flip_signs(uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] ^= hop_power_of_2(63);
}

hop_status comm_reduce(const comm *ranks, hop_reduction how, uint64_t *values, size_t count)
{
    HOP_TRY(comm_agree(ranks));
    if (how == HOP_SUM || ranks->size == 1) {
        reduce_words(ranks, how, MPI_UINT64_T, values, count);
        return HOP_OK;
    }
    /* Some MPI libraries compare unsigned 64-bit values as signed ones. */
    flip_signs(values, count);
    reduce_words(ranks, how, MPI_INT64_T, values, count);
    flip_signs(values, count);
    return HOP_OK;
}

hop_status comm_reduce_reals(const comm *ranks, hop_reduction how, double *values, size_t count)
{
    HOP_TRY(comm_agree(ranks));
    reduce_words(ranks, how, MPI_DOUBLE, values, count);
    return HOP_OK;
}

hop_status comm_prefix_sum(const comm *ranks, uint64_t *value)
{
    HOP_TRY(comm_agree(ranks));
    uint64_t inclusive = 0;
    MPI_Scan(value, &inclusive, 1, MPI_UINT64_T, MPI_SUM, ranks->handle);
    *value = inclusive - *value;
    return HOP_OK;
}

static void broadcast_bytes(const comm *ranks, int root, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE)
        MPI_Bcast((char *)bytes + done, (int)hop_min(size - done, PIECE), MPI_BYTE, root,
                  ranks->handle);
}

hop_status comm_broadcast(const comm *ranks, int root, void *bytes, size_t size)
{
    HOP_TRY(comm_agree(ranks));
    broadcast_bytes(ranks, root, bytes, size);
    return HOP_OK;
}

hop_status comm_share(const comm *ranks, void **bytes, size_t *size)
{
    HOP_TRY(comm_broadcast(ranks, 0, size, sizeof *size));
    if (ranks->rank != 0 && !(*bytes = hop_alloc(ranks->scope, *size, 1)))
        return HOP_NO_RESOURCE;
    return comm_broadcast(ranks, 0, *bytes, *size);
}

hop_status comm_prepare_arrival(const comm *ranks, size_t count, size_t size, void **items,
                                MPI_Datatype *item)
{
    if (count > INT_MAX)
        return hop_fail(ranks->scope, HOP_NO_RESOURCE,
                        "one rank would move %zu items at once, and MPI counts end at %d; use "
                        "more ranks",
                        count, INT_MAX);
    if (size > INT_MAX)
        return hop_fail(ranks->scope, HOP_NO_RESOURCE, "an item of %zu bytes is too large for MPI",
                        size);
    if (!(*items = hop_alloc(ranks->scope, count, size)))
        return HOP_NO_RESOURCE;
    HOP_TRY(comm_agree(ranks));
    MPI_Type_contiguous((int)size, MPI_BYTE, item);
    MPI_Type_commit(item);
    return HOP_OK;
}

hop_status comm_gather(const comm *ranks, const void *items, size_t count, size_t size, void **all,
                       size_t *total)
{
    int *const counts = hop_alloc(ranks->scope, 2 * (size_t)ranks->size, sizeof *counts);
    if (!counts)
        return HOP_NO_RESOURCE;
    uint64_t sum = count;
    HOP_TRY(comm_reduce(ranks, HOP_SUM, &sum, 1));
    MPI_Datatype item;
    HOP_TRY(comm_prepare_arrival(ranks, *total = sum, size, all, &item));
    MPI_Allgather(&(int){(int)count}, 1, MPI_INT, counts, 1, MPI_INT, ranks->handle);
    int *const offsets = counts + ranks->size;
    for (int rank = 1; rank < ranks->size; rank++)
        offsets[rank] = offsets[rank - 1] + counts[rank - 1];
    MPI_Allgatherv(items, (int)count, item, *all, counts, offsets, item, ranks->handle);
    MPI_Type_free(&item);
    hop_free(ranks->scope, counts);
    return HOP_OK;
}

hop_status in_own_scope(const comm *outer, hop_status (*work)(const comm *ranks, void *user),
                        void *user)
{
    HOP_TRY(comm_agree(outer));
    hop_scope scope = {.listener = outer->scope->listener,
                       .bound = outer->scope->bound,
                       .cache = outer->scope->cache};
    comm ranks = *outer;
    ranks.scope = &scope;
    const hop_status status = work(&ranks, user);
    comm_agree(&ranks);
    scope_close(&scope);
    return scope.status == HOP_OK ? status
                                  : hop_fail(outer->scope, scope.status, "%s", scope.message);
}
