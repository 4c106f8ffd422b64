/* When each rank computed, and when it exchanged, during the `run` stage. */
#ifndef RUN_TIMELINE_H
#define RUN_TIMELINE_H

#include "engine/network.h"

enum { TIMELINE_MOST_EXCHANGES = 1 << 20 }; /* of all ranks together */

typedef struct timeline_span {
    int rank;
    bool exchanging;   /* otherwise computing */
    double start, end; /* seconds since the ranks began together */
} timeline_span;

/* The driver calls these around the `run` stage. The second is collective: it leaves all ranks'
 * spans on rank 0, by rank and time, and fails past the limit. */
hop_status timeline_begin(network *net);
hop_status timeline_end(network *net, timeline_span **spans, size_t *count);

#endif
