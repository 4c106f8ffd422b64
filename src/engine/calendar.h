/* What is due in later steps: timers, and the arrivals of packets on slow links. */
#ifndef ENGINE_CALENDAR_H
#define ENGINE_CALENDAR_H

#include <hopstep/vector.h>

/* A timer of this rank's node `index`, or the arrival of a packet that it has sent. */
typedef struct event {
    hop_time time; /* HOP_UNKNOWN in a free slot */
    uint64_t tag;
    uint32_t index;
    uint32_t packet; /* its cell, or 0 for a timer */
    uint32_t next;   /* the calendar's link; events too are numbered from 1 */
} event;

/* A list of events of one time. Most events join one, and so cost no work in the heap. */
typedef struct appointment {
    hop_time time;
    uint64_t order;
    uint32_t first;
} appointment;

enum { OPEN_APPOINTMENTS = 64 };

/* Events by time, and then in the order added. Zeroed, it is empty. */
typedef struct calendar {
    hop_vector events, appointments;   /* the second is a binary heap */
    uint32_t lasts[OPEN_APPOINTMENTS]; /* by the low bits of a time, the event added last */
    uint32_t first_free;
    uint64_t added;
} calendar;

void calendar_add(hop_scope *scope, calendar *dates, event entry);
event calendar_pop(calendar *dates);
void calendar_free(hop_scope *scope, calendar *dates);

static inline hop_time calendar_next(const calendar *dates)
{
    const appointment *const heap = dates->appointments.items;
    return dates->appointments.count > 0 ? heap->time : HOP_UNKNOWN;
}

#endif
