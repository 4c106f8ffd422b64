/* Arrays of which each rank holds one range, its share: for a set-up or a check that no rank could
 * hold whole. They have nothing to do with the nodes or the network. */
#ifndef HOPSTEP_SHARE_H
#define HOPSTEP_SHARE_H

#include <hopstep/algorithm.h>

/* The indices first..first+count-1 of 0..total-1. The shares ascend with the ranks, and the last
 * may be empty. */
typedef struct hop_share {
    uint64_t total, first, count;
    hop_word *words; /* one for each of those indices */
} hop_share;

/* Not collective. This rank's share, without words. */
HOP_API hop_share hop_share_of(const hop_run *run, uint64_t total);

/* The rest is collective, fails in the `run` stage, and takes a few MB whatever the counts. */

/* Replaces each index by the array's word there, or by 0 if it is past the end. */
HOP_API hop_status hop_share_fetch(hop_run *run, const hop_share *share, hop_word *indices,
                                   size_t count);

/* Items that each begin with an index, as a uint64_t. */
typedef struct hop_updates {
    size_t count; /* of this rank's items */
    size_t item_size;
    void *user;
    /* Called in ascending order. False leaves the item out. */
    bool (*make)(void *user, size_t number, void *item);
    /* Called on the rank that has the index, in any order, and between the calls of `make`. */
    void (*apply)(void *user, const void *item);
    /* Optional. Makes one item of two with the same index, so that its rank is not flooded. */
    void (*merge)(void *user, void *into, const void *item);
} hop_updates;

/* Takes each item to its index, which must be below the share's total. */
HOP_API hop_status hop_share_update(hop_run *run, const hop_share *share,
                                    const hop_updates *updates);

#endif
