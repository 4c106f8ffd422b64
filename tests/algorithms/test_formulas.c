/* Formulas for steps go wrong first on the smallest networks, where rows and edges coincide. */
#include "base/record.h"
#include "run/outcome.h"

static const char *const families[] = {"hypercube",
                                       "butterfly",
                                       "wrapped-butterfly",
                                       "debruijn",
                                       "shuffle-exchange",
                                       "ccc",
                                       "benes",
                                       "line",
                                       "ring",
                                       "bsn-mot"};

/* An algorithm may refuse the network. If it runs, it keeps its formula and its lower bound. */
static bool compare_steps(const team *all, const hop_algorithm *algorithm, const char *line)
{
    const hop_status status = team_execute(all, algorithm, line).status;
    if (status == HOP_BAD_INPUT)
        return false;
    ck_assert_msg(status == HOP_OK, "%s: %s", line, hop_context_message(all->context));
    const json_t *const record =
        json_keep(test_scope, json_loads(hop_context_records(all->context), 0, NULL));
    ck_assert_ptr_nonnull(record);
    const json_t *const steps = json_at(record, "cost.steps");
    const json_t *const expected = json_at(record, "bounds.expected_steps");
    ck_assert_msg(!expected || json_equal(steps, expected), "%s takes %lld steps, not %lld", line,
                  json_integer_value(steps), json_integer_value(expected));
    ck_assert_msg(json_integer_value(steps) >=
                      json_integer_value(json_at(record, "bounds.lower_steps")),
                  "%s beats its lower bound", line);
    return true;
}

START_TEST(small_networks_take_the_expected_steps)
{
    const hop_algorithm *const algorithm = tested_algorithm(_i);
    size_t place, runs = 0;
    const team *const all = team_join((const int[]){1, 0}, &place);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (int size = 0; size <= 4; size++)
            runs += compare_steps(
                all, algorithm,
                hop_format(test_scope, "run %s %s:%d", algorithm->name, families[i], size));
    ck_assert_uint_gt(runs, 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_networks_take_the_expected_steps, 0, tested_algorithm_count());
}

HOP_BUILTIN const test_suite formulas_suite = {.name = "formulas", .add_tests = add_tests};
