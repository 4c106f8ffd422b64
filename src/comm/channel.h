/* The inside of an exchange: the MPI calls on the graph of the ranks, and their timing. */
#ifndef COMM_CHANNEL_H
#define COMM_CHANNEL_H

#include "comm/exchange.h"

/* A slot is a message of a size that all ranks know. The longest still takes the eager
 * protocols. */
enum { LONGEST_SLOT = 256 }; /* words */

/* The arguments of one direction of a neighborhood collective, one of each for each peer. */
typedef struct side {
    hop_word *slots;
    int *counts;
    MPI_Aint *offsets; /* in bytes from `slots` */
} side;

struct channel {
    MPI_Comm graph;
    transport how;
    bool complete; /* every rank is a peer of every other */
    side sent, received;
    MPI_Datatype *types;
    MPI_Request *requests;
    int request_count;

    uint64_t expected;        /* words in the longest outbox; the same on all ranks */
    uint64_t small_exchanges; /* that were timed */
    unsigned untimed;         /* small ones to come before the next sample */
};

/* Sends each peer its slot of so many words, and receives the peer's. */
void channel_move_slots(const exchange *x, int words);

/* Moves the first INT_MAX words of each span in `out` and `in`, and takes them off the spans.
 * `waits` is the same on all ranks; without it the words may move until channel_wait. */
void channel_move_spans(const exchange *x, bool waits);
void channel_wait(const exchange *x);

/* For how many exchanges the coming one is timed; 0 if it is not. Reading the clock twice costs a
 * fifth of a small exchange, so of those one in several stands for the others. The first are always
 * timed, for short runs. */
static inline unsigned channel_timing_weight(const exchange *x, bool small)
{
    enum { ALWAYS_TIMED = 1024, SAMPLE = 17 };
    struct channel *const channel = x->channel;
    if (channel->untimed > 0 && small) {
        channel->untimed--;
        return 0;
    }
    if (!small || x->log || ++channel->small_exchanges <= ALWAYS_TIMED)
        return 1;
    channel->untimed = SAMPLE - 1;
    return SAMPLE;
}

void channel_note_time(exchange *x, double start, unsigned weight);

#endif
