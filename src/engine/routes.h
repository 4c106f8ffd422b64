/* The next hop towards any node: the family's rule, or else the lowest port on a shortest path.
 * That comes from tables, or from a search at each hop where the packets are too few to repay
 * them. Both give the same port. Nothing here is collective. */
#ifndef ENGINE_ROUTES_H
#define ENGINE_ROUTES_H

#include <hopstep/algorithm.h>

#include "engine/network.h"

/* For hop_run_expect_memory: the tables on all ranks together; 0 for a family with a rule. */
double routes_bytes(const hop_topology *topology);

/* In place of that, for a `plan` stage that knows how many packets the run will route: chooses
 * between tables and searches, and declares the memory. 0 stands for an unknown number. */
hop_status routes_plan(hop_run *run, double packets);

/* Makes routes_next ready, unless it is. The time counts as set-up. */
hop_status routes_prepare(network *net);

/* The port from this rank's node `at`, with index `index`, towards another node `to`;
 * HOP_NO_PORT if no path leads there. */
hop_port routes_next(const network *net, size_t index, hop_id at, hop_id to);

#endif
