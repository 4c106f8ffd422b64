/* The ping-pong that `bench link` times, along one edge or between all pairs of hosts. */
#ifndef MEASURE_PING_PONG_H
#define MEASURE_PING_PONG_H

#include "measure/messages.h"
#include "measure/session.h"

#define PING_PONG_CALLS "MPI_Send and MPI_Recv"

typedef struct rank_pair {
    int ends[2]; /* the first serves, and the second has the samples */
} rank_pair;

/* Not collective. Adds this rank's part, if it has any, to the list, which is yet to be allocated.
 * A sample is half a round trip. */
timed_operation ping_pong_between(message_list *list, rank_pair pair, uint64_t bytes);

#endif
