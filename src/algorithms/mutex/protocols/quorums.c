#include "algorithms/mutex/protocols/quorums.h"

#include <math.h>

#include <hopstep/bits.h>

static uint64_t binomial(unsigned n, unsigned k)
{
    uint64_t product = 1;
    for (unsigned i = 1; i <= k; i++)
        product = product * (n - k + i) / i;
    return product;
}

quorums quorums_plan(quorum_kind kind, hop_id nodes)
{
    quorums sets = {.kind = kind, .nodes = nodes};
    const unsigned dimension = hop_floor_log2(nodes), half = dimension / 2;
    if (kind == QUORUM_BAE)
        sets.slots = hop_power_of_2(half) + hop_power_of_2(dimension - half) - 1;
    if (kind == QUORUM_GUPTA)
        sets.slots = binomial(dimension + 1, dimension - half);
    if (kind == QUORUM_GRID) {
        sets.width = (hop_id)ceil(sqrt((double)nodes));
        sets.slots = sets.width + hop_ceil_div(nodes, sets.width);
    }
    return sets;
}

/* Bae's set is a row and a column of the mesh that the two halves of the bits span. Gupta's is a
 * broadcast tree cut off at the larger half: with the smaller, opposite nodes would not meet. */
static bool is_offset(quorum_kind kind, unsigned dimension, hop_id x)
{
    const unsigned half = dimension / 2, radius = dimension - half;
    if (kind == QUORUM_BAE)
        return x < hop_power_of_2(half) || x % hop_power_of_2(half) == 0;
    return hop_count_ones(x) <= radius && x % hop_power_of_2(radius - hop_count_ones(x)) == 0;
}

hop_status quorums_build(hop_scope *scope, quorums *sets)
{
    if (sets->kind == QUORUM_GRID || sets->kind == QUORUM_LISTED)
        return HOP_OK;
    hop_id *next = sets->offsets = hop_alloc(scope, sets->slots, sizeof *next);
    if (!next)
        return HOP_NO_RESOURCE;
    for (hop_id x = 0; x < sets->nodes; x++)
        if (is_offset(sets->kind, hop_floor_log2(sets->nodes), x))
            *next++ = x;
    return HOP_OK;
}

/* A grid's slots are the node's row and then its column. Only the last row can be short, so of two
 * nodes' crossings at least one exists. */
hop_id quorum_member(const void *data, hop_id node, size_t slot)
{
    const quorums *const sets = data;
    if (sets->offsets)
        return node ^ sets->offsets[slot];
    if (sets->starts)
        return slot < quorum_size(sets, node) ? sets->members[sets->starts[node] + slot]
                                              : HOP_NO_NODE;
    const hop_id column = node % sets->width;
    const bool in_row = slot < sets->width;
    const hop_id member =
        in_row ? node - column + slot : (slot - sets->width) * sets->width + column;
    return member < sets->nodes && (in_row || member != node) ? member : HOP_NO_NODE;
}

static size_t place_among(const hop_id *ascending, size_t count, hop_id wanted)
{
    const size_t place = hop_count_below(ascending, count, wanted);
    return place < count && ascending[place] == wanted ? place : HOP_NO_SLOT;
}

size_t quorum_slot(const void *data, hop_id node, hop_id member)
{
    const quorums *const sets = data;
    if (sets->offsets)
        return place_among(sets->offsets, sets->slots, node ^ member);
    if (sets->starts)
        return place_among(sets->members + sets->starts[node], quorum_size(sets, node), member);
    if (member / sets->width == node / sets->width)
        return member % sets->width;
    return member % sets->width == node % sets->width ? sets->width + member / sets->width
                                                      : HOP_NO_SLOT;
}

size_t quorum_size(const quorums *sets, hop_id node)
{
    if (sets->starts)
        return sets->starts[node + 1] - sets->starts[node];
    if (sets->kind != QUORUM_GRID)
        return sets->slots;
    const hop_id column = node % sets->width;
    return hop_min(sets->width, sets->nodes - (node - column)) +
           hop_ceil_div(sets->nodes - column, sets->width) - 1;
}
