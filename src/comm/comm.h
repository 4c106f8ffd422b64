/* The ranks of one command, and the global collectives for set-up, output and checking.
 *
 * Every call here that takes a `comm *` is collective, and begins by agreeing on failures. So a
 * rank that fails alone simply returns: its last call, comm_agree, meets the others' next call,
 * whichever that is, and from then on every call returns that failure without communicating. */
#ifndef COMM_COMM_H
#define COMM_COMM_H

#include <mpi.h>

#include <hopstep/algorithm.h>

#include "base/scope.h"

typedef struct comm {
    hop_scope *scope;
    MPI_Comm handle; /* borrowed */
    int rank, size;
    const struct machine *machine; /* see machine.h; NULL until the ranks are arranged */
} comm;

/* Not collective. */
comm comm_attach(hop_scope *scope, MPI_Comm handle);
/* One process, for commands that never start MPI. Only comm_agree may be called on it. */
comm comm_alone(hop_scope *scope);

/* A communicator of the same ranks, whose messages meet no other, and its end. These two do not
 * agree on failures. */
comm comm_duplicate(const comm *ranks);
void comm_release(comm *ranks);

/* Gives every rank's scope the failure of the lowest rank that has one. A function of the layers
 * above need not call it: whoever opened the scope does so before closing it. */
hop_status comm_agree(const comm *ranks);

/* Does some work in a new scope, whose memory and communicators end with it and whose failure
 * becomes that of the outer one. */
hop_status in_own_scope(const comm *outer, hop_status (*work)(const comm *ranks, void *user),
                        void *user);

hop_status comm_reduce(const comm *ranks, hop_reduction how, uint64_t *values, size_t count);
hop_status comm_reduce_reals(const comm *ranks, hop_reduction how, double *values, size_t count);

/* Replaces `*value` by the sum over the lower ranks. */
hop_status comm_prefix_sum(const comm *ranks, uint64_t *value);

hop_status comm_broadcast(const comm *ranks, int root, void *bytes, size_t size);

/* Like comm_broadcast from rank 0, when the others do not know the size: they get new memory. */
hop_status comm_share(const comm *ranks, void **bytes, size_t *size);

/* Gives every rank all ranks' items, in the order of the ranks, in the scope's memory. */
hop_status comm_gather(const comm *ranks, const void *items, size_t count, size_t size, void **all,
                       size_t *total);

/* Sends item i to the rank owners[i]. What arrives is in the order of the senders, and then in
 * their own, in the scope's memory. Only ranks that have items for each other exchange any. */
hop_status comm_deal(const comm *ranks, const void *items, const int *owners, size_t count,
                     size_t size, void **received, size_t *total);

/* Gets the items that one rank has dealt to this one. */
typedef struct lot_taker {
    void *user;
    void (*take)(void *user, void *items, size_t count);
    void *returned; /* optional: room for this rank's items, which come back as `take` left them */
} lot_taker;

/* Like comm_deal, but a rank holds one sender's items at a time, in any order of the senders. */
hop_status comm_deal_in_turn(const comm *ranks, const void *items, const int *owners, size_t count,
                             size_t size, lot_taker taker);

/* Like comm_gather, but only the root gets the items. */
hop_status comm_collect(const comm *ranks, int root, const void *items, size_t count, size_t size,
                        void **all, size_t *total);

/* For this folder. Allocates for the items that will arrive, and returns once every rank has done
 * so, with a type for one item that the caller frees. */
hop_status comm_prepare_arrival(const comm *ranks, size_t count, size_t size, void **items,
                                MPI_Datatype *item);

/* For this folder, and not collective. The first sets `*handle` to none, and has the scope free the
 * communicator that is put there. */
hop_status comm_free_with_scope(hop_scope *scope, MPI_Comm *handle);
MPI_Op comm_operation(hop_reduction how);

#endif
