#include <string.h>

#include "run/outcome.h"

static hop_status idle(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static const hop_algorithm mine = {.size = sizeof mine, .name = "mine", .run = idle, .check = idle};
static const hop_algorithm incomplete = {.size = sizeof incomplete, .name = "other", .run = idle};
static const char *const run_mine[] = {"run", "mine", "ring:4", NULL};

static hop_context *new_context(void)
{
    size_t place;
    return team_join((const int[]){0}, &place)->context;
}

START_TEST(descriptors_belong_to_one_context)
{
    hop_context *const one = new_context(), *const other = new_context();
    const hop_plugin plugin = {HOP_INTERFACE_VERSION, (const hop_algorithm *const[]){&mine, NULL}};
    assert_all(hop_register(one, &plugin) == HOP_OK);
    assert_all(hop_execute(one, run_mine) == HOP_OK);
    const char *const records = hop_context_records(one);
    assert_all(test_ranks->rank == 0 ? strstr(records, "\"algorithm\": \"mine\"") != NULL
                                     : *records == '\0');
    assert_all(hop_execute(other, run_mine) == HOP_BAD_INPUT);
    assert_all(strstr(hop_context_message(other), "unknown algorithm 'mine'"));
}
END_TEST

START_TEST(a_refusal_on_one_rank_adds_nothing_on_any)
{
    hop_context *const context = new_context();
    const bool is_last = test_ranks->rank == test_ranks->size - 1;
    const hop_algorithm *const both[] = {&mine, is_last ? &incomplete : NULL, NULL};
    assert_all(hop_register(context, &(hop_plugin){HOP_INTERFACE_VERSION, both}) == HOP_BAD_INPUT);
    assert_all(strstr(hop_context_message(context), "other needs .check"));
    assert_all(hop_execute(context, run_mine) == HOP_BAD_INPUT);
    assert_all(hop_execute(context, (const char *const[]){"run", "token", "ring:4", NULL}) ==
               HOP_OK);
    assert_all(*hop_context_message(context) == '\0');
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, descriptors_belong_to_one_context);
    tcase_add_test(tests, a_refusal_on_one_rank_adds_nothing_on_any);
}

HOP_BUILTIN const test_suite library_suite = {"library", true, add_tests};
