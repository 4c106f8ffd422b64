/* Records for people. Unlike JSON and CSV, this layout may change. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/text.h"
#include "output/records.h"
#include "output/units.h"
#include "output/wrap.h"

enum { SECTION_WIDTH = 10, NUMBER_SIZE = 48 };

typedef struct printer {
    hop_scope *scope;
    FILE *out;
} printer;

static void format_grouped(char *text, long long value)
{
    char digits[NUMBER_SIZE / 2];
    const int count = snprintf(digits, sizeof digits, "%lld", value);
    for (int i = 0; i < count; i++) {
        *text++ = digits[i];
        if (isdigit((unsigned char)digits[i]) && i + 1 < count && (count - i) % 3 == 1)
            *text++ = ',';
    }
    *text = '\0';
}

static void format_seconds(char *text, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && unit + 1 < HOP_COUNT_OF(units); unit++)
        seconds *= 1000;
    snprintf(text, NUMBER_SIZE, fabs(seconds) < 100 ? "%.3g %s" : "%.0f %s", seconds, units[unit]);
}

/* A field's path tells its unit. Options and results may be nodes' names, so are not grouped. */
static void format_number(char *text, const char *path, const json_t *value)
{
    const double number = json_number_value(value);
    const field_unit unit = unit_of(path);
    if (unit == UNIT_BYTES_PER_SECOND)
        snprintf(text, NUMBER_SIZE, "%s/s", format_bytes(number).text);
    else if (strstr(path, "bytes") && starts_with(path, "machine."))
        snprintf(text, NUMBER_SIZE, "%s", format_bytes(number).text);
    else if (json_is_real(value) && unit == UNIT_SECONDS)
        format_seconds(text, number);
    else if (ends_with(path, "per_second") && number >= 1000 && number < 1e18)
        format_grouped(text, llround(number));
    else if (json_is_real(value))
        snprintf(text, NUMBER_SIZE, "%.6g", number);
    else if (starts_with(path, "cost.") || starts_with(path, "bounds.") ||
             starts_with(path, "topology.") || starts_with(path, "machine."))
        format_grouped(text, json_integer_value(value));
    else
        snprintf(text, NUMBER_SIZE, "%lld", (long long)json_integer_value(value));
}

/* Returns the width, and with no stream only that. Users' text must not steer the terminal. */
static int put_text(FILE *out, const char *text)
{
    int width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
        if (out)
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
    }
    return width;
}

static int put_value(FILE *out, const char *path, json_t *value);

static int put_members(FILE *out, const char *path, json_t *group)
{
    int width = put_text(out, "(");
    for (size_t i = 0; i < json_array_size(group); i++) {
        width += put_text(out, i ? " " : "");
        width += put_value(out, path, json_array_get(group, i));
    }
    const char *key, *separator = "";
    json_t *member;
    json_object_foreach (group, key, member) {
        width += put_text(out, separator);
        width += put_text(out, key);
        width += put_text(out, " ");
        width += put_value(out, path, member);
        separator = ", ";
    }
    return width + put_text(out, ")");
}

static int put_value(FILE *out, const char *path, json_t *value)
{
    if (json_is_array(value) || json_is_object(value))
        return put_members(out, path, value);
    if (json_is_string(value))
        return put_text(out, json_string_value(value));
    if (!json_is_number(value))
        return put_text(out, json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "-");
    char text[NUMBER_SIZE];
    format_number(text, path, value);
    return put_text(out, text);
}

/* A path without its section. */
static const char *name_of(const char *path)
{
    const char *const dot = strchr(path, '.');
    return dot ? dot + 1 : path;
}

static int put_name(FILE *out, const char *name)
{
    char spaced[128];
    snprintf(spaced, sizeof spaced, "%s", strcmp(name, "peak_bytes") == 0 ? "peak memory" : name);
    for (char *at = spaced; (at = strpbrk(at, "_."));)
        *at = ' ';
    return put_text(out, spaced);
}

static void pad(FILE *out, int width)
{
    fprintf(out, "%*s", width > 0 ? width : 0, "");
}

/* The header if `row` is NULL. `widths` has the table's columns. */
static void print_row(FILE *out, json_t *widths, const json_t *row, bool with_sections)
{
    const char *path;
    json_t *width;
    json_object_foreach (widths, path, width) {
        const char *const name = with_sections ? name_of(path) : path;
        json_t *const value = json_object_get(row, path);
        const int room = 2 + (int)json_integer_value(width);
        pad(out, room - (row ? put_value(NULL, path, value) : put_name(NULL, name)));
        if (row)
            put_value(out, path, value);
        else
            put_name(out, name);
    }
    fputc('\n', out);
}

