/* The costs of the algorithms on bsn-mot, and that their checks can fail. */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/biswapped/phases.h"
#include "algorithms/biswapped/polynomial.h"
#include "algorithms/lines.h"
#include "algorithms/matmul/method.h"

extern const hop_algorithm row_broadcast_algorithm, column_broadcast_algorithm, rank_sort_algorithm;
extern const hop_algorithm matmul_algorithm, roots_algorithm, broadcast_algorithm, reduce_algorithm;

typedef struct cost_row {
    const hop_algorithm *algorithm;
    const char *options, *figures; /* where in the record */
    uint64_t by_side[4][3];        /* intra steps, inter steps and packets, for n = 2 to 5 */
} cost_row;

static const cost_row costs[] = {
    {&row_broadcast_algorithm, "", "cost", {{2, 2, 72}, {2, 2, 360}, {4, 2, 1120}, {4, 2, 2700}}},
    {&column_broadcast_algorithm,
     "",
     "cost",
     {{2, 2, 72}, {2, 2, 360}, {4, 2, 1120}, {4, 2, 2700}}},
    {&broadcast_algorithm,
     "method=biswapped",
     "cost",
     {{4, 2, 31}, {4, 2, 161}, {8, 2, 511}, {8, 2, 1249}}},
    {&reduce_algorithm,
     "method=biswapped",
     "cost",
     {{4, 2, 39}, {4, 2, 179}, {8, 2, 543}, {8, 2, 1299}}},
    {&rank_sort_algorithm, "", "cost", {{8, 3, 168}, {10, 3, 918}, {18, 3, 2976}, {18, 3, 7350}}},
    {&matmul_algorithm, "", "cost", {{3, 5, 176}, {8, 10, 2106}, {15, 17, 12032}, {24, 26, 46250}}},
    {&roots_algorithm,
     "",
     "result.iteration",
     {{4, 1, 80}, {4, 1, 450}, {8, 1, 1472}, {8, 1, 3650}}},
};

static void assert_cost(const hop_run *run, const char *figures, const uint64_t due[3])
{
    static const char *const names[] = {"intra_steps", "inter_steps", "packets"};
    for (size_t i = 0; i < HOP_COUNT_OF(names); i++)
        ck_assert_uint_eq(recorded(run, hop_format(test_scope, "%s.%s", figures, names[i])),
                          due[i]);
    ck_assert_uint_eq(recorded(run, "cost.steps"), recorded(run, "bounds.expected_steps"));
}

START_TEST(the_costs_for_sides_2_to_5)
{
    const cost_row *const row = &costs[_i];
    for (int side = 2; side <= 5; side++) {
        const char *const line = hop_format(test_scope, "bsn-mot:%d %s", side, row->options);
        assert_cost(run_algorithm(line, row->algorithm), row->figures, row->by_side[side - 2]);
    }
}
END_TEST

START_TEST(a_broadcast_from_the_worst_source)
{
    static const uint64_t due[][3] = {{4, 2, 31}, {8, 2, 161}, {12, 2, 511}, {12, 2, 1249}};
    const char *const line = hop_format(test_scope, "bsn-mot:%d method=biswapped root=%d", _i,
                                        2 * _i * _i * _i * _i - 1);
    assert_cost(run_algorithm(line, &broadcast_algorithm), "cost", due[_i - 2]);
}
END_TEST

START_TEST(every_root_takes_the_expected_steps)
{
    for (int root = 0; root < 32; root++) {
        const char *const line =
            hop_format(test_scope, "bsn:line:4 method=biswapped root=%d", root);
        const hop_run *const run =
            run_algorithm(line, _i ? &reduce_algorithm : &broadcast_algorithm);
        ck_assert_uint_eq(recorded(run, "cost.steps"), recorded(run, "bounds.expected_steps"));
    }
}
END_TEST

START_TEST(the_variants_leave_the_answers_right)
{
    const char *const line =
        hop_format(test_scope, "bsn-mot:3 jitter=3 inter-delay=4 bandwidth=3bit ports=one %s",
                   costs[_i].options);
    run_algorithm(line, costs[_i].algorithm);
    assert_ok(test_scope->status);
}
END_TEST

/* A line's tree has n^2 + n - 1 links on mmt:n, and 3n - 3 on omult:n. */
static const struct {
    const char *spec;
    uint64_t lines, links, broadcast_steps;
} arrays[] = {{"mmt:2", 4, 5, 4},   {"mmt:3", 9, 11, 4},  {"mmt:4", 16, 19, 6},
              {"mmt:5", 25, 29, 6}, {"omult:2", 2, 3, 3}, {"omult:4", 4, 9, 5},
              {"omult:8", 8, 21, 7}};

