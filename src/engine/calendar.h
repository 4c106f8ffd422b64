/* What is due in later steps: timers, and the events of timed sending. */
#ifndef ENGINE_CALENDAR_H
#define ENGINE_CALENDAR_H

#include <hopstep/vector.h>

/* Something that happens at this rank's node `index`; of kind 0, a timer. */
typedef struct event {
    hop_time time; /* HOP_UNKNOWN in a free slot */
    uint64_t tag;
    uint32_t index;
    uint32_t packet; /* its place in the pool, if the event has one */
    uint32_t kind;
    uint32_t next; /* the calendar's link; events too are numbered from 1 */
} event;

/* A list of events of one time. Most events join one, and so cost no work in the heap. */
typedef struct bucket {
    hop_time time;
    uint64_t order;
    uint32_t first;
} bucket;

enum { OPEN_BUCKET_BITS = 8 };

/* Events by time, and then in the order added. Zeroed, it is empty. */
typedef struct calendar {
    hop_vector events, buckets;            /* the second is a binary heap */
    uint32_t lasts[1 << OPEN_BUCKET_BITS]; /* by a hash of a time, the event added last */
    uint32_t first_free;
    uint64_t added;
} calendar;

void calendar_add(hop_scope *scope, calendar *self, event entry);
event calendar_pop(calendar *self);
void calendar_free(hop_scope *scope, calendar *self);

/* Of all its events; HOP_UNKNOWN if it has none. */
uint64_t calendar_lowest_index(const calendar *self);

static inline hop_time calendar_next(const calendar *self)
{
    const bucket *const heap = self->buckets.items;
    return self->buckets.count > 0 ? heap->time : HOP_UNKNOWN;
}

#endif
