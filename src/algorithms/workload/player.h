/* Plays a schedule as a node program, and logs what happens. */
#ifndef ALGORITHMS_WORKLOAD_PLAYER_H
#define ALGORITHMS_WORKLOAD_PLAYER_H

#include "algorithms/workload/schedule.h"

enum { ENVELOPE_WORDS = 3 };

/* HOP_UNKNOWN until it happens. */
typedef struct interval {
    hop_time start, end;
} interval;

/* A message as its destination saw it. */
typedef struct arrival {
    hop_id source; /* the node */
    uint32_t from, to;
    uint32_t send;    /* among the source node's operations */
    uint32_t receive; /* the operation that took it, or NO_INDEX */
    uint64_t tag, bytes;
    hop_id node;
    hop_time time, received;
} arrival;

typedef struct event_log {
    interval *intervals; /* for each operation */
    hop_vector arrivals; /* of arrival */
    hop_time
        *waited; /* for each rank here: the steps in which it communicated and did not compute */
} event_log;

typedef struct player player;

/* What a process needs for them at most, with the schedule. */
enum { BYTES_PER_OPERATION = 200, BYTES_PER_RANK = 32, BYTES_PER_NODE = 16 };

hop_status player_open(hop_run *run, const schedule *work, event_log *log, player **made);

/* Collective. A deadlock names a rank and a line. */
hop_status player_play(hop_run *run, player *self);

#endif
