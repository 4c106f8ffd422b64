/* An exchange of outboxes begins with a slot for each peer. Its first word has the length of the
 * outbox and, in its high half, that of the sender's longest. The outbox's first words follow, and
 * most small steps need nothing more. Otherwise the receivers say whether they found memory for the
 * rest, and that follows in one call. */
#include "comm/exchange.h"

#include <limits.h>
#include <string.h>

#include <hopstep/bits.h>

#include "comm/channel.h"

enum { SLOT_HEADER = 1, COUNT_BITS = 32, MOST_ROOM = LONGEST_SLOT - SLOT_HEADER };

/* From so many words on, moving them takes longer than starting a nonblocking collective. */
enum { WORTH_OVERLAPPING = 1 << 12 };

void exchange_spans(exchange *x, size_t longest)
{
    if (x->most_links == 0)
        return;
    const unsigned weight = channel_timing_weight(x, longest <= LONGEST_SLOT);
    const double start = weight ? seconds_now() : 0;
    for (size_t done = 0; done < longest; done += INT_MAX)
        channel_move_spans(x, true);
    if (weight)
        channel_note_time(x, start, weight);
}

/* Returns the length of the longest outbox. */
static uint64_t measure_outboxes(exchange *x)
{
    uint64_t longest = 0;
    for (int peer = 0; peer < x->peer_count; peer++) {
        if (x->outbox[peer].count > INT_MAX) {
            hop_fail(x->ranks->scope, HOP_NO_RESOURCE,
                     "over 16 GiB go from one rank to another at once; use more ranks");
            x->outbox[peer].count = 0;
        }
        longest = hop_max(longest, x->outbox[peer].count);
    }
    x->longest_outbox = hop_max(x->longest_outbox, longest);
    return longest;
}

/* Puts the first `room` words of each outbox in its slot, and leaves the rest in `out`. */
static void fill_slots(const exchange *x, size_t room, uint64_t longest)
{
    for (int peer = 0; peer < x->peer_count; peer++) {
        hop_word *const slot = x->channel->sent.slots + (size_t)peer * (SLOT_HEADER + room);
        hop_vector *const outbox = &x->outbox[peer];
        slot[0] = longest << COUNT_BITS | outbox->count;
        if (outbox->count == 0)
            continue;
        memcpy(slot + SLOT_HEADER, outbox->items, hop_min(outbox->count, room) * sizeof *slot);
        if (outbox->count > room)
            x->out[peer] = (span){(hop_word *)outbox->items + room, outbox->count - room};
        outbox->count = 0;
    }
}

/* The reverse: starts what is received, and asks in `in` for the rest. Returns the length of the
 * peers' longest outbox. */
static uint64_t empty_slots(const exchange *x, size_t room)
{
    uint64_t longest = 0;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const slot =
            x->channel->received.slots + (size_t)peer * (SLOT_HEADER + room);
        const size_t count = slot[0] % hop_power_of_2(COUNT_BITS);
        longest = hop_max(longest, slot[0] >> COUNT_BITS);
        x->received[peer].count = 0;
        hop_word *const words =
            count > 0 ? hop_vector_extend(x->ranks->scope, &x->received[peer], count, sizeof *words)
                      : NULL;
        if (!words)
            continue;
        memcpy(words, slot + SLOT_HEADER, hop_min(count, room) * sizeof *words);
        if (count > room)
            x->in[peer] = (span){words + room, count - room};
    }
    return longest;
}

/* A rank that is out of memory asks for nothing, and so is sent nothing. */
static HOP_NEVER_INLINE void move_rest(exchange *x)
{
    const struct channel *const channel = x->channel;
    for (int peer = 0; peer < x->peer_count; peer++)
        channel->sent.slots[peer] = x->in[peer].count;
    channel_move_slots(x, 1);
    for (int peer = 0; peer < x->peer_count; peer++)
        x->out[peer].count = channel->received.slots[peer];
    x->under_way = channel->expected >= WORTH_OVERLAPPING;
    channel_move_spans(x, !x->under_way);
}

/* Every cache line of a slot adds to the latency, so it is as short as the outboxes of late. But
 * where ranks do not see each other's slots, only one that holds any outbox saves further calls. */
static size_t slot_room(const struct channel *channel, uint64_t bound)
{
    if (!channel->complete && bound <= MOST_ROOM)
        return bound;
    return hop_min(channel->expected, MOST_ROOM);
}

/* After the slots have moved. `mine` is the length of this rank's longest outbox. */
static HOP_NEVER_INLINE bool take_in(exchange *x, size_t room, uint64_t mine, uint64_t bound)
{
    const uint64_t theirs = empty_slots(x, room);
    if ((x->channel->complete ? hop_max(mine, theirs) : bound) > room)
        move_rest(x);
    return theirs > 0 || x->under_way;
}

static HOP_NEVER_INLINE bool begin_any(exchange *x, uint64_t bound)
{
    if (x->most_links == 0)
        return false;
    const unsigned weight = channel_timing_weight(x, x->channel->expected <= MOST_ROOM);
    const double start = weight ? seconds_now() : 0;
    const size_t room = slot_room(x->channel, bound);
    const uint64_t mine = measure_outboxes(x);
    fill_slots(x, room, mine);
    channel_move_slots(x, (int)(SLOT_HEADER + room));
    const bool any = take_in(x, room, mine, bound);
    if (weight)
        channel_note_time(x, start, weight);
    return any;
}

/* Most steps of a sparse run move nothing between ranks, and cost no more than the collective. */
bool exchange_begin(exchange *x, uint64_t bound)
{
    struct channel *const channel = x->channel;
    if (channel->untimed == 0 || !channel->complete || channel->expected > 0)
        return begin_any(x, bound);
    for (int peer = 0; peer < x->peer_count; peer++) {
        if (x->outbox[peer].count > 0)
            return begin_any(x, bound);
        channel->sent.slots[peer] = 0;
    }
    channel->untimed--;
    channel_move_slots(x, SLOT_HEADER);
    for (int peer = 0; peer < x->peer_count; peer++)
        if (channel->received.slots[peer] != 0)
            return take_in(x, 0, 0, bound);
    return false;
}

void exchange_finish(exchange *x)
{
    if (!x->under_way)
        return;
    const double start = seconds_now();
    channel_wait(x);
    channel_note_time(x, start, 1);
    x->under_way = false;
}

void exchange_expect(exchange *x, uint64_t longest)
{
    x->channel->expected = hop_max(longest, x->channel->expected / 2);
    x->longest_outbox = 0;
}

void exchange_free_buffers(exchange *x)
{
    for (int peer = 0; peer < x->peer_count; peer++) {
        hop_vector_free(x->ranks->scope, &x->outbox[peer]);
        hop_vector_free(x->ranks->scope, &x->received[peer]);
    }
}
