#include "io/file_options.h"

#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

static const hop_option list[] = {FILE_OPTIONS};

static bool is_for_tables(const char *option)
{
    return strcmp(option, "encoding") != 0;
}

bool option_names_file(const hop_option *option, const char *text)
{
    for (const char *bar = option->value; bar && (bar = strchr(bar, '|')); bar++)
        if (strcspn(bar + 1, "|") == strlen(text) && strncmp(bar + 1, text, strlen(text)) == 0)
            return false;
    return true;
}

/* A text file that an option names and that is not `path`, or NULL. */
static const char *other_input(const hop_options *options, const char *path)
{
    const option_value *const values = options->values.items;
    for (size_t i = 0; i < options->values.count; i++) {
        const hop_option *const option = values[i].option;
        const char *const *const given = values[i].given.items;
        if (option->kind != HOP_INPUT_FILE || strcmp(option->name, "plugin") == 0)
            continue;
        for (size_t k = 0; k < values[i].given.count; k++)
            if (strcmp(given[k], path) != 0 && !ends_with(given[k], ".bin") &&
                option_names_file(option, given[k]))
                return given[k];
    }
    return NULL;
}

hop_status file_option(const input_file *file, const char *name, const char **value)
{
    const size_t length = strlen(file->path);
    const char *text, *plain = NULL;
    *value = NULL;
    for (size_t i = 0; file->options && (text = hop_option_nth(file->options, name, i)); i++) {
        const bool mine = strncmp(text, file->path, length) == 0 && text[length] == '=';
        if (!mine && strchr(text + 1, '='))
            continue;
        const char **const slot = mine ? value : &plain;
        if (*slot)
            return hop_fail(file->scope, HOP_BAD_INPUT, "--%s is given twice", name);
        *slot = mine ? text + length + 1 : text;
    }
    if (*value || !plain)
        return HOP_OK;
    *value = plain;
    const char *const other = other_input(file->options, file->path);
    if (!other || !is_for_tables(name))
        return HOP_OK;
    return hop_fail(file->scope, HOP_BAD_INPUT,
                    "--%s does not say which file it is for; write --%s %s=%s or --%s %s=%s", name,
                    name, other, plain, name, file->path, plain);
}

hop_status file_options_refuse_table(const input_file *file)
{
    for (const hop_option *option = list; option < list + HOP_COUNT_OF(list); option++) {
        const char *value;
        HOP_TRY(file_option(file, option->name, &value));
        if (value && is_for_tables(option->name))
            return hop_fail(file->scope, HOP_BAD_INPUT,
                            "--%s does not apply to %s, which is no table", option->name,
                            file->path);
    }
    return HOP_OK;
}

/* Whether FILE=VALUE names this file, which may be the end of a spec such as bsn:group.edges. */
static bool is_for(const char *text, const char *path)
{
    for (const char *sign = text; path && (sign = strchr(sign + 1, '='));) {
        const size_t length = (size_t)(sign - text), whole = strlen(path);
        const char *const tail = path + whole - hop_min(length, whole);
        if (length <= whole && strncmp(tail, text, length) == 0 &&
            (tail == path || tail[-1] == ':'))
            return true;
    }
    return false;
}

static bool is_for_input(const hop_options *options, const char *text)
{
    const option_value *const values = options->values.items;
    for (size_t i = 0; i < options->values.count; i++)
        for (size_t k = 0; values[i].option->kind == HOP_INPUT_FILE && k < values[i].given.count;
             k++)
            if (is_for(text, ((const char *const *)values[i].given.items)[k]))
                return true;
    return false;
}

hop_status file_options_check(const hop_options *options, const char *const specs[2],
                              graph_text read)
{
    for (const hop_option *option = list; option < list + HOP_COUNT_OF(list); option++) {
        const graph_text needed = is_for_tables(option->name) ? GRAPH_TABLE : GRAPH_TEXT;
        if (read < needed && !other_input(options, ""))
            HOP_TRY(
                options_refuse(options, option->name,
                               needed == GRAPH_TABLE ? "without a table" : "without a text file"));
        const char *text;
        for (size_t i = 0; (text = hop_option_nth(options, option->name, i)); i++)
            if (strchr(text + 1, '=') && !is_for(text, specs[0]) && !is_for(text, specs[1]) &&
                !is_for_input(options, text))
                return hop_fail(options->scope, HOP_BAD_INPUT,
                                "--%s %s: the command reads no file of the name before the =",
                                option->name, text);
    }
    return HOP_OK;
}
