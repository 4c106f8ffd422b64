#include "base/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/suggest.h"

static option_value *find_named(const hop_options *options, const char *name, bool even_hidden)
{
    option_value *const values = options->values.items;
    for (size_t i = 0; i < options->values.count; i++)
        if (strcmp(values[i].option->name, name) == 0 && (even_hidden || !values[i].hidden))
            return &values[i];
    return NULL;
}

static const option_value *find(const hop_options *options, const char *name)
{
    return find_named(options, name, !options->of_algorithm);
}

static hop_status read_count(hop_scope *scope, option_value *value)
{
    const hop_option *const option = value->option;
    const uint64_t most = option->most ? option->most : INT64_MAX;
    if (parse_unsigned(value->text, &value->count) == NUMBER_OK && value->count >= option->least &&
        value->count <= most)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    option->name, option->least, most, value->text);
}

static hop_status read_real(hop_scope *scope, option_value *value)
{
    const char *const bar = value->option->value ? strchr(value->option->value, '|') : NULL;
    if (bar && strcasecmp(value->text, bar + 1) == 0) {
        value->text = bar + 1;
        value->count = 1;
        return HOP_OK;
    }
    if (parse_real(value->text, &value->real) == NUMBER_OK && isfinite(value->real))
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT, "--%s takes a number such as 0.25, %s%s%snot '%s'",
                    value->option->name, bar ? "or " : "", bar ? bar + 1 : "", bar ? ", " : "",
                    value->text);
}

static hop_status read_quantity(hop_scope *scope, option_value *value, hop_dimension dimension)
{
    const hop_option *const option = value->option;
    hop_quantity read = {0};
    if (!hop_quantity_parse(dimension, value->text, NULL, &read))
        return hop_fail(scope, HOP_BAD_INPUT, "--%s takes %s, not '%s'", option->name,
                        hop_dimension_forms(dimension), value->text);
    value->count = read.amount;
    value->unit = read.unit;
    const uint64_t most = option->most ? option->most : INT64_MAX;
    if (dimension == HOP_OF_SIZE && (read.amount < option->least || read.amount > most))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--%s takes from %" PRIu64 " to %" PRIu64 " bytes, not '%s'", option->name,
                        option->least, most, value->text);
    return HOP_OK;
}

static hop_status read_choice(hop_scope *scope, option_value *value)
{
    const char *word = value->option->value;
    for (value->count = 0; *word; value->count++) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(value->text) && strncasecmp(word, value->text, length) == 0) {
            value->text = hop_format(scope, "%.*s", (int)length, word);
            return value->text ? HOP_OK : HOP_NO_RESOURCE;
        }
        word += length + (word[length] == '|');
    }
    return hop_fail(scope, HOP_BAD_INPUT, "--%s takes %s, not '%s'", value->option->name,
                    value->option->value, value->text);
}

static hop_status read_value(hop_scope *scope, option_value *value, const char *text)
{
    value->text = text;
    switch (value->option->kind) {
    case HOP_FLAG:
        return HOP_OK;
    case HOP_COUNT:
        return read_count(scope, value);
    case HOP_REAL:
        return read_real(scope, value);
    case HOP_CHOICE:
        return read_choice(scope, value);
    case HOP_SIZE:
        return read_quantity(scope, value, HOP_OF_SIZE);
    case HOP_TIME:
        return read_quantity(scope, value, HOP_OF_TIME);
    case HOP_BANDWIDTH:
        return read_quantity(scope, value, HOP_OF_BANDWIDTH);
    default:
        return *text ? HOP_OK
                     : hop_fail(scope, HOP_BAD_INPUT, "--%s is empty", value->option->name);
    }
}

hop_status options_declare(hop_options *options, const hop_option *list)
{
    for (const hop_option *option = list; option && option->name; option++) {
        if (find_named(options, option->name, false))
            continue;
        option_value *const value =
            hop_vector_extend(options->scope, &options->values, 1, sizeof *value);
        if (!value)
            return HOP_NO_RESOURCE;
        *value = (option_value){.option = option, .letter = option->letter};
        if (option->fallback)
            HOP_TRY(read_value(options->scope, value, option->fallback));
    }
    return HOP_OK;
}

