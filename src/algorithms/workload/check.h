/* Holds a log against its schedule. It shares nothing with the player but the log. */
#ifndef ALGORITHMS_WORKLOAD_CHECK_H
#define ALGORITHMS_WORKLOAD_CHECK_H

#include "algorithms/workload/player.h"

typedef struct delivery {
    hop_time arrived, received; /* HOP_UNKNOWN if it never was */
} delivery;

/* Collective. Rejects a wrong log. Gives each operation a delivery, which counts for the sends. */
hop_status log_check(hop_run *run, const schedule *work, const event_log *log,
                     delivery **deliveries);

#endif
