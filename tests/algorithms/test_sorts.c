/* The sorts' steps on every host, and that their check can fail. */
#include <hopstep/bits.h>

#include "algorithms/sorting/key_sort.h"
#include "algorithms/sorting/schedule.h"
#include "engine/fixture.h"
#include "run/keys/keys.h"
#include "scratch.h"

extern const hop_algorithm bitonic_sort_algorithm, butterfly_sort_algorithm, sample_sort_algorithm,
    shearsort_algorithm;

enum { MOST_DIMENSION = 9 };

typedef struct host_steps {
    const char *family;
    unsigned least_dimension;
    uint64_t bitonic[MOST_DIMENSION + 1], butterfly[MOST_DIMENSION + 1];
} host_steps;

static const host_steps hosts[] = {
    {"hypercube", 0, {0, 1, 3, 6, 10, 15, 21, 28, 36, 45}, {0, 1, 4, 9, 16, 25, 36, 49, 64, 81}},
    {"butterfly", 1, {0, 2, 4, 10, 18, 28, 40, 54, 70, 88}, {0, 2, 6, 12, 20, 30, 42, 56, 72, 90}},
    {"debruijn", 1, {0, 1, 4, 7, 12, 19, 28, 38, 50, 63}, {0, 1, 6, 12, 20, 30, 42, 56, 72, 90}},
    {"wrapped-butterfly",
     1,
     {0, 1, 4, 7, 12, 19, 28, 38, 50, 63},
     {0, 1, 6, 12, 20, 30, 42, 56, 72, 90}},
    {"shuffle-exchange",
     1,
     {0, 1, 5, 11, 20, 31, 45, 61, 80, 101},
     {0, 1, 6, 15, 28, 45, 66, 91, 120, 153}},
    {"ccc", 1, {0, 1, 5, 11, 20, 31, 45, 61, 80, 101}, {0, 1, 6, 15, 28, 45, 66, 91, 120, 153}},
};

static void check_steps(const char *spec, const hop_algorithm *sort, uint64_t steps)
{
    const hop_run *const run = run_algorithm(spec, sort);
    ck_assert_msg(recorded(run, "cost.steps") == steps, "%s on %s takes %d steps, not %d",
                  sort->name, spec, (int)recorded(run, "cost.steps"), (int)steps);
    ck_assert_uint_eq(recorded(run, "bounds.expected_steps"), steps);
    ck_assert_uint_le(recorded(run, "bounds.lower_steps"), steps);
    ck_assert_uint_eq(recorded(run, "cost.max_queue"), 0);
}

START_TEST(the_steps_are_those_of_the_formulas)
{
    const host_steps *const host = &hosts[_i];
    for (unsigned d = host->least_dimension; d <= MOST_DIMENSION; d++) {
        const char *const spec = hop_format(test_scope, "%s:%u", host->family, d);
        check_steps(spec, &bitonic_sort_algorithm, host->bitonic[d]);
        check_steps(spec, &butterfly_sort_algorithm, host->butterfly[d]);
    }
}
END_TEST

static const char *const layouts[] = {"hypercube:4", "hypercube:4 placement=cyclic",
                                      "butterfly:4 keys-per-node=3", "ring:17 key-type=real"};

/* The pair of columns 6 and 7 gets the last comparison the wrong way round. */
static void combine_wrongly(void *user, const hop_operation *operation, hop_id column,
                            hop_word *state, const hop_word *received)
{
    const key_sort *const sort = user;
    hop_operation changed = *operation;
    if (operation->bit == 0 && operation->reverse == 0 && column / 2 == 3)
        changed.reverse = 2;
    (sort->space.keys > 1 ? combine_blocks : combine_keys)(user, &changed, column, state, received);
}

static hop_status run_with_a_broken_comparison(hop_run *run, void *data)
{
    key_sort *const sort = data;
    sort->program.combine = combine_wrongly;
    sort->program.combine_pairs = NULL;
    return bitonic_sort_algorithm.run(run, data);
}

START_TEST(one_broken_comparison_is_caught)
{
    hop_algorithm broken = bitonic_sort_algorithm;
    broken.run = run_with_a_broken_comparison;
    assert_rejected(run_algorithm(layouts[_i], &broken), "out of order");
}
END_TEST

/* Whether to copy a key onto the next, which keeps the order, or to swap the two. */
typedef struct damage {
    sort_method method; /* first, since the sort reads its descriptor's `user` as that */
    uint64_t position;
    bool copies;
} damage;

