/* Two ways to raise the lower bound of a bisection whose `upper` and `side` are set. */
#ifndef ANALYSIS_BISECTION_PROOF_H
#define ANALYSIS_BISECTION_PROOF_H

#include "analysis/bisection.h"

enum { BISECTION_SEARCH_MOST_NODES = 64 };

/* Branch and bound. It may also find a better cut. */
void bisection_search(const hop_adjacency *graph, uint64_t budget, bisection *best);

/* Routes one unit between all pairs: what must cross any bisection, divided by the load of the
 * busiest edge, is a lower bound. */
hop_status bisection_congest(hop_scope *scope, const hop_adjacency *graph, uint64_t budget,
                             bisection *best);
double bisection_congest_bytes(const hop_topology *topology);

#endif
