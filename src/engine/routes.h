/* The next hop towards any node: the family's rule, or else the lowest port on a shortest path.
 * That comes from tables, from a family's detours round its faults, or from a search at each hop,
 * by their work and memory on a rank. All give the same port. Nothing here is collective. */
#ifndef ENGINE_ROUTES_H
#define ENGINE_ROUTES_H

#include <hopstep/algorithm.h>

#include "engine/network.h"
#include "graph/detours.h"

/* For the `plan` stage: notes that the run will route so many packets more, to at most so many
 * targets, or any number to all nodes. */
void routes_expect(hop_run *run, double packets, double targets);
void routes_expect_any(network *net);

/* For that stage too: asks for routes_detours, and returns whether it will serve. It will if its
 * lists take a rank at most so many bytes, and no long time. */
bool routes_claim_detours(hop_run *run, double most_bytes);

/* And as hop_run_expect_memory, for what the run will not need if routes_detours serves. */
void routes_expect_unless_detours(hop_run *run, double divided_bytes, double replicated_bytes);

/* After that stage: chooses the way for the run's own network or its host, if anything is
 * expected there, and declares the memory. */
hop_status routes_plan(hop_run *run, network *net);

/* The distances of a family with faults. NULL unless they are claimed or chosen for the routes, and
 * after recording a failure. */
detours *routes_detours(network *net);

/* Makes routes_next ready, unless it is. The time counts as set-up. */
hop_status routes_prepare(network *net);

/* The port from this rank's node `at`, with index `index`, towards another node `to`;
 * HOP_NO_PORT if no path leads there. */
hop_port routes_next(const network *net, size_t index, hop_id at, hop_id to);

#endif
