/* Nodes and links that fail during a run: the items of --fail-nodes and --fail-links that have a
 * time, as in 5@10 and 3:7@100-200. Every rank has them all. */
#ifndef TOPOLOGY_OUTAGES_H
#define TOPOLOGY_OUTAGES_H

#include "topology/timing.h"

/* The part is down in the steps from `from` to `until` - 1. */
typedef struct outage {
    hop_id one, other;    /* a link's ends, the lower first; or a node and HOP_NO_NODE */
    hop_time from, until; /* the second is HOP_UNKNOWN without a repair */
} outage;

/* Zeroed, there are none. */
typedef struct outages {
    const outage *items; /* by part, and then by time */
    size_t count;
    const hop_time *changes; /* the steps of failures and repairs, ascending */
    size_t change_count;
} outages;

/* Parts either option's text, which may be NULL, into the list of the items without a time and that
 * of the others. An empty list is NULL. */
typedef struct fault_lists {
    const char *untimed, *timed;
    bool has_random;
} fault_lists;

fault_lists fault_lists_of(hop_scope *scope, const hop_topology *topology, const char *text);

/* The topology already lacks the parts that have no time. */
hop_status outages_read(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        link_timing *timing, outages *self);

/* The first step from `time` on in which a link is down, and the first in which it is up;
 * HOP_UNKNOWN for never. A link is also down while one of its ends is. If `other` is HOP_NO_NODE,
 * the answer is for the node. */
hop_time outages_next_down(const outages *self, hop_id one, hop_id other, hop_time time);
hop_time outages_next_up(const outages *self, hop_id one, hop_id other, hop_time time);

static inline bool outages_is_down(const outages *self, hop_id one, hop_id other, hop_time time)
{
    return self->count > 0 && outages_next_down(self, one, other, time) == time;
}

/* The first step after `time` in which anything fails or is repaired, or HOP_UNKNOWN. */
hop_time outages_next_change(const outages *self, hop_time time);

/* The topology, with the same ids, less the links that are down; itself if none is. */
hop_status outages_leave(hop_scope *scope, const outages *self, const hop_topology *topology,
                         hop_time time, const hop_topology **left);

#endif
