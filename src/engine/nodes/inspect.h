/* Checks on a program's callbacks, for users' code. They stand between the executor and the
 * program, so a run without them pays nothing. */
#ifndef ENGINE_NODES_INSPECT_H
#define ENGINE_NODES_INSPECT_H

#include "engine/nodes/executor.h"

enum { POISON = 0xa5 }; /* fills the memory that a callback must leave alone */

typedef enum callback_kind { CALLS_START, CALLS_RECEIVE, CALLS_TIMER, CALLS_SENT } callback_kind;

/* One call to the node whose turn it is. */
typedef struct callback {
    callback_kind kind;
    uint64_t tag;
    hop_packet packet;
} callback;

/* It gets each call in the program's place. It is the first field of whatever has it. */
typedef struct inspector {
    void (*inspect)(executor *self, const callback *call);
    hop_program program; /* as it was */
} inspector;

void inspector_attach(executor *self, inspector *between);
void inspector_call(executor *self, const hop_program *program, const callback *call);
const char *callback_name(callback_kind kind);

/* fences.c. From now on, a write past a state and a read past a packet fail the node. The second
 * needs the watch. */
hop_status fences_attach(executor *self);

/* isolation.c, for a process that rehearses the run. Before a phase, finds out whether its nodes
 * share state, and if so notes where and ends the process. */
void isolation_check(executor *self, size_t starting);

/* While that replays a callback, the engine's calls do nothing but pass their arguments here. */
void isolation_note(executor *self, uint64_t where, const hop_message *message);

#endif
