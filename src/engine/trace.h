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

/* A packet that entered a link, a node's state at the end of a turn in which it changed, or a
 * buffer's fill at the end of such a step. */
typedef struct trace_event {
    hop_time time;
    uint64_t phase; /* from 0 */
    hop_id node;
    hop_id to; /* HOP_NO_NODE for a state or a fill */
    hop_time arrival;
    hop_port port;
    uint32_t count; /* of the payload's words, or of the buffer's flits */
    uint32_t vc;
    bool is_fill;
    uint64_t bytes; /* the message's length */
    hop_word words[TRACE_WORDS];
    char text[TRACE_TEXT]; /* the name of the message's type, which may be empty, or the state */
} trace_event;

static inline bool is_hop(const trace_event *event)
{
    return event->to != HOP_NO_NODE;
}

/* Zeroed, it is empty. */
typedef struct trace {
    hop_vector events;      /* of trace_event */
    size_t lower_limit;     /* of the events, if the trace's form holds fewer than the most; or 0 */
    uint64_t *state_hashes; /* of each node's last description */
} trace;

typedef void state_describer(const void *user, const void *state, char *text, size_t size);

/* For the executors, when net->trace is set. Past the limit they fail the scope. */
void trace_hop(const network *net, const hop_program *program, hop_id node, hop_port port,
               hop_time time, hop_time arrival, const hop_message *message);
void trace_state(const network *net, state_describer *describe, const void *user, hop_id node,
                 hop_time time, const void *state);
void trace_fill(const network *net, hop_id node, hop_port port, uint32_t vc, uint32_t flits);

/* Collective. Leaves all ranks' events on rank 0, ordered by step and phase, then with states
 * and fills before hops, then by node, port and VC. */
hop_status trace_collect(const network *net);

#endif
