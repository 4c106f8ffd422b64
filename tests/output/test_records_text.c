/* The table that people get of several records. */
#include <string.h>

#include "output/records.h"
#include "unit.h"

START_TEST(equal_times_keep_their_column)
{
    static const char *const shape = "{s{sisi}s{sf}}";
    json_t *const records = json_keep(
        test_scope,
        json_pack("[oo]", json_pack(shape, "result", "window", 4, "bytes", 8, "time", "min", 2e-6),
                  json_pack(shape, "result", "window", 4, "bytes", 16, "time", "min", 2e-6)));
    char text[256] = "";
    FILE *const out = fmemopen(text, sizeof text, "w");
    const hop_status status = records_print_text(test_scope, out, records);
    fclose(out);
    ck_assert_int_eq(status, HOP_OK);
    ck_assert_str_eq(text + strspn(text, "\n"), "result    window  4\n\n"
                                                "  bytes   min\n"
                                                "      8  2 us\n"
                                                "     16  2 us\n");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, equal_times_keep_their_column);
}

HOP_BUILTIN const test_suite records_text_suite = {.name = "records-text", .add_tests = add_tests};
