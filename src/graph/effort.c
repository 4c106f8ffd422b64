#include "graph/effort.h"

#include <math.h>

#include <hopstep/bits.h>

enum { ROUNDS_IN_BUDGET = 16 };

bool rounds_next(rounds *plan)
{
    if (comm_reduce(plan->ranks, HOP_SUM, &plan->work, 1) != HOP_OK)
        return false;
    plan->spent += plan->work;
    plan->work = 0;
    if (plan->end == plan->items || plan->spent >= plan->budget)
        return false;
    const double items = (double)plan->items, used = (double)plan->spent / (double)plan->budget;
    hop_progress(plan->ranks->scope, plan->what, fmax((double)plan->end, used * items), items);
    const uint64_t work_per_item = plan->spent / hop_max(plan->end, 1) + 1;
    const uint64_t size = hop_min(plan->end, plan->budget / ROUNDS_IN_BUDGET / work_per_item);
    plan->first = plan->end;
    plan->end = hop_min(plan->items, plan->first + hop_max(size, 1));
    plan->stride = (uint64_t)plan->ranks->size;
    plan->mine = plan->first + (uint64_t)plan->ranks->rank;
    return true;
}

bool rounds_are_hopeless(const rounds *plan)
{
    return plan->first > 0 && (double)plan->spent / (double)plan->first * (double)plan->items >
                                  1.25 * (double)plan->budget;
}
