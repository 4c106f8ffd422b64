#include <hopstep/bits.h>
#include <hopstep/units.h>

#include "unit.h"

static const struct {
    hop_dimension dimension;
    const char *text, *bare_unit;
    const char *usual; /* NULL if it is refused */
} spellings[] = {
    {HOP_OF_TIME, "3", NULL, "3"},
    {HOP_OF_TIME, "2.1", NULL, "3"},
    {HOP_OF_TIME, "1.5us", NULL, "1500ns"},
    {HOP_OF_TIME, "1.5 \u00b5s", NULL, "1500ns"},
    {HOP_OF_TIME, "0.001ms", NULL, "1us"},
    {HOP_OF_TIME, "1.0000000000000002e-06", "s", "1us"},
    {HOP_OF_TIME, "500NS", "s", "500ns"},
    {HOP_OF_TIME, "-1", NULL, NULL},
    {HOP_OF_TIME, "inf", NULL, NULL},
    {HOP_OF_TIME, "0x10", NULL, NULL},
    {HOP_OF_TIME, "1,5us", NULL, NULL},
    {HOP_OF_TIME, "1e30s", NULL, NULL},
    {HOP_OF_TIME, "5m", NULL, NULL},
    {HOP_OF_BANDWIDTH, "16", NULL, "16"},
    {HOP_OF_BANDWIDTH, "0.1", NULL, "6.4bit"},
    {HOP_OF_BANDWIDTH, "1bit", NULL, "1bit"},
    {HOP_OF_BANDWIDTH, "8B", NULL, "1"},
    {HOP_OF_BANDWIDTH, "50GB/s", NULL, "400Gb/s"},
    {HOP_OF_BANDWIDTH, "400gbps", NULL, "400Gb/s"},
    {HOP_OF_BANDWIDTH, "2.5 Gbit/s", NULL, "2500Mb/s"},
    {HOP_OF_BANDWIDTH, "1e10", "b/s", "10Gb/s"},
    {HOP_OF_BANDWIDTH, "1KiB/s", NULL, "8192b/s"},
    {HOP_OF_BANDWIDTH, "400Gb", NULL, NULL},
    {HOP_OF_BANDWIDTH, "400G", NULL, NULL},
    {HOP_OF_BANDWIDTH, "0", NULL, NULL},
    {HOP_OF_SIZE, "1MiB", NULL, "1048576"},
    {HOP_OF_SIZE, "1mib", NULL, "1048576"},
    {HOP_OF_SIZE, "0.1kB", NULL, "100"},
    {HOP_OF_SIZE, "1.5", NULL, NULL},
    {HOP_OF_SIZE, "1Mb", NULL, NULL},
    {HOP_OF_SIZE, "4K", NULL, NULL},
    {HOP_OF_SIZE, "", NULL, NULL},
};

START_TEST(a_spelling_gives_its_value_or_is_refused)
{
    hop_quantity value = {0}, again = {0};
    const hop_dimension dimension = spellings[_i].dimension;
    const bool read =
        hop_quantity_parse(dimension, spellings[_i].text, spellings[_i].bare_unit, &value);
    const hop_quantity_text usual = hop_quantity_format(value);
    ck_assert_pstr_eq(read ? usual.text : NULL, spellings[_i].usual);
    ck_assert(hop_quantity_parse(dimension, usual.text, NULL, &again) == read);
    ck_assert(again.amount == value.amount && again.unit == value.unit);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_spelling_gives_its_value_or_is_refused, 0,
                        HOP_COUNT_OF(spellings));
}

HOP_BUILTIN const test_suite units_suite = {.name = "units", .add_tests = add_tests};