/* The values of table->columns become the columns' widths. */
static hop_status print_table(const printer *to, const flat_records *table, int indent,
                              bool with_sections)
{
    const char *path;
    json_t *unused;
    json_object_foreach (table->columns, path, unused) {
        int width = put_name(NULL, with_sections ? name_of(path) : path);
        for (size_t i = 0; i < json_array_size(table->rows); i++) {
            json_t *const value = json_object_get(json_array_get(table->rows, i), path);
            const int needed = put_value(NULL, path, value);
            width = needed > width ? needed : width;
        }
        HOP_TRY(json_put(to->scope, table->columns, path, json_integer(width)));
    }
    for (size_t i = 0; i <= json_array_size(table->rows); i++) {
        pad(to->out, indent);
        print_row(to->out, table->columns, i ? json_array_get(table->rows, i - 1) : NULL,
                  with_sections);
    }
    return HOP_OK;
}

/* A list flows over as many lines as it needs; a list of lists has a line for each. */
static void print_list(FILE *out, const char *path, const json_t *list, int indent)
{
    int column = indent;
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *const item = json_array_get(list, i);
        if (i > 0 && (json_is_array(item) || column + put_value(NULL, path, item) >= LINE_WIDTH))
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (i > 0)
            column += put_text(out, " ");
        column += put_value(out, path, item);
    }
    fputs(json_array_size(list) ? "\n" : "none\n", out);
}

static hop_status print_field(const printer *to, const char *path, json_t *value, int name_width)
{
    const int width = put_name(to->out, name_of(path));
    if (json_is_object(json_array_get(value, 0))) {
        flat_records table;
        HOP_TRY(records_flatten(to->scope, value, &table));
        fputc('\n', to->out);
        return print_table(to, &table, SECTION_WIDTH, false);
    }
    pad(to->out, name_width - width);
    if (json_is_array(value)) {
        print_list(to->out, path, value, SECTION_WIDTH + name_width);
        return HOP_OK;
    }
    put_value(to->out, path, value);
    fputc('\n', to->out);
    return HOP_OK;
}

static bool is_in(const char *path, const char *section)
{
    const size_t length = (size_t)(name_of(path) - path);
    return strncmp(path, section, length) == 0 && section[length] == '\0';
}

/* What is of lesser interest shares lines. */
static bool flows(const char *section, const json_t *value)
{
    return !json_is_array(value) && strcmp(section, "cost.") != 0 &&
           strcmp(section, "bounds.") != 0 && strcmp(section, "result.") != 0;
}

/* Prints the fields that begin with `section`, such as "cost.", and removes them. The fields
 * outside all sections are in the section "". */
static hop_status print_section(const printer *to, json_t *fields, const char *section,
                                int name_width)
{
    const char *path;
    json_t *value;
    void *next;
    int column = 0; /* where an unfinished line stands */
    const char *title = *section ? section : "data";
    json_object_foreach_safe (fields, next, path, value) {
        if (!is_in(path, section))
            continue;
        const int width = put_name(NULL, name_of(path)) + 1 + put_value(NULL, path, value);
        if (column > 0 && flows(section, value) && column + 2 + width <= LINE_WIDTH) {
            column += put_text(to->out, ", ");
        } else {
            fputs(column > 0 ? "\n" : "", to->out);
            const int used = put_name(to->out, title);
            if (used > SECTION_WIDTH)
                fputc('\n', to->out);
            pad(to->out, used > SECTION_WIDTH ? SECTION_WIDTH : SECTION_WIDTH - used);
            column = flows(section, value) ? SECTION_WIDTH : 0;
        }
        title = "";
        if (column == 0) {
            HOP_TRY(print_field(to, path, value, name_width));
        } else {
            put_name(to->out, name_of(path));
            fputc(' ', to->out);
            put_value(to->out, path, value);
            column += width;
        }
        json_object_del(fields, path);
    }
    fputs(column > 0 ? "\n" : "", to->out);
    return HOP_OK;
}

/* Prints a field of the title, if the record has it, and removes it. */
static void print_in_title(FILE *out, json_t *fields, const char *before, const char *path,
                           const char *after)
{
    json_t *const value = json_object_get(fields, path);
    if (!value)
        return;
    fputs(before, out);
    put_value(out, path, value);
    fputs(after, out);
    json_object_del(fields, path);
}

