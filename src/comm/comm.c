#include "comm/comm.h"

#include <limits.h>
#include <string.h>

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

/* Counts and offsets of one side of a v-collective. */
typedef struct layout {
    int *counts, *offsets;
    size_t total;
} layout;

static hop_status lay_out(const comm *ranks, const uint64_t *counts, layout *side)
{
    side->counts = hop_alloc(ranks->scope, 2 * (size_t)ranks->size, sizeof(int));
    if (!side->counts)
        return HOP_NO_RESOURCE;
    side->offsets = side->counts + ranks->size;
    side->total = 0;
    for (int rank = 0; rank < ranks->size; rank++) {
        side->counts[rank] = (int)counts[rank];
        side->offsets[rank] = (int)side->total;
        side->total += counts[rank];
    }
    if (side->total > INT_MAX)
        return hop_fail(ranks->scope, HOP_NO_RESOURCE,
                        "one rank would move %zu items at once, and MPI counts end at %d; use "
                        "more ranks",
                        side->total, INT_MAX);
    return HOP_OK;
}

/* Allocates for what will arrive, and returns once every rank has done so. */
static hop_status prepare_arrival(const comm *ranks, const uint64_t *counts, size_t size,
                                  layout *in, void **items, MPI_Datatype *item)
{
    HOP_TRY(lay_out(ranks, counts, in));
    if (size > INT_MAX)
        return hop_fail(ranks->scope, HOP_NO_RESOURCE, "an item of %zu bytes is too large for MPI",
                        size);
    if (!(*items = hop_alloc(ranks->scope, in->total, size)))
        return HOP_NO_RESOURCE;
    HOP_TRY(comm_agree(ranks));
    MPI_Type_contiguous((int)size, MPI_BYTE, item);
    MPI_Type_commit(item);
    return HOP_OK;
}

hop_status comm_gather(const comm *ranks, const void *items, size_t count, size_t size, void **all,
                       size_t *total)
{
    uint64_t *const counts = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *counts);
    if (!counts)
        return HOP_NO_RESOURCE;
    counts[ranks->rank] = count;
    HOP_TRY(comm_reduce(ranks, HOP_SUM, counts, (size_t)ranks->size));

    layout in;
    MPI_Datatype item;
    HOP_TRY(prepare_arrival(ranks, counts, size, &in, all, &item));
    MPI_Allgatherv(items, (int)count, item, *all, in.counts, in.offsets, item, ranks->handle);
    MPI_Type_free(&item);
    *total = in.total;
    hop_free(ranks->scope, in.counts);
    hop_free(ranks->scope, counts);
    return HOP_OK;
}

/* Sends the first counts[0] items to rank 0, the next counts[1] to rank 1, and so on. */
static hop_status deal_in_order(const comm *ranks, const void *items, const uint64_t *counts,
                                size_t size, void **received, size_t *total)
{
    layout in, out;
    uint64_t *const arriving = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *arriving);
    if (!arriving)
        return HOP_NO_RESOURCE;
    HOP_TRY(lay_out(ranks, counts, &out));
    HOP_TRY(comm_agree(ranks));
    MPI_Alltoall(counts, 1, MPI_UINT64_T, arriving, 1, MPI_UINT64_T, ranks->handle);

    MPI_Datatype item;
    HOP_TRY(prepare_arrival(ranks, arriving, size, &in, received, &item));
    MPI_Alltoallv(items, out.counts, out.offsets, item, *received, in.counts, in.offsets, item,
                  ranks->handle);
    MPI_Type_free(&item);
    *total = in.total;
    HOP_FREE_ALL(ranks->scope, in.counts, out.counts, arriving);
    return HOP_OK;
}

hop_status comm_deal(const comm *ranks, const void *items, const int *owners, size_t count,
                     size_t size, void **received, size_t *total)
{
    uint64_t *const counts = hop_alloc(ranks->scope, 2 * (size_t)ranks->size, sizeof *counts);
    char *const by_owner = hop_alloc(ranks->scope, count, size);
    if (!counts || !by_owner)
        return HOP_NO_RESOURCE;
    uint64_t *const next = counts + ranks->size;
    for (size_t i = 0; i < count; i++)
        counts[owners[i]]++;
    for (int rank = 1; rank < ranks->size; rank++)
        next[rank] = next[rank - 1] + counts[rank - 1];
    for (size_t i = 0; i < count; i++)
        memcpy(by_owner + next[owners[i]]++ * size, (const char *)items + i * size, size);
    HOP_TRY(deal_in_order(ranks, by_owner, counts, size, received, total));
    hop_free(ranks->scope, by_owner);
    hop_free(ranks->scope, counts);
    return HOP_OK;
}

hop_status comm_collect(const comm *ranks, int root, const void *items, size_t count, size_t size,
                        void **all, size_t *total)
{
    uint64_t *const counts = hop_alloc(ranks->scope, (size_t)ranks->size, sizeof *counts);
    if (!counts)
        return HOP_NO_RESOURCE;
    counts[root] = count;
    HOP_TRY(deal_in_order(ranks, items, counts, size, all, total));
    hop_free(ranks->scope, counts);
    return HOP_OK;
}
