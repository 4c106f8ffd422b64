/* The fast executor of routed programs against the reference engine, on networks of several
 * regions. These runs begin with a bin for each port, and end with few packets, which are sorted.
 */
#include "base/bits.h"
#include "engine/fixture.h"

extern const hop_algorithm route_algorithm;

static const char *const crowds[] = {
    "hypercube:14",
    "hypercube:13 pattern=bit-reversal packets-per-node=2 placement=cyclic",
    "crossbar:300 pattern=uniform packets-per-node=200",
};

static const hop_run *route(const char *line, const char *engine)
{
    return run_algorithm(scope_printf(test_scope, "%s engine=%s", line, engine), &route_algorithm);
}

START_TEST(many_packets_keep_the_order_of_the_model)
{
    const hop_run *const fast = route(crowds[_i], "fast");
    const hop_run *const reference = route(crowds[_i], "reference");
    assert_ok(test_scope->status);
    ck_assert(fast->network.ran_fast && !reference->network.ran_fast);
    ck_assert_uint_gt(recorded(fast, "cost.max_queue"), 0);
    static const char *const parts[] = {"cost", "result"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_all(json_equal(json_at(fast->record.root, parts[i]),
                              json_at(reference->record.root, parts[i])));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, many_packets_keep_the_order_of_the_model, 0, COUNT_OF(crowds));
}

HOP_BUILTIN const test_suite routed_suite = {
    .name = "routed", .parallel = true, .add_tests = add_tests};