START_TEST(the_rivals_run_at_the_sizes_of_the_table)
{
    const char *const spec = arrays[_i].spec;
    const uint64_t lines = arrays[_i].lines, tree_packets = lines * arrays[_i].links;
    for (size_t i = 0; i < 2; i++) {
        const hop_run *const run = run_algorithm(spec, costs[i].algorithm);
        ck_assert_uint_eq(recorded(run, "result.values"), lines);
        ck_assert_uint_eq(recorded(run, "cost.steps"), arrays[_i].broadcast_steps);
        ck_assert_uint_eq(recorded(run, "bounds.expected_steps"), arrays[_i].broadcast_steps);
        ck_assert_uint_eq(recorded(run, "cost.packets"), tree_packets);
    }
    const hop_run *run = RUN_LINE(rank_sort_algorithm, "%s jitter=2", spec);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 5 * tree_packets);
    run = run_algorithm(spec, &matmul_algorithm);
    ck_assert_uint_eq(recorded(run, "result.rows"), lines);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 2 * lines * tree_packets);
    ck_assert_uint_eq(
        RUN_LINE(matmul_algorithm, "%s method=cannon size=%" PRIu64, spec, lines)->digest,
        run->digest);
}
END_TEST

/* Row r's blocks are skewed over min(r, q - r) links, and then each moves q - 1 times. */
START_TEST(cannon_shifts_over_single_links_of_a_torus)
{
    const uint64_t q = (uint64_t)_i;
    const hop_run *const run =
        RUN_LINE(matmul_algorithm, "torus:%dx%d size=%d", _i, _i, 3 * _i - 1);
    ck_assert_uint_eq(recorded(run, "cost.steps"), q / 2 + q - 1);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 2 * q * (q * q / 4 + q * (q - 1)));
    ck_assert_uint_eq(recorded(run, "cost.words"), 9 * recorded(run, "cost.packets"));
}
END_TEST

START_TEST(every_network_gives_the_same_product)
{
    static const char *const networks[] = {"line:1",          "ring:7",
                                           "mesh:2x5",        "torus:5x3",
                                           "ccc:3 ports=one", "fattree:4 delay=2 bandwidth=1"};
    const uint64_t due = RUN_LINE(matmul_algorithm, "bsn-mot:3 size=7")->digest;
    for (size_t i = 0; i < HOP_COUNT_OF(networks); i++) {
        ck_assert_uint_eq(RUN_LINE(matmul_algorithm, "%s size=7", networks[i])->digest, due);
        assert_ok(test_scope->status);
    }
}
END_TEST

typedef struct damage {
    const hop_algorithm *algorithm;
    hop_id node;
    const char *reason;
} damage;

static const damage damages[] = {
    {&row_broadcast_algorithm, 161, "node 161 did not get"},
    {&column_broadcast_algorithm, 5, "node 5 did not get"},
    {&rank_sort_algorithm, 4, "lost or changed"},
    {&rank_sort_algorithm, 100, "node 100 has another key"},
    {&matmul_algorithm, 11, "row 2, column 3 of the product is"},
    {&roots_algorithm, 9, "is no root"},
};

/* Each algorithm's data begins with its network, or for matmul with the product. */
static hop_word *state_of(hop_run *run, void *data, hop_id node)
{
    const location where = placement_locate(&run->network.placement, node);
    return where.rank == test_ranks->rank ? biswapped_state(data, where.index) : NULL;
}

static const damage *current_damage;

static hop_status check_after_damage(hop_run *run, void *data)
{
    biswapped *const net =
        current_damage->algorithm == &matmul_algorithm ? ((product *)data)->work : data;
    hop_word *const state = state_of(run, net, current_damage->node);
    for (size_t i = 0; state && i < net->state_size / sizeof *state; i++)
        state[i] ^= hop_power_of_2(40);
    return current_damage->algorithm->check(run, data);
}

START_TEST(a_damaged_node_is_caught)
{
    current_damage = &damages[_i];
    hop_algorithm damaged = *current_damage->algorithm;
    damaged.check = check_after_damage;
    assert_rejected(run_algorithm("bsn-mot:3", &damaged), current_damage->reason);
}
END_TEST

static hop_status check_one_root_twice(hop_run *run, void *user)
{
    (void)user;
    const polynomial cubic = {.coefficients = (double[]){1, -6, 11, -6}, .degree = 3};
    ck_assert_double_le(polynomial_check_roots(run, &cubic, (double complex[]){1, 2, 2}), 1e-15);
    return HOP_OK;
}

START_TEST(a_missing_root_is_caught)
{
    assert_rejected(run_phases("line:1", check_one_root_twice, NULL), "one is missing");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_costs_for_sides_2_to_5, 0, HOP_COUNT_OF(costs));
    tcase_add_loop_test(tests, a_broadcast_from_the_worst_source, 2, 6);
    tcase_add_loop_test(tests, every_root_takes_the_expected_steps, 0, 2);
    tcase_add_loop_test(tests, the_variants_leave_the_answers_right, 0, HOP_COUNT_OF(costs));
    tcase_add_loop_test(tests, a_damaged_node_is_caught, 0, HOP_COUNT_OF(damages));
    tcase_add_loop_test(tests, the_rivals_run_at_the_sizes_of_the_table, 0, HOP_COUNT_OF(arrays));
    tcase_add_loop_test(tests, cannon_shifts_over_single_links_of_a_torus, 3, 8);
    tcase_add_test(tests, every_network_gives_the_same_product);
    tcase_add_test(tests, a_missing_root_is_caught);
}

HOP_BUILTIN const test_suite biswapped_suite = {.name = "biswapped", .add_tests = add_tests};
