/* The optimal allgather of the hypercube, after Bertsekas, Ozveren, Stamoulis, Tseng and
 * Tsitsiklis. Port b flips bit b. */
#ifndef ALGORITHMS_COLLECTIVES_CUBE_H
#define ALGORITHMS_COLLECTIVES_CUBE_H

#include <hopstep/base.h>

/* A broadcast from node 0 that uses each bit once in a step, so that all nodes can run it at the
 * same time. Across bit b it informs receivers[b * steps + i], for i < counts[b], in that order. */
typedef struct cube_broadcast {
    uint32_t steps;
    uint32_t counts[32];
    uint32_t *receivers;
} cube_broadcast;

hop_status cube_plan_broadcast(hop_scope *scope, unsigned dimension, cube_broadcast *self);

#endif
