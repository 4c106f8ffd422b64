/* The distribution of packets' latencies. */
#ifndef ALGORITHMS_ROUTING_LATENCY_H
#define ALGORITHMS_ROUTING_LATENCY_H

#include <hopstep/routed.h>
#include <hopstep/vector.h>

/* This rank's part. */
typedef struct latencies {
    hop_scope *scope;
    uint64_t count, sum, max;
    hop_time overhead; /* of one packet */
    uint64_t overhead_sum;
    hop_transit transit;    /* for the engine to fill */
    uint64_t *short_counts; /* for each of the short latencies, which are the usual ones */
    hop_vector long_ones;   /* of hop_time */
} latencies;

/* For the packets with these words. With none, as from 1 to 0, the mean has no parts. */
hop_status latencies_open(hop_run *run, hop_word first, hop_word last, latencies *self);

/* A lack of memory fails the scope. */
void latencies_add(latencies *self, hop_time latency);

/* Collective. Makes `max` that of all ranks, and writes `result.latency`, whose fields are null if
 * there were no packets. The four parts of the mean are null too, unless the transit is that of
 * exactly the packets that were added. */
hop_status latencies_report(hop_run *run, latencies *self, bool transit_is_exact);

#endif
