/* Matches messages with receives as MPI does: a message takes the receive that was posted first,
 * and a receive the message that arrived first. Each pattern of a rank's receives has a mailbox, so
 * no queue is ever searched. */
#ifndef ALGORITHMS_WORKLOAD_MAILBOXES_H
#define ALGORITHMS_WORKLOAD_MAILBOXES_H

#include "algorithms/workload/schedule.h"

enum { MOST_MAILBOXES_OF_MESSAGE = 4 };

/* The receives with one source and tag. The calcs of one processor are found in the same way. */
typedef struct mailbox {
    uint32_t rank; /* from 1; 0 in an empty slot */
    operation_kind kind;
    uint64_t peer, tag;
    uint32_t first, last; /* entries, from 1 */
    bool holds_messages;  /* or else posted receives */
    union {
        hop_time busy_until; /* of a processor */
        uint64_t held_sends; /* at a deadlock */
    };
    hop_time computes_until; /* the end of the calc that it has started last */
} mailbox;

typedef struct mailboxes {
    hop_scope *scope;
    mailbox *slots; /* a hash table */
    size_t size, count;
    bool has_wildcards;
    hop_vector entries; /* of mailbox_entry, in the order of their coming */
} mailboxes;

typedef struct mailbox_entry {
    uint32_t item, next;
} mailbox_entry;

hop_status mailboxes_open(hop_scope *scope, const schedule *work, mailboxes *self);

/* That of a receive or a calc of the schedule. */
mailbox *mailbox_of(const mailboxes *self, const operation *op);

/* Those that a message fits. Returns their number. */
size_t mailboxes_for(const mailboxes *self, uint32_t from, uint32_t to, uint64_t tag,
                     mailbox *found[MOST_MAILBOXES_OF_MESSAGE]);

/* A lack of memory fails the scope. The second needs a mailbox that is not empty. */
void mailbox_push(mailboxes *self, mailbox *box, uint32_t item);
uint32_t mailbox_pop(const mailboxes *self, mailbox *box);

#endif
