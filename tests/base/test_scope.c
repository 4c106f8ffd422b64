#include <string.h>

#include <hopstep/vector.h>

#include "unit.h"

START_TEST(a_vector_keeps_its_items_as_it_grows)
{
    hop_vector list = {0};
    for (uint32_t i = 0; i < 3000000; i++)
        *(uint32_t *)hop_vector_extend(test_scope, &list, 1, sizeof i) = i;
    bool kept = true;
    for (uint32_t i = 0; i < list.count; i++)
        kept &= ((uint32_t *)list.items)[i] == i;
    ck_assert(kept);
}
END_TEST

START_TEST(the_first_failure_stays)
{
    ck_assert_ptr_null(hop_alloc(test_scope, SIZE_MAX / 2, 4));
    ck_assert_int_eq(hop_fail(test_scope, HOP_BAD_INPUT, "later"), HOP_NO_RESOURCE);
    ck_assert_ptr_nonnull(strstr(test_scope->message, "out of memory"));
}
END_TEST

START_TEST(a_random_permutation_is_one)
{
    const uint64_t size = 1 + (uint64_t)_i * _i * _i * 7;
    bool *const seen = hop_alloc(test_scope, size, sizeof *seen);
    uint64_t distinct = 0;
    for (uint64_t i = 0; i < size; i++) {
        const uint64_t image = hop_random_permuted(hop_stream_for(_i, "test"), size, i);
        distinct += image < size && !seen[image];
        seen[image % size] = true;
    }
    ck_assert_uint_eq(distinct, size);
}
END_TEST

START_TEST(filling_draws_the_same_numbers)
{
    const hop_stream stream = hop_stream_for(5, "test");
    uint64_t values[11];
    hop_random_fill(stream, 3, 6, values, 11);
    for (uint64_t i = 0; i < 11; i++)
        ck_assert_uint_eq(values[i], hop_random(stream, 3, 6 + i));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_vector_keeps_its_items_as_it_grows);
    tcase_add_test(tests, the_first_failure_stays);
    tcase_add_loop_test(tests, a_random_permutation_is_one, 0, 8);
    tcase_add_test(tests, filling_draws_the_same_numbers);
}

HOP_BUILTIN const test_suite scope_suite = {.name = "scope", .add_tests = add_tests};
