/* What a link is: how long a packet takes on it, and what a crossing counts for. */
#ifndef ENGINE_LINK_H
#define ENGINE_LINK_H

#include <hopstep/bits.h>

#include "engine/faults.h"

/* In bytes, so that the counts of words do not overflow. */
#define LONGEST_MESSAGE (UINT64_C(1) << 40)

/* The variants of the model; zeroed, it is the plain one. */
typedef struct model {
    link_timing timing;
    bool one_port;
    bool cut_through; /* only where links have a bandwidth */
    hop_time overhead, jitter;
    fault_model faults;
} model;

hop_status model_choose(hop_scope *scope, const hop_options *options, const hop_topology *topology,
                        model *variants);

bool model_is_plain(const model *variants);

/* Whether every packet arrives in the step after it was sent, if its link is free, and
 * nothing else can happen to it. */
bool model_has_unit_delays(const model *variants);

/* For network_open: numbers this rank's links, and makes their state. The first is its size on all
 * ranks. */
double links_bytes(const struct network *net);
hop_status links_open(struct network *net);

/* The least delay of a link from this rank to another, or less; it may be HOP_UNKNOWN if there is
 * none. */
hop_time links_least_cut_delay(const struct network *net);

/* A packet's way over a link; see crossing.h. */
typedef struct passage {
    hop_time head, tail; /* the steps in which they reach the next node */
    hop_time free_at;    /* from which the next packet may enter */
    hop_time copy_lag;   /* of a duplicate */
    fault_kind fate;     /* FAULT_KINDS for none; the `tail` of one that is lost is when it is */
    bool overtakes;
} passage;

/* Whether it does not matter which link a packet enters. Then all arrive in the next step, and
 * links_count may stand for link_count. */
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
