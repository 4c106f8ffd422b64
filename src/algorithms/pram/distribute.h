/* What `distribute` shares with its timed schedule. */
#ifndef ALGORITHMS_PRAM_DISTRIBUTE_H
#define ALGORITHMS_PRAM_DISTRIBUTE_H

#include <hopstep/node.h>

#include "algorithms/pram/scan.h"

/* Terminal v is tier v / columns of column v mod columns. */
typedef struct tiering {
    unsigned dimension;
    hop_id columns;
    size_t count;
    hop_time start; /* of the timed schedule */
} tiering;

/* A node's state. A key is a leader's number among the terminals + 1. */
typedef struct follower {
    keyed held;   /* a leader's own value; in the end, the answer */
    bool waits;   /* for a time of the schedule */
    keyed best[]; /* while it acts for a column: the last leader since each tier's predecessor */
} follower;

enum { MESSAGE_COLLECT, MESSAGE_CARRY, MESSAGE_OFFER, MESSAGE_ANSWER };

static inline size_t follower_size(const tiering *tiers)
{
    return sizeof(follower) + tiers->count * sizeof(keyed);
}

/* Notes a leader, or none, for the first of a column's tiers that does not come before it. */
void follower_offer(const tiering *tiers, hop_id column, follower *self, keyed item);

/* The timed schedule takes each column's `best` from this node to the column's home. */
hop_id timed_first_node(const tiering *tiers, hop_id column);

/* The callbacks and sizes of that schedule. Its `user` must begin with the tiering. */
hop_program timed_program(const tiering *tiers);

#endif
