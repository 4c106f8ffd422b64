#include "cli/files.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "io/file.h"
#include "io/file_options.h"

/* A topology may be a file, also after a family's name as in bsn:group.edges. */
static hop_status add_if_file(hop_scope *scope, hop_vector *files, const char *text,
                              const char *option)
{
    for (const char *rest = text; rest; rest = strchr(rest, ':') ? strchr(rest, ':') + 1 : NULL) {
        struct stat about;
        const bool is_size = rest != text && strspn(rest, "0123456789x") == strlen(rest);
        if (!is_size && stat(rest, &about) == 0 && !S_ISDIR(about.st_mode))
            return hop_vector_append(scope, files, &(named_file){rest, option, .is_output = false},
                                     sizeof(named_file));
    }
    return HOP_OK;
}

static hop_status add_options(hop_scope *scope, hop_vector *files, const hop_options *options)
{
    const option_value *const values = options->values.items;
    for (const option_value *value = values; value < values + options->values.count; value++) {
        const hop_option *const option = value->option;
        const char *const *const given = value->given.items;
        const bool is_output = option->kind == HOP_OUTPUT_FILE;
        for (size_t i = 0; (is_output || option->kind == HOP_INPUT_FILE) && i < value->given.count;
             i++)
            if (option_names_file(option, given[i]))
                HOP_TRY(hop_vector_append(scope, files,
                                          &(named_file){given[i], option->name, is_output},
                                          sizeof(named_file)));
    }
    return add_if_file(scope, files, hop_option_text(options, "on"), "on");
}

hop_status files_list(hop_scope *scope, const invocation *call, hop_vector *files)
{
    HOP_TRY(add_options(scope, files, call->options));
    for (size_t i = call->algorithm != NULL; i < call->argument_count; i++)
        HOP_TRY(add_if_file(scope, files, call->arguments[i], NULL));
    return HOP_OK;
}

/* A file that is not there yet is a name in a directory. */
const char *file_identity(hop_scope *scope, const char *path)
{
    struct stat place;
    const char *name = "";
    if (stat(path, &place) != 0) {
        if (errno != ENOENT || !(path = file_target(scope, path)))
            return NULL;
        name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
        char directory[PATH_MAX];
        snprintf(directory, sizeof directory, "%.*s.", (int)(name - path), path);
        if (stat(directory, &place) != 0)
            return NULL;
    } else if (!S_ISREG(place.st_mode) || strcmp(path, "/dev/stdout") == 0) {
        return NULL;
    }
    return hop_format(scope, "%ju %ju %s", (uintmax_t)place.st_dev, (uintmax_t)place.st_ino, name);
}

static bool is_same_file(hop_scope *scope, const char *one, const char *other)
{
    const char *const a = file_identity(scope, one), *const b = file_identity(scope, other);
    return a && b && strcmp(a, b) == 0;
}

static hop_status check_output(hop_scope *scope, const named_file *output, const hop_vector *files)
{
    const named_file *const all = files->items;
    for (const named_file *other = all; other < all + files->count; other++)
        if (other != output && is_same_file(scope, output->path, other->path))
            return hop_fail(scope, HOP_BAD_INPUT,
                            "--%s would overwrite %s, which is also %s%s; choose another name",
                            output->option, other->path, other->option ? "given to --" : "read",
                            other->option ? other->option : "");
    return file_check_writable(scope, output->path);
}

hop_status files_check(const invocation *call, const invocation *sweep)
{
    hop_vector files = {0};
    HOP_TRY(files_list(call->scope, call, &files));
    const size_t own = files.count;
    if (sweep)
        HOP_TRY(files_list(call->scope, sweep, &files));
    const named_file *const all = files.items;
    for (size_t i = 0; i < own; i++)
        if (all[i].is_output)
            HOP_TRY(check_output(call->scope, &all[i], &files));
    return HOP_OK;
}
