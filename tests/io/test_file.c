#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hopstep/bits.h>

#include "io/csv.h"
#include "io/file.h"
#include "scratch.h"
#include "unit.h"

static hop_status write_text(const char *path, const char *text, bool commit)
{
    hop_scope scope = {0};
    output_file *file = NULL;
    if (file_create(&scope, path, &file) == HOP_OK && fputs(text, file->stream) >= 0 && commit)
        file_commit(file);
    scope_close(&scope);
    return scope.status;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

START_TEST(a_file_changes_only_when_committed)
{
    const char *const path = scratch_file("out", "old");
    chmod(path, 0640);
    ck_assert_int_eq(write_text(path, "half", false), HOP_OK);
    ck_assert_str_eq(scratch_read(path), "old");
    glob_t left;
    const char *const directory = dirname(hop_format(test_scope, "%s", path));
    ck_assert_int_eq(glob(hop_format(test_scope, "%s/.h*", directory), 0, NULL, &left),
                     GLOB_NOMATCH);
    ck_assert_int_eq(write_text(path, "new", true), HOP_OK);
    ck_assert_str_eq(scratch_read(path), "new");
    ck_assert_int_eq(mode_of(path) & 0777, 0640);
}
END_TEST

START_TEST(a_link_is_followed_and_kept)
{
    const char *const link = scratch_path("link");
    ck_assert_int_eq(symlink("not-yet-there", link), 0);
    ck_assert_int_eq(write_text(link, "first", true), HOP_OK);
    ck_assert_int_eq(write_text(link, "second", true), HOP_OK);
    ck_assert(S_ISLNK(mode_of(link)));
    ck_assert_str_eq(scratch_read(link), "second");
}
END_TEST

START_TEST(devices_and_pipes_are_written_in_place)
{
    const char *const unread = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(unread, 0600), 0);
    ck_assert_int_eq(write_text(unread, "text", true), HOP_NO_RESOURCE);
    ck_assert(S_ISFIFO(mode_of(unread)));
    ck_assert_int_eq(write_text("/dev/null", "text", true), HOP_OK);
    ck_assert_int_eq(write_text("/dev/full", "text", true), HOP_NO_RESOURCE);
}
END_TEST

START_TEST(a_hopeless_path_is_known_early)
{
    const char *const paths[] = {scratch_path("no/file"), scratch_path(""), scratch_path("new/")};
    assert_ok(file_check_writable(test_scope, scratch_path("file")));
    ck_assert_int_eq(file_check_writable(test_scope, paths[_i]), HOP_NO_RESOURCE);
}
END_TEST

static const char *const fields[][2] = {
    {"plain text", "plain text"}, {"-1.5", "-1.5"},      {"a,\"b\"", "\"a,\"\"b\"\"\""},
    {"=1+1", "\"'=1+1\""},        {"-1+1", "\"'-1+1\""}, {"@SUM(A1)", "\"'@SUM(A1)\""},
    {" =A1", "\"' =A1\""},        {"\tx", "\"'\tx\""},   {"'=A1", "\"''=A1\""},
};

START_TEST(text_never_becomes_a_formula)
{
    char written[64] = "";
    FILE *const stream = fmemopen(written, sizeof written, "w");
    csv_write_field(stream, fields[_i][0]);
    fclose(stream);
    ck_assert_str_eq(written, fields[_i][1]);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_file_changes_only_when_committed);
    tcase_add_test(tests, a_link_is_followed_and_kept);
    tcase_add_test(tests, devices_and_pipes_are_written_in_place);
    tcase_add_loop_test(tests, a_hopeless_path_is_known_early, 0, 3);
    tcase_add_loop_test(tests, text_never_becomes_a_formula, 0, HOP_COUNT_OF(fields));
}

HOP_BUILTIN const test_suite file_suite = {.name = "file", .add_tests = add_tests};
