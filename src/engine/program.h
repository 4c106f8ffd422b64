/* The executor of node programs. */
#ifndef ENGINE_PROGRAM_H
#define ENGINE_PROGRAM_H

#include <hopstep/node.h>

#include "engine/network.h"

/* For states that grow during a phase. A failed allocation in it ends the phase. */
hop_scope *node_scope(const hop_node *node);

/* The node's index among this rank's nodes. */
size_t node_index(const hop_node *node);

/* The port that hop_send_to would take, in a routed program; HOP_NO_PORT if there is no path. */
hop_port node_route(const hop_node *node, hop_id to);

/* An executor keeps its buffers, for a caller that runs one program many times. */
typedef struct executor executor;

/* Collective. The program must last as long as the executor. `run` is for explain_deadlock. */
hop_status executor_open(network *net, hop_run *run, const hop_program *program, executor **opened);

/* Collective. Starts this rank's nodes first..first+count-1, by index, and runs until nothing
 * is left. It counts no phase. */
hop_status executor_run(executor *self, size_t first, size_t count);

void executor_close(executor *self);

#endif
