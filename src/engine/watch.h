/* Turns a crash or an endless loop in users' code into a failure with a message. It takes the
 * process's signals while it is on, so there is one watch, and only where that is allowed. */
#ifndef ENGINE_WATCH_H
#define ENGINE_WATCH_H

#include <hopstep/node.h>

struct network;

/* Whose turn it is, as the executor of node programs keeps it. */
typedef struct whereabouts {
    const hop_node *node;
    const char *volatile callback; /* NULL between turns */
    const char *fence;             /* a page that follows the packet, or NULL */
} whereabouts;

typedef struct watched_stage {
    const char *name;
    hop_status (*call)(hop_run *run, void *data);
    double timeout; /* for one node's turn, in seconds; 0 for none */
} watched_stage;

/* Collective if the stage crashes: it then fails on all ranks. */
hop_status watch_stage(hop_run *run, void *data, watched_stage stage);

/* Lets nodes take turns. False if one has crashed or hung: it has then failed, and the executor
 * must play no more. */
bool watch_turns(struct network *net, void (*take_turns)(void *executor), void *executor);

#endif
