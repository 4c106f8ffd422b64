#include "scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/lines.h"
#include "unit.h"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_directory(void *directory)
{
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    const char *const parent = getenv("TMPDIR");
    char *const directory = hop_format(test_scope, "%s/hopstep-XXXXXX", parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(directory));
    scope_defer(test_scope, remove_directory, directory);
    return hop_format(test_scope, "%s/%s", directory, name);
}

const char *scratch_file(const char *name, const char *text)
{
    const char *const path = scratch_path(name);
    FILE *const file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

const char *scratch_read(const char *path)
{
    line_reader *reader = NULL;
    char *text = NULL;
    ck_assert(lines_open(test_scope, path, &reader) == HOP_OK &&
              lines_rest(reader, 1 << 20, &text) == HOP_OK);
    return text;
}

static void collect(void *text, const char *message)
{
    const size_t length = strlen(text);
    snprintf((char *)text + length, MESSAGE_SIZE - length, "%s\n", message);
}

const char *scratch_warnings(void)
{
    test_scope->listener = (listener){hop_alloc(test_scope, MESSAGE_SIZE, 1), .warn = collect};
    return test_scope->listener.user;
}
