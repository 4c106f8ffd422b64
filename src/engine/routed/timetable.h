/* Packets that wait for a link, by the step in which they will cross it. */
#ifndef ENGINE_ROUTED_TIMETABLE_H
#define ENGINE_ROUTED_TIMETABLE_H

#include <hopstep/bits.h>

#include "engine/routed/bins.h"

/* A packet at a node, or on its way there. Compilers vectorise loops over two equal fields. */
typedef struct routed_packet {
    uint64_t nodes;
    hop_word word;
} routed_packet;

static inline routed_packet packet_of(uint32_t at, uint32_t to, hop_word word)
{
    return (routed_packet){(uint64_t)to << 32 | at, word};
}

static inline uint32_t packet_at(routed_packet packet)
{
    return (uint32_t)packet.nodes;
}

static inline uint32_t packet_to(routed_packet packet)
{
    return (uint32_t)(packet.nodes >> 32);
}

typedef struct crossing {
    routed_packet packet; /* at the link's far end */
    uint32_t step;        /* its low bits: no packet waits for 2^31 steps */
    uint16_t return_port, link_class;
} crossing;

enum { TIMETABLE_LEVELS = 4, TIMETABLE_DIGIT = 8, TIMETABLE_BINS = 1 << TIMETABLE_DIGIT };

/* A crossing is filed under the highest byte in which its step differs from the present one, and
 * filed again when the clock reaches that byte's value. A zeroed timetable is empty. */
typedef struct timetable {
    bin bins[TIMETABLE_LEVELS][TIMETABLE_BINS];
} timetable;

/* A lack of memory fails the pool's scope. */
static inline void timetable_add(chunk_pool *pool, timetable *self, hop_time now, crossing entry)
{
    const unsigned level = hop_floor_log2((entry.step ^ (uint32_t)now) | 1) / TIMETABLE_DIGIT;
    bin *const list = &self->bins[level][(entry.step >> level * TIMETABLE_DIGIT) % TIMETABLE_BINS];
    crossing *const added = bin_extend(pool, list, sizeof entry);
    if (added)
        *added = entry;
}

/* The crossings of this step, which the caller takes out. While any are left, it must be called
 * for every step. */
static inline bin *timetable_due(chunk_pool *pool, timetable *self, hop_time now)
{
    for (unsigned level = TIMETABLE_LEVELS - 1; level > 0; level--) {
        const unsigned shift = level * TIMETABLE_DIGIT;
        bin *const list = &self->bins[level][(now >> shift) % TIMETABLE_BINS];
        for (; now % hop_power_of_2(shift) == 0 && !bin_is_empty(list);
             bin_drop_front(pool, list)) {
            size_t bytes;
            const crossing *const entries = bin_front(list, &bytes);
            for (size_t i = 0; i < bytes / sizeof *entries; i++)
                timetable_add(pool, self, now, entries[i]);
        }
    }
    return &self->bins[0][now % TIMETABLE_BINS];
}

#endif
