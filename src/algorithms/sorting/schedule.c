#include "algorithms/sorting/schedule.h"

#include <hopstep/bits.h>

/* Merges the blocks of 2^stage columns, of which every second one is to descend: a column keeps the
 * lesser state if its bits `bit` and `stage` are equal. */
static hop_operation *bitonic_stage(hop_operation *next, unsigned stage, unsigned dimension)
{
    const hop_id reverse = stage < dimension ? hop_power_of_2(stage) : 0;
    for (unsigned bit = stage; bit-- > 0;)
        *next++ = (hop_operation){.bit = bit, .reverse = reverse, .kind = SORT_COMPARE};
    return next;
}

/* Reverses the lower half of each block of 2^stage columns, and merges it with the upper, always
 * ascending. That climbs the butterfly and comes down again. */
static hop_operation *butterfly_stage(hop_operation *next, unsigned stage)
{
    for (unsigned bit = 0; bit + 1 < stage; bit++)
        *next++ = (hop_operation){.bit = bit, .mask = hop_power_of_2(stage - 1), .kind = SORT_SWAP};
    for (unsigned bit = stage; bit-- > 0;)
        *next++ = (hop_operation){.bit = bit, .kind = SORT_COMPARE};
    return next;
}

hop_status sort_schedule(hop_scope *scope, sort_method method, unsigned dimension,
                         hop_normal *normal)
{
    hop_operation *const first = hop_alloc(scope, (size_t)dimension * dimension, sizeof *first);
    if (!first)
        return HOP_NO_RESOURCE;
    hop_operation *next = first;
    for (unsigned stage = 1; stage <= dimension; stage++)
        next = method == SORT_BITONIC ? bitonic_stage(next, stage, dimension)
                                      : butterfly_stage(next, stage);
    normal->operations = first;
    normal->operation_count = (size_t)(next - first);
    return HOP_OK;
}

/* Besides its D(D+1)/2 operations the sort must get back to the row of each stage's top bit, which
 * on a cyclic host it does the shorter way round. A host that crosses on the way saves two moves
 * by going from stage 1 straight on to stage 2. */
static hop_time bitonic_steps(hop_rows rows, hop_time d)
{
    const hop_time operations = d * (d + 1) / 2;
    if (rows.crossing == HOP_CROSS_ON_ROW)
        return d * d + d * d / 4;
    return rows.cyclic ? operations + d * d / 4 - hop_min(d - 2, 2) : 2 * operations - 2;
}

hop_time sort_expected_steps(sort_method method, const hop_topology *topology)
{
    const hop_rows rows = hop_columns_rows(topology);
    if (rows.crossing == HOP_CROSS_ROUTED)
        return HOP_UNKNOWN;
    const hop_time d = hop_columns_dimension(topology);
    if (rows.crossing == HOP_CROSS_ANY_BIT)
        return method == SORT_BITONIC ? d * (d + 1) / 2 : d * d;
    if (d < 2) /* only the butterfly has a row to leave, and to return from */
        return rows.cyclic ? d : 2 * d;
    if (method == SORT_BITONIC)
        return bitonic_steps(rows, d);
    return rows.crossing == HOP_CROSS_ON_ROW ? 2 * d * d - d : d * d + d;
}

hop_time sort_lower_steps(const hop_topology *topology)
{
    if (hop_topology_nodes(topology) == hop_power_of_2(hop_columns_dimension(topology)))
        return hop_topology_facts(topology).diameter;
    const hop_rows rows = hop_columns_rows(topology);
    if (rows.crossing == HOP_CROSS_ROUTED)
        return HOP_UNKNOWN;
    /* From column 0 to the last: through every bit, and back to the home row. */
    const hop_time d = hop_columns_dimension(topology);
    return rows.crossing == HOP_CROSS_ON_THE_WAY && rows.cyclic ? d : 2 * d;
}
