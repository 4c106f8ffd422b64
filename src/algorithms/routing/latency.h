/* The distribution of packets' latencies. */
#ifndef ALGORITHMS_ROUTING_LATENCY_H
#define ALGORITHMS_ROUTING_LATENCY_H

#include <hopstep/algorithm.h>
#include <hopstep/vector.h>

/* This rank's part. */
typedef struct latencies {
    hop_scope *scope;
    uint64_t count, sum, max;
    uint64_t *short_counts; /* for each of the short latencies, which are the usual ones */
    hop_vector long_ones;   /* of hop_time */
} latencies;

hop_status latencies_open(hop_scope *scope, latencies *self);

/* A lack of memory fails the scope. */
void latencies_add(latencies *self, hop_time latency);

/* Collective. Makes `max` that of all ranks, and writes `result.latency`, whose fields are null if
 * there were no packets. */
hop_status latencies_report(hop_run *run, latencies *self);

#endif
