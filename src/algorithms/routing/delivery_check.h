/* The check of `route` and `traffic`: what was sent, against what came out of the network. */
#ifndef ALGORITHMS_ROUTING_DELIVERY_CHECK_H
#define ALGORITHMS_ROUTING_DELIVERY_CHECK_H

#include <hopstep/routed.h>

/* A multiset of pairs of a node and a word, as its size and the sum of their hashes. */
typedef struct packet_set {
    uint64_t count, sum;
} packet_set;

/* All but the last are sums, to which each rank adds its part. */
typedef struct delivery_check {
    packet_set deliverable, cut_off; /* sent, by destination */
    packet_set delivered;            /* by the node that each reached */
    packet_set given_up;             /* by destination */
    uint64_t dropped;                /* of those, at full queues */
    uint64_t to_failed_nodes;        /* these never start */
    uint32_t *component;             /* of each node; NULL in a family that is always connected */
} delivery_check;

/* For the stages of these names. Not collective. */
void delivery_check_plan(hop_run *run);
hop_status delivery_check_setup(hop_run *run, delivery_check *self);

static inline bool delivery_check_reaches(const delivery_check *self, const hop_parcel *parcel)
{
    return !self->component || self->component[parcel->from] == self->component[parcel->to];
}

/* `parcel->to` is HOP_NO_NODE for a failed node. */
void delivery_check_sent(delivery_check *self, const hop_parcel *parcel);

/* Also adds a delivered packet to the run's digest. */
void delivery_check_ended(hop_run *run, delivery_check *self, const hop_outcome *end);

/* Collective. Sums the ranks' checks and rejects the run unless each packet that a path allows
 * arrived once, intact, at its node, or was dropped at a full queue. Writes
 * `delivered` and `undeliverable` to the result, and warns of the latter. */
hop_status delivery_check_close(hop_run *run, delivery_check *self);

#endif
