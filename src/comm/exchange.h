/* The transport: words between ranks that are neighbours, on the communicator that the topology
 * induces. All ranks make the same calls in the same order. Unlike those of comm.h, the calls
 * that move words wait only for neighbours, and do not agree on failures: a rank that has failed
 * keeps taking part, with whatever it has, until the next comm_agree. */
#ifndef COMM_EXCHANGE_H
#define COMM_EXCHANGE_H

#include <hopstep/vector.h>

#include "comm/comm.h"

typedef enum transport { TRANSPORT_NEIGHBOR, TRANSPORT_P2P } transport;

typedef struct span {
    hop_word *words;
    size_t count;
} span;

/* The clock's readings at the start and the end of each exchange. The count goes on when the
 * array is full. */
typedef struct exchange_log {
    double *times;
    size_t count, capacity;
} exchange_log;

typedef struct exchange {
    const comm *ranks;
    int peer_count;
    int *peers;          /* ranks, ascending */
    int *peer_of;        /* for each rank its index in `peers`, or -1 */
    uint64_t *links;     /* for each peer, the links that lead to it */
    uint64_t most_links; /* between any two ranks */

    /* One for each peer. */
    span *out, *in;
    hop_vector *outbox, *received; /* of hop_word */

    uint64_t longest_outbox; /* of this rank, since exchange_expect */
    bool under_way;          /* exchange_finish has words to wait for */

    double seconds;    /* spent moving words */
    exchange_log *log; /* or NULL */
    struct channel *channel;
} exchange;

/* Collective. `links_to` has, for each rank, the links from this rank's nodes to that rank's. */
hop_status exchange_open(const comm *ranks, transport how, const uint64_t *links_to, exchange *x);

/* Sends `out` and fills `in`, when both sides know the counts, and then empties both. `longest`
 * is the same on all ranks, and no span anywhere is longer. */
void exchange_spans(exchange *x, size_t longest);

/* Sends and empties the outboxes, whose lengths only this rank knows, and replaces `received`.
 * `bound` is the same on all ranks, and no outbox anywhere is longer. False means that nothing
 * came; otherwise neither may be touched before exchange_finish. What finds no memory is not
 * received, and the scope fails. */
bool exchange_begin(exchange *x, uint64_t bound);
void exchange_finish(exchange *x);

/* Tunes the coming exchanges of outboxes to the longest that any rank has had of late, which must
 * be the same on all. Longer ones still arrive. */
void exchange_expect(exchange *x, uint64_t longest);

/* Not collective. The outboxes and `received` otherwise keep the size of the largest step. */
void exchange_free_buffers(exchange *x);

#endif
