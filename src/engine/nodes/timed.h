/* Sending where it takes time: over links with a delay, a bandwidth or jitter, and with an
 * overhead. Traced runs send this way too.
 *
 * A packet lies in the pool for as long as it is on this rank. The calendar says when it arrives,
 * and the inbox gets only its number. Nothing is done for a link or a packet between two such
 * events, so a hop costs the same whatever its length. */
#ifndef ENGINE_NODES_TIMED_H
#define ENGINE_NODES_TIMED_H

#include "engine/crossing.h"
#include "engine/nodes/executor.h"
#include "engine/trace.h"

/* What an event of the calendar is. Its tag is a port, but for the first two. */
typedef enum event_kind {
    TIMER_ENDS,
    MESSAGE_SENT,   /* for the program's `sent` */
    PACKET_ARRIVES, /* whole, or with its head if it cuts through */
    PACKET_READY,   /* its sender has prepared it */
    LINK_FREE,      /* for the packets that wait for it */
    PACKET_OVERDUE, /* see reliable.h */
    NODE_STARTS     /* see losses.h */
} event_kind;

/* 32 bytes for each link. Zeroed, it has not been used. */
typedef struct timed_link {
    link_queue queue;
    hop_port return_port;
    hop_time free_at;
    hop_id neighbor_plus_1;
} timed_link;

/* The first steps in which a node can prepare another message, and under --ports one send one. */
typedef struct timed_node {
    hop_time processor_free_at, port_free_at;
} timed_node;

static inline envelope *timed_packet(const executor *self, packet_id id)
{
    return pool_packet(&self->pool, id);
}

static inline packet_id timed_id(const executor *self, const envelope *packet)
{
    return (packet_id)((const hop_word *)packet - (const hop_word *)self->pool.words.items);
}

static inline void timed_discard(executor *self, packet_id id)
{
    pool_release(&self->pool, id, words_of(self, timed_packet(self, id)));
}

/* 0 after recording a failure. The pool may move. */
packet_id timed_clone(executor *self, packet_id id);

static HOP_ALWAYS_INLINE void timed_schedule(executor *self, event_kind kind, hop_time time,
                                             size_t index, uint64_t tag, packet_id id)
{
    calendar_add(self->net->scope, &self->calendar, time, (event){(uint32_t)index, kind, tag, id});
}

/* NULL if it has none. */
const char *timed_type_name(const executor *self, const envelope *packet);

/* Completes an executor whose `timed` is set. A failure is recorded. */
void timed_open(executor *self);

/* Whether the current node has such a port, with a link. It must be asked before that is used. */
bool timed_has_link(const executor *self, hop_port port);

/* Where to write a message of the current node; NULL after recording a failure. timed_send must
 * follow, with the port of its link, or with HOP_NO_PORT if it is routed. */
envelope *timed_compose(executor *self, const hop_message *message);
void timed_send(executor *self, envelope *packet, hop_port port);

/* For a program that relays: gives a message to the current node's own `receive` once the node has
 * spent the overhead on it. */
void timed_prepare(executor *self, const hop_message *message);

/* Packets lie at random in the pool. Those of the first so many words of an inbox are fetched when
 * their numbers are put there, and the others shortly before their turns. GCC drops the call of a
 * function that only prefetches, unless it is inlined early. */
enum { CACHED_NUMBERS = 1 << 11 };

static HOP_ALWAYS_INLINE void timed_prefetch(const executor *self, packet_id id)
{
    __builtin_prefetch(pool_packet(&self->pool, id));
    __builtin_prefetch(pool_packet(&self->pool, id)->body + self->payload_at + 1);
}

/* Adds what happens to a packet at a node to the trace, which there must be. */
void timed_trace(const executor *self, trace_kind kind, hop_id node, hop_port port,
                 hop_time arrival, const envelope *packet);

/* Which links a node's packets will take is not known yet, but the more it has, the more of its
 * links they need. So each packet fetches another cache line of them. */
static HOP_ALWAYS_INLINE void timed_prefetch_links(const executor *self, size_t index,
                                                   size_t packet)
{
    enum { LINKS_IN_A_LINE = 64 / sizeof(timed_link) };
    const uint64_t link = network_link(self->net, index, 0) + packet * LINKS_IN_A_LINE;
    __builtin_prefetch(&self->links[hop_min(link, self->net->local_links)]);
}

/* Moves what is due now from the calendar to the inbox. For the timers of any executor too. */
void timed_release_due(executor *self);

/* The current node's. The first takes a packet that it has found at a port of its inbox, the second
 * gives one to the program, and the third sends one as soon as the link is free. */
void timed_take(executor *self, packet_id id, hop_port port);
void timed_hand_over(executor *self, packet_id id, hop_port port);
void timed_offer(executor *self, packet_id id, hop_port port);

/* At the end of a step: lets a packet enter each free link for which some wait. */
void timed_serve_queues(executor *self);

/* A packet from another rank, or from a host. */
void timed_accept(executor *self, const envelope *packet, hop_time arrival);

uint64_t timed_queue_length(const executor *self, hop_port port);

#endif
