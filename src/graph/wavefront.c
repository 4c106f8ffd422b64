#include "graph/wavefront.h"

#include <string.h>

#include <hopstep/bits.h>

enum { PUSH_COST = 3 }; /* of a link, against pulling over it */

struct wavefront {
    const hop_adjacency *graph;
    source_set sources;
    source_set *seen;     /* the sources that have reached each node */
    source_set *fresh;    /* those that did so last, for each entry of `front` */
    source_set *arriving; /* at each node in this level; empty between levels */
    const bool *targets;
    uint32_t *front, *touched;
    uint32_t *marks; /* zero between calls and levels */
};

wavefront *wavefront_open(hop_scope *scope, const hop_adjacency *graph)
{
    wavefront *const wave = hop_alloc(scope, 1, sizeof *wave);
    source_set *const sets = hop_alloc(scope, 3 * (size_t)graph->nodes, sizeof *sets);
    uint32_t *const lists = hop_alloc(scope, 3 * (size_t)graph->nodes, sizeof *lists);
    if (!wave || !sets || !lists)
        return NULL;
    const size_t nodes = graph->nodes;
    *wave = (wavefront){.graph = graph,
                        .seen = sets,
                        .fresh = sets + nodes,
                        .arriving = sets + 2 * nodes,
                        .front = lists,
                        .marks = lists + nodes,
                        .touched = lists + 2 * nodes};
    return wave;
}

void wavefront_close(hop_scope *scope, wavefront *wave)
{
    HOP_FREE_ALL(scope, wave->seen, wave->front, wave);
}

void wavefront_restrict(wavefront *wave, const bool *targets)
{
    wave->targets = targets;
}

void wavefront_cluster(wavefront *wave, uint32_t *sources, uint32_t count)
{
    const hop_adjacency *const graph = wave->graph;
    uint32_t *const waiting = wave->marks, *const order = wave->front;
    for (uint32_t i = 0; i < count; i++)
        waiting[sources[i]] = true;
    uint32_t taken = 0;
    for (uint32_t seed = 0; seed < count; seed++) {
        if (!waiting[sources[seed]])
            continue;
        const uint32_t end = (taken / WAVE_SOURCES + 1) * WAVE_SOURCES;
        waiting[sources[seed]] = false;
        order[taken++] = sources[seed];
        for (uint32_t head = taken - 1; head < taken; head++)
            for (uint32_t link = graph->first[order[head]];
                 link < graph->first[order[head] + 1] && taken < end; link++)
                if (waiting[graph->neighbors[link]]) {
                    waiting[graph->neighbors[link]] = false;
                    order[taken++] = graph->neighbors[link];
                }
    }
    memcpy(sources, order, count * sizeof *sources);
}

/* A narrow front passes its sources to its neighbours. Returns how many nodes that touched. */
static HOP_ALWAYS_INLINE uint32_t push(wavefront *wave, uint32_t width, uint64_t *work)
{
    const uint32_t *const first = wave->graph->first, *const neighbors = wave->graph->neighbors;
    const uint32_t *const front = wave->front;
    source_set *const arriving = wave->arriving;
    uint32_t *const marks = wave->marks, *const touched = wave->touched;
    uint32_t count = 0;
    uint64_t links = 0;
    for (uint32_t i = 0; i < width; i++) {
        const source_set fresh = wave->fresh[i];
        const uint32_t begin = first[front[i]], end = first[front[i] + 1];
        for (uint32_t link = begin; link < end; link++) {
            const uint32_t neighbor = neighbors[link];
            arriving[neighbor] |= fresh;
            if (!marks[neighbor]) {
                marks[neighbor] = true;
                touched[count++] = neighbor;
            }
        }
        links += end - begin;
    }
    *work += PUSH_COST * links;
    return count;
}

