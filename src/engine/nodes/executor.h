/* The inside of the executor of node programs, shared by the files of this folder.
 *
 * In a step each awake node takes one turn. What it sends is written straight into the next
 * step's inbox, or a peer's outbox, if the link is free; otherwise, and always under priorities,
 * variants, traces and --on, it goes through the link's queue. */
#ifndef ENGINE_NODES_EXECUTOR_H
#define ENGINE_NODES_EXECUTOR_H

#include "engine/calendar.h"
#include "engine/nodes/queues.h"
#include "engine/program.h"

/* A packet in a buffer. All of one program's have the same size. */
typedef struct envelope {
    uint32_t link; /* in an inbox the node's previous packet; between ranks the node's index */
    hop_port port; /* the receiver's; in a queue the sender's */
    uint32_t count;
    uint16_t type;
    uint16_t kind;   /* an envelope_kind */
    hop_word body[]; /* the address if the program is routed, then the header and the payload */
} envelope;

typedef enum envelope_kind { OVER_ONE_LINK, ROUTED, TIMER_DUE } envelope_kind;

enum { ADDRESS_SOURCE, ADDRESS_TO, ADDRESS_PRIORITY };

/* Timers travel through the inbox too, with their tag in the body, and sort after arrivals. */
#define TIMER_PORT (HOP_NO_PORT - 1)

/* The packets of one step, chained by node. A packet is known by the word at which it ends, and a
 * timer by that at which a packet would. */
typedef struct inbox {
    vector words;
    uint32_t *latest; /* for each node its last packet, or 0 */
    uint32_t *awake;  /* the nodes that have one */
    size_t awake_count;
} inbox;

typedef struct link_state {
    queue line; /* under --ports one, the node's only queue is that of its port 0 */
    uint32_t waiting;
} link_state;

typedef struct busy_queue {
    uint32_t index;
    hop_port port;
    bool link_taken; /* by a packet that did not have to wait, in this step */
} busy_queue;

/* The earliest failure of one of this rank's nodes. */
typedef struct node_failure {
    hop_time time; /* HOP_UNKNOWN while there is none */
    hop_id node;
    char message[MESSAGE_SIZE];
} node_failure;

struct hop_node {
    hop_id id;
    uint32_t index;
    void *state;
};

/* Copies of what hop_send reads for every packet, so that it follows no chain of pointers. */
typedef struct shortcut {
    hop_port ports; /* 0 where every packet must take the general way */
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
    size_t packet_words, packet_size;
    size_t header_at, payload_at; /* in the body */
    bool always_queues, has_routes;
    void (*deliver)(executor *self); /* turns_deliver, or one compiled for the program */
    shortcut shortcut;

    hop_time now;
    uint64_t turn;        /* counts them */
    uint64_t *port_turns; /* for each port, the last turn in which a packet entered it at once */
    bool turn_has_tail;   /* work that the node left itself, or a state to trace */
    inbox current, next;
    vector arrivals;                /* of uint64_t: a node's packets, to be sorted by port */
    vector own_timers, own_packets; /* what the node has left itself for this turn */
    envelope *own_packet;           /* the one of them that it is reading */

    cell_pool pool;
    link_state *links;       /* by network_link, once a packet has had to wait */
    vector busy_queues;      /* those that have packets */
    hop_time *last_arrivals; /* by network_link, under --jitter */
    calendar calendar;

    bool *waiting; /* by node, once one has waited */
    uint64_t waiting_count;
    node_failure failure;

    tally tally;
    step_figures figures; /* this step's */
    step_window window;
};

static inline executor *executor_of(const hop_node *node)
{
    return (executor *)node;
}

static inline envelope *inbox_packet(const executor *self, const inbox *box, uint32_t end)
{
    return (envelope *)((hop_word *)box->words.items + (end - self->packet_words));
}

static inline bool inbox_has_room(const executor *self)
{
    return self->next.words.count + self->packet_words <= self->next.words.capacity;
}

/* A place in the next step's inbox, which has room. */
static inline envelope *inbox_append(executor *self, size_t index, hop_port port)
{
    inbox *const box = &self->next;
    const uint32_t end = (uint32_t)(box->words.count + self->packet_words);
    const uint32_t previous = box->latest[index];
    envelope *const packet = inbox_packet(self, box, end);
    box->words.count = end;
    box->latest[index] = end;
    box->awake[box->awake_count] = (uint32_t)index;
    box->awake_count += previous == 0;
    packet->link = previous;
    packet->port = port;
    return packet;
}

bool inbox_grow(executor *self);

/* The same, making room; NULL after recording a failure. */
static inline envelope *inbox_add(executor *self, size_t index, hop_port port)
{
    return inbox_has_room(self) || inbox_grow(self) ? inbox_append(self, index, port) : NULL;
}

/* Copies what a packet says, as opposed to where it is. */
void envelope_copy(const executor *self, envelope *to, const envelope *from);

/* links.c */
void links_forward(executor *self, const envelope *packet);
void links_drain(executor *self);
void links_release_due(executor *self);
void links_take_in(executor *self); /* what other ranks have sent */

/* turns.c */
void turns_start(executor *self, size_t first, size_t count);
void turns_deliver(executor *self);
void turns_order_awake(executor *self);
void turns_deliver_chain(executor *self, uint32_t latest);
void turns_finish(executor *self);

/* Has the timer callback of a node called with `tag` in the next step that runs. */
void turns_wake(executor *self, size_t index, uint64_t tag);

/* failures.c; all collective. */
hop_status failures_report_node(executor *self, hop_time earliest);
hop_status failures_report_max_steps(const executor *self);
hop_status failures_check_deadlock(executor *self);

#endif
