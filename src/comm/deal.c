/* Items for other ranks, when the receivers do not know who sends. A rank's work and messages
 * follow its partners, not the number of ranks. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/vector.h>

#include "comm/comm.h"

enum { COUNT_TAG = 1, ITEMS_TAG, RETURN_TAG };

/* The items between this rank and another, in one direction. */
typedef struct lot {
    uint64_t rank, count;
    MPI_Request request, returning;
} lot;

static void note_sender(const comm *ranks, int sender, hop_vector *coming)
{
    lot next = {.rank = (uint64_t)sender};
    MPI_Recv(&next.count, 1, MPI_UINT64_T, sender, COUNT_TAG, ranks->handle, MPI_STATUS_IGNORE);
    hop_vector_append(ranks->scope, coming, &next, sizeof next);
}

/* The nonblocking consensus of Hoefler, Siebert and Lumsdaine: a rank enters the barrier once its
 * counts have been received, so all have been when the barrier ends. */
static hop_status announce(const comm *ranks, lot *going, size_t lots, hop_vector *coming)
{
    HOP_TRY(comm_agree(ranks));
    for (size_t i = 0; i < lots; i++)
        MPI_Issend(&going[i].count, 1, MPI_UINT64_T, (int)going[i].rank, COUNT_TAG, ranks->handle,
                   &going[i].request);
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (size_t finished = 0; finished <= lots;) {
        int ready;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, COUNT_TAG, ranks->handle, &ready, &status);
        if (ready)
            note_sender(ranks, status.MPI_SOURCE, coming);
        if (finished == lots && barrier == MPI_REQUEST_NULL)
            MPI_Ibarrier(ranks->handle, &barrier);
        MPI_Test(finished < lots ? &going[finished].request : &barrier, &ready, MPI_STATUS_IGNORE);
        finished += ready != 0;
    }
    if (coming->count > 1)
        qsort(coming->items, coming->count, sizeof(lot), hop_compare_words);
    return ranks->scope->status;
}

static void wait_for(lot *lots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        MPI_Wait(&lots[i].request, MPI_STATUS_IGNORE);
}

/* `items` has the lots one after another. */
static void start_sends(const comm *ranks, const char *items, lot *going, size_t lots, size_t size,
                        MPI_Datatype item)
{
    for (size_t i = 0, at = 0; i < lots; at += going[i++].count)
        MPI_Isend(items + at * size, (int)going[i].count, item, (int)going[i].rank, ITEMS_TAG,
                  ranks->handle, &going[i].request);
}

static hop_status send_lots(const comm *ranks, const char *items, lot *going, size_t lots,
                            size_t size, void **received, size_t *total)
{
    hop_vector senders = {0};
    HOP_TRY(announce(ranks, going, lots, &senders));
    lot *const coming = senders.items;
    *total = 0;
    for (size_t i = 0; i < senders.count; i++)
        *total += coming[i].count;
    MPI_Datatype item;
    HOP_TRY(comm_prepare_arrival(ranks, *total, size, received, &item));
    for (size_t i = 0, at = 0; i < senders.count; at += coming[i++].count)
        MPI_Irecv((char *)*received + at * size, (int)coming[i].count, item, (int)coming[i].rank,
                  ITEMS_TAG, ranks->handle, &coming[i].request);
    start_sends(ranks, items, going, lots, size, item);
    wait_for(coming, senders.count);
    wait_for(going, lots);
    MPI_Type_free(&item);
    hop_vector_free(ranks->scope, &senders);
    return HOP_OK;
}

/* Every rank has posted its own sends and receives before it blocks on another's. The ranks begin
 * with different senders, or all would wait for the first one's link. */
