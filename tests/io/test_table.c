#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "io/table.h"
#include "scratch.h"
#include "unit.h"

static hop_status open_list(const char *path, const char *column, hop_table **in)
{
    const table_layout list = {
        .fields = (const char *const[]){"key", NULL}, .column = column, .unordered = true};
    return table_open(&(input_file){.scope = test_scope, .path = path}, &list, in);
}

/* The keys with a space after each, or the failure's message. */
static const char *keys_in(const char *path, const char *column)
{
    const char *keys = "";
    hop_table *in = NULL;
    int64_t key = 0;
    if (open_list(path, column, &in) == HOP_OK)
        while (table_next(in) && hop_table_int(in, 0, &key) == HOP_OK)
            keys = hop_format(test_scope, "%s%" PRId64 " ", keys, key);
    return test_scope->status == HOP_OK ? keys : test_scope->message;
}

static const struct {
    const char *text, *column;
} dialects[] = {
    {"3\n-1\n2", NULL},
    {"\xEF\xBB\xBF"
     "3\r\n-1\r\n2\r\n",
     NULL},
    {"3\r-1\r2\r", NULL},
    {"# a\n\n 3 \n% b\n\t\n-1 # c\n+2\n\n", NULL},
    {"key\n\"3\"\n\"-1\"\n2\n", NULL},
    {"Keys of run 7\n\nkey\n3\n-1\n2\n", NULL},
    {"Keys\n\nkey\n3\n-1\n2\n", NULL},
    {"Keys, as exported\n3\n-1\n2\n", NULL},
    {"3,,\n,,\n-1,,\n2,,\n", NULL},
    {";key\n;3\n;-1\n;2\n", NULL},
    {"name,Key\n\"a, \"\"b\"\"\",3\nc,-1\nd,2\n", "key"},
    {"name,key\n\"two\nlines\",3\nc,-1\nd,2\n", "key"},
    {"sep=|\nname|key\na|3\nb|-1\nc|2\n", "key"},
    {"Export;;\nx;key;note\n1,5;3;\n2,5;-1;a b\n3,5;2;\n", "key"},
    {"New York\t3\nLa Paz\t-1\nRome\t2\n", "2"},
    {"  1   3\n 10  -1\n100   2\n", "2"},
    {"# id key\n1 3\n2 -1\n3 2\n", "key"},
    {"city,2020,2021\na,3,7\nb,-1,7\nc,2,7\n", "2020"},
    {"day,2020-01\na,3\nb,-1\nc,2\n", "2020-01"},
    {"word,key\ntotal,3\nsum,-1\nzoo,2\n", "key"},
    {",key\n0,3\n1,-1\n2,2\n", "key"},
    {",key\n7,3\n4,-1\n9,2\n", NULL},
    {",0\n0,3\n1,-1\n2,2\n", "2"},
    {",0\n0,3\n1,-1\n2,2\n", NULL},
    {"\"\",\"x\"\n\"1\",3\n\"2\",-1\n\"3\",2\n", NULL},
    {"Unnamed: 0,key\n0,3\n1,-1\n2,2\n", NULL},
    {"rank,key\n#1,3\n# a note\n#2,-1\n#3,2\n", "key"},
    {"colour key\n#ff0000 3\n# note\n%a -1\nred 2\n", "key"},
    {"when,key\n2020-01-01 10:00,3\n2020-01-01 11:00,-1\n2020-01-02 10:00,2\n", "key"},
};

START_TEST(dialects_give_the_same_keys)
{
    ck_assert_str_eq(keys_in(scratch_file("k", dialects[_i].text), dialects[_i].column), "3 -1 2 ");
}
END_TEST

static const struct {
    const char *text, *column, *message;
} doubts[] = {
    {"1,5\n2,5\n", NULL, "k:1: 2 fields in a row"},
    {"1\n2\n3\n4,5\n", NULL, "k:4: '4,5' has a decimal comma"},
    {"1,234\n5\n6,000\n", "1", "k:2: 1 field, but the other rows have 2"},
    {"id,key\n1,2,5\n2,3,5\n", "key", "k:2: 3 fields, but the header has 2"},
    {"key\n1,234\n5,678\n", "1", "k:2: 2 fields"},
    {"\"1,234\"\n", NULL, "thousands separator"},
    {"1 234 567\n", NULL, "k:1: 3 fields in a row"},
    {"1\n9223372036854775808\n", NULL, "k:2: 9223372036854775808 overflows"},
    {"1\n2.5\n", NULL, "k:2: '2.5' is a real number"},
    {"12O\n5\n", NULL, "k:1: '12O' is not a number"},
    {"l23\n5\n", NULL, "k:1: 'l23' is not a number"},
    {"NaN\n5\n", NULL, "k:1: NaN"},
    {"1\n#N/A\n5\n", NULL, "k:2: '#N/A' is not a number"},
    {"1\nkey\n5\n", NULL, "k:2: 'key' is not a number"},
    {"key\nabc\n5\n6\n", NULL, "k:2: 'abc' is not a number"},
    {"name,key\na,about 30\nb,2\nc,3\n", "key", "k:2: 'about 30' is not a number"},
    {"name,key\na,1\nb,2\nTotal,3\n", "key", "k:4: a row of totals"},
    {"key,name\n1,a\n2,b\n3,Grand total:\n\n", "key", "k:4: a row of totals"},
    {"id,name,key\n1,a,1\n2,b,2\n,Sum,3\n", "3", "k:4: a row of totals"},
    {"-\n5\n6\n", NULL, "k:1: '-' is not a number"},
    {"5\n#SPILL!\n6\n", NULL, "k:2: '#SPILL!' is not a number"},
    {"some\nwords\n", NULL, "k:2: 'words' is not a number"},
    {"name,key\na,\nb,2\nc,3\n", "key", "k:2: no value in column 2"},
    {"id,key\n1,\n2,\n", NULL, "k:1: 2 fields in a row"},
    {"key\n1\n\"\"\n2\n", NULL, "k:3: no value in column 1"},
    {"id,key\n1,2,5\n2,3,5\n", "2", "k:2: 3 fields, but the header has 2"},
    {"name,key,note\na,1,x\nb,2\nc,3,z\n", "key", "k:3: 2 fields"},
    {"name,2020,total\na,1,2\nb,3,4\n", "2", "k:1: 'name,2020,total' may be a header or data"},
    {"rank,key\n1,5\n# 2,6\n", "key", "k:3: this may be a comment or a row"},
    {",key\n0,5\n1,6\n", "1", "after the labels of the rows"},
    {"St\xE4"
     "dte,n\xE4\na,1\n",
     "n\xC3\xA4", "--encoding"},
    {"a,key\n1,2\n", "kee", "k:1: --column kee: the header 'a,key' has no such name"},
    {"key,key\n1,2\n", "key", "that name twice"},
    {"1,2\n", "key", "no header names the columns"},
    {"1,2\n", "3", "k:1: no value in column 3"},
    {"1,2\n", "0", "the first column is 1"},
    {"1\n\"2\n3\n", NULL, "k:2: a quote is not closed"},
};