static void print_title(FILE *out, json_t *fields)
{
    json_object_del(fields, "schema");
    if (json_object_get(fields, "algorithm") && json_object_get(fields, "command") &&
        strcmp(json_string_value(json_object_get(fields, "command")), "run") == 0)
        json_object_del(fields, "command");
    const char *const gap = json_object_get(fields, "command") ? " " : "";
    print_in_title(out, fields, "", "command", "");
    print_in_title(out, fields, gap, "algorithm", "");
    print_in_title(out, fields, " on ", "topology.spec", "");
    if (json_object_get(fields, "topology.nodes") && json_object_get(fields, "topology.edges")) {
        const json_int_t nodes = json_integer_value(json_object_get(fields, "topology.nodes"));
        const json_int_t edges = json_integer_value(json_object_get(fields, "topology.edges"));
        print_in_title(out, fields, " (", "topology.nodes", nodes == 1 ? " node, " : " nodes, ");
        print_in_title(out, fields, "", "topology.edges", edges == 1 ? " edge)" : " edges)");
    }
    const json_t *const verified = json_object_get(fields, "verified");
    if (verified)
        fputs(json_is_true(verified) ? ": verified" : ": NOT VERIFIED", out);
    json_object_del(fields, "verified");
    fputs("\n\n", out);
}

/* Removes what only JSON and CSV show: the list of ranks, the inputs' digest, what says nothing of
 * a single one, and that an intact network has lost nothing. */
static void drop_details(json_t *fields)
{
    static const char *const of_several[] = {"hosts",        "transport", "placement",     "cut_",
                                             "load_balance", "binding",   "oversubscribed"};
    json_object_del(fields, "machine.per_rank");
    json_object_del(fields, "machine.inputs");
    if (json_integer_value(json_object_get(fields, "topology.lost_nodes")) == 0 &&
        json_integer_value(json_object_get(fields, "topology.lost_edges")) == 0) {
        json_object_del(fields, "topology.lost_nodes");
        json_object_del(fields, "topology.lost_edges");
    }
    if (json_integer_value(json_object_get(fields, "machine.ranks")) != 1)
        return;
    const char *path;
    json_t *unused;
    void *next;
    json_object_foreach_safe (fields, next, path, unused) {
        bool says_nothing = false;
        for (size_t i = 0; i < HOP_COUNT_OF(of_several); i++)
            says_nothing |= is_in(path, "machine.") && starts_with(name_of(path), of_several[i]);
        if (says_nothing)
            json_object_del(fields, path);
    }
}

static hop_status print_fields(const printer *to, json_t *fields)
{
    static const char *const order[] = {"topology.", "options.",    "",     "result.", "cost.",
                                        "bounds.",   "prediction.", "time."};
    if (json_equal(json_object_get(fields, "topology.terminals"),
                   json_object_get(fields, "topology.nodes")))
        json_object_del(fields, "topology.terminals");
    print_title(to->out, fields);
    drop_details(fields);
    const char *path;
    json_t *value;
    int name_width = 0;
    json_object_foreach (fields, path, value) {
        const int width = put_name(NULL, name_of(path)) + 2;
        if (width > name_width && (json_is_array(value) || !starts_with(path, "machine.")))
            name_width = width;
    }
    for (size_t i = 0; i < HOP_COUNT_OF(order); i++)
        HOP_TRY(print_section(to, fields, order[i], name_width));
    while ((path = json_object_iter_key(json_object_iter(fields)))) {
        const char *const section =
            hop_format(to->scope, "%.*s", (int)(name_of(path) - path), path);
        if (!section)
            return HOP_NO_RESOURCE;
        HOP_TRY(print_section(to, fields, section, name_width));
    }
    return HOP_OK;
}

/* Measured times are equal only by chance, which must not take a column out of the table. */
static bool is_shared(const json_t *rows, const char *path)
{
    const json_t *const first = json_object_get(json_array_get(rows, 0), path);
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (starts_with(path, "time.") ||
            !json_equal(first, json_object_get(json_array_get(rows, i), path)))
            return false;
    return true;
}

hop_status records_print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    const printer to = {scope, out};
    flat_records shared, table;
    HOP_TRY(records_flatten(scope, records, &shared));
    HOP_TRY(records_flatten(scope, records, &table));
    const char *path;
    json_t *unused;
    void *next;
    json_object_foreach_safe (table.columns, next, path, unused) {
        /* The table has no room for what drifts, such as the peak memory, nor for digests. */
        if (is_shared(table.rows, path) || starts_with(path, "machine.")) {
            json_object_del(table.columns, path);
            continue;
        }
        json_object_del(shared.columns, path);
        if (strcmp(path, "digest") == 0)
            json_object_del(table.columns, path);
    }
    HOP_TRY(print_fields(&to, shared.columns));
    if (json_object_size(table.columns) == 0)
        return HOP_OK;
    fputc('\n', out);
    return print_table(&to, &table, 0, true);
}