bool option_is_listed(const hop_option *option, const hop_option *list)
{
    while (list && list->name && list != option)
        list++;
    return list == option;
}

hop_status options_declare_algorithm(hop_options *options, const hop_option *list,
                                     const hop_option *of_command)
{
    option_value *const values = options->values.items;
    for (const hop_option *option = list; option && option->name; option++) {
        for (size_t i = 0; i < options->values.count; i++) {
            values[i].hidden |= strcmp(values[i].option->name, option->name) == 0;
            if (values[i].letter == option->letter ||
                (values[i].hidden && !option_is_listed(values[i].option, of_command)))
                values[i].letter = 0;
        }
    }
    return options_declare(options, list);
}

hop_options options_of_algorithm(const hop_options *options)
{
    return (hop_options){options->scope, options->values, .of_algorithm = true};
}

bool options_hides(const hop_options *options, const char *name)
{
    return find_named(options, name, true) != find_named(options, name, false);
}

const option_value *options_in_force(const hop_options *options, const hop_option *option)
{
    const option_value *const values = options->values.items;
    for (const option_value *value = values; value < values + options->values.count; value++)
        if (value->option == option && (!value->hidden || value->letter))
            return value;
    return NULL;
}

static hop_status refuse_unknown(const hop_options *options, const char *name)
{
    const option_value *const values = options->values.items;
    suggestion best = {.typed = name, .prefix = "--"};
    for (size_t i = 0; i < options->values.count; i++)
        suggestion_offer(&best, values[i].option->name);
    return hop_fail(options->scope, HOP_BAD_INPUT, "unknown option --%s%s; --help lists them", name,
                    best.hint);
}

hop_status option_value_set(hop_scope *scope, option_value *value, const char *text)
{
    if (value->given.count > 0 && !value->option->repeats)
        return hop_fail(scope, HOP_BAD_INPUT, "--%s is given twice", value->option->name);
    HOP_TRY(hop_vector_append(scope, &value->given, &text, sizeof text));
    return read_value(scope, value, text);
}

hop_status options_set(hop_options *options, const char *name, const char *text)
{
    option_value *const value = find_named(options, name, false);
    return value ? option_value_set(options->scope, value, text) : refuse_unknown(options, name);
}

hop_status options_copy(hop_scope *scope, const hop_options *options, hop_options *copy)
{
    const size_t count = options->values.count;
    option_value *const values = hop_alloc(scope, count, sizeof *values);
    if (!values)
        return HOP_NO_RESOURCE;
    memcpy(values, options->values.items, count * sizeof *values);
    *copy = (hop_options){.scope = scope, .values = {values, count, count}};
    return HOP_OK;
}

option_value *options_value(const hop_options *options, const char *name)
{
    return find_named(options, name, false);
}

hop_status options_refuse(const hop_options *options, const char *names, const char *when)
{
    char *const copy = hop_format(options->scope, "%s", names);
    for (char *rest = copy, *name; (name = strsep(&rest, " "));)
        if (hop_option_given(options, name))
            return hop_fail(options->scope, HOP_BAD_INPUT, "--%s does not apply %s", name, when);
    hop_free(options->scope, copy);
    return copy ? HOP_OK : HOP_NO_RESOURCE;
}

/* One spelling for each value, and a number where it has no unit. */
static json_t *json_of_quantity(const option_value *value)
{
    const hop_quantity_text usual = hop_quantity_format((hop_quantity){value->count, value->unit});
    int64_t number = 0;
    return parse_signed(usual.text, &number) == NUMBER_OK ? json_integer(number)
                                                          : json_string(usual.text);
}

