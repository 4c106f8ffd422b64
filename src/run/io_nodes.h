/* --io-nodes: an algorithm's input enters the network at a few nodes, and its answer leaves there.
 * Each way is one more phase. The words really move, so the check judges those that came out. */
#ifndef RUN_IO_NODES_H
#define RUN_IO_NODES_H

#include "engine/run.h"

typedef struct io_nodes io_nodes;

/* Leaves NULL without the option. The other calls are collective. */
hop_status io_nodes_plan(hop_run *run, io_nodes **planned);

/* After `setup`: takes the input off its nodes, and gives it to the I/O nodes. */
hop_status io_nodes_take_input(io_nodes *self, void *data);

/* Before and after `run`: the two phases. They give `result.input_steps` and `output_steps`. */
hop_status io_nodes_send_input(io_nodes *self);
hop_status io_nodes_send_answer(io_nodes *self, void *data);

#endif
