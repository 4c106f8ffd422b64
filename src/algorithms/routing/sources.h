/* The packets of steady traffic: when each node sends, and to whom.
 *
 * A step has some slots, and in each a node sends with the same chance. A packet's word is its slot
 * times N plus its source. */
#ifndef ALGORITHMS_ROUTING_SOURCES_H
#define ALGORITHMS_ROUTING_SOURCES_H

#include "algorithms/routing/demand.h"
#include "algorithms/routing/link_times.h"
#include "algorithms/routing/rates.h"

enum { MOST_LOAD = 64 }; /* of one source */

typedef struct sender {
    hop_id source;         /* as the pattern numbers it; HOP_NO_NODE if it sends nothing */
    double log_of_silence; /* of the chance that it does not send in a slot */
    uint64_t serial;       /* of the packet after `next` */
    uint64_t slot;         /* the first in which that one may be sent */
    hop_parcel next;
} sender;

typedef struct sources {
    hop_run *run;
    hop_id nodes;
    demand wanted;
    const char *input; /* in place of that, or NULL */
    rates given;
    link_times links;
    hop_stream gaps, destinations;
    sender *senders; /* for each of this rank's nodes */

    /* Of the present phase. */
    double load;
    hop_time start;
    uint64_t slots_per_step, slots;
    hop_word first_word;
} sources;

/* For the stages of these names. */
hop_status sources_plan(hop_run *run, endpoints ends, sources *self);
hop_status sources_setup(sources *self, const endpoints *ends, uint64_t bytes);

/* The highest load at which no source passes MOST_LOAD. */
double sources_most_load(const sources *self);

/* Begins a phase of so many steps, with words that no earlier one had. The load is the mean share
 * of their links that the sources fill. */
hop_status sources_start(sources *self, double load, hop_time steps);

/* One of this rank's nodes, as it is at that start. */
sender sources_sender(const sources *self, size_t index);

/* Draws its `next` packet, if it has one. That is for HOP_NO_NODE if its destination has failed. */
bool sources_draw(const sources *self, size_t index, sender *node);

/* The least word of the packets that are born so many steps after the start, and the reverse. */
static inline hop_word sources_word(const sources *self, hop_time age)
{
    return self->first_word + age * self->slots_per_step * self->nodes;
}

static inline hop_time sources_birth(const sources *self, hop_word word)
{
    return self->start + (word - self->first_word) / (self->nodes * self->slots_per_step);
}

#endif
