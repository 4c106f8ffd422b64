#include <math.h>

#include "measure/fit.h"
#include "measure/statistics.h"
#include "scratch.h"
#include "unit.h"

/* The ranks of the published tables of the sign test. */
START_TEST(the_median_has_its_exact_interval)
{
    static const int table[][3] = {{1, 1, 1},   {5, 1, 5},     {6, 1, 6},          {10, 2, 9},
                                   {20, 6, 15}, {100, 40, 61}, {10000, 4902, 5099}};
    const size_t count = (size_t)table[_i][0];
    double *const samples = hop_alloc(test_scope, count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = 1 + (double)hop_random_permuted(hop_stream_for(1, "samples"), count, i);
    const summary got = summarize(samples, count);
    ck_assert_double_eq(got.ci_low, table[_i][1]);
    ck_assert_double_eq(got.ci_high, table[_i][2]);
    ck_assert_double_eq(got.median, (double)(count + 1) / 2);
    ck_assert_double_eq(got.mean, got.median);
    ck_assert_double_eq(got.min, 1);
    ck_assert_double_eq(got.p99, ceil(99 * (double)count / 100));
}
END_TEST

static void add_timing(row_store *records, const char *links, json_int_t steps, json_int_t words,
                       double seconds)
{
    json_t *const root =
        json_pack("{ss ss sb s{sI sI} s{sf} s{s{ss}}}", "command", "bench", "algorithm", "exchange",
                  "verified", 1, "cost", "steps", steps, "critical_words", steps * words, "time",
                  "median", seconds, "machine", "link", "kind", links);
    assert_ok(row_store_add(records, json_keep(test_scope, root)));
}

static row_list rows_of(const row_store *records)
{
    return (row_list){records->rows.items, records->rows.count};
}

static double two_protocols(double words)
{
    return words < 512 ? 1e-6 + 2e-9 * words : 8e-6 + 5e-10 * words;
}

/* Timings of 1, 2, 4, ... words, each off by up to `noise`, among those of another kind. */
static row_list noisy_timings(double noise, uint64_t seed)
{
    row_store records = {.scope = test_scope};
    const hop_stream stream = hop_stream_for(seed, "noise");
    for (json_int_t words = 1; words <= 1 << 19; words *= 2) {
        for (json_int_t steps = 1; steps <= 7; steps += 6) {
            const double luck = 2 * hop_random_fraction(stream, (hop_id)words, (uint64_t)steps) - 1;
            add_timing(&records, "same-host", steps, words,
                       (double)steps * two_protocols((double)words) * (1 + noise * luck));
        }
        add_timing(&records, "other-host", 1, words, 1e-4 + 1e-7 * (double)words);
    }
    return rows_of(&records);
}

START_TEST(exact_timings_give_back_their_model)
{
    cost_model model;
    ck_assert(fit_model(noisy_timings(0, 1), SAME_HOST, &model));
    ck_assert_uint_eq(model.piece_count, 2);
    ck_assert_uint_eq(model.pieces[1].from_words, 512);
    ck_assert_double_eq_tol(model.pieces[0].step_seconds, 1e-6, 1e-12);
    ck_assert_double_eq_tol(model.pieces[1].word_seconds, 5e-10, 1e-16);
    ck_assert(fit_model(noisy_timings(0, 1), OTHER_HOST, &model));
    ck_assert_uint_eq(model.piece_count, 1);
    ck_assert_double_eq_tol(cost_model_seconds(&model, 10, 50), 10e-4 + 50e-7, 1e-10);
    ck_assert(!fit_model(noisy_timings(0, 1), SAME_RANK, &model));
}
END_TEST

START_TEST(noise_does_not_spoil_sizes_between_and_beyond)
{
    cost_model model;
    residuals errors;
    const row_list records = noisy_timings(0.1, (uint64_t)_i);
    ck_assert(fit_model(records, SAME_HOST, &model));
    for (uint64_t words = 3; words < 1 << 24; words *= 2)
        ck_assert_double_eq_tol(
            cost_model_seconds(&model, 5, 5 * words) / (5 * two_protocols((double)words)), 1, 0.15);
    assert_ok(fit_residuals(test_scope, &model, records, &errors));
    ck_assert_uint_eq(errors.count, 40);
    ck_assert(errors.median > 0.01 && errors.median < 0.1 && errors.largest > errors.median);
}
END_TEST

START_TEST(falling_times_give_no_negative_constant)
{
    row_store records = {.scope = test_scope};
    add_timing(&records, "same-host", 1, 1, 2e-6);
    add_timing(&records, "same-host", 1, 64, 1e-6);
    cost_model model;
    ck_assert(fit_model(rows_of(&records), SAME_HOST, &model));
    ck_assert(model.pieces[0].word_seconds == 0 && model.pieces[0].step_seconds > 1e-6);
}
END_TEST

START_TEST(a_model_survives_its_file)
{
    cost_model written, read;
    const char *const path = scratch_path("links.model");
    ck_assert(fit_model(noisy_timings(0.1, 1), SAME_HOST, &written));
    assert_ok(cost_model_write(test_scope, &written, path));
    assert_ok(cost_model_read(test_scope, path, &read));
    ck_assert(json_equal(json_keep(test_scope, cost_model_json(&written)),
                         json_keep(test_scope, cost_model_json(&read))));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_median_has_its_exact_interval, 0, 7);
    tcase_add_test(tests, exact_timings_give_back_their_model);
    tcase_add_loop_test(tests, noise_does_not_spoil_sizes_between_and_beyond, 0, 20);
    tcase_add_test(tests, falling_times_give_no_negative_constant);
    tcase_add_test(tests, a_model_survives_its_file);
}

HOP_BUILTIN const test_suite measure_suite = {.name = "measure", .add_tests = add_tests};
