#include "engine/nodes/channels.h"

#include <string.h>

typedef struct channel_slot {
    uint64_t key[3];
    uint64_t value; /* 0 if the slot is empty */
} slot;

static slot slot_for(channel at, channel_field field, uint64_t sequence, uint64_t value)
{
    return (slot){{(uint64_t)at.index << 32 | (2 * field + at.is_link), at.peer, sequence}, value};
}

static size_t home_of(const channels *self, const slot *entry)
{
    return hop_hash(hop_hash(entry->key[0], entry->key[1]), entry->key[2]) & (self->size - 1);
}

/* The slot with that key, or the empty one that it would take. */
static slot *find(const channels *self, const slot *wanted)
{
    size_t at = home_of(self, wanted);
    while (self->slots[at].value &&
           memcmp(self->slots[at].key, wanted->key, sizeof wanted->key) != 0)
        at = (at + 1) & (self->size - 1);
    return &self->slots[at];
}

static bool grow(channels *self)
{
    channels larger = {self->scope, .size = self->size ? 2 * self->size : 64, .count = self->count};
    if (!(larger.slots = hop_alloc(self->scope, larger.size, sizeof(slot))))
        return false;
    for (size_t i = 0; i < self->size; i++)
        if (self->slots[i].value)
            *find(&larger, &self->slots[i]) = self->slots[i];
    hop_free(self->scope, self->slots);
    *self = larger;
    return true;
}

/* Entries that were pushed past a slot move up when it is emptied. */
static void close_gap(channels *self, size_t gap)
{
    const size_t mask = self->size - 1;
    for (size_t at = (gap + 1) & mask; self->slots[at].value; at = (at + 1) & mask)
        if (((at - home_of(self, &self->slots[at])) & mask) >= ((at - gap) & mask)) {
            self->slots[gap] = self->slots[at];
            self->slots[at].value = 0;
            gap = at;
        }
}

uint64_t channels_get(const channels *self, channel at, channel_field field, uint64_t sequence)
{
    const slot wanted = slot_for(at, field, sequence, 0);
    return self->size > 0 ? find(self, &wanted)->value : 0;
}

void channels_set(channels *self, channel at, channel_field field, uint64_t sequence,
                  uint64_t value)
{
    if (2 * self->count >= self->size && (value > 0 || self->size == 0) && !grow(self))
        return;
    const slot entry = slot_for(at, field, sequence, value);
    slot *const place = find(self, &entry);
    const bool was_taken = place->value > 0;
    *place = entry;
    self->count += (size_t)((value > 0) - was_taken);
    if (was_taken && value == 0)
        close_gap(self, (size_t)(place - self->slots));
}
