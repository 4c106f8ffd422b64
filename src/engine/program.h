/* The executor of node programs. */
#ifndef ENGINE_PROGRAM_H
#define ENGINE_PROGRAM_H

#include <hopstep/node.h>

#include "engine/network.h"

/* For estimates: the bytes, over all ranks, of a phase with so many packets under way. */
double program_bytes(const network *net, double packets, double words);

/* What a program that relays would do in `receive`, but on the packet where it lies: it gets the
 * header, which the payload follows, and the port of arrival. Returns the port by which the packet
 * goes on, or HOP_NO_PORT, and sends nothing itself. */
typedef hop_port packet_relay(hop_node *node, hop_word *header, hop_port port, uint64_t *priority);

/* An executor keeps its buffers, for a caller that runs one program many times. */
typedef struct executor executor;

/* Collective. The program must last as long as the executor. `run` is for explain_deadlock.
 * With a `relay`, see the executor's `relays`. */
hop_status executor_open(network *net, hop_run *run, const hop_program *program,
                         packet_relay *relay, executor **opened);

/* Collective. Starts this rank's nodes first..first+count-1, by index, and runs until nothing
 * is left. It counts no phase. */
hop_status executor_run(executor *self, size_t first, size_t count);

void executor_close(executor *self);

/* As hop_run_program, for a program that may relay. */
hop_status executor_run_phase(hop_run *run, const hop_program *program, packet_relay *relay);

#endif
