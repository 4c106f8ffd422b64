/* Messages of given lengths, which a rank exchanges with plain MPI calls. A message is the
 * beginning of its sender's random words, so the receiver can check it. */
#ifndef MEASURE_MESSAGES_H
#define MEASURE_MESSAGES_H

#include <hopstep/vector.h>

#include "comm/native.h"

/* Start with {.ranks = ..., .stream = ...}. Add the messages, and then call messages_allocate. */
typedef struct message_list {
    const comm *ranks;
    hop_stream stream;
    hop_vector messages; /* of native_message */
    hop_vector waits;    /* of size_t: after so many messages, the rank waits for them all */
    hop_word *sent;
    struct inbox *inboxes; /* one for each rank: as in OSU's loops, a peer's messages share it */
    bool notes_arrival;    /* then the sends must come first between two waits */
    double arrival;        /* by seconds_now, of the last message that was received */
} message_list;

/* A failure is left in the scope. */
void messages_add(message_list *self, int peer, bool receives, uint64_t bytes);
void messages_add_wait(message_list *self);

hop_status messages_allocate(message_list *self);

/* Both take a message_list, and suit a timed_operation. */
void messages_spoil(void *list);
hop_status messages_exchange(void *list);

/* Collective. Adds to the digest, and fails if any rank has other data than was sent. */
hop_status messages_check(const message_list *self, uint64_t *digest);

#endif
