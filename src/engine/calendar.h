/* What is due in later steps: timers, and the events of timed sending. */
#ifndef ENGINE_CALENDAR_H
#define ENGINE_CALENDAR_H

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

/* Where to write an event of that time; NULL after recording a failure. */
event *calendar_place(hop_scope *scope, calendar *self, hop_time time);

static inline void calendar_add(hop_scope *scope, calendar *self, hop_time time, event entry)
{
    event *const added = calendar_place(scope, self, time);
    if (added)
        *added = entry;
}

const event *calendar_peek(const calendar *self);
event calendar_pop(calendar *self);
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
