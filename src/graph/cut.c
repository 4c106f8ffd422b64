#include "graph/cut.h"

#include <string.h>

#include <hopstep/bits.h>

enum { MOST_PASSES = 12, LEAST_PATIENCE = 256 };

#define NONE UINT32_MAX

uint64_t cut_edges(const hop_adjacency *graph, const uint8_t *side)
{
    uint64_t links = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            links += side[node] != side[graph->neighbors[link]];
    return links / 2;
}

typedef struct candidate {
    uint32_t previous, next; /* in the list of its side and gain */
    uint32_t gain; /* the edges that moving it saves, plus the largest degree; NONE once moved */
} candidate;

typedef struct refiner {
    const hop_adjacency *graph;
    uint8_t *side;
    uint32_t ones, wanted_ones;
    candidate *candidates;
    uint32_t *lists[2]; /* for each side and gain, the first candidate */
    uint32_t top[2];    /* no list above it has one */
    uint32_t *moves;
    uint64_t work;
} refiner;

static void enlist(refiner *self, uint32_t node, uint32_t gain)
{
    const uint8_t side = self->side[node];
    uint32_t *const first = &self->lists[side][gain];
    self->candidates[node] = (candidate){NONE, *first, gain};
    if (*first != NONE)
        self->candidates[*first].previous = node;
    *first = node;
    self->top[side] = gain > self->top[side] ? gain : self->top[side];
}

static void delist(refiner *self, uint32_t node)
{
    const candidate entry = self->candidates[node];
    *(entry.previous == NONE ? &self->lists[self->side[node]][entry.gain]
                             : &self->candidates[entry.previous].next) = entry.next;
    if (entry.next != NONE)
        self->candidates[entry.next].previous = entry.previous;
}

static void enlist_all(refiner *self)
{
    const hop_adjacency *const graph = self->graph;
    memset(self->lists[0], 0xff, 2 * (2 * (size_t)graph->max_degree + 1) * sizeof(uint32_t));
    self->top[0] = self->top[1] = self->ones = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        uint32_t gain = graph->max_degree - hop_adjacency_degree(graph, node);
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            gain += self->side[node] != self->side[graph->neighbors[link]] ? 2 : 0;
        enlist(self, node, gain);
        self->ones += self->side[node];
    }
    self->work += graph->links + 4 * (uint64_t)graph->nodes;
}

static uint32_t best_on(refiner *self, unsigned side)
{
    while (self->top[side] > 0 && self->lists[side][self->top[side]] == NONE)
        self->top[side]--;
    return self->lists[side][self->top[side]];
}

/* From the side that is too large, or else from either. */
static uint32_t choose_move(refiner *self)
{
    if (self->ones != self->wanted_ones)
        return best_on(self, self->ones > self->wanted_ones);
    const uint32_t zero = best_on(self, 0), one = best_on(self, 1);
    return self->top[1] > self->top[0] || zero == NONE ? one : zero;
}

/* Returns the edges saved. */
static int64_t move(refiner *self, uint32_t node)
{
    const hop_adjacency *const graph = self->graph;
    const int64_t saved = (int64_t)self->candidates[node].gain - graph->max_degree;
    delist(self, node);
    self->candidates[node].gain = NONE;
    self->ones = self->side[node] ? self->ones - 1 : self->ones + 1;
    self->side[node] ^= 1;
    for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++) {
        const uint32_t neighbor = graph->neighbors[link], gain = self->candidates[neighbor].gain;
        if (gain == NONE)
            continue;
        delist(self, neighbor);
        enlist(self, neighbor, self->side[neighbor] == self->side[node] ? gain - 2 : gain + 2);
    }
    self->work += 4 * (uint64_t)hop_adjacency_degree(graph, node);
    return saved;
}

/* Moves each node at most once, and keeps the best balanced cut on the way; true if it is new. */
static bool run_pass(refiner *self)
{
    enlist_all(self);
    const uint32_t patience = LEAST_PATIENCE + self->graph->nodes / 16;
    bool balanced = self->ones == self->wanted_ones;
    int64_t saved = 0, most_saved = 0;
    uint32_t count = 0, kept = 0;
    for (uint32_t node;
         (!balanced || count - kept < patience) && (node = choose_move(self)) != NONE;) {
        saved += move(self, node);
        self->moves[count++] = node;
        if (self->ones == self->wanted_ones && (!balanced || saved > most_saved)) {
            balanced = true;
            most_saved = saved;
            kept = count;
        }
    }
    while (count > kept)
        self->side[self->moves[--count]] ^= 1;
    return kept > 0;
}

hop_status cut_refine(hop_scope *scope, const hop_adjacency *graph, uint32_t ones, uint8_t *side,
                      uint64_t *work)
{
    const size_t gains = 2 * (size_t)graph->max_degree + 1;
    refiner self = {.graph = graph,
                    .side = side,
                    .wanted_ones = ones,
                    .candidates = hop_alloc(scope, graph->nodes, sizeof *self.candidates),
                    .lists = {hop_alloc(scope, 2 * gains, sizeof(uint32_t))},
                    .moves = hop_alloc(scope, graph->nodes, sizeof *self.moves)};
    if (!self.candidates || !self.lists[0] || !self.moves)
        return HOP_NO_RESOURCE;
    self.lists[1] = self.lists[0] + gains;
    for (unsigned pass = 0; pass < MOST_PASSES && run_pass(&self); pass++)
        continue;
    *work += self.work;
    HOP_FREE_ALL(scope, self.candidates, self.lists[0], self.moves);
    return HOP_OK;
}
