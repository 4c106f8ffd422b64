/* The optimal allgather of the hypercube, after Bertsekas, Ozveren, Stamoulis, Tseng and
 * Tsitsiklis. Port b flips bit b. */
#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/link_schedules.h"

/* Lists 0..2^dimension-1 by their number of ones, and then by value. */
static void sort_by_weight(unsigned dimension, uint32_t *order)
{
    uint32_t next[34] = {0};
    for (uint64_t x = 0; x < hop_power_of_2(dimension); x++)
        next[hop_count_ones(x) + 1]++;
    for (unsigned ones = 0; ones < dimension; ones++)
        next[ones + 1] += next[ones];
    for (uint64_t x = 0; x < hop_power_of_2(dimension); x++)
        order[next[hop_count_ones(x)]++] = (uint32_t)x;
}

hop_status cube_plan_broadcast(hop_scope *scope, unsigned dimension, cube_broadcast *self)
{
    const uint32_t nodes = (uint32_t)hop_power_of_2(dimension);
    uint32_t *const order = hop_alloc(scope, nodes, sizeof *order);
    uint32_t *const informed_at = hop_alloc(scope, nodes, sizeof *informed_at);
    *self = (cube_broadcast){.steps = (uint32_t)hop_ceil_div(nodes - 1, dimension)};
    self->receivers = hop_alloc(scope, self->steps, dimension * sizeof *self->receivers);
    if (!order || !informed_at || !self->receivers)
        return HOP_NO_RESOURCE;
    sort_by_weight(dimension, order);
    memset(informed_at + 1, 0xff, (nodes - 1) * sizeof *informed_at);
    uint32_t first_waiting = 1;
    for (uint32_t step = 1; step <= self->steps; step++) {
        while (first_waiting < nodes && informed_at[order[first_waiting]] != HOP_UNREACHED)
            first_waiting++;
        for (unsigned bit = 0; bit < dimension; bit++) {
            for (uint32_t i = first_waiting; i < nodes; i++) {
                const uint32_t x = order[i], sender = x ^ UINT32_C(1) << bit;
                if (sender < x && informed_at[x] == HOP_UNREACHED && informed_at[sender] < step) {
                    informed_at[x] = step;
                    self->receivers[bit * self->steps + self->counts[bit]++] = x;
                    break;
                }
            }
        }
    }
    hop_free(scope, order);
    hop_free(scope, informed_at);
    return HOP_OK;
}
