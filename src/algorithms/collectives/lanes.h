/* Plans for allgather. A plan says which values each link carries, and in what order; a value is
 * named by its source. It has no times: each is sent as soon as its turn and the value have come,
 * which takes equally long forwards and backwards. */
#ifndef ALGORITHMS_COLLECTIVES_LANES_H
#define ALGORITHMS_COLLECTIVES_LANES_H

#include "algorithms/collectives/collective.h"
#include "graph/adjacency.h"

/* Links share their lists: a lane may leave out a stretch, and may flip bits. */
typedef struct lane {
    const uint32_t *list;
    uint32_t length;
    uint32_t gap_at, gap;
    uint32_t flipped;
} lane;

static inline uint32_t lane_value(const lane *self, uint32_t position)
{
    return self->list[position < self->gap_at ? position : position + self->gap] ^ self->flipped;
}

/* Fills one zeroed lane for each link, and sets the collective's schedule and expected steps.
 * `opposite` has for each link the other link of its edge. */
hop_status lanes_plan(collective *self, const adjacency *graph, const uint32_t *opposite,
                      lane *lanes);

/* The same for any graph, given `lower_steps`. It sets nothing if that is too much work. */
hop_status lanes_plan_greedily(collective *self, const adjacency *graph, const uint32_t *opposite,
                               lane *lanes);

/* What the plan takes on each rank while it is made. */
double lanes_bytes(const collective *self);

#endif
