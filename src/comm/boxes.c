/* Exchanges whose lengths only the senders know. */
#include <string.h>

#include "base/bits.h"
#include "comm/channel.h"

/* A step begins with a slot for each peer, of a size that all ranks know. Its first word has the
 * number of words in the outbox and, in its high half, in the sender's longest. The outbox's
 * first words follow, and most small steps need nothing more. */
enum { SLOT_HEADER = 1, COUNT_BITS = 32 };
enum { WHOLE_SLOT = SHORT_MESSAGE, PARTIAL_SLOT = 63 }; /* words */

/* Every cache line of a slot adds to the latency. Where all ranks see all slots, these are made
 * as short as the steps of late allow. */
enum { SLOT_MEMORY = 64 };

static NEVER_INLINE void move_slots_point_to_point(const exchange *x, const hop_word *slots,
                                                   int slot)
{
    const struct channel *const channel = x->channel;
    for (int peer = 0; peer < x->peer_count; peer++) {
        channel->sent.counts[peer] = channel->received.counts[peer] = slot;
        channel->sent.offsets[peer] = channel->received.offsets[peer] = peer * slot;
    }
    channel_move_point_to_point(x, slots, channel->received.staging);
}

static ALWAYS_INLINE void move_slots(const exchange *x, const hop_word *slots, int slot)
{
    const struct channel *const channel = x->channel;
    if (channel->how == TRANSPORT_NEIGHBOR)
        MPI_Neighbor_alltoall(slots, slot, MPI_UINT64_T, channel->received.staging, slot,
                              MPI_UINT64_T, channel->graph);
    else
        move_slots_point_to_point(x, slots, slot);
}

/* Puts the first `room` words of each outbox in its slot, and leaves the rest in `out`. Returns
 * the length of the longest outbox. */
static uint64_t fill_slots(const exchange *x, size_t room)
{
    uint64_t longest = 0;
    for (int peer = 0; peer < x->peer_count; peer++) {
        if (x->outbox[peer].count >> COUNT_BITS) {
            hop_fail(x->ranks->scope, HOP_NO_RESOURCE,
                     "over 32 GiB go from one rank to another in one step; use more ranks");
            x->outbox[peer].count = 0;
        }
        longest = max_u64(longest, x->outbox[peer].count);
    }
    for (int peer = 0; peer < x->peer_count; peer++) {
        hop_word *const slot = x->channel->sent.staging + (size_t)peer * (SLOT_HEADER + room);
        vector *const box = &x->outbox[peer];
        slot[0] = longest << COUNT_BITS | box->count;
        if (box->count > 0)
            memcpy(slot + SLOT_HEADER, box->items, min_u64(box->count, room) * sizeof(hop_word));
        if (box->count > room)
            x->out[peer] = (span){(hop_word *)box->items + room, box->count - room};
        box->count = 0;
    }
    return longest;
}

/* The reverse: starts each inbox, and asks in `in` for the rest. */
static uint64_t empty_slots(const exchange *x, size_t room)
{
    uint64_t longest = 0;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const slot =
            x->channel->received.staging + (size_t)peer * (SLOT_HEADER + room);
        const size_t count = slot[0] % power_of_2(COUNT_BITS);
        longest = max_u64(longest, slot[0] >> COUNT_BITS);
        x->inbox[peer].count = 0;
        if (count == 0)
            continue;
        hop_word *const words =
            vector_extend(x->ranks->scope, &x->inbox[peer], count, sizeof *words);
        if (words)
            memcpy(words, slot + SLOT_HEADER, min_u64(count, room) * sizeof *words);
        if (count > room)
            x->in[peer] = (span){words ? words + room : NULL, count - room};
    }
    return longest;
}

/* All ranks must make as many calls for what did not fit the slots. */
static uint64_t agree_on_longest(const exchange *x, uint64_t seen, uint64_t bound)
{
    if (x->channel->complete)
        return seen;
    if (bound <= x->channel->chunk)
        return bound;
    int64_t longest = (int64_t)seen;
    MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT64_T, MPI_MAX, x->channel->graph);
    return (uint64_t)longest;
}

static size_t slot_room(const struct channel *channel, uint64_t bound)
{
    if (!channel->complete)
        return bound <= WHOLE_SLOT ? bound : PARTIAL_SLOT;
    return min_u64(channel->recent_longest, WHOLE_SLOT);
}

static void remember_longest(struct channel *channel, uint64_t longest)
{
    if (longest >= channel->recent_longest || ++channel->steps_since == SLOT_MEMORY) {
        channel->recent_longest = longest;
        channel->steps_since = 0;
    }
}

static NEVER_INLINE void finish_boxes(const exchange *x, size_t room, uint64_t mine, uint64_t bound)
{
    const uint64_t seen = max_u64(mine, empty_slots(x, room));
    remember_longest(x->channel, seen);
    const uint64_t longest = bound > room ? agree_on_longest(x, seen, bound) : 0;
    if (longest > room)
        channel_move_spans(x, longest - room);
}

static NEVER_INLINE void exchange_any_boxes(exchange *x, uint64_t bound)
{
    if (x->most_links == 0)
        return;
    const size_t room = slot_room(x->channel, bound);
    const uint64_t likely_longest = x->channel->complete ? x->channel->recent_longest : bound;
    const unsigned weight = channel_timing_weight(x, likely_longest <= SHORT_MESSAGE);
    const double start = weight ? seconds_now() : 0;
    const uint64_t mine = fill_slots(x, room);
    move_slots(x, x->channel->sent.staging, (int)(SLOT_HEADER + room));
    finish_boxes(x, room, mine, bound);
    if (weight)
        channel_note_time(x, start, weight);
}

/* Whether this rank's slots are bare headers, all zero, in an exchange that is not timed. */
static bool has_nothing_to_say(const exchange *x)
{
    if (x->untimed == 0 || !x->channel->complete || x->channel->recent_longest > 0)
        return false;
    for (int peer = 0; peer < x->peer_count; peer++)
        if (x->outbox[peer].count > 0)
            return false;
    return true;
}

/* Most steps of a sparse run move nothing between ranks, and cost no more than the collective. */
bool exchange_boxes(exchange *x, uint64_t bound)
{
    if (!has_nothing_to_say(x)) {
        exchange_any_boxes(x, bound);
        return true;
    }
    x->untimed--;
    move_slots(x, x->channel->zeros, SLOT_HEADER);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (x->channel->received.staging[peer] != 0) {
            finish_boxes(x, 0, 0, bound);
            return true;
        }
    return false;
}

void exchange_free_boxes(exchange *x)
{
    for (int peer = 0; peer < x->peer_count; peer++) {
        vector_free(x->ranks->scope, &x->outbox[peer]);
        vector_free(x->ranks->scope, &x->inbox[peer]);
    }
}
