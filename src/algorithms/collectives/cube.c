#include "algorithms/collectives/cube.h"

#include <string.h>

#include <hopstep/bits.h>

enum { NO_BRANCH = UINT8_MAX };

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

/* The rotations of each id are dealt to the branches in turn. Ids are relative to the root. */
typedef struct dealer {
    tree *result;
    uint32_t root;
    unsigned dimension, next_branch;
    uint8_t *branch;
} dealer;

/* The bit whose clearing leads from x to a node of this branch, or HOP_NO_PORT. */
static hop_port bit_to_branch(const dealer *self, uint64_t x, unsigned branch)
{
    for (uint64_t rest = x; rest; rest &= rest - 1)
        if (hop_is_power_of_2(x) || self->branch[x ^ (rest & -rest)] == branch)
            return hop_lowest_bit(rest);
    return HOP_NO_PORT;
}

/* Deals `first` and its left rotations, if each then has a parent in its branch. */
static bool deal_rotations(dealer *self, uint64_t first)
{
    hop_port bits[32];
    unsigned count = 0;
    for (uint64_t x = first; count == 0 || x != first; x = hop_rotate_left(x, 1, self->dimension)) {
        bits[count] = bit_to_branch(self, x, (self->next_branch + count) % self->dimension);
        if (bits[count++] == HOP_NO_PORT)
            return false;
    }
    for (unsigned i = 0; i < count; i++) {
        const uint64_t x = hop_rotate_left(first, i, self->dimension), node = x ^ self->root;
        self->branch[x] = (uint8_t)self->next_branch;
        self->next_branch = (self->next_branch + 1) % self->dimension;
        self->result->depth[node] = hop_count_ones(x);
        self->result->parent[node] = (uint32_t)(node ^ hop_power_of_2(bits[i]));
        self->result->down[node] = bits[i];
    }
    return true;
}

hop_status cube_scatter_tree(hop_scope *scope, hop_id root, tree *self)
{
    const hop_id nodes = self->nodes;
    dealer deal = {self, (uint32_t)root, hop_floor_log2(nodes), 0, hop_alloc(scope, nodes, 1)};
    if (!deal.branch)
        return HOP_NO_RESOURCE;
    memset(deal.branch, NO_BRANCH, nodes);
    sort_by_weight(deal.dimension, self->order);
    self->count = (uint32_t)nodes;
    self->depth[root] = 0;
    for (hop_id i = 1; i < nodes; i++) {
        const uint32_t x = self->order[i];
        /* Clearing a one of any rotation gives a class that is dealt to all branches, so some
         * rotation fits. */
        for (unsigned places = 0; places < deal.dimension && deal.branch[x] == NO_BRANCH; places++)
            deal_rotations(&deal, hop_rotate_left(x, places, deal.dimension));
    }
    for (hop_id i = 0; i < nodes; i++)
        self->order[i] ^= deal.root;
    hop_free(scope, deal.branch);
    return HOP_OK;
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
