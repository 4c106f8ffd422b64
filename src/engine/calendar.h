/* What is due in later steps: timers, and the events of timed sending. */
#ifndef ENGINE_CALENDAR_H
#define ENGINE_CALENDAR_H

#include <hopstep/bits.h>
#include <hopstep/vector.h>

/* Something that happens at this rank's node `index`; of kind 0, a timer. */
typedef struct event {
    uint32_t index;
    uint32_t kind;
    uint64_t tag;
    uint32_t packet; /* its place in the pool, if the event has one */
} event;

/* Events of one time lie side by side on pages, each of which is four times as long as the one
 * before, up to a limit. So a lone event takes little memory, and a crowd is read in order. */
typedef struct calendar_page {
    hop_time time; /* HOP_UNKNOWN once it has been read */
    uint32_t next; /* the word at which that begins, counted from 1; 0 for none */
    uint8_t size_class, count, read;
    event events[];
} calendar_page;

/* A list of pages. Most events join one, and so cost no work in the heap. */
typedef struct bucket {
    hop_time time;
    uint64_t order;
    uint32_t first;
} bucket;

enum { OPEN_BUCKET_BITS = 8, PAGE_CLASSES = 4 };

/* Events by time, and then in the order added. Zeroed, it is empty. */
typedef struct calendar {
    hop_vector words, buckets;             /* the pages, and a binary heap */
    uint32_t lasts[1 << OPEN_BUCKET_BITS]; /* by a hash of a time, the page written last */
    uint32_t first_free[PAGE_CLASSES];
    uint64_t added;
} calendar;

static inline calendar_page *calendar_page_at(const calendar *self, uint32_t id)
{
    return (calendar_page *)((hop_word *)self->words.items + (id - 1));
}

static inline unsigned calendar_page_capacity(unsigned size_class)
{
    return 1U << 2 * size_class;
}

/* The first continues the bucket of the page `full`, or begins one if that is 0, and returns the
 * page, or 0 after recording a failure. The second frees the earliest page, which has been read. */
uint32_t calendar_add_page(hop_scope *scope, calendar *self, hop_time time, uint32_t full);
void calendar_drop_page(calendar *self);

static HOP_ALWAYS_INLINE void calendar_add(hop_scope *scope, calendar *self, hop_time time,
                                           event entry)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *const last = &self->lasts[time * golden_ratio >> (64 - OPEN_BUCKET_BITS)];
    calendar_page *page = *last ? calendar_page_at(self, *last) : NULL;
    const bool joins = page && page->time == time;
    if (!joins || page->count == calendar_page_capacity(page->size_class)) {
        if (!(*last = calendar_add_page(scope, self, time, joins ? *last : 0)))
            return;
        page = calendar_page_at(self, *last);
    }
    page->events[page->count++] = entry;
}

static inline const event *calendar_peek(const calendar *self)
{
    const calendar_page *const page =
        calendar_page_at(self, ((const bucket *)self->buckets.items)->first);
    return &page->events[page->read];
}

static inline event calendar_pop(calendar *self)
{
    calendar_page *const page = calendar_page_at(self, ((bucket *)self->buckets.items)->first);
    const event first = page->events[page->read];
    if (page->next)
        __builtin_prefetch(&calendar_page_at(self, page->next)->events[page->read]);
    if (++page->read == page->count)
        calendar_drop_page(self);
    return first;
}

void calendar_free(hop_scope *scope, calendar *self);

/* Of its events; HOP_UNKNOWN if it has none. `is_void`, unless NULL, says which do not count. */
uint64_t calendar_lowest_index(const calendar *self,
                               bool (*is_void)(const void *user, const event *), const void *user);

static inline hop_time calendar_next(const calendar *self)
{
    const bucket *const heap = self->buckets.items;
    return self->buckets.count > 0 ? heap->time : HOP_UNKNOWN;
}

#endif
