/* What a link is: how long a packet takes on it, and what a crossing counts for. */
#ifndef ENGINE_LINK_H
#define ENGINE_LINK_H

#include <hopstep/bits.h>

#include "engine/clock.h"
#include "topology/timing.h"

/* The variants of the model; zeroed, it is the plain one. */
typedef struct model {
    link_timing timing;
    bool one_port, wire_delay;
    hop_time jitter;
} model;

hop_status model_choose(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        model *variants);

bool model_is_plain(const model *variants);

/* Whether every packet arrives in the step after it has entered its link. */
bool model_has_unit_delays(const model *variants);

/* For network_open: numbers this rank's links, and makes their state. The first is its size on all
 * ranks. */
double links_bytes(const struct network *net);
hop_status links_open(struct network *net);

/* The least delay of a link from this rank to another, or less; it may be HOP_UNKNOWN if there is
 * none. */
hop_time links_least_cut_delay(const struct network *net);

/* A packet of so many words enters, in this step, the link at a port of this rank's node `index`.
 * Counts the crossing, and returns the step of the arrival. */
hop_time link_enter(struct network *net, size_t index, hop_id node, hop_port port, uint64_t words);

/* Whether it does not matter which link a packet enters. Then all arrive in the next step, and
 * links_count may stand for link_enter. */
bool links_are_alike(const struct network *net);

/* So many packets, each of so many words, enter links in this step. */
static inline void links_count(tally *counted, uint64_t packets, uint64_t words)
{
    counted->packets += packets;
    counted->words += packets * words;
    if (words > counted->step[LARGEST_PACKET] && packets > 0)
        counted->step[LARGEST_PACKET] = words;
}

#endif
