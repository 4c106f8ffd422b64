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

enum { TIMETABLE_LEVELS = 4, TIMETABLE_DIGIT = 8, TIMETABLE_SLOTS = 1 << TIMETABLE_DIGIT };

/* A crossing is filed under the highest byte in which its step differs from the present one, and
 * filed again when the clock reaches that byte's value. A zeroed timetable is empty. */
typedef struct timetable {
    bin slots[TIMETABLE_LEVELS][TIMETABLE_SLOTS];
} timetable;

/* A lack of memory fails the pool's scope. */
static inline void timetable_add(chunk_pool *pool, timetable *self, hop_time now, crossing entry)
{
    const unsigned level = hop_floor_log2((entry.step ^ (uint32_t)now) | 1) / TIMETABLE_DIGIT;
    bin *const slot =
        &self->slots[level][(entry.step >> level * TIMETABLE_DIGIT) % TIMETABLE_SLOTS];
    crossing *const added = bin_extend(pool, slot, sizeof entry);
    if (added)
        *added = entry;
}

/* The crossings of this step, which the caller takes out. While any are left, it must be called
 * for every step. */
bin *timetable_due(chunk_pool *pool, timetable *self, hop_time now);

#endif
