#include "analysis/distances.h"

#include <math.h>

#include <hopstep/bits.h>

double distances_bytes(double nodes)
{
    return nodes * (WAVE_BYTES_PER_NODE + 3 * sizeof(uint32_t));
}

/* Searches from a list of sources; an item of the rounds is one wave of them. */
typedef struct survey {
    wavefront *wave;
    uint32_t *sources, count;
    rounds plan;
    distances found; /* by this rank */
} survey;

static hop_status survey_open(const comm *ranks, const hop_adjacency *graph, uint32_t count,
                              uint64_t budget, survey *self)
{
    *self = (survey){.wave = wavefront_open(ranks->scope, graph),
                     .sources = hop_alloc(ranks->scope, count, sizeof *self->sources),
                     .count = count,
                     .plan = {.ranks = ranks,
                              .what = "distances",
                              .items = hop_ceil_div(count, WAVE_SOURCES),
                              .budget = budget}};
    return self->wave && self->sources ? HOP_OK : HOP_NO_RESOURCE;
}

static uint32_t sources_before(const survey *self, uint64_t wave)
{
    return (uint32_t)hop_min(wave * WAVE_SOURCES, self->count);
}

static void survey_wave(survey *self, uint64_t wave)
{
    const uint32_t first = sources_before(self, wave);
    self->plan.work += wavefront_spread(self->wave, self->sources + first,
                                        sources_before(self, wave + 1) - first, &self->found);
}

static void survey_round(survey *self)
{
    for (uint64_t wave = self->plan.mine; wave < self->plan.end; wave += self->plan.stride)
        survey_wave(self, wave);
}

static hop_status survey_close(survey *self, distances *all)
{
    const comm *const ranks = self->plan.ranks;
    wavefront_close(ranks->scope, self->wave);
    hop_free(ranks->scope, self->sources);
    uint64_t sums[] = {self->found.pairs, self->found.sum};
    HOP_TRY(comm_reduce(ranks, HOP_SUM, sums, HOP_COUNT_OF(sums)));
    *all = (distances){.pairs = sums[0], .sum = sums[1], .diameter = self->found.diameter};
    return comm_reduce(ranks, HOP_MAX, &all->diameter, 1);
}

/* Leaves `bfs` rooted at a node that is near to several far-apart ones, and so probably central.
 * `*longest` is the longest distance met on the way. */
static hop_status search_from_centre(hop_scope *scope, hop_search *bfs, uint32_t member,
                                     uint64_t *longest)
{
    enum { SEARCHES = 3 };
    uint32_t *const farthest = hop_alloc(scope, bfs->graph->nodes, sizeof *farthest);
    if (!farthest)
        return HOP_NO_RESOURCE;
    uint32_t centre = member;
    *longest = hop_search_from(bfs, centre);
    for (unsigned tried = 0; tried < SEARCHES; tried++) {
        for (unsigned end = 0; end < 2; end++) {
            *longest = hop_max(*longest, hop_search_from(bfs, bfs->order[bfs->reached - 1]));
            for (uint32_t i = 0; i < bfs->reached; i++)
                if (bfs->distance[bfs->order[i]] > farthest[bfs->order[i]])
                    farthest[bfs->order[i]] = bfs->distance[bfs->order[i]];
        }
        for (uint32_t i = 0; i < bfs->reached; i++)
            centre = farthest[bfs->order[i]] < farthest[centre] ? bfs->order[i] : centre;
        hop_search_from(bfs, centre);
    }
    hop_free(scope, farthest);
    return HOP_OK;
}

/* Searches from the outermost nodes first. The others are at most twice their distance from the
 * centre apart, so most real graphs need few sources. */
