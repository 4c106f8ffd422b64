/* The adapter and the fast executor of routed programs, for the parts of the engine that drive
 * them. */
#ifndef ENGINE_ROUTED_H
#define ENGINE_ROUTED_H

#include <hopstep/routed.h>

#include "engine/network.h"

/* The words that the adapter puts before a packet's header. */
uint32_t routed_address_words(const hop_routed *program);

/* Collective. Runs one phase through the adapter. */
hop_status routed_run_as_nodes(hop_run *run, const hop_routed *program);

typedef struct hop_routed_executor routed_executor;

/* Whether the network's topology and options allow the fast executor. */
bool routed_runs_fast(const network *net);

/* What it takes on all ranks, with so many packets under way. */
double routed_bytes(const network *net, const hop_routed *program, double packets);

/* Not collective; NULL after recording a failure. The program must last as long as the executor,
 * and routes_prepare must precede its first run. */
routed_executor *routed_open(network *net, const hop_routed *program);

/* Not collective. Touches the memory for a run in which this rank starts with so many packets. */
hop_status routed_reserve(routed_executor *self, size_t packets);

/* Collective, and may be repeated. Runs until no packet is left or due. It counts no phase. */
hop_status routed_execute(routed_executor *self);

void routed_close(routed_executor *self);

#endif
