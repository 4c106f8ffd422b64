#include "engine/calendar.h"

static bool happens_before(const appointment *one, const appointment *other)
{
    return one->time != other->time ? one->time < other->time : one->order < other->order;
}

static event *event_at(const calendar *dates, uint32_t id)
{
    return (event *)dates->events.items + (id - 1);
}

static uint32_t take_event(hop_scope *scope, calendar *dates)
{
    const uint32_t id = dates->first_free;
    if (id) {
        dates->first_free = event_at(dates, id)->next;
        return id;
    }
    if (dates->events.count == UINT32_MAX) {
        hop_fail(scope, HOP_NO_RESOURCE, "2^32 timers are set on one rank; use more ranks");
        return 0;
    }
    const bool grown = hop_vector_extend(scope, &dates->events, 1, sizeof(event));
    return grown ? (uint32_t)dates->events.count : 0;
}

static void add_appointment(hop_scope *scope, calendar *dates, hop_time time, uint32_t first)
{
    if (!hop_vector_extend(scope, &dates->appointments, 1, sizeof(appointment)))
        return;
    appointment *const heap = dates->appointments.items;
    const appointment added = {time, dates->added++, first};
    size_t at = dates->appointments.count - 1;
    for (; at > 0 && happens_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static void drop_appointment(calendar *dates)
{
    appointment *const heap = dates->appointments.items;
    const size_t count = --dates->appointments.count;
    const appointment moved = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && happens_before(&heap[child + 1], &heap[child]);
        if (!happens_before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

void calendar_add(hop_scope *scope, calendar *dates, event entry)
{
    uint32_t *const last = &dates->lasts[entry.time % OPEN_APPOINTMENTS];
    const bool joins = *last && event_at(dates, *last)->time == entry.time;
    const uint32_t id = take_event(scope, dates);
    if (!id)
        return;
    entry.next = 0;
    *event_at(dates, id) = entry;
    if (joins)
        event_at(dates, *last)->next = id;
    else
        add_appointment(scope, dates, entry.time, id);
    *last = id;
}

event calendar_pop(calendar *dates)
{
    appointment *const earliest = dates->appointments.items;
    const uint32_t id = earliest->first;
    const event first = *event_at(dates, id);
    *event_at(dates, id) = (event){.time = HOP_UNKNOWN, .next = dates->first_free};
    dates->first_free = id;
    earliest->first = first.next;
    if (first.next)
        __builtin_prefetch(event_at(dates, first.next));
    else
        drop_appointment(dates);
    return first;
}

void calendar_free(hop_scope *scope, calendar *dates)
{
    hop_vector_free(scope, &dates->events);
    hop_vector_free(scope, &dates->appointments);
}