static hop_status send_lots_in_turn(const comm *ranks, const char *items, lot *going, size_t lots,
                                    size_t size, lot_taker taker)
{
    hop_vector senders = {0};
    HOP_TRY(announce(ranks, going, lots, &senders));
    const lot *const coming = senders.items;
    size_t largest = 0;
    for (size_t i = 0; i < senders.count; i++)
        largest = hop_max(largest, coming[i].count);
    void *held = NULL;
    MPI_Datatype item;
    HOP_TRY(comm_prepare_arrival(ranks, largest, size, &held, &item));
    start_sends(ranks, items, going, lots, size, item);
    for (size_t i = 0, at = 0; taker.returned && i < lots; at += going[i++].count)
        MPI_Irecv((char *)taker.returned + at * size, (int)going[i].count, item, (int)going[i].rank,
                  RETURN_TAG, ranks->handle, &going[i].returning);
    for (size_t i = 0; i < senders.count; i++) {
        const lot *const next = &coming[((size_t)ranks->rank + i) % senders.count];
        const int count = (int)next->count, sender = (int)next->rank;
        MPI_Recv(held, count, item, sender, ITEMS_TAG, ranks->handle, MPI_STATUS_IGNORE);
        taker.take(taker.user, held, next->count);
        if (taker.returned)
            MPI_Send(held, count, item, sender, RETURN_TAG, ranks->handle);
    }
    wait_for(going, lots);
    for (size_t i = 0; taker.returned && i < lots; i++)
        MPI_Wait(&going[i].returning, MPI_STATUS_IGNORE);
    MPI_Type_free(&item);
    HOP_FREE_ALL(ranks->scope, senders.items, held);
    return HOP_OK;
}

/* A counting sort over the range of ranks that get anything. */
static hop_status form_lots(hop_scope *scope, const char *items, const int *owners, size_t count,
                            size_t size, char **sorted, hop_vector *going)
{
    int lowest = INT_MAX, highest = -1;
    for (size_t i = 0; i < count; i++) {
        lowest = owners[i] < lowest ? owners[i] : lowest;
        highest = owners[i] > highest ? owners[i] : highest;
    }
    size_t *const next = hop_alloc(scope, count ? (size_t)(highest - lowest) + 1 : 0, sizeof *next);
    char *const by_owner = *sorted = hop_alloc(scope, count, size);
    HOP_TRY(scope->status);
    for (size_t i = 0; i < count; i++)
        next[owners[i] - lowest]++;
    size_t placed = 0;
    for (int rank = lowest; rank <= highest; rank++) {
        const lot theirs = {.rank = (uint64_t)rank, .count = next[rank - lowest]};
        if (theirs.count > 0)
            HOP_TRY(hop_vector_append(scope, going, &theirs, sizeof theirs));
        next[rank - lowest] = placed;
        placed += theirs.count;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(by_owner + next[owners[i] - lowest]++ * size, items + i * size, size);
    hop_free(scope, next);
    return HOP_OK;
}

hop_status comm_deal(const comm *ranks, const void *items, const int *owners, size_t count,
                     size_t size, void **received, size_t *total)
{
    if (ranks->size == 1) /* which needs no sorted copy */
        return comm_collect(ranks, 0, items, count, size, received, total);
    char *by_owner = NULL;
    hop_vector going = {0};
    HOP_TRY(form_lots(ranks->scope, items, owners, count, size, &by_owner, &going));
    HOP_TRY(send_lots(ranks, by_owner, going.items, going.count, size, received, total));
    HOP_FREE_ALL(ranks->scope, going.items, by_owner);
    return HOP_OK;
}

hop_status comm_deal_in_turn(const comm *ranks, const void *items, const int *owners, size_t count,
                             size_t size, lot_taker taker)
{
    char *by_owner = NULL;
    hop_vector going = {0};
    HOP_TRY(form_lots(ranks->scope, items, owners, count, size, &by_owner, &going));
    HOP_TRY(send_lots_in_turn(ranks, by_owner, going.items, going.count, size, taker));
    HOP_FREE_ALL(ranks->scope, going.items, by_owner);
    return HOP_OK;
}

hop_status comm_collect(const comm *ranks, int root, const void *items, size_t count, size_t size,
                        void **all, size_t *total)
{
    lot mine = {.rank = (uint64_t)root, .count = count};
    return send_lots(ranks, items, &mine, count > 0, size, all, total);
}
