#include "topology/families/axis.h"

#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

/* Cuts across the longest side. An odd side leaves a middle slice, which is halved in turn. */
static uint64_t mesh_bisection(const hop_id *ascending, unsigned count, hop_id nodes)
{
    uint64_t cut = 0;
    for (unsigned i = count; i-- > 0 && nodes > 1;) {
        nodes /= ascending[i];
        cut += nodes;
        if (ascending[i] % 2 == 0)
            break;
    }
    return cut;
}

static uint64_t bisection(const hop_id *sides, unsigned count, bool wraps, hop_id nodes)
{
    hop_id ascending[MOST_SIDES];
    memcpy(ascending, sides, count * sizeof *sides);
    qsort(ascending, count, sizeof *sides, hop_compare_words);
    const uint64_t cut = mesh_bisection(ascending, count, nodes);
    const hop_id longest = ascending[count - 1], two = 2;
    if (!wraps || longest <= 2)
        return cut;
    /* A side of two has no second edge to cut, and can make another cut the best. */
    const bool has_two = bsearch(&two, ascending, count, sizeof two, hop_compare_words);
    return longest % 2 == 0 || !has_two ? 2 * cut : HOP_UNKNOWN;
}

/* Over all ordered pairs, a node and itself included. */
static double mean_axis_distance(hop_id side, bool wraps)
{
    const double length = (double)side;
    return wraps ? (length - (double)(side % 2) / length) / 4 : (length - 1 / length) / 3;
}

void grid_measures(const hop_id *sides, unsigned count, bool wraps, hop_formulas *known)
{
    hop_id nodes = 1;
    double mean = 0;
    known->min_degree = known->max_degree = known->diameter = 0;
    for (unsigned i = 0; i < count; i++) {
        nodes *= sides[i];
        known->min_degree += hop_min(sides[i] - 1, wraps ? 2 : 1);
        known->max_degree += hop_min(sides[i] - 1, 2);
        known->diameter += wraps ? sides[i] / 2 : sides[i] - 1;
        mean += mean_axis_distance(sides[i], wraps);
    }
    known->vertex_connectivity = known->edge_connectivity = known->min_degree;
    known->mean_distance = nodes > 1 ? mean * (double)nodes / (double)(nodes - 1) : 0;
    known->bisection = bisection(sides, count, wraps, nodes);
}