START_TEST(what_is_uncertain_is_refused)
{
    const char *const message = keys_in(scratch_file("k", doubts[_i].text), doubts[_i].column);
    ck_assert_msg(strstr(message, doubts[_i].message), "%s", message);
    ck_assert_int_eq(test_scope->status, HOP_BAD_INPUT);
}
END_TEST

static const struct {
    const char *text, *column, *warning;
} guesses[] = {
    {"key\n1\n", NULL, NULL},
    {"city,people\na,1\n", "people", NULL},
    {"x,y\n7,1\n", "2", NULL},
    {"l2\n1\n", NULL, "k:1: took 'l2' for a header"},
    {"O\n1\n", NULL, "k:1: took 'O' for a header"},
    {"Oslo,unknown\nBern,1\n", "2", "k:1: took 'Oslo,unknown' for a header"},
    {"name,key\na,1\nSubtotal,1\nb,2\n", "key", "k:3: took this row for data"},
    {"1\n20\n300\n321\n\n", NULL, NULL},
    {"1\n#5\n2\n", NULL, "k:2: took this row for a comment"},
    {"name,key\na,1\nb,7\nc,4\n,12\n", "key", "k:5: took this row for data"},
    {"1\n2\n3\n", NULL, NULL},
    {"1\n20\n300\n321\n5\n", NULL, NULL},
    {"1\n0\n0\n1\n", NULL, NULL},
    {"1\n9223372036854775807\n5\n9223372036854775807\n", NULL, NULL},
};

START_TEST(only_a_doubtful_guess_is_mentioned)
{
    const char *const warnings = scratch_warnings();
    ck_assert_int_eq(*keys_in(scratch_file("k", guesses[_i].text), guesses[_i].column), '1');
    ck_assert_msg(guesses[_i].warning ? strstr(warnings, guesses[_i].warning) != NULL : !*warnings,
                  "warned '%s'", warnings);
}
END_TEST

START_TEST(what_is_no_text_file_is_refused)
{
    static const char *const cases[][2] = {
        {"/dev/zero", "--encoding utf-16"}, {"/", "directory"}, {"/no/such/file", "No such file"}};
    ck_assert_ptr_nonnull(strstr(keys_in(cases[_i][0], NULL), cases[_i][1]));
}
END_TEST

/* Lines of 7 bytes put a CR at the end of some chunk, and its LF in the next. */
START_TEST(a_long_file_streams)
{
    enum { FIRST = 10000, ROWS = 90000 };
    const char *const path = scratch_path("k");
    FILE *const file = fopen(path, "w");
    for (int key = FIRST; key < FIRST + ROWS; key++)
        fprintf(file, "%d\r\n", key);
    fclose(file);
    hop_table *in = NULL;
    assert_ok(open_list(path, NULL, &in));
    uint64_t right = 0, key = 0;
    while (table_next(in) && hop_table_count(in, 0, &key) == HOP_OK)
        right += key == FIRST + in->line - 1;
    ck_assert_uint_eq(right, ROWS);
    ck_assert_uint_lt(in->source->buffer.capacity, 7 * ROWS / 2);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, dialects_give_the_same_keys, 0, HOP_COUNT_OF(dialects));
    tcase_add_loop_test(tests, what_is_uncertain_is_refused, 0, HOP_COUNT_OF(doubts));
    tcase_add_loop_test(tests, only_a_doubtful_guess_is_mentioned, 0, HOP_COUNT_OF(guesses));
    tcase_add_loop_test(tests, what_is_no_text_file_is_refused, 0, 3);
    tcase_add_test(tests, a_long_file_streams);
}

HOP_BUILTIN const test_suite table_suite = {.name = "table", .add_tests = add_tests};
