/* Arrays spread over the ranks. What concerns another rank's share goes there in batches. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>
#include <hopstep/share.h>

#include "engine/run.h"

enum { BATCH_ITEMS = 1 << 16 };

/* The items that wait to leave this rank. */
typedef struct batch {
    const comm *ranks;
    uint64_t width; /* of a whole share */
    size_t item_size, count, capacity;
    char *items; /* and room for one more */
    int *owners;
    uint32_t *table; /* by a hash of the index: an item's number + 1 */
} batch;

/* An index on its way to its owner, and then the word on its way back. */
typedef struct query {
    hop_word word;
    size_t number; /* in the asker's batch */
} query;

hop_share hop_share_of(const hop_run *run, uint64_t total)
{
    const uint64_t width = hop_ceil_div(total, hop_run_rank_count(run));
    const uint64_t first = hop_min(width * hop_run_rank(run), total);
    return (hop_share){total, first, hop_min(width, total - first), NULL};
}

static hop_status batch_open(hop_run *run, const hop_share *share, size_t count, size_t item_size,
                             batch *self)
{
    *self = (batch){.width = hop_ceil_div(share->total, hop_run_rank_count(run)),
                    .item_size = item_size,
                    .capacity = hop_min(count, share->count < share->total ? BATCH_ITEMS : 1)};
    HOP_TRY(run_ranks(run, &self->ranks));
    hop_scope *const scope = self->ranks->scope;
    self->items = hop_alloc(scope, self->capacity + 1, item_size);
    self->owners = hop_alloc(scope, self->capacity, sizeof *self->owners);
    self->table = hop_alloc(scope, 2 * self->capacity, sizeof *self->table);
    return hop_scope_status(scope);
}

static void *batch_item(const batch *self, size_t number)
{
    return self->items + number * self->item_size;
}

static uint64_t batch_index(const batch *self, size_t number)
{
    uint64_t index;
    memcpy(&index, batch_item(self, number), sizeof index);
    return index;
}

/* Takes in the item that lies behind the last, unless it `merges` and its index is there already.
 * Returns the number of the item that stands for it. */
static size_t batch_add(batch *self, bool merges)
{
    const uint64_t index = batch_index(self, self->count);
    if (merges) {
        const size_t slots = 2 * self->capacity;
        size_t slot = (index * UINT64_C(0x9e3779b97f4a7c15) >> 32) * slots >> 32;
        for (; self->table[slot]; slot = slot + 1 == slots ? 0 : slot + 1)
            if (batch_index(self, self->table[slot] - 1) == index)
                return self->table[slot] - 1;
        self->table[slot] = (uint32_t)self->count + 1;
    }
    self->owners[self->count] = (int)(index / self->width);
    return self->count++;
}

/* Empties all ranks' batches. If they were all empty already, the work `is_over`. */
static hop_status batch_deal(batch *self, lot_taker taker, bool *is_over)
{
    uint64_t largest = self->count;
    HOP_TRY(comm_reduce(self->ranks, HOP_MAX, &largest, 1));
    *is_over = largest == 0;
    if (*is_over) {
        HOP_FREE_ALL(self->ranks->scope, self->items, self->owners, self->table);
        return HOP_OK;
    }
    HOP_TRY(comm_deal_in_turn(self->ranks, self->items, self->owners, self->count, self->item_size,
                              taker));
    memset(self->table, 0, 2 * self->capacity * sizeof *self->table);
    self->count = 0;
    return HOP_OK;
}

static void answer(void *user, void *items, size_t count)
{
    const hop_share *const share = user;
    for (query *asked = items; asked < (query *)items + count; asked++)
        asked->word = share->words[asked->word - share->first];
}

hop_status hop_share_fetch(hop_run *run, const hop_share *share, hop_word *indices, size_t count)
{
    batch own;
    HOP_TRY(batch_open(run, share, count, sizeof(query), &own));
    hop_word **const waiting = hop_alloc(own.ranks->scope, own.capacity, sizeof *waiting);
    query *const answers = hop_alloc(own.ranks->scope, own.capacity, sizeof *answers);
    if (!waiting || !answers)
        return HOP_NO_RESOURCE;
    hop_word *next = indices;
    for (bool is_over = false; !is_over;) {
        size_t waits = 0;
        for (; next < indices + count && waits < own.capacity; next++) {
            if (*next - share->first < share->count) {
                *next = share->words[*next - share->first];
            } else if (*next >= share->total) {
                *next = 0;
            } else {
                *(query *)batch_item(&own, own.count) = (query){*next, own.count};
                *next = batch_add(&own, true);
                waiting[waits++] = next;
            }
        }
        const size_t asked = own.count;
        HOP_TRY(batch_deal(&own, (lot_taker){(void *)share, answer, answers}, &is_over));
        for (size_t i = 0; i < asked; i++)
            *(query *)batch_item(&own, answers[i].number) = answers[i];
        for (size_t i = 0; i < waits; i++)
            *waiting[i] = ((const query *)batch_item(&own, *waiting[i]))->word;
    }
    HOP_FREE_ALL(own.ranks->scope, (void *)waiting, answers);
    return HOP_OK;
}

static hop_status take_update(batch *own, const hop_share *share, const hop_updates *updates)
{
    const void *const item = batch_item(own, own->count);
    const uint64_t index = batch_index(own, own->count);
    if (index >= share->total)
        return hop_fail(own->ranks->scope, HOP_FAILED,
                        "hop_share_update gets the index %" PRIu64 " of an array of %" PRIu64,
                        index, share->total);
    if (index - share->first < share->count) {
        updates->apply(updates->user, item);
        return HOP_OK;
    }
    void *const kept = batch_item(own, batch_add(own, updates->merge != NULL));
    if (updates->merge && kept != item)
        updates->merge(updates->user, kept, item);
    return HOP_OK;
}

static void apply_lot(void *user, void *items, size_t count)
{
    const hop_updates *const updates = user;
    for (size_t i = 0; i < count; i++)
        updates->apply(updates->user, (const char *)items + i * updates->item_size);
}

hop_status hop_share_update(hop_run *run, const hop_share *share, const hop_updates *updates)
{
    if (!updates->make || !updates->apply || updates->item_size < sizeof(uint64_t))
        return hop_fail(hop_run_scope(run), HOP_FAILED,
                        "hop_share_update needs `make`, `apply`, and items that hold an index");
    batch own;
    HOP_TRY(batch_open(run, share, updates->count, updates->item_size, &own));
    size_t next = 0;
    for (bool is_over = false; !is_over;) {
        for (; next < updates->count && own.count < own.capacity; next++)
            if (updates->make(updates->user, next, batch_item(&own, own.count)))
                HOP_TRY(take_update(&own, share, updates));
        HOP_TRY(batch_deal(&own, (lot_taker){(void *)updates, apply_lot, NULL}, &is_over));
    }
    return HOP_OK;
}
