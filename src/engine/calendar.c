#include "engine/calendar.h"

static bool happens_before(const bucket *one, const bucket *other)
{
    return one->time != other->time ? one->time < other->time : one->order < other->order;
}

static uint32_t take_page(hop_scope *scope, calendar *self, unsigned size_class)
{
    const uint32_t id = self->first_free[size_class];
    if (id) {
        self->first_free[size_class] = calendar_page_at(self, id)->next;
        return id;
    }
    const size_t words =
        (sizeof(calendar_page) + calendar_page_capacity(size_class) * sizeof(event)) /
        sizeof(hop_word);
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

uint32_t calendar_add_page(hop_scope *scope, calendar *self, hop_time time, uint32_t full)
{
    const unsigned size_class =
        full ? (unsigned)hop_min(calendar_page_at(self, full)->size_class + 1U, PAGE_CLASSES - 1)
             : 0;
    const uint32_t id = take_page(scope, self, size_class);
    if (!id)
        return 0;
    *calendar_page_at(self, id) = (calendar_page){.time = time, .size_class = (uint8_t)size_class};
    if (full)
        calendar_page_at(self, full)->next = id;
    else
        add_bucket(scope, self, time, id);
    return id;
}

void calendar_drop_page(calendar *self)
{
    bucket *const earliest = self->buckets.items;
    const uint32_t id = earliest->first;
    calendar_page *const page = calendar_page_at(self, id);
    earliest->first = page->next;
    if (!page->next)
        drop_bucket(self);
    page->time = HOP_UNKNOWN;
    page->next = self->first_free[page->size_class];
    self->first_free[page->size_class] = id;
}

uint64_t calendar_lowest_index(const calendar *self,
                               bool (*is_void)(const void *user, const event *), const void *user)
{
    const bucket *const heap = self->buckets.items;
    uint64_t lowest = HOP_UNKNOWN;
    for (size_t i = 0; i < self->buckets.count; i++)
        for (uint32_t id = heap[i].first; id; id = calendar_page_at(self, id)->next)
            for (unsigned at = calendar_page_at(self, id)->read;
                 at < calendar_page_at(self, id)->count; at++)
                if (!is_void || !is_void(user, &calendar_page_at(self, id)->events[at]))
                    lowest = hop_min(lowest, calendar_page_at(self, id)->events[at].index);
    return lowest;
}

void calendar_free(hop_scope *scope, calendar *self)
{
    hop_vector_free(scope, &self->words);
    hop_vector_free(scope, &self->buckets);
}