/* Behind a wide front it is faster for each node that lacks a source to ask its neighbours. */
static HOP_ALWAYS_INLINE uint32_t pull(wavefront *wave, uint64_t *work)
{
    const uint32_t *const first = wave->graph->first, *const neighbors = wave->graph->neighbors;
    const source_set *const seen = wave->seen, all = wave->sources;
    const uint32_t nodes = wave->graph->nodes;
    uint32_t count = 0;
    uint64_t links = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        const source_set lacking = all & ~seen[node];
        if (source_set_is_empty(&lacking))
            continue;
        source_set offered = {0};
        for (uint32_t link = first[node]; link < first[node + 1]; link++)
            offered |= seen[neighbors[link]];
        wave->arriving[node] = offered;
        wave->touched[count++] = node;
        links += first[node + 1] - first[node];
    }
    *work += links + nodes;
    return count;
}

/* Makes the next front of the touched nodes that a new source has reached; returns its width. */
static HOP_ALWAYS_INLINE uint32_t settle(wavefront *wave, uint32_t count, uint64_t *pairs)
{
    source_set *const seen = wave->seen, *const arriving = wave->arriving,
                      *const next = wave->fresh;
    uint32_t *const marks = wave->marks, *const front = wave->front;
    const uint32_t *const touched = wave->touched;
    const bool *const targets = wave->targets;
    uint32_t width = 0;
    uint64_t ones = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t node = touched[i];
        const source_set fresh = arriving[node] & ~seen[node];
        arriving[node] = (source_set){0};
        marks[node] = false;
        if (source_set_is_empty(&fresh))
            continue;
        seen[node] |= fresh;
        if (!targets || targets[node])
            for (unsigned word = 0; word < SOURCE_SET_WORDS; word++)
                ones += hop_count_ones(fresh[word]);
        front[width] = node;
        next[width++] = fresh;
    }
    *pairs = ones;
    return width;
}

static HOP_ALWAYS_INLINE void label(const wavefront *wave, uint32_t width, uint64_t level,
                                    source_set *planes)
{
    const uint64_t gray = level % 4 ^ level % 4 >> 1;
    for (unsigned plane = 0; plane < GRAY_PLANES; plane++)
        for (uint32_t i = 0; (gray >> plane & 1) && i < width; i++)
            planes[(size_t)wave->front[i] * GRAY_PLANES + plane] |= wave->fresh[i];
}

HOP_CPU_DISPATCH static uint64_t spread(wavefront *wave, uint32_t width, distances *found,
                                        source_set *planes)
{
    uint64_t work = wave->graph->nodes;
    for (uint64_t level = 1; width > 0; level++) {
        uint64_t pairs = 0;
        const bool narrow = width < wave->graph->nodes / (2 * PUSH_COST);
        const uint32_t touched = narrow ? push(wave, width, &work) : pull(wave, &work);
        width = settle(wave, touched, &pairs);
        if (planes)
            label(wave, width, level, planes);
        work += touched;
        found->pairs += pairs;
        found->sum += pairs * level;
        if (pairs > 0)
            found->diameter = hop_max(found->diameter, level);
    }
    return work;
}

static void start(wavefront *wave, const uint32_t *sources, uint32_t count)
{
    memset(wave->seen, 0, wave->graph->nodes * sizeof *wave->seen);
    wave->sources = (source_set){0};
    for (uint32_t i = 0; i < count; i++) {
        wave->seen[sources[i]][i / 64] = hop_power_of_2(i % 64);
        wave->sources |= wave->seen[sources[i]];
        wave->fresh[i] = wave->seen[sources[i]];
        wave->front[i] = sources[i];
    }
}

uint64_t wavefront_spread(wavefront *wave, const uint32_t *sources, uint32_t count,
                          distances *found)
{
    start(wave, sources, count);
    return spread(wave, count, found, NULL);
}

void wavefront_label(wavefront *wave, const uint32_t *sources, uint32_t count, source_set *planes)
{
    start(wave, sources, count);
    spread(wave, count, &(distances){0}, planes);
}
