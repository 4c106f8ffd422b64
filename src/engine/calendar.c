#include "engine/calendar.h"

#include <hopstep/bits.h>

static bool happens_before(const bucket *one, const bucket *other)
{
    return one->time != other->time ? one->time < other->time : one->order < other->order;
}

static calendar_page *page_at(const calendar *self, uint32_t id)
{
    return (calendar_page *)((hop_word *)self->words.items + (id - 1));
}

static unsigned page_capacity(unsigned size_class)
{
    return 1U << 2 * size_class;
}

static uint32_t take_page(hop_scope *scope, calendar *self, unsigned size_class)
{
    const uint32_t id = self->first_free[size_class];
    if (id) {
        self->first_free[size_class] = page_at(self, id)->next;
        return id;
    }
    const size_t words =
        (sizeof(calendar_page) + page_capacity(size_class) * sizeof(event)) / sizeof(hop_word);
    if (self->words.count + words >= UINT32_MAX) {
        hop_fail(scope, HOP_NO_RESOURCE, "32 GiB of timers are set on one rank; use more ranks");
        return 0;
    }
    const bool grown = hop_vector_extend(scope, &self->words, words, sizeof(hop_word));
    return grown ? (uint32_t)(self->words.count - words) + 1 : 0;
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

/* Continues the bucket of the page `full`, or begins one if that is 0. Returns the page, or 0. */
static HOP_NEVER_INLINE uint32_t add_page(hop_scope *scope, calendar *self, hop_time time,
                                          uint32_t full)
{
    const unsigned size_class =
        full ? (unsigned)hop_min(page_at(self, full)->size_class + 1U, PAGE_CLASSES - 1) : 0;
    const uint32_t id = take_page(scope, self, size_class);
    if (!id)
        return 0;
    *page_at(self, id) = (calendar_page){.time = time, .size_class = (uint8_t)size_class};
    if (full)
        page_at(self, full)->next = id;
    else
        add_bucket(scope, self, time, id);
    return id;
}

static uint32_t *last_page_of(calendar *self, hop_time time)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return &self->lasts[time * golden_ratio >> (64 - OPEN_BUCKET_BITS)];
}

event *calendar_place(hop_scope *scope, calendar *self, hop_time time)
{
    uint32_t *const last = last_page_of(self, time);
    calendar_page *page = *last ? page_at(self, *last) : NULL;
    const bool joins = page && page->time == time;
    if (!joins || page->count == page_capacity(page->size_class)) {
        if (!(*last = add_page(scope, self, time, joins ? *last : 0)))
            return NULL;
        page = page_at(self, *last);
    }
    return &page->events[page->count++];
}

const event *calendar_peek(const calendar *self)
{
    const calendar_page *const page = page_at(self, ((const bucket *)self->buckets.items)->first);
    return &page->events[page->read];
}

event calendar_pop(calendar *self)
{
    bucket *const earliest = self->buckets.items;
    const uint32_t id = earliest->first;
    calendar_page *const page = page_at(self, id);
    const event first = page->events[page->read++];
    if (page->next)
        __builtin_prefetch(&page_at(self, page->next)->events[page->read - 1]);
    if (page->read < page->count)
        return first;
    earliest->first = page->next;
    if (!page->next)
        drop_bucket(self);
    page->time = HOP_UNKNOWN;
    page->next = self->first_free[page->size_class];
    self->first_free[page->size_class] = id;
    return first;
}

uint64_t calendar_lowest_index(const calendar *self,
                               bool (*is_void)(const void *user, const event *), const void *user)
{
    const bucket *const heap = self->buckets.items;
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->buckets.count; i++)
        for (uint32_t id = heap[i].first; id; id = page_at(self, id)->next)
            for (unsigned at = page_at(self, id)->read; at < page_at(self, id)->count; at++)
                if (!is_void || !is_void(user, &page_at(self, id)->events[at]))
                    lowest = hop_min(lowest, page_at(self, id)->events[at].index);
    return lowest;
}

void calendar_free(hop_scope *scope, calendar *self)
{
    hop_vector_free(scope, &self->words);
    hop_vector_free(scope, &self->buckets);
}
