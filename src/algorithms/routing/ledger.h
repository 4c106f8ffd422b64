/* The check of `route` and `traffic`: what was sent, against what came out of the network. */
#ifndef ALGORITHMS_ROUTING_LEDGER_H
#define ALGORITHMS_ROUTING_LEDGER_H

#include "engine/routed.h"
#include "graph/search.h"

/* A multiset of pairs of a node and a word, as its size and the sum of their hashes. */
typedef struct packet_set {
    uint64_t count, sum;
} packet_set;

typedef struct ledger {
    packet_set deliverable, cut_off; /* sent, by destination */
    packet_set delivered;            /* by the node that each reached */
    packet_set given_up;             /* by destination */
    uint64_t to_failed_nodes;        /* these never start */
    const uint32_t *component;       /* of each node; NULL in a family that is always connected */
} ledger;

/* For the stages of these names. Not collective. */
void ledger_plan(hop_run *run);
hop_status ledger_setup(hop_run *run, ledger *self);

static inline bool ledger_can_deliver(const ledger *self, const hop_parcel *parcel)
{
    return !self->component || self->component[parcel->from] == self->component[parcel->to];
}

/* `parcel->to` is HOP_NO_NODE for a failed node. */
void ledger_sent(ledger *self, const hop_parcel *parcel);

/* Also adds a delivered packet to the run's digest. */
void ledger_ended(hop_run *run, ledger *self, const journey_end *end);

/* Collective. Sums the ranks' ledgers and rejects the run unless each packet that a path allows
 * arrived once, intact, at its node. With `may_drop`, a packet may also have been given up. Writes
 * `delivered` and `undeliverable` to the result, and warns of the latter. */
hop_status ledger_close(hop_run *run, ledger *self, bool may_drop);

/* After that: the packets that were given up although a path led to their destinations. */
static inline uint64_t ledger_dropped(const ledger *self)
{
    return self->given_up.count - self->cut_off.count;
}

#endif