hop_status distances_diameter(const comm *ranks, const hop_adjacency *graph, uint32_t member,
                              uint64_t budget, interval *diameter)
{
    hop_search bfs;
    survey self;
    HOP_TRY(hop_search_open(ranks->scope, graph, &bfs));
    HOP_TRY(search_from_centre(ranks->scope, &bfs, member, &diameter->lower));
    HOP_TRY(survey_open(ranks, graph, bfs.reached, budget, &self));
    for (uint32_t i = 0; i < bfs.reached; i++)
        self.sources[i] = bfs.order[bfs.reached - 1 - i];
    diameter->upper = hop_min(2 * (uint64_t)bfs.distance[self.sources[0]], bfs.reached - 1);
    while (diameter->lower < diameter->upper && rounds_next(&self.plan) &&
           !(self.plan.spent > budget / 16 && rounds_are_hopeless(&self.plan))) {
        const uint32_t first = sources_before(&self, self.plan.first);
        const uint32_t end = sources_before(&self, self.plan.end);
        wavefront_cluster(self.wave, self.sources + first, end - first);
        survey_round(&self);
        diameter->lower = hop_max(diameter->lower, self.found.diameter);
        HOP_TRY(comm_reduce(ranks, HOP_MAX, &diameter->lower, 1));
        const uint64_t inner = end < self.count ? bfs.distance[self.sources[end]] : 0;
        diameter->upper = hop_min(diameter->upper, hop_max(diameter->lower, 2 * inner));
        while (self.plan.items > self.plan.end &&
               2 * bfs.distance[self.sources[(self.plan.items - 1) * WAVE_SOURCES]] <=
                   diameter->lower)
            self.plan.items--;
    }
    hop_search_close(ranks->scope, &bfs);
    return survey_close(&self, &(distances){0});
}

/* Two nodes are at least the difference of their depths apart, and at most the sum. */
static void bound_mean(const hop_search *bfs, mean_distance *mean)
{
    const double nodes = bfs->reached;
    double depths = 0, differences = 0, links = 0;
    for (uint32_t i = 0; i < bfs->reached; i++) {
        const double depth = bfs->distance[bfs->order[i]];
        differences += 2 * (i * depth - depths);
        depths += depth;
        links += hop_adjacency_degree(bfs->graph, bfs->order[i]);
    }
    const double pairs = nodes * (nodes - 1);
    mean->lower = fmax(differences / pairs, 2 - links / pairs);
    mean->upper = 2 * depths / nodes;
}

/* One wave of random sources. */
static void sample_sources(survey *self, const uint32_t *members)
{
    const hop_stream stream = hop_stream_for(1, "mean distance");
    self->found = (distances){0};
    for (uint32_t i = 0; i < sources_before(self, 1); i++)
        self->sources[i] = members[hop_random_permuted(stream, self->count, i)];
    if (self->plan.ranks->rank == 0)
        survey_wave(self, 0);
}

static uint32_t list_members(const hop_search *bfs, const bool *among, uint32_t *members)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < bfs->reached; i++)
        if (!among || among[bfs->order[i]])
            members[count++] = bfs->order[i];
    return count;
}

hop_status distances_mean(const comm *ranks, const hop_adjacency *graph, uint32_t member,
                          const bool *among, uint64_t budget, mean_distance *mean)
{
    hop_search bfs;
    survey self;
    HOP_TRY(hop_search_open(ranks->scope, graph, &bfs));
    hop_search_from(&bfs, member);
    HOP_TRY(survey_open(ranks, graph, bfs.reached, budget, &self));
    self.count = list_members(&bfs, among, self.sources);
    self.plan.items = hop_ceil_div(self.count, WAVE_SOURCES);
    wavefront_restrict(self.wave, among);
    wavefront_cluster(self.wave, self.sources, self.count);
    bool hopeless = false;
    while (rounds_next(&self.plan) && !(hopeless = rounds_are_hopeless(&self.plan)))
        survey_round(&self);
    *mean = (mean_distance){.exact = !hopeless && self.plan.end == self.plan.items,
                            .lower = 1,
                            .upper = INFINITY,
                            .nodes = self.count};
    if (!mean->exact) {
        HOP_TRY(search_from_centre(ranks->scope, &bfs, member, &mean->diameter));
        if (!among)
            bound_mean(&bfs, mean);
        list_members(&bfs, among, bfs.order);
        sample_sources(&self, bfs.order);
    }
    hop_search_close(ranks->scope, &bfs);
    distances all;
    HOP_TRY(survey_close(&self, &all));
    mean->value = all.pairs > 0 ? (double)all.sum / (double)all.pairs : 0;
    mean->diameter = all.diameter;
    if (mean->exact)
        mean->lower = mean->upper = mean->value;
    return HOP_OK;
}
