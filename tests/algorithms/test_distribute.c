#include <hopstep/bits.h>

#include "algorithms/lines.h"

extern const hop_algorithm distribute_algorithm;

START_TEST(the_schedule_takes_4d_minus_2_steps_and_never_queues)
{
    const unsigned d = (unsigned)_i;
    const hop_run *run = RUN_LINE(distribute_algorithm, "hypercube:%u method=timed leaders=all", d);
    ck_assert_uint_eq(recorded(run, "cost.steps"), d == 1 ? 1 : 4 * d - 2);
    ck_assert_uint_eq(recorded(run, "cost.max_queue"), 0);
    run = RUN_LINE(distribute_algorithm, "hypercube:%u method=timed leaders=0", d);
    ck_assert_uint_eq(recorded(run, "cost.steps"), 4 * d - 3);
    run = RUN_LINE(distribute_algorithm, "hypercube:%u method=scan leaders=random:2", d);
    ck_assert_uint_eq(recorded(run, "cost.steps"), d);
}
END_TEST

START_TEST(the_butterfly_takes_10d_steps_and_never_queues)
{
    static const char *const leaders[] = {"all", "0", "random:3"};
    for (size_t i = 0; i < HOP_COUNT_OF(leaders); i++) {
        const hop_run *const run =
            RUN_LINE(distribute_algorithm, "butterfly:%d method=timed leaders=%s", _i, leaders[i]);
        ck_assert_uint_le(recorded(run, "cost.steps"), 10 * (uint64_t)_i);
        ck_assert_uint_eq(recorded(run, "cost.max_queue"), 0);
    }
}
END_TEST

START_TEST(every_set_of_leaders_on_the_3_cube)
{
    for (unsigned set = 1; set < 256; set++) {
        const char *list = "";
        for (unsigned left = set; left; left &= left - 1)
            list = hop_format(test_scope, "%s%s%u", list, *list ? "," : "", hop_lowest_bit(left));
        const hop_run *const run = RUN_LINE(
            distribute_algorithm, "hypercube:3 method=%s leaders=%s", _i ? "scan" : "timed", list);
        ck_assert_uint_eq(recorded(run, "result.served"), 8 - hop_lowest_bit(set));
    }
}
END_TEST

static const char *const networks[] = {"hypercube:7 method=timed",
                                       "butterfly:4 method=timed",
                                       "butterfly:3 method=scan",
                                       "ccc:4",
                                       "shuffle-exchange:4",
                                       "debruijn:4",
                                       "wrapped-butterfly:3",
                                       "benes:2",
                                       "ring:13",
                                       "mesh:3x5",
                                       "tree:4",
                                       "hypercube:4 jitter=3",
                                       "fattree:4 delay=2",
                                       "fattree:6"};

START_TEST(random_leaders_on_any_network)
{
    for (unsigned seed = 1; seed <= 12; seed++) {
        const hop_run *const run = RUN_LINE(distribute_algorithm, "%s leaders=random:%u seed=%u",
                                            networks[_i], seed, seed);
        ck_assert_uint_eq(recorded(run, "result.leaders"), seed);
    }
}
END_TEST

START_TEST(only_terminals_are_served)
{
    const hop_run *const run = RUN_LINE(distribute_algorithm, "fattree:6 leaders=4");
    ck_assert_uint_eq(recorded(run, "result.served"), 54 - 4);
}
END_TEST

static hop_status leave_the_values(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

START_TEST(the_check_can_fail)
{
    hop_algorithm idle = distribute_algorithm;
    idle.run = leave_the_values;
    assert_rejected(run_algorithm("hypercube:3 leaders=0-4", &idle), "node 5 does not have");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_schedule_takes_4d_minus_2_steps_and_never_queues, 1, 13);
    tcase_add_loop_test(tests, the_butterfly_takes_10d_steps_and_never_queues, 1, 11);
    tcase_add_loop_test(tests, every_set_of_leaders_on_the_3_cube, 0, 2);
    tcase_add_loop_test(tests, random_leaders_on_any_network, 0, HOP_COUNT_OF(networks));
    tcase_add_test(tests, only_terminals_are_served);
    tcase_add_test(tests, the_check_can_fail);
}

HOP_BUILTIN const test_suite distribute_suite = {.name = "distribute", .add_tests = add_tests};
