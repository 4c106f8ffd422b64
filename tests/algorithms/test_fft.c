/* The transform's steps on every host, and that its check can fail. */
#include <hopstep/bits.h>
#include <hopstep/normal.h>

#include "engine/fixture.h"

extern const hop_algorithm fft_algorithm;

START_TEST(one_pass_over_the_bits_is_enough)
{
    static const struct {
        const char *family;
        unsigned steps_per_bit;
    } hosts[] = {{"hypercube", 1}, {"butterfly", 1},        {"wrapped-butterfly", 1},
                 {"debruijn", 1},  {"shuffle-exchange", 2}, {"ccc", 2}};
    for (unsigned d = 1; d <= 6; d++) {
        const hop_run *const run = run_algorithm(
            hop_format(test_scope, "%s:%u points-per-node=%d", hosts[_i].family, d, 1 << d % 3),
            &fft_algorithm);
        const uint64_t steps = d == 1 ? 1 : hosts[_i].steps_per_bit * d;
        ck_assert_uint_eq(recorded(run, "cost.steps"), steps);
        ck_assert_uint_eq(recorded(run, "bounds.expected_steps"), steps);
    }
}
END_TEST

/* The start of the algorithm's data. */
typedef struct fft_head {
    hop_columns *columns;
} fft_head;

static void add_to_column_5(void *data, double error)
{
    hop_columns *const columns = ((fft_head *)data)->columns;
    for (size_t i = 0; i < hop_columns_local(columns); i++) {
        hop_word *const real = hop_columns_states(columns) + 2 * i;
        if (hop_columns_id(columns, i) == 5)
            *real = hop_word_of_real(hop_real_of_word(*real) + error);
    }
}

static hop_status spoil_a_point(hop_run *run, void *data)
{
    add_to_column_5(data, 1e-6);
    return fft_algorithm.run(run, data);
}

static hop_status spoil_a_frequency(hop_run *run, void *data)
{
    HOP_TRY(fft_algorithm.run(run, data));
    add_to_column_5(data, 1e-6);
    return HOP_OK;
}

/* The larger has too many frequencies to compare them all. */
START_TEST(one_wrong_value_is_caught)
{
    hop_algorithm broken = fft_algorithm;
    broken.run = _i % 2 ? spoil_a_point : spoil_a_frequency;
    assert_rejected(run_algorithm(_i / 2 ? "hypercube:14" : "butterfly:3", &broken),
                    "differs from the direct sum");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_pass_over_the_bits_is_enough, 0, 6);
    tcase_add_loop_test(tests, one_wrong_value_is_caught, 0, 4);
}

HOP_BUILTIN const test_suite fft_suite = {.name = "fft", .parallel = true, .add_tests = add_tests};
