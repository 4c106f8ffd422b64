/* Node programs: callbacks on one node's state. They define what every run means. */
#ifndef HOPSTEP_NODE_H
#define HOPSTEP_NODE_H

#include <hopstep/algorithm.h>

/* The node whose turn it is. It is valid during one callback. Its fields belong to the engine, and
 * are here only so that the calls which read them cost nothing. */
typedef struct hop_node {
    hop_id id;
    size_t index;
    hop_time time;
    const void *user;
} hop_node;

typedef struct hop_message {
    const hop_word *words; /* the payload, which is copied; NULL only if `count` is 0 */
    uint32_t count;
    uint16_t type;          /* addressing, not counted, as is the header */
    const hop_word *header; /* the program's `header_words`; NULL sends zeros */
    uint64_t priority;      /* in a prioritized program, lower leaves a queue first */
    /* The length, at most 2^40, that the cost counts, in whole words; 0 for that of the payload.
     * It takes no memory, so a short payload can stand for a long message. */
    uint64_t bytes;
    uint64_t sent_tag; /* for the program's `sent`; 0 for none */
} hop_message;

/* What a node receives. The pointers are valid during the callback. */
typedef struct hop_packet {
    const hop_word *words;
    uint32_t count;
    uint16_t type;
    const hop_word *header;
    hop_port port;  /* where it came in; HOP_NO_PORT from the node itself */
    hop_id source;  /* who called hop_send_to; HOP_NO_NODE after hop_send */
    uint64_t bytes; /* as the message had it */
} hop_packet;

/* In a step a node gets its start, its arrivals by port, its calls of `sent`, its timers in the
 * order set, and then what it sent to itself. Any callback may be NULL. */
typedef struct hop_program {
    size_t size;           /* sizeof(hop_program) */
    const void *user;      /* for hop_node_user: options and plans, never nodes' data */
    void *states;          /* the caller's array of one state for each of this rank's nodes */
    size_t state_size;     /* may be 0 */
    uint32_t max_words;    /* of a payload; a shorter one takes less memory */
    uint32_t header_words; /* of every message */
    bool routed;           /* calls hop_send_to with other nodes */
    bool prioritized;      /* gives priorities */
    bool by_clock;         /* counts on a hop taking one step, so refuses the model's variants */

    void (*start)(hop_node *node, void *state);
    void (*receive)(hop_node *node, void *state, const hop_packet *packet);
    void (*timer)(hop_node *node, void *state, uint64_t tag);

    /* Called on all ranks at a deadlock. It may use the collective calls, and fail with a better
     * message than the names of the waiting nodes. */
    hop_status (*explain_deadlock)(hop_run *run, const struct hop_program *program);

    /* For traces: the names of the message types, ending with NULL, and a state in a few words. */
    const char *const *type_names;
    void (*describe)(const void *user, const void *state, char *text, size_t size);

    /* Gets a message's `sent_tag` in the step after the message has wholly entered its first link,
     * or after the node has sent it to itself. */
    void (*sent)(hop_node *node, void *state, uint64_t tag);

    /* For traces: a payload in a few words. If it writes none, they show signed integers. */
    void (*describe_payload)(const void *user, const hop_message *message, char *text, size_t size);
} hop_program;

/* Collective, for the `run` stage. Runs one phase: starts every node, and returns when no packet or
 * timer is left. Fails at a deadlock, at --max-steps, and after a mistake in a call below. */
HOP_API hop_status hop_run_program(hop_run *run, const hop_program *program);

/* For the `plan` stage: at its busiest, a phase has so many packets under way on all ranks, on
 * links or in queues, each of so many words with its header; `routed` if they follow the routes.
 * The engine adds the memory for the largest such phase to the estimate. Longer queues are no
 * mistake: they grow while there is memory, and then end the run with HOP_NO_RESOURCE. */
HOP_API void hop_run_expect_packets(hop_run *run, double packets, double words, bool routed);

/* The variants of the model, as the run's options choose them. With --on they are the host's, and
 * the algorithm's own network is plain. */
