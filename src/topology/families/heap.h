/* The binary tree on the labels 1..n in which x has the parent x/2. */
#ifndef TOPOLOGY_FAMILIES_HEAP_H
#define TOPOLOGY_FAMILIES_HEAP_H

#include <hopstep/bits.h>

#include "topology/families/parts.h"
#include "topology/topology.h"

enum { HEAP_PARENT, HEAP_LEFT, HEAP_RIGHT, HEAP_PORTS };

/* 0 where there is no such label. */
static inline hop_id heap_step(hop_id size, hop_id label, hop_port port)
{
    const hop_id next = port == HEAP_PARENT ? label / 2 : 2 * label + port - HEAP_LEFT;
    return next <= size ? next : 0;
}

static inline hop_port heap_return_port(hop_id label, hop_port port)
{
    return port == HEAP_PARENT ? HEAP_LEFT + (hop_port)(label & 1) : HEAP_PARENT;
}

/* Down if `at` is a prefix of `to` in binary, else up. */
static inline hop_port heap_route(hop_id at, hop_id to)
{
    if (to < at)
        return HEAP_PARENT;
    const unsigned below = hop_floor_log2(to) - hop_floor_log2(at);
    return to >> below == at ? HEAP_LEFT + (hop_port)(to >> (below - 1) & 1) : HEAP_PARENT;
}

static inline unsigned heap_distance(hop_id one, hop_id other)
{
    const hop_id high = hop_min(one, other), low = hop_max(one, other);
    const unsigned below = hop_floor_log2(low) - hop_floor_log2(high);
    const hop_id apart = low >> below ^ high;
    return below + (apart ? 2 * (hop_floor_log2(apart) + 1) : 0);
}

/* Of a tree of at least two labels, without the bisection. */
void heap_measures(hop_id size, hop_formulas *known);

/* The middle of a label's subtree, as a fraction of the width of a complete tree. */
double heap_across(hop_id label);

/* A label's place from the left, from 0. */
hop_id heap_in_order(hop_id size, hop_id label);

/* Gives each part whole subtrees, as far as possible. */
static inline int heap_part(hop_id label, int parts)
{
    const hop_id level = hop_power_of_2(hop_floor_log2(label));
    return part_of_cell(label - level, level, parts);
}

/* How many of the labels below `end` that gives to a part. */
hop_id heap_part_below(int part, int parts, hop_id end);

#endif
