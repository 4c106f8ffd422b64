#include "engine/calendar.h"

static bool happens_before(const bucket *one, const bucket *other)
{
    return one->time != other->time ? one->time < other->time : one->order < other->order;
}

static event *event_at(const calendar *self, uint32_t id)
{
    return (event *)self->events.items + (id - 1);
}

static uint32_t take_event(hop_scope *scope, calendar *self)
{
    const uint32_t id = self->first_free;
    if (id) {
        self->first_free = event_at(self, id)->next;
        return id;
    }
    if (self->events.count == UINT32_MAX) {
        hop_fail(scope, HOP_NO_RESOURCE, "2^32 timers are set on one rank; use more ranks");
        return 0;
    }
    const bool grown = hop_vector_extend(scope, &self->events, 1, sizeof(event));
    return grown ? (uint32_t)self->events.count : 0;
}

static void add_bucket(hop_scope *scope, calendar *self, hop_time time, uint32_t first)
{
    if (!hop_vector_extend(scope, &self->buckets, 1, sizeof(bucket)))
        return;
    bucket *const heap = self->buckets.items;
    const bucket added = {time, self->added++, first};
    size_t at = self->buckets.count - 1;
    for (; at > 0 && happens_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static void drop_bucket(calendar *self)
{
    bucket *const heap = self->buckets.items;
    const size_t count = --self->buckets.count;
    const bucket moved = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && happens_before(&heap[child + 1], &heap[child]);
        if (!happens_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

void calendar_add(hop_scope *scope, calendar *self, event entry)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *const last = &self->lasts[entry.time * golden_ratio >> (64 - OPEN_BUCKET_BITS)];
    const bool joins = *last && event_at(self, *last)->time == entry.time;
    const uint32_t id = take_event(scope, self);
    if (!id)
        return;
    entry.next = 0;
    *event_at(self, id) = entry;
    if (joins)
        event_at(self, *last)->next = id;
    else
        add_bucket(scope, self, entry.time, id);
    *last = id;
}

event calendar_pop(calendar *self)
{
    bucket *const earliest = self->buckets.items;
    const uint32_t id = earliest->first;
    const event first = *event_at(self, id);
    *event_at(self, id) = (event){.time = HOP_UNKNOWN, .next = self->first_free};
    self->first_free = id;
    earliest->first = first.next;
    if (first.next)
        __builtin_prefetch(event_at(self, first.next));
    else
        drop_bucket(self);
    return first;
}

uint64_t calendar_lowest_index(const calendar *self)
{
    const event *const events = self->events.items;
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->events.count; i++)
        if (events[i].time != HOP_UNKNOWN && events[i].index < lowest)
            lowest = events[i].index;
    return lowest;
}

void calendar_free(hop_scope *scope, calendar *self)
{
    hop_vector_free(scope, &self->events);
    hop_vector_free(scope, &self->buckets);
}
