/* A packet as the executor of node programs stores it. */
#ifndef ENGINE_NODES_PACKET_H
#define ENGINE_NODES_PACKET_H

#include <hopstep/base.h>
#include <hopstep/bits.h>

/* Its body is the address if the program is routed, what timed sending notes, the header, the
 * payload, and the length in bytes if the message has one of its own. An inbox holds a timer alike,
 * with its tag for a body, and the number of a packet in the pool, as the count of no body. */
typedef struct envelope {
    uint32_t next; /* in an inbox or a queue; between ranks, the receiver's index */
    hop_port port; /* the receiver's; in a queue the sender's */
    union {
        struct {
            uint32_t count;
            uint16_t type, flags;
        };
        uint64_t form; /* those three at once */
    };
    hop_word body[];
} envelope;

enum {
    IS_ROUTED = 1,
    HAS_LENGTH = 2,
    IS_TIMER = 4,
    IS_IN_POOL = 8,
    IS_ACK = 16,     /* under --reliable: the acknowledgement of a crossing, */
    IS_RECEIPT = 32, /* that of a message, */
    IS_RESENT = 64   /* and a packet that is on its link again */
};

/* The flags' high byte counts the duplications in the chain of packets that has led to this one. */
enum { GENERATION = 1 << 8, LAST_GENERATION = 0xff00 };

enum { ENVELOPE_WORDS = sizeof(envelope) / sizeof(hop_word) };

/* The priority is there only in a prioritized program. */
enum { ADDRESS_SOURCE, ADDRESS_TO, ADDRESS_PRIORITY };

/* Most packets have a word or two, for which a call to memcpy costs more than the copy. */
static HOP_ALWAYS_INLINE void copy_words(hop_word *to, const hop_word *from, size_t count)
{
    if (count == 1) {
        *to = *from;
    } else if (count > 4) {
        memcpy(to, from, count * sizeof *to);
    } else if (count > 0) {
        to[0] = from[0];
        to[1] = from[1];
        to[count - 2] = from[count - 2];
        to[count - 1] = from[count - 1];
    }
}

/* Copies what a packet of so many words says, as opposed to where it is. */
static HOP_ALWAYS_INLINE void envelope_copy(envelope *to, const envelope *from, size_t words)
{
    to->form = from->form;
    copy_words(to->body, from->body, words - ENVELOPE_WORDS);
}

#endif
