/* One coordinate of a line, ring, mesh or torus: 0..side-1, with or without wrapping round. */
#ifndef TOPOLOGY_FAMILIES_AXIS_H
#define TOPOLOGY_FAMILIES_AXIS_H

#include "topology/topology.h"

enum { AXIS_UP, AXIS_DOWN, AXIS_PORTS };

/* Wrapping adds no edge to a side of one or two, and on a side of two port 0 has the only one. */
static inline hop_id ring_step(hop_id side, hop_id at, hop_port way)
{
    if (side <= 1 + way)
        return HOP_NO_NODE;
    if (way == AXIS_UP)
        return at + 1 < side ? at + 1 : 0;
    return (at > 0 ? at : side) - 1;
}

static inline hop_id line_step(hop_id side, hop_id at, hop_port way)
{
    const hop_id next = way == AXIS_UP ? at + 1 : at - 1;
    return next < side ? next : HOP_NO_NODE;
}

/* The shorter way round. To the opposite node it is up from even places and down from odd ones,
 * which loads both directions evenly. */
static inline hop_port ring_way(hop_id side, hop_id at, hop_id to)
{
    const hop_id up = to > at ? to - at : to + side - at;
    return side > 2 && 2 * up + (at & ~side & 1) > side ? AXIS_DOWN : AXIS_UP;
}

static inline uint64_t axis_distance(hop_id side, bool wraps, hop_id one, hop_id other)
{
    const hop_id apart = one > other ? one - other : other - one;
    return wraps && side - apart < apart ? side - apart : apart;
}

/* Of any product of lines or of rings. */
void grid_measures(const hop_id *sides, unsigned count, bool wraps, hop_formulas *known);

#endif
