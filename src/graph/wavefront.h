/* Breadth-first search from many sources at once, with one bit for each. Nothing is collective. */
#ifndef GRAPH_WAVEFRONT_H
#define GRAPH_WAVEFRONT_H

#include <hopstep/bits.h>

#include "graph/adjacency.h"

enum { WAVE_SOURCES = 256, WAVE_BYTES_PER_NODE = 3 * WAVE_SOURCES / 8 + 12 };

/* A bit for each source of a wave. */
typedef uint64_t source_set __attribute__((vector_size(WAVE_SOURCES / 8), aligned(8)));
enum { SOURCE_SET_WORDS = WAVE_SOURCES / 64 };

static HOP_ALWAYS_INLINE bool source_set_is_empty(const source_set *set)
{
    uint64_t any = 0;
    for (unsigned word = 0; word < SOURCE_SET_WORDS; word++)
        any |= (*set)[word];
    return any == 0;
}

/* Over the ordered pairs of distinct nodes that a path joins. */
typedef struct distances {
    uint64_t pairs, sum, diameter;
} distances;

typedef struct wavefront wavefront;

/* NULL after a failure. */
wavefront *wavefront_open(hop_scope *scope, const hop_adjacency *graph);
void wavefront_close(hop_scope *scope, wavefront *wave);

/* From now on `found` counts only the distances to the nodes that are marked; NULL for all. */
void wavefront_restrict(wavefront *wave, const bool *targets);

/* Reorders distinct sources so that each WAVE_SOURCES of them lie close together. Their waves
 * then pass a node within a few levels, and share the work. */
void wavefront_cluster(wavefront *wave, uint32_t *sources, uint32_t count);

/* Adds the distances from at most WAVE_SOURCES distinct sources; returns the work done. */
uint64_t wavefront_spread(wavefront *wave, const uint32_t *sources, uint32_t count,
                          distances *found);

/* The same search. For each node, two zeroed planes get its distance from each source, modulo 4
 * and as a Gray code, the low bit first. */
enum { GRAY_PLANES = 2 };
void wavefront_label(wavefront *wave, const uint32_t *sources, uint32_t count, source_set *planes);

#endif
