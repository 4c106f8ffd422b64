/* The inside of the executor of node programs, shared by the files of this folder.
 *
 * In a step each awake node takes one turn. A packet for a free link is written once, where it
 * will be read: in the next step's inbox, or in the outbox for the receiver's rank. One for a busy
 * link, and every one under priorities, joins a queue first. Where a hop may take longer than a
 * step, and for a trace, timed.h does the sending instead. */
#ifndef ENGINE_NODES_EXECUTOR_H
#define ENGINE_NODES_EXECUTOR_H

#include "engine/calendar.h"
#include "engine/nodes/channels.h"
#include "engine/nodes/queues.h"
#include "engine/program.h"

#define RARELY(condition) __builtin_expect(condition, 0)

/* More passes through the inbox, at ports that sort after the arrivals: the start of a node that
 * was down, what --reliable sends again, a message that the node has prepared, those that it has
 * sent whole, the timers that the calendar has held, and then those set in the step before. */
#define START_PORT (HOP_NO_PORT - 7)
#define RESEND_PORT (HOP_NO_PORT - 6)
#define REROUTE_PORT (HOP_NO_PORT - 5)
#define READY_PORT (HOP_NO_PORT - 4)
#define SENT_PORT (HOP_NO_PORT - 3)
#define CALENDAR_PORT (HOP_NO_PORT - 2)
#define TIMER_PORT (HOP_NO_PORT - 1)

#define NO_WORD SIZE_MAX /* of a packet's body */

/* The packets of one step, chained by node. Each is known by the word at which it begins, counted
 * from 1. */
typedef struct inbox {
    hop_vector words;
    uint32_t *latest; /* for each node its last packet, or 0 */
    uint32_t *awake;  /* the nodes that have one */
    size_t awake_count;
    size_t ordered; /* the first so many of them ascend */
} inbox;

typedef struct link_queue {
    queue line;       /* under --ports one, the node's only queue is that of its port 0 */
    uint32_t waiting; /* for this very link */
} link_queue;

typedef struct busy_queue {
    uint32_t index;
    hop_port port;
} busy_queue;

/* Copies of what hop_send reads for every packet, so that it follows no chain of pointers. */
typedef struct shortcut {
    hop_port ports;      /* 0 where every packet must take the general way */
    hop_port word_ports; /* the same for hop_send_word */
    bool same_return_port;
    hop_id (*neighbor)(const void *data, hop_id node, hop_port port);
    const void *data;
    hop_id first, width; /* of the placement */
} shortcut;

struct executor {
    hop_node node; /* first, so that a callback's node leads back here */
    network *net;
    hop_run *run;
    hop_program program;
    size_t header_at, payload_at; /* in a packet's body */
    shortcut shortcut;
    hop_port queue_mask; /* takes a port to that of its queue */
    bool only_counts;    /* a crossing, since links are alike */
    bool has_routes;

    size_t first_starting, starting; /* the nodes that have yet to start */
    hop_port last_port;   /* whose link a packet has entered last in this turn, or HOP_NO_PORT */
    uint64_t turns;       /* in which a packet has entered one, less the `quick_words` */
    uint64_t *port_turns; /* marks the turn's other such ports */
    hop_port word_ports;  /* the shortcut's, or 0 while there are older queues */
    uint64_t quick_words; /* that hop_send_word has sent in this step, and are not yet counted */
    bool is_dense; /* so many nodes take a turn that it pays to look at all of them afterwards */
    bool turn_has_tail; /* work that the node left itself, or a state to trace */
    inbox current, next;
    hop_vector arrivals;                /* of uint64_t: a node's packets, to be sorted by port */
    hop_vector own_timers, own_packets; /* what the node has left itself for this turn */
    hop_vector own_packet;              /* the one of them that it is reading */

    packet_pool pool;
    link_queue *queues;     /* by network_link, once a packet has had to wait */
    hop_vector busy_queues; /* those that have packets */
    size_t older_queues;    /* the first so many had some before this step */
    calendar calendar;

    bool timed; /* see timed.h; in an outbox, a packet then follows the step of its arrival */
    /* The program stands for the routers. It sees a packet's head as soon as that arrives, and what
     * it sends has no overhead and cannot overtake the `relayed_tail`. Its header begins with the
     * address, and to a trace it is still the packet `relayed_number`, unless that is 0. */
    bool relays;
    packet_relay *relay; /* NULL under faults, where the pool may move during the call */
    hop_time relayed_tail;
    uint64_t relayed_number;
    size_t priority_at, tail_at, sent_tag_at, number_at; /* in a packet's body, or NO_WORD */
    struct timed_link *links;                            /* by network_link */
    struct timed_node *nodes;

    bool may_be_down; /* not the nodes of a routed program, which hand packets over and lose them */
    uint16_t generation; /* of the packet that the program is reading, as in its flags */
    routing past_outages;
    channels channels;                    /* see reliable.h */
    size_t link_sequence_at, sequence_at; /* in a packet's body, or NO_WORD */
    uint64_t relayed_sequence;

    bool *waiting; /* by node, once one has waited */
    uint64_t waiting_count;

