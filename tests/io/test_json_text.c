/* Records become text whole or not at all, whichever of jansson's allocations fails. */
#include <stdlib.h>
#include <string.h>

#include "io/rows.h"
#include "output/records.h"
#include "unit.h"

#define KEY "a_key_so_long_that_a_growing_buffer_must_be_enlarged_in_the_middle_of_it"

static size_t allocations, failing;

static void *allocate(size_t size)
{
    return ++allocations == failing ? NULL : malloc(size);
}

static hop_status as_csv(hop_scope *scope, FILE *out, json_t *records)
{
    return records_print_csv(scope, out, records);
}

static hop_status as_json(hop_scope *scope, FILE *out, json_t *records)
{
    return record_print_json(scope, out, json_array_get(records, 0));
}

static hop_status as_row(hop_scope *scope, FILE *out, json_t *records)
{
    row_store store = {.scope = scope};
    HOP_TRY(row_store_add(&store, json_array_get(records, 0)));
    fputs(row_at(*(const result_row **)store.rows.items, "list")->text, out);
    return HOP_OK;
}

static const struct {
    hop_status (*print)(hop_scope *scope, FILE *out, json_t *records);
    const char *text;
} forms[] = {{as_csv, "list\n\"[{\"\"" KEY "\"\":1}]\"\n"},
             {as_json, "{\"list\": [{\"" KEY "\": 1}]}\n"},
             {as_row, "[{\"" KEY "\": 1}]"}};

START_TEST(a_failed_allocation_never_gives_wrong_text)
{
    json_t *const records = json_keep(test_scope, json_pack("[{s[{si}]}]", "list", KEY, 1));
    failing = 0;
    do {
        char text[256] = "";
        FILE *const out = fmemopen(text, sizeof text, "w");
        hop_scope scope = {0};
        allocations = 0;
        failing++;
        json_set_alloc_funcs(allocate, free);
        const hop_status status = forms[_i].print(&scope, out, records);
        json_set_alloc_funcs(malloc, free);
        fclose(out);
        scope_close(&scope);
        ck_assert_int_eq(status, allocations < failing ? HOP_OK : HOP_NO_RESOURCE);
        if (status == HOP_OK)
            ck_assert_str_eq(text, forms[_i].text);
    } while (allocations >= failing);
    ck_assert_uint_gt(failing, 1);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_failed_allocation_never_gives_wrong_text, 0,
                        sizeof forms / sizeof *forms);
}

HOP_BUILTIN const test_suite json_text_suite = {.name = "json-text", .add_tests = add_tests};