static hop_status check_after_damage(hop_run *run, void *data)
{
    const damage *const what = hop_run_user(run);
    const hop_keys *const keys = ((key_sort *)data)->keys;
    hop_word *const words = hop_keys_words(keys), pair[2] = {0};
    for (size_t i = 0; i < keys_local_count(keys); i++)
        if (keys_position(keys, i) - what->position < 2)
            pair[keys_position(keys, i) - what->position] = words[i];
    HOP_TRY(hop_run_reduce(run, HOP_SUM, pair, 2));
    for (size_t i = 0; i < keys_local_count(keys); i++)
        if (keys_position(keys, i) - what->position < 2)
            words[i] = pair[!what->copies && keys_position(keys, i) == what->position];
    return bitonic_sort_algorithm.check(run, data);
}

static const hop_run *run_damaged(const char *layout, damage what)
{
    hop_algorithm damaged = bitonic_sort_algorithm;
    damaged.user = &what;
    damaged.check = check_after_damage;
    return run_algorithm(layout, &damaged);
}

START_TEST(any_two_neighbors_swapped_are_caught)
{
    const hop_run *const run =
        run_damaged(layouts[_i / 15], (damage){.position = (unsigned)_i % 15});
    assert_rejected(run, hop_format(test_scope, "key %d (from 0)", _i % 15 + 1));
}
END_TEST

START_TEST(a_lost_key_is_caught)
{
    assert_rejected(run_damaged(layouts[_i], (damage){.position = 4, .copies = true}),
                    "lost or changed");
}
END_TEST

/* Leaves the keys in order but for the last, without the time that sorting them would take. */
static hop_status ascend_until_the_last(hop_run *run, void *data)
{
    (void)run;
    hop_keys *const keys = ((key_sort *)data)->keys;
    for (size_t i = 0; i < keys->local_blocks; i++)
        hop_keys_words(keys)[i] = (keys_position(keys, i) + 1) % keys->count;
    keys->loaded_multiset = keys_multiset(keys);
    return HOP_OK;
}

START_TEST(seams_past_the_first_batch_are_checked)
{
    hop_algorithm unsorted = bitonic_sort_algorithm;
    unsorted.run = ascend_until_the_last;
    assert_rejected(run_algorithm("hypercube:18 placement=cyclic", &unsorted), "key 262143 ");
}
END_TEST

START_TEST(shearsort_takes_its_rounds)
{
    static const struct {
        const char *spec;
        uint64_t steps;
    } grids[] = {{"line:1", 0},    {"mesh:5x1", 5},  {"line:2", 1},
                 {"line:9", 9},    {"ring:6", 6},    {"mesh:2x2", 3},
                 {"mesh:8x8", 56}, {"mesh:5x3", 27}, {"torus:3x7", 27}};
    for (size_t i = 0; i < HOP_COUNT_OF(grids); i++)
        for (unsigned keys = 1; keys <= 4; keys += 3)
            check_steps(hop_format(test_scope, "%s keys-per-node=%u placement=%s", grids[i].spec,
                                   keys, keys == 1 ? "cyclic" : "block"),
                        &shearsort_algorithm, grids[i].steps);
}
END_TEST

/* Leaves each node's key as its place in the snake of mesh:3x3, or as its id. */
static hop_status number_the_nodes(hop_run *run, void *data)
{
    static const hop_word snake[] = {0, 1, 2, 5, 4, 3, 6, 7, 8};
    hop_keys *const keys = ((key_sort *)data)->keys;
    keys->loaded_multiset = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id node = hop_run_local_node(run, i);
        hop_keys_words(keys)[i] = hop_run_user(run) ? snake[node] : node;
        keys->loaded_multiset += hop_hash(0, node);
    }
    return HOP_OK;
}

START_TEST(the_check_follows_the_snake)
{
    hop_algorithm numbering = shearsort_algorithm;
    numbering.run = number_the_nodes;
    numbering.user = "snake";
    ck_assert_uint_eq(recorded(run_algorithm("mesh:3x3", &numbering), "result.keys"), 9);
    numbering.user = NULL;
    assert_rejected(run_algorithm("mesh:3x3", &numbering), "key 4 (from 0), on node 4");
}
END_TEST

START_TEST(sample_sort_moves_fewer_words_in_large_blocks)
{
    const char *const line = _i ? "hypercube:6 keys-per-node=32" : "hypercube:6 keys-per-node=8";
    const hop_run *const sampled = run_algorithm(line, &sample_sort_algorithm);
    const uint64_t bitonic = recorded(run_algorithm(line, &bitonic_sort_algorithm), "cost.words");
    ck_assert((recorded(sampled, "cost.words") < bitonic) == _i);
}
END_TEST

