#include "base/number.h"
#include "unit.h"

START_TEST(integers_are_decimal_and_exact)
{
    int64_t value = 0;
    ck_assert(parse_signed("010", &value) == NUMBER_OK && value == 10);
    ck_assert(parse_signed("-9223372036854775808", &value) == NUMBER_OK && value == INT64_MIN);
    ck_assert(parse_signed("+9223372036854775807", &value) == NUMBER_OK && value == INT64_MAX);
    ck_assert_int_eq(parse_signed("9223372036854775808", &value), NUMBER_OVERFLOW);
    ck_assert_int_eq(parse_signed("18446744073709551617", &value), NUMBER_OVERFLOW);
}
END_TEST

static const char *const no_numbers[] = {"", "-", "1,5", "0x10", " 1", "1 ", "nan", "--1"};

START_TEST(other_text_is_no_number)
{
    int64_t integer = 0;
    double real = 0;
    ck_assert_int_eq(parse_signed(no_numbers[_i], &integer), NUMBER_MALFORMED);
    ck_assert_int_eq(parse_real(no_numbers[_i], &real), NUMBER_MALFORMED);
}
END_TEST

START_TEST(reals_out_of_range_are_refused)
{
    double value = 0;
    ck_assert_int_eq(parse_real("1e999", &value), NUMBER_OVERFLOW);
    ck_assert_int_eq(parse_real("1e-999", &value), NUMBER_OVERFLOW);
    ck_assert(parse_real("5e-324", &value) == NUMBER_OK && value > 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, integers_are_decimal_and_exact);
    tcase_add_loop_test(tests, other_text_is_no_number, 0, sizeof no_numbers / sizeof *no_numbers);
    tcase_add_test(tests, reals_out_of_range_are_refused);
}

HOP_BUILTIN const test_suite number_suite = {.name = "number", .add_tests = add_tests};