static json_t *json_of(hop_scope *scope, const option_value *value)
{
    const char *const *const texts = value->given.items;
    if (value->given.count > 1) {
        json_t *const list = json_array();
        for (size_t i = 0; i < value->given.count; i++)
            json_push(scope, list, json_user_text(texts[i]));
        return list;
    }
    switch (value->option->kind) {
    case HOP_FLAG:
        return json_true();
    case HOP_TIME:
    case HOP_BANDWIDTH:
        return json_of_quantity(value);
    case HOP_COUNT:
    case HOP_SIZE:
        return value->count <= INT64_MAX ? json_integer((json_int_t)value->count)
                                         : json_string(value->text);
    case HOP_REAL:
        return value->count > 0 ? json_string(value->text) : json_real(value->real);
    default:
        return json_user_text(value->text);
    }
}

void options_record(const hop_options *options, const hop_option *list, bool with_defaults,
                    const record *out)
{
    if (!json_at(out->root, "options"))
        record_set(out, "options", json_object());
    for (const hop_option *option = list; option && option->name; option++) {
        const option_value *const value = options_in_force(options, option);
        if (!value || value->hidden || option->unrecorded || option->kind == HOP_OUTPUT_FILE ||
            !(value->given.count > 0 || (with_defaults && value->text)))
            continue;
        char path[128];
        snprintf(path, sizeof path, "options.%s", option->name);
        record_set(out, path, json_of(out->scope, value));
    }
}

bool hop_option_given(const hop_options *options, const char *name)
{
    const option_value *const value = find(options, name);
    return value && value->given.count > 0;
}

uint64_t hop_option_count(const hop_options *options, const char *name)
{
    const option_value *const value = find(options, name);
    return value ? value->count : 0;
}

unsigned hop_option_choice(const hop_options *options, const char *name)
{
    return (unsigned)hop_option_count(options, name);
}

double hop_option_real(const hop_options *options, const char *name)
{
    const option_value *const value = find(options, name);
    return value ? value->real : 0;
}

hop_quantity hop_option_quantity(const hop_options *options, const char *name)
{
    const option_value *const value = find(options, name);
    return value ? (hop_quantity){value->count, value->unit} : (hop_quantity){0};
}

const char *hop_option_text(const hop_options *options, const char *name)
{
    const option_value *const value = find(options, name);
    return value ? value->text : NULL;
}

const char *hop_option_nth(const hop_options *options, const char *name, size_t index)
{
    const option_value *const value = find(options, name);
    if (!value || index >= value->given.count)
        return NULL;
    return ((const char *const *)value->given.items)[index];
}

bool option_is(const hop_options *options, const char *name, const char *word)
{
    const char *const text = hop_option_text(options, name);
    return text && strcmp(text, word) == 0;
}

uint64_t option_count_or(const hop_options *options, const char *name, uint64_t otherwise)
{
    return hop_option_given(options, name) ? hop_option_count(options, name) : otherwise;
}

const char *shell_word(hop_scope *scope, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%";
    if (*word && !word[strspn(word, plain)])
        return word;
    char *const quoted = hop_alloc(scope, strlen(word) + 1, sizeof "'\\''");
    if (!quoted)
        return "";
    char *end = stpcpy(quoted, "'");
    for (; *word; word++)
        end = stpcpy(end, *word == '\'' ? "'\\''" : (const char[]){*word, '\0'});
    *end = '\'';
    return quoted;
}

const char *options_as_typed(const hop_options *options, bool (*wanted)(const hop_option *option))
{
    const char *line = "";
    const option_value *const values = options->values.items;
    for (const option_value *value = values; value < values + options->values.count; value++)
        for (size_t i = 0; line && i < value->given.count && wanted(value->option); i++) {
            const char *const *const given = value->given.items;
            const bool is_flag = value->option->kind == HOP_FLAG;
            line =
                hop_format(options->scope, "%s --%s%s%s", line, value->option->name,
                           is_flag ? "" : " ", is_flag ? "" : shell_word(options->scope, given[i]));
        }
    return line ? line : "";
}
