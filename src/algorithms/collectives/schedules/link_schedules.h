/* Plans for allgather. A plan says which values each link carries, and in what order; a value is
 * named by its source's index. It has no times: each is sent as soon as its turn and the value have
 * come, which takes equally long forwards and backwards. */
#ifndef ALGORITHMS_COLLECTIVES_SCHEDULES_LINK_SCHEDULES_H
#define ALGORITHMS_COLLECTIVES_SCHEDULES_LINK_SCHEDULES_H

#include <hopstep/graph.h>

#include "algorithms/collectives/collective.h"

/* The values that one link carries. Links share their lists: a schedule may leave out a stretch,
 * and may flip bits. */
typedef struct link_schedule {
    const uint32_t *list;
    uint32_t length;
    uint32_t gap_at, gap;
    uint32_t flipped;
} link_schedule;

static inline uint32_t scheduled_value(const link_schedule *self, uint32_t position)
{
    return self->list[position < self->gap_at ? position : position + self->gap] ^ self->flipped;
}

/* Fills a zeroed schedule for each link, and sets `schedule` and `expected_steps`.
 * `opposite` has for each link the other link of its edge. */
hop_status link_schedules_plan(collective *self, const hop_adjacency *graph,
                               const uint32_t *opposite, link_schedule *schedules);

/* The same for any graph, given `lower_steps`. It sets nothing if that is too much work. */
hop_status link_schedules_plan_greedily(collective *self, const hop_adjacency *graph,
                                        const uint32_t *opposite, link_schedule *schedules);

/* A broadcast from node 0 of a hypercube that uses each bit once in a step, so that all nodes can
 * run it at the same time. Across bit b it informs receivers[b * steps + i], for i < counts[b], in
 * that order. */
typedef struct cube_broadcast {
    uint32_t steps;
    uint32_t counts[32];
    uint32_t *receivers;
} cube_broadcast;

hop_status cube_plan_broadcast(hop_scope *scope, unsigned dimension, cube_broadcast *self);

/* What the plan takes on each rank while it is made. */
double link_schedules_bytes(const collective *self);

#endif
