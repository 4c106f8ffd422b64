#include "engine/routed/timetable.h"

bin *timetable_due(chunk_pool *pool, timetable *self, hop_time now)
{
    for (unsigned level = TIMETABLE_LEVELS - 1; level > 0; level--) {
        const unsigned shift = level * TIMETABLE_DIGIT;
        bin *const slot = &self->slots[level][(now >> shift) % TIMETABLE_SLOTS];
        for (; now % hop_power_of_2(shift) == 0 && !bin_is_empty(slot);
             bin_drop_front(pool, slot)) {
            size_t bytes;
            const crossing *const entries = bin_front(slot, &bytes);
            for (size_t i = 0; i < bytes / sizeof *entries; i++)
                timetable_add(pool, self, now, entries[i]);
        }
    }
    return &self->slots[0][now % TIMETABLE_SLOTS];
}
