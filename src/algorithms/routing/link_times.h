/* What the links of a run make of a packet of one length, for bounds and estimates. */
#ifndef ALGORITHMS_ROUTING_LINK_TIMES_H
#define ALGORITHMS_ROUTING_LINK_TIMES_H

#include <hopstep/node.h>

/* A link's delay, and the steps for which the packet occupies it. */
typedef struct link_time {
    hop_time delay, occupancy;
} link_time;

typedef struct link_times {
    const hop_run *run;
    hop_model model;
    uint64_t bytes;
    link_time least, most;   /* each field by itself, over all links */
    hop_time slowest_source; /* the most of link_times_at over the terminals */
} link_times;

/* Collective, for `setup`. `bytes` is 0 for one word. */
hop_status link_times_survey(hop_run *run, uint64_t bytes, link_times *self);

/* The occupancy of a node's fastest link. */
hop_time link_times_at(const link_times *self, hop_id node);

/* The longest that a packet keeps a link or a source from the next. */
hop_time link_times_service(const link_times *self);

/* The latency of a packet that is alone on so many links of this kind, without jitter and
 * without waits for credits. The second is for the slowest links, and includes those waits. */
hop_time link_times_alone(const link_times *self, link_time link, uint64_t hops);
hop_time link_times_slowest(const link_times *self, uint64_t hops);

#endif
