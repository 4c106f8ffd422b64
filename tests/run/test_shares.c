/* Arrays spread over the ranks, and the checks that rest on them. */
#include <hopstep/bits.h>
#include <hopstep/mutex.h>
#include <hopstep/ranks.h>
#include <hopstep/share.h>

#include "algorithms/lines.h"

static hop_status do_nothing(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static const hop_run *checked(hop_status (*check)(hop_run *run, void *data), const void *user)
{
    const hop_algorithm algorithm = {
        .name = "test", .user = user, .run = do_nothing, .check = check};
    return run_algorithm("ring:4", &algorithm);
}

/* Rank r has r times as many items, so rank 0 has none, and others may have several batches. */
typedef struct histogram {
    uint64_t total, items;
    hop_share counts;
    uint64_t rank;
} histogram;

static size_t item_count(const histogram *self, uint64_t rank)
{
    return self->items * (test_ranks->size == 1 ? 1 : rank);
}

static uint64_t index_of(const histogram *self, uint64_t rank, size_t number)
{
    return hop_hash(rank, number) % self->total;
}

static bool make_count(void *user, size_t number, void *item)
{
    const histogram *const self = user;
    ((hop_word *)item)[0] = index_of(self, self->rank, number);
    ((hop_word *)item)[1] = 1;
    return number % 7 != 3;
}

static void add_count(void *user, const void *item)
{
    const hop_share *const counts = &((histogram *)user)->counts;
    counts->words[*(const hop_word *)item - counts->first] += ((const hop_word *)item)[1];
}

static void merge_counts(void *user, void *into, const void *item)
{
    (void)user;
    ((hop_word *)into)[1] += ((const hop_word *)item)[1];
}

static hop_status count_and_fetch(hop_run *run, void *data)
{
    (void)data;
    histogram self = *(const histogram *)hop_run_user(run);
    self.rank = hop_run_rank(run);
    self.counts = hop_share_of(run, self.total);
    self.counts.words = hop_alloc(test_scope, self.counts.count, sizeof(hop_word));
    const size_t count = item_count(&self, self.rank);
    for (int merges = 0; merges < 2; merges++)
        HOP_TRY(hop_share_update(run, &self.counts,
                                 &(hop_updates){count, 2 * sizeof(hop_word), &self, make_count,
                                                add_count, merges ? merge_counts : NULL}));
    hop_word *const due = hop_alloc(test_scope, self.total + 1, sizeof *due);
    for (uint64_t rank = 0; rank < hop_run_rank_count(run); rank++)
        for (size_t number = 0; number < item_count(&self, rank); number++)
            due[index_of(&self, rank, number)] += number % 7 != 3 ? 2 : 0;
    hop_word *const found = hop_alloc(test_scope, count, sizeof *found);
    for (size_t i = 0; i < count; i++)
        found[i] = i % (self.total + 1);
    HOP_TRY(hop_share_fetch(run, &self.counts, found, count));
    for (size_t i = 0; i < count; i++)
        if (found[i] != due[i % (self.total + 1)])
            hop_run_reject(run, "word %zu is wrong", i);
    return HOP_OK;
}

static const histogram histograms[] = {{.total = 1, .items = 70000},
                                       {.total = 2, .items = 3},
                                       {.total = 100, .items = 1000},
                                       {.total = 200003, .items = 110000}};

START_TEST(updates_reach_their_indices_and_fetches_their_words)
{
    checked(count_and_fetch, &histograms[_i]);
    assert_ok(test_scope->status);
}
END_TEST

typedef struct history {
    hop_access accesses[600];
    size_t count;
} history;

static hop_status check_history(hop_run *run, void *data)
{
    (void)data;
    const history *const all = hop_run_user(run);
    hop_access own[HOP_COUNT_OF(all->accesses)];
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (hop_hash(i, 0) % hop_run_rank_count(run) == hop_run_rank(run))
            own[count++] = all->accesses[i];
    return hop_check_mutex(run, own, count);
}

static history random_history(uint64_t seed)
{
    history drawn = {.count = 2 + hop_hash(seed, 0) % (seed % 2 ? 598 : 8)};
    hop_time now = 100;
    for (size_t i = 0; i < drawn.count; i++) {
        const hop_time entered = now + hop_hash(seed, 3 * i + 1) % 3;
        now = entered + 2 + hop_hash(seed, 3 * i + 2) % 2;
        drawn.accesses[i] =
            (hop_access){i % 4, (entered - hop_hash(seed, 3 * i + 3) % 90) / 8 * 8, entered, now};
    }
    return drawn;
}

START_TEST(the_figures_of_a_mutex_are_those_of_the_definitions)
{
    const history given = random_history((uint64_t)_i);
    uint64_t bypass = 0, waited = 0, vacant = 0;
    for (const hop_access *one = given.accesses; one < given.accesses + given.count; one++) {
        uint64_t passing = 0;
        for (const hop_access *earlier = given.accesses; earlier < one; earlier++)
            passing += earlier->requested > one->requested;
        bypass = hop_max(bypass, passing);
        waited += one->entered - one->requested;
        vacant += one > given.accesses ? one->entered - one[-1].left : 0;
    }
    const hop_run *const run = checked(check_history, &given);
    ck_assert_uint_eq(recorded(run, "result.max_bypass"), bypass);
    ck_assert(recorded_real(run, "result.wait.mean") == (double)waited / (double)given.count);
    ck_assert(recorded_real(run, "result.handover") == (double)vacant / (double)(given.count - 1));
}
END_TEST

START_TEST(an_overlap_is_found_at_every_place)
{
    history given = {.count = 9};
    for (hop_time i = 0; i < given.count; i++)
        given.accesses[i] = (hop_access){i % 4, 0, 2 * i, 2 * i + 2 + (i == (hop_time)_i)};
    assert_rejected(checked(check_history, &given),
                    hop_format(test_scope, "critical section in step %d", 2 * _i + 2));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, updates_reach_their_indices_and_fetches_their_words, 0,
                        HOP_COUNT_OF(histograms));
    tcase_add_loop_test(tests, the_figures_of_a_mutex_are_those_of_the_definitions, 0, 12);
    tcase_add_loop_test(tests, an_overlap_is_found_at_every_place, 0, 8);
}

HOP_BUILTIN const test_suite shares_suite = {
    .name = "shares", .parallel = true, .add_tests = add_tests};