typedef struct hop_model {
    bool plain;                    /* a hop takes one step and nothing fails, flow control apart */
    bool one_port;                 /* a node sends one packet a step */
    bool slow_links;               /* a link may take more than one step, apart from jitter */
    hop_time jitter;               /* the most steps that chance adds to a crossing */
    bool has_bandwidth;            /* a long message may occupy a link for several steps */
    bool cut_through;              /* and a routed one then goes on before it is whole */
    bool links_differ;             /* in delay or bandwidth; if false, any link speaks for all */
    hop_time overhead;             /* for which a node prepares each message of its own */
    double step_seconds;           /* the length of a step; 0 while no physical unit is in use */
    bool has_faults;               /* during the run, or --reliable is in use */
    bool has_outages;              /* some are failures at a time, with which the routes change */
    uint32_t buffer, router_delay; /* in flits and steps; both 0 without flow control */
} hop_model;

/* Not collective. A message of up to 2^40 bytes that enters a link at t has arrived whole at
 * t + occupancy - 1 + delay, apart from jitter. Both are HOP_UNKNOWN for a port that has no link.
 */
HOP_API hop_model hop_run_model(const hop_run *run);
HOP_API hop_time hop_run_link_delay(const hop_run *run, hop_id node, hop_port port);
HOP_API hop_time hop_run_link_occupancy(const hop_run *run, hop_id node, hop_port port,
                                        uint64_t bytes);

/* A time in steps, rounded up. One in seconds gives the record `cost.seconds`, so all ranks must
 * convert one if any does. */
HOP_API hop_time hop_run_steps(hop_run *run, hop_quantity time);

/* These are not collective. A mistake ends the phase with a message that names node and step. */
static inline hop_id hop_node_id(const hop_node *node)
{
    return node->id;
}

/* Among this rank's nodes, as hop_run_local_node takes it. */
static inline size_t hop_node_index(const hop_node *node)
{
    return node->index;
}

/* It runs on across phases. */
static inline hop_time hop_node_time(const hop_node *node)
{
    return node->time;
}

static inline const void *hop_node_user(const hop_node *node)
{
    return node->user;
}

HOP_API const hop_topology *hop_node_topology(const hop_node *node);

/* For a state that grows during a phase. A failed allocation in it ends the phase. */
HOP_API hop_scope *hop_node_scope(const hop_node *node);

/* The port that hop_send_to would take; HOP_NO_PORT to the node itself, and where no path leads.
 * For a node that failures during the run have cut off, it leads towards a link that is down. */
HOP_API hop_port hop_node_route(const hop_node *node, hop_id to);

/* The same for a message that another node has sent, and that passes through this one. */
HOP_API hop_port hop_node_route_from(const hop_node *node, hop_id source, hop_id to);

/* The two halves of hop_send, between which the compiler can mostly choose. */
HOP_API void hop_send_word(hop_node *node, hop_port port, hop_word word, uint16_t type);
HOP_API void hop_send_message(hop_node *node, hop_port port, const hop_message *message);

/* Sends over the link at a port, as soon as that is free. */
static inline void hop_send(hop_node *node, hop_port port, const hop_message *message)
{
    if (message->count == 1 && message->words && !message->header && message->priority == 0 &&
        message->bytes == 0 && message->sent_tag == 0)
        hop_send_word(node, port, message->words[0], message->type);
    else
        hop_send_message(node, port, message);
}

/* Sends hop by hop along the topology's route, in order for each pair and priority unless
 * there are faults. The nodes on the way do not see it. A message to the node itself is free and
 * arrives in this step. */
HOP_API void hop_send_to(hop_node *node, hop_id to, const hop_message *message);

HOP_API void hop_set_timer(hop_node *node, hop_time delay, uint64_t tag);

/* Packets for this port that wait, or that occupy the link in this step. */
HOP_API uint64_t hop_queue_length(const hop_node *node, hop_port port);

/* A node that still waits when nothing can move is deadlocked. */
HOP_API void hop_set_waiting(hop_node *node, bool waiting);

/* Ends the phase with HOP_FAILED. Of several, the earliest step's lowest node is reported. */
HOP_API void hop_node_fail(hop_node *node, const char *format, ...) HOP_PRINTF(2);

#endif
