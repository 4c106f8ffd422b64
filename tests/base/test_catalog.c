/* Finding and listing descriptors, as an algorithm does. */
#include <hopstep/router.h>

#include "engine/run.h"
#include "unit.h"

static const hop_router mine = {.size = sizeof mine, .name = "mine"};

static hop_run *run_with_router(const char *name)
{
    static const hop_option declared[] = {{"way", HOP_TEXT}, {0}};
    hop_run *const run = hop_alloc(test_scope, 1, sizeof *run);
    catalog *const known = hop_alloc(test_scope, 1, sizeof *known);
    assert_ok(catalog_add(test_scope, known, (catalog_entry){HOP_ROUTER_KIND, &mine}));
    run->catalog = known;
    run->network.scope = run->algorithm_options.scope = test_scope;
    assert_ok(options_declare(&run->algorithm_options, declared));
    assert_ok(options_set(&run->algorithm_options, "way", name));
    return run;
}

START_TEST(an_option_chooses_among_built_in_and_added)
{
    const hop_router *const greedy =
        hop_run_choose(run_with_router("greedy"), HOP_ROUTER_KIND, "way");
    ck_assert_str_eq(greedy->name, "greedy");
    ck_assert_ptr_eq(hop_run_choose(run_with_router("mine"), HOP_ROUTER_KIND, "way"), &mine);
    ck_assert_ptr_null(hop_run_choose(run_with_router("mina"), HOP_ROUTER_KIND, "way"));
    ck_assert_int_eq(test_scope->status, HOP_BAD_INPUT);
    ck_assert_str_eq(
        test_scope->message,
        "--way: there is no router 'mina' (did you mean mine?); `hopstep list` has them all");
}

START_TEST(added_descriptors_come_last)
{
    const hop_run *const run = run_with_router("mine");
    size_t builtin = 0;
    for (; catalog_at(NULL, HOP_ROUTER_KIND, builtin); builtin++)
        ck_assert_ptr_eq(catalog_at(run->catalog, HOP_ROUTER_KIND, builtin),
                         catalog_at(NULL, HOP_ROUTER_KIND, builtin));
    ck_assert_ptr_eq(catalog_at(run->catalog, HOP_ROUTER_KIND, builtin), &mine);
    ck_assert_ptr_null(catalog_at(run->catalog, HOP_ROUTER_KIND, builtin + 1));
}

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_option_chooses_among_built_in_and_added);
    tcase_add_test(tests, added_descriptors_come_last);
}

HOP_BUILTIN const test_suite catalog_suite = {.name = "catalog", .add_tests = add_tests};
