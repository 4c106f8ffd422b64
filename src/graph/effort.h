/* Searches end after a counted amount of work, never by the clock, so that their results are the
 * same on every machine and any number of ranks. */
#ifndef GRAPH_EFFORT_H
#define GRAPH_EFFORT_H

#include "comm/comm.h"

/* The work that one search may do by default, in links scanned: some ten seconds on one core. */
#define USUAL_BUDGET (UINT64_C(1) << 31)

/* What is proved about a count; the two are equal when it is known. */
typedef struct interval {
    uint64_t lower, upper;
} interval;

/* Shares the items 0..items-1 among the ranks in rounds, until they or the budget run out. The
 * rounds do not depend on the number of ranks. Set the first four fields:
 *
 *     while (rounds_next(&plan))
 *         for (uint64_t item = plan.mine; item < plan.end; item += plan.stride)
 *             plan.work += ...;
 */
typedef struct rounds {
    const comm *ranks;
    const char *what; /* for the progress */
    uint64_t items, budget;
    uint64_t first, end; /* this round's items; after the last round `end` counts those done */
    uint64_t mine, stride;
    uint64_t work;  /* this rank's, in this round */
    uint64_t spent; /* all ranks', in the rounds before */
} rounds;

/* Collective. False at the end and after a failure: see the scope's status. */
bool rounds_next(rounds *plan);

/* Whether the rounds so far show that the budget is too small for all items. */
bool rounds_are_hopeless(const rounds *plan);

#endif