/* Keys of so many values, which start in descending order. */
static hop_status sort_few_values(hop_run *run, void *data)
{
    hop_keys *const keys = ((key_sort *)data)->keys;
    const uint64_t values = *(const uint64_t *)hop_run_user(run);
    for (size_t i = 0; i < keys_local_count(keys); i++)
        hop_keys_words(keys)[i] = -(keys_position(keys, i) * values / keys->count);
    keys->loaded_multiset = keys_multiset(keys);
    return sample_sort_algorithm.run(run, data);
}

START_TEST(buckets_stay_small_whatever_the_keys)
{
    static const uint64_t values[] = {1, 3, 50, 100000};
    hop_algorithm skewed = sample_sort_algorithm;
    skewed.run = sort_few_values;
    skewed.user = &values[_i];
    const hop_run *const run = run_algorithm("fattree:4 keys-per-node=200 samples=16", &skewed);
    ck_assert_uint_le(recorded(run, "result.largest_bucket"), 2 * 200);
}
END_TEST

/* The graph as a file would have it, with its nodes in a random order. */
static const char *renumbered(const char *spec, uint64_t seed)
{
    const hop_topology *const graph = test_topology(spec);
    const hop_stream stream = hop_stream_for(seed, "numbering");
    const char *text = "";
    for (edge_walk edge = {.topology = graph}; edge_walk_next(&edge);) {
        const char *const before = text;
        text = hop_format(test_scope, "%s%d %d\n", before,
                          (int)hop_random_permuted(stream, graph->nodes, edge.from),
                          (int)hop_random_permuted(stream, graph->nodes, edge.to));
    }
    return scratch_file("renumbered.edges", text);
}

START_TEST(the_numbering_of_a_file_matters_little)
{
    static const struct {
        const char *spec;
        uint64_t most_steps;
    } graphs[] = {{"bsn-mot:4", 2 * 142}, {"hypercube:7", 28}, {"ring:64", 120}};
    const hop_run *const run =
        run_algorithm(renumbered(graphs[_i].spec, 1 + (unsigned)_i), &bitonic_sort_algorithm);
    ck_assert_uint_le(recorded(run, "cost.steps"), graphs[_i].most_steps);
}
END_TEST

START_TEST(the_files_own_order_can_be_kept)
{
    const char *const path = renumbered("ring:16", 1);
    const hop_run *const chosen = run_algorithm(path, &bitonic_sort_algorithm);
    const hop_run *const kept =
        run_algorithm(hop_format(test_scope, "%s column-order=ids", path), &bitonic_sort_algorithm);
    ck_assert_uint_gt(recorded(kept, "cost.steps"), 2 * recorded(chosen, "cost.steps"));
}
END_TEST

/* Two terminals of one switch, of one pod, and of two pods are 2, 4 and 6 hops apart. */
START_TEST(only_terminals_sort)
{
    const hop_run *const run = run_algorithm("fattree:4", &bitonic_sort_algorithm);
    ck_assert_uint_eq(recorded(run, "result.keys"), 16);
    ck_assert_uint_eq(recorded(run, "cost.steps"), 4 * 2 + 3 * 4 + 3 * 6);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_steps_are_those_of_the_formulas, 0, HOP_COUNT_OF(hosts));
    tcase_add_loop_test(tests, one_broken_comparison_is_caught, 0, HOP_COUNT_OF(layouts));
    tcase_add_loop_test(tests, any_two_neighbors_swapped_are_caught, 0, 15 * HOP_COUNT_OF(layouts));
    tcase_add_loop_test(tests, a_lost_key_is_caught, 0, HOP_COUNT_OF(layouts));
    tcase_add_test(tests, shearsort_takes_its_rounds);
    tcase_add_test(tests, the_check_follows_the_snake);
    tcase_add_loop_test(tests, sample_sort_moves_fewer_words_in_large_blocks, 0, 2);
    tcase_add_loop_test(tests, buckets_stay_small_whatever_the_keys, 0, 4);
    tcase_add_loop_test(tests, the_numbering_of_a_file_matters_little, 0, 3);
    tcase_add_test(tests, the_files_own_order_can_be_kept);
    tcase_add_test(tests, only_terminals_sort);
    tcase_add_test(tests, seams_past_the_first_batch_are_checked);
}

HOP_BUILTIN const test_suite sorts_suite = {
    .name = "sorts", .parallel = true, .add_tests = add_tests};