    struct inspector *inspector; /* see inspect.h */
    bool is_replaying, has_crashed;
    bool is_left_out;   /* of a replay: the node of a program that relays launches nothing */
    hop_time next_step; /* what `play` has returned under the watch */
};

static inline executor *executor_of(const hop_node *node)
{
    return (executor *)node;
}

static HOP_ALWAYS_INLINE void *state_of(const executor *self, size_t index)
{
    return (char *)self->program.states + index * self->program.state_size;
}

/* Of a packet with its envelope. */
static inline size_t packet_words(const executor *self, uint32_t count, bool has_length)
{
    return ENVELOPE_WORDS + self->payload_at + count + has_length;
}

static inline size_t words_of(const executor *self, const envelope *packet)
{
    return packet_words(self, packet->count, packet->flags & HAS_LENGTH);
}

/* As hop_message has it. */
static inline uint64_t bytes_of(const executor *self, const envelope *packet)
{
    return packet->flags & HAS_LENGTH ? packet->body[self->payload_at + packet->count] : 0;
}

/* As much of a packet's message as links and traces ask for. */
static inline hop_message message_of(const executor *self, const envelope *packet)
{
    return (hop_message){.words = packet->body + self->payload_at,
                         .count = packet->count,
                         .type = packet->type,
                         .bytes = bytes_of(self, packet)};
}

/* In bytes. */
static inline uint64_t length_of(const hop_message *message)
{
    return message->bytes > 0 ? message->bytes : message->count * sizeof(hop_word);
}

static HOP_ALWAYS_INLINE void envelope_fill(const executor *self, envelope *packet,
                                            const hop_message *message, uint16_t flags)
{
    packet->count = message->count;
    packet->type = message->type;
    packet->flags = flags | (message->bytes > 0 ? HAS_LENGTH : 0);
    if (message->bytes > 0)
        packet->body[self->payload_at + message->count] = message->bytes;
    const size_t header_words = self->program.header_words;
    if (header_words > 0 && message->header)
        copy_words(packet->body + self->header_at, message->header, header_words);
    else if (header_words > 0)
        memset(packet->body + self->header_at, 0, header_words * sizeof(hop_word));
    copy_words(packet->body + self->payload_at, message->words, message->count);
}

static inline envelope *inbox_packet(const inbox *box, uint32_t number)
{
    return (envelope *)((hop_word *)box->words.items + number - 1);
}

static inline bool inbox_has_room(const inbox *box, size_t words)
{
    return box->words.count + words <= box->words.capacity;
}

/* Where the next packet will begin. */
static inline envelope *inbox_end(const inbox *box)
{
    return (envelope *)((hop_word *)box->words.items + box->words.count);
}

/* A place of so many words in an inbox that has room. Unless it `lists` the node as awake, the
 * caller must see to turns_list_awake. */
static inline envelope *inbox_append(inbox *box, size_t index, hop_port port, size_t words,
                                     bool lists)
{
    envelope *const packet = inbox_end(box);
    const uint32_t previous = box->latest[index];
    box->latest[index] = (uint32_t)box->words.count + 1;
    box->words.count += words;
    packet->next = previous;
    packet->port = port;
    if (lists) {
        box->awake[box->awake_count] = (uint32_t)index;
        box->awake_count += previous == 0;
    }
    return packet;
}

/* The same, making room; NULL after recording a failure. */
static inline envelope *inbox_add(const executor *self, inbox *box, size_t index, hop_port port,
                                  size_t words)
{
    return inbox_has_room(box, words) || reserve_packet_words(self->net->scope, &box->words, words)
               ? inbox_append(box, index, port, words, true)
               : NULL;
}

/* Has the timer callback of a node called with `tag` in the inbox's step. */
void inbox_add_timer(const executor *self, inbox *box, size_t index, hop_port port, uint64_t tag);

/* sending.c. The first sends a routed packet on from the node whose turn it is. The second lets
 * each queue's first packet enter its link, if that is still free. The third brings a packet from
 * another rank, or from a host, to where it waits for the step of its arrival. */
void sending_forward(executor *self, const envelope *packet);
void sending_serve_queues(executor *self);
void sending_accept(executor *self, const envelope *packet, hop_time arrival);

/* For timed.c too. The first gives the place for a packet to another rank's node, or NULL after
 * recording a failure. */
envelope *sending_to_outbox(executor *self, location at, hop_port port, hop_time arrival,
                            size_t words);
void sending_fail_at_port(executor *self, hop_port port);
void sending_fail_to_route(executor *self, hop_id to);

/* turns.c. The second gives the awake nodes their turns, but for those in the set `spared`, which
 * has a bit for each node, or is NULL. The third lists an inbox's awake nodes anew, in order. The
 * last gives the current node's program a packet. */
void turns_start(executor *self, size_t first, size_t count);
void turns_deliver(executor *self, const uint64_t *spared);
void turns_list_awake(inbox *box, size_t nodes);
void turns_receive(executor *self, const envelope *packet);

/* deadlock.c. Collective, after a phase: fails if a node still waits. */
hop_status deadlock_check(executor *self);

#endif
