#include "topology/families/heap.h"

#include <math.h>

/* An edge lies on the paths between the labels below it and all others. On one level, the
 * subtrees left of the last label's ancestor are full and those right of it a level shorter. */
static double distance_sum(hop_id size)
{
    const unsigned height = hop_floor_log2(size);
    double sum = 0;
    for (unsigned depth = 1; depth <= height; depth++) {
        const hop_id leaves = hop_power_of_2(height - depth), level = hop_power_of_2(depth);
        const hop_id left = size / leaves - level;
        const hop_id counts[] = {left, 1, level - left - 1};
        const hop_id below[] = {2 * leaves - 1, leaves + size % leaves, leaves - 1};
        for (size_t i = 0; i < HOP_COUNT_OF(counts); i++)
            sum += 2 * (double)counts[i] * (double)below[i] * (double)(size - below[i]);
    }
    return sum;
}

void heap_measures(hop_id size, hop_formulas *known)
{
    const unsigned height = hop_floor_log2(size);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = size < 3 ? 1 : size < 5 ? 2 : 3;
    known->diameter = 2 * height - (size < 3 * hop_power_of_2(height - 1));
    known->mean_distance = distance_sum(size) / (double)size / (double)(size - 1);
}

double heap_across(hop_id label)
{
    const unsigned depth = hop_floor_log2(label);
    return ldexp((double)(label - hop_power_of_2(depth)) + 0.5, -(int)depth);
}

hop_id heap_in_order(hop_id size, hop_id label)
{
    const unsigned height = hop_floor_log2(size), depth = hop_floor_log2(label);
    const hop_id if_complete = (2 * (label - hop_power_of_2(depth)) + 1) << (height - depth);
    const hop_id leaves_before = if_complete / 2, leaves = size - hop_power_of_2(height) + 1;
    return if_complete - 1 - (leaves_before - hop_min(leaves_before, leaves));
}

hop_id heap_part_below(int part, int parts, hop_id end)
{
    hop_id count = 0;
    for (hop_id level = 1; level < end; level *= 2)
        count += cell_row_below((cell_row){level, level, 1}, part, parts, end);
    return count;
}
