/* --io-nodes: the steps of the way in and out. */
#include "base/catalog.h"
#include "engine/fixture.h"

static const hop_algorithm *algorithm_named(const char *name)
{
    return catalog_find(NULL, HOP_ALGORITHM_KIND, &(suggestion){.typed = name});
}

/* A link carries one block a step, and the farthest go first. */
static const struct {
    const char *algorithm, *line, *io_nodes;
    uint64_t input_steps, output_steps;
} cases[] = {
    {"bitonic-sort", "line:8", "0", 7, 7},
    {"bitonic-sort", "mesh:8x8 keys-per-node=3", "0-7", 7, 7},
    {"bitonic-sort", "line:4 keys-per-node=10 bandwidth=1 switching=store", "0", 30, 30},
    {"bitonic-sort", "fattree:4", "0", 11 + 6, 11 + 6},
    {"butterfly-sort", "ccc:3", "all", 0, 0},
    {"shearsort", "mesh:3x4 keys-per-node=2", "0-3", 2, 2},
    {"matmul", "line:4 size=4", "0", 6, 3},
    {"matmul", "bsn-mot:2 size=1", "1", 2, 1},
    {"rank-sort", "bsn:line:2", "0", 3, 1},
    {"distribute", "line:9 leaders=6", "0", 6, 8},
};

START_TEST(the_way_in_and_out_is_added_to_the_cost)
{
    const hop_algorithm *const algorithm = algorithm_named(cases[_i].algorithm);
    const hop_run *const plain = run_algorithm(cases[_i].line, algorithm);
    const hop_run *const run = run_algorithm(
        hop_format(test_scope, "%s io-nodes=%s", cases[_i].line, cases[_i].io_nodes), algorithm);
    ck_assert_uint_eq(recorded(run, "result.input_steps"), cases[_i].input_steps);
    ck_assert_uint_eq(recorded(run, "result.output_steps"), cases[_i].output_steps);
    ck_assert_uint_eq(recorded(run, "cost.steps"), recorded(plain, "cost.steps") +
                                                       cases[_i].input_steps +
                                                       cases[_i].output_steps);
    ck_assert_uint_eq(run->digest, plain->digest);
    ck_assert_ptr_null(json_at(run->record.root, "bounds.expected_steps"));
}
END_TEST

static uint64_t input_steps(const char *line)
{
    return recorded(run_algorithm(line, algorithm_named("bitonic-sort")), "result.input_steps");
}

/* 511 blocks cross the two links of one root. */
START_TEST(more_io_nodes_share_the_work)
{
    ck_assert_uint_ge(input_steps("mot:16 io-nodes=256"), 256);
    ck_assert_uint_le(input_steps("mot:16 io-nodes=roots"), 24);
    ck_assert_uint_le(3 * input_steps("fattree:8 io-nodes=0-3"),
                      input_steps("fattree:8 io-nodes=0"));
    ck_assert_uint_le(2 * input_steps("mesh:16x16 io-nodes=0-3"),
                      input_steps("mesh:16x16 io-nodes=0"));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_way_in_and_out_is_added_to_the_cost, 0, HOP_COUNT_OF(cases));
    tcase_add_test(tests, more_io_nodes_share_the_work);
}

HOP_BUILTIN const test_suite io_nodes_suite = {
    .name = "io-nodes", .parallel = true, .add_tests = add_tests};
