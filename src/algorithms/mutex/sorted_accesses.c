/* A sample sort. Rank 0 picks an access for each rank from a random sample, and a rank gets those
 * up to its own. */
#include "algorithms/mutex/sorted_accesses.h"

#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>
#include <hopstep/share.h>
#include <hopstep/vector.h>

enum { SAMPLES_PER_RANK = 64 };

typedef struct addressed {
    uint64_t rank;
    hop_access access;
} addressed;

typedef struct sorting {
    hop_run *run;
    const hop_access *accesses;
    access_order *compare;
    uint64_t sampled; /* one in so many */
    const hop_access *splitters;
    size_t splitter_count;
    hop_vector received;
} sorting;

int compare_accesses(const void *left, const void *right)
{
    const hop_access *const a = left, *const b = right;
    if (a->entered != b->entered)
        return hop_compare_words(&a->entered, &b->entered);
    if (a->node != b->node)
        return hop_compare_words(&a->node, &b->node);
    return a->left != b->left ? hop_compare_words(&a->left, &b->left)
                              : hop_compare_words(&a->requested, &b->requested);
}

static bool sample(void *user, size_t number, void *item)
{
    const sorting *const self = user;
    *(addressed *)item = (addressed){0, self->accesses[number]};
    return hop_hash(number, hop_run_rank(self->run)) % self->sampled == 0;
}

static bool address(void *user, size_t number, void *item)
{
    const sorting *const self = user;
    size_t low = 0;
    for (size_t high = self->splitter_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (self->compare(&self->splitters[middle], &self->accesses[number]) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *(addressed *)item = (addressed){low, self->accesses[number]};
    return true;
}

static void keep(void *user, const void *item)
{
    sorting *const self = user;
    hop_vector_append(hop_run_scope(self->run), &self->received, &((const addressed *)item)->access,
                      sizeof(hop_access));
}

static hop_status send_and_sort(sorting *self, size_t count, bool (*make)(void *, size_t, void *))
{
    const hop_share ranks = hop_share_of(self->run, hop_run_rank_count(self->run));
    self->received.count = 0;
    HOP_TRY(hop_share_update(self->run, &ranks,
                             &(hop_updates){count, sizeof(addressed), self, make, keep, NULL}));
    qsort(self->received.items, self->received.count, sizeof(hop_access), self->compare);
    return HOP_OK;
}

hop_status sort_accesses(hop_run *run, const hop_access *accesses, size_t count, uint64_t total,
                         access_order *compare, sorted_accesses *sorted)
{
    const uint64_t ranks = hop_run_rank_count(run), rank = hop_run_rank(run);
    sorting self = {run, accesses, compare, .sampled = total / ranks / SAMPLES_PER_RANK + 1};
    if (!hop_vector_reserve(hop_run_scope(run), &self.received, total / ranks + 1,
                            sizeof *accesses))
        return HOP_NO_RESOURCE;
    HOP_TRY(send_and_sort(&self, count, sample));
    hop_access *const picked = self.received.items;
    const size_t picks = hop_min(ranks - 1, self.received.count);
    for (size_t i = 0; i < picks; i++)
        picked[i] = picked[(i + 1) * (self.received.count + 1) / (picks + 1) - 1];
    void *splitters = NULL;
    HOP_TRY(hop_run_gather(run, picked, picks, sizeof *picked, &splitters, &self.splitter_count));
    self.splitters = splitters;
    HOP_TRY(send_and_sort(&self, count, address));
    *sorted =
        (sorted_accesses){self.received.items, self.received.count, .first = self.received.count};
    if (rank > 0 && rank <= self.splitter_count)
        sorted->before = self.splitters[rank - 1];
    hop_free(hop_run_scope(run), splitters);
    return hop_run_prefix_sum(run, &sorted->first);
}
