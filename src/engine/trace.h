/* What happened in a run, hop by hop. */
#ifndef ENGINE_TRACE_H
#define ENGINE_TRACE_H

#include <hopstep/node.h>

#include "engine/network.h"

enum {
    TRACE_MOST_NODES = 1 << 16,
    TRACE_MOST_EVENTS = 1 << 20,
    TRACE_WORDS = 8, /* of a longer payload only the first are kept */
    TRACE_TEXT = 56
};

/* In the order in which a step's events are listed. */
typedef enum trace_kind {
    TRACE_STATE, /* a node's state at the end of a turn in which it changed */
    TRACE_FILL,  /* a buffer's flits at the end of a step in which their number changed */
    TRACE_WAIT,  /* a packet joins the queue of a port */
    TRACE_HOP,   /* it enters the link */
    TRACE_LOSS,  /* it is lost at the node; with a port, this is the fate of the latest hop */
    TRACE_COPY   /* as a fate only: the link delivers it twice */
} trace_kind;

typedef struct traced_packet {
    uint64_t number;            /* the same on each of its hops, and on any number of ranks */
    hop_id source, destination; /* both HOP_NO_NODE if it is for a neighbour */
    const char *type;           /* or NULL */
    const char *payload;        /* as the program describes it, or NULL */
    hop_message message;
} traced_packet;

typedef struct trace_event {
    trace_kind kind;
    trace_kind fate; /* of a hop: TRACE_HOP, unless it is a loss or a copy */
    hop_port port;
    hop_time time, arrival;
    uint64_t phase;  /* from 0 */
    hop_id node, to; /* `to` is the neighbour at the port, or HOP_NO_NODE */
    uint64_t number;
    hop_id source, destination;
    uint32_t count; /* of the payload's words, or of the buffer's flits */
    uint32_t vc;
    uint64_t bytes; /* the message's length */
    hop_word words[TRACE_WORDS];
    char text[TRACE_TEXT];    /* the message's type, which may be empty, or the state */
    char payload[TRACE_TEXT]; /* empty if the words speak for themselves */
} trace_event;

static inline bool is_hop(const trace_event *event)
{
    return event->kind == TRACE_HOP;
}

/* Zeroed, it is empty. */
typedef struct trace {
    hop_vector events;  /* of trace_event */
    size_t lower_limit; /* of the events, if the trace's form holds fewer than the most; or 0 */
    bool wants_waits;   /* which do not count towards that limit */
    size_t waits;
    struct traced_node *nodes; /* this rank's */
} trace;

typedef void state_describer(const void *user, const void *state, char *text, size_t size);

/* For the executors, when net->trace is set. Past the limit they fail the scope. The first numbers
 * a node's next packet, and never gives 0. A node without a state has NULL. */
uint64_t trace_number(const network *net, hop_id node);
void trace_packet(const network *net, trace_kind kind, hop_id node, hop_port port, hop_time arrival,
                  const traced_packet *packet);
void trace_state(const network *net, state_describer *describe, const void *user, hop_id node,
                 hop_time time, const void *state);
void trace_fill(const network *net, hop_id node, hop_port port, uint32_t vc, uint32_t flits);

/* Collective. Leaves all ranks' events on rank 0, ordered by step, phase, kind, node and port. */
hop_status trace_collect(const network *net);

#endif
