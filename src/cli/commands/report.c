#include <string.h>

#include <hopstep/bits.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "io/file.h"
#include "output/report/report.h"

static const hop_option options[] = {
    {"output", HOP_OUTPUT_FILE, "FILE", .letter = 'o',
     .help = "a page (.html), or with --x and --y a chart (.svg) or a table (.csv, .tex)"},
    {"x", HOP_TEXT, "FIELD", .help = "the field along the chart, such as topology.nodes"},
    {"y", HOP_TEXT, "FIELD", .help = "the number to average, such as cost.steps"},
    {"by", HOP_TEXT, "FIELD,...", .repeats = true, .help = "a series for each value of these"},
    {0},
};

static const struct chart_form {
    const char *extension;
    void (*write)(FILE *out, const chart *plot);
} forms[] = {{".svg", chart_write_svg}, {".csv", chart_write_csv}, {".tex", chart_write_tex}};

/* `form` is NULL for the page. */
static hop_status check_options(const invocation *call, const struct chart_form **form)
{
    const char *const path = hop_option_text(call->options, "output");
    const bool has_x = hop_option_given(call->options, "x");
    if (!path)
        return hop_fail(call->scope, HOP_BAD_INPUT, "report needs -o FILE, such as -o report.html");
    for (size_t i = 0; i < HOP_COUNT_OF(forms); i++)
        if (ends_with(path, forms[i].extension))
            *form = &forms[i];
    if (!*form && !ends_with(path, ".html"))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "-o %s: the name must end with .html, .svg, .csv or .tex", path);
    if (has_x != hop_option_given(call->options, "y") || (*form && !has_x))
        return hop_fail(call->scope, HOP_BAD_INPUT,
                        "a chart or table needs both --x and --y, as in --x topology.nodes --y "
                        "cost.steps");
    return has_x ? HOP_OK : options_refuse(call->options, "by", "without --x and --y");
}

/* Where a short name is looked for first: y is an outcome, and x and the series are settings. */
static const char *const outcomes[] = {"", "topology.", "cost.", "result.", "time.", NULL};
static const char *const settings[] = {"",        "topology.", "cost.", "options.",
                                       "result.", "machine.",  NULL};

/* A field by its whole path, by its name in a group, or by a part that leaves no doubt. */
static hop_status find_field(const report *page, const char *option, const char *name,
                             const char **field)
{
    const char *const ending = hop_format(page->scope, ".%s", name);
    const char *each = NULL, *matches[2] = {NULL, NULL};
    suggestion best = {.typed = name};
    json_t *unused = NULL;
    HOP_TRY(page->scope->status);
    for (const char *const *group = strcmp(option, "y") == 0 ? outcomes : settings; *group;
         group++) {
        *field = hop_format(page->scope, "%s%s", *group, name);
        if (!*field || json_object_get(page->records.fields, *field))
            return page->scope->status;
    }
    json_object_foreach (page->records.fields, each, unused) {
        suggestion_offer(&best, each);
        if (ends_with(each, ending) || (strstr(each, name) == each && each[strlen(name)] == '.'))
            matches[matches[0] != NULL] = each;
    }
    *field = matches[0];
    if (matches[1])
        return hop_fail(page->scope, HOP_BAD_INPUT, "--%s %s: say which, as in %s or %s", option,
                        name, matches[0], matches[1]);
    return *field ? HOP_OK
                  : hop_fail(page->scope, HOP_BAD_INPUT, "--%s %s: no record has this field%s",
                             option, name, best.hint);
}

static hop_status find_series_fields(const invocation *call, const report *page, hop_vector *by)
{
    const char *list = NULL;
    for (size_t i = 0; (list = hop_option_nth(call->options, "by", i)); i++) {
        for (char *rest = hop_format(page->scope, "%s", list); rest;) {
            const char *field = NULL;
            HOP_TRY(find_field(page, "by", next_list_item(&rest), &field));
            HOP_TRY(hop_vector_append(page->scope, by, &field, sizeof field));
        }
    }
    return page->scope->status;
}

static hop_status build_chart(const invocation *call, const report *page, chart *plot)
{
    hop_scope *const scope = page->scope;
    *plot = (chart){.scope = scope};
    HOP_TRY(find_field(page, "x", hop_option_text(call->options, "x"), &plot->x));
    HOP_TRY(find_field(page, "y", hop_option_text(call->options, "y"), &plot->y));
    HOP_TRY(find_series_fields(call, page, &plot->by));
    const row_list rows = rows_with(scope, page->records.rows, plot->x, plot->y);
    const size_t all = page->records.rows.count, asked = plot->by.count;
    HOP_TRY(scope->status);
    if (rows.count == 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--y %s: no verified record has a number there, together with %s", plot->y,
                        plot->x);
    if (rows.count < all)
        hop_warn(scope, "left out %zu of %zu records, which failed or lack %s or %s",
                 all - rows.count, all, plot->x, plot->y);
    HOP_TRY(chart_separate(plot, rows));
    for (size_t i = asked; i < plot->by.count; i++)
        hop_warn(scope, "the records also differ in %s, so it is added to --by",
                 fields_in(&plot->by).items[i]);
    HOP_TRY(chart_add(plot, rows, &(curve){.y = plot->y}));
    const size_t flawed = chart_flawed_points(plot);
    if (flawed > 0)
        hop_warn(scope, "marked %zu point%s as saturated, or for undeliverable or dropped packets",
                 flawed, plural(flawed));
    return HOP_OK;
}

static hop_status write_report(const invocation *call, const struct chart_form *form, report *page)
{
    const bool has_chart = hop_option_given(call->options, "x");
    chart plot = {0};
    if (has_chart)
        HOP_TRY(build_chart(call, page, &plot));
    if (form && form->write == chart_write_svg && !chart_is_legible(&plot))
        return hop_fail(
            page->scope, HOP_BAD_INPUT,
            "a chart holds %d series, and %d names along x; report on fewer records, or write .csv",
            CHART_MOST_SERIES, CHART_MOST_CATEGORIES);
    output_file *file = NULL;
    HOP_TRY(file_create(page->scope, hop_option_text(call->options, "output"), &file));
    page->out = file->stream;
    if (form)
        form->write(file->stream, &plot);
    else
        HOP_TRY(report_write(page, has_chart ? &plot : NULL));
    return file_commit(file);
}

static hop_status read_and_write(const invocation *call, const struct chart_form *form,
                                 const record *out)
{
    const char *const name = strrchr(call->arguments[0], '/');
    report page = {
        .scope = call->scope,
        .title = hop_format(call->scope, "Report on %s%s", name ? name + 1 : call->arguments[0],
                            call->argument_count > 1 ? " and more" : ""),
    };
    HOP_TRY(call->scope->status);
    HOP_TRY(results_read(call->scope, call->arguments, call->argument_count, &page.records));
    HOP_TRY(write_report(call, form, &page));
    const row_tally tally = rows_tally(page.records.rows);
    record_count(out, "result.records", page.records.rows.count);
    record_count(out, "result.replaced", page.records.replaced);
    record_count(out, "result.failed", tally.failed);
    record_count(out, "result.marked", tally.flawed);
    if (!form)
        record_count(out, "result.charts", page.charts);
    return HOP_OK;
}

static hop_status execute(const invocation *call)
{
    const struct chart_form *form = NULL;
    HOP_TRY(check_options(call, &form));
    if (call->validate_only)
        return HOP_OK;
    record out;
    HOP_TRY(record_open(call->scope, "report", &out));
    if (call->ranks->rank == 0)
        HOP_TRY(read_and_write(call, form, &out));
    return invocation_emit(call, &out);
}

HOP_BUILTIN const command report_command = {
    .name = "report",
    .arguments = "RESULTS... -o FILE",
    .summary = "turn records into a page, a chart or a table",
    .help =
        "Reads records, as sweep and --format json write them. An .html page works offline, "
        "and shows steps against formula and bound, latency against load, time against message "
        "size, scaling, and the table. With --x and --y, records that differ only in their seed "
        "are merged into mean, count and 95% interval. The newest run of a sweep's point replaces "
        "the older. Two versions, tags or contents of an input make two series, as does the same "
        "run in two files. Points that are saturated, or have undeliverable or dropped packets, "
        "are marked. A FIELD is a path such as cost.steps, or its last part; topology.family is "
        "the spec without its size.",
    .example = "report results.jsonl --x nodes --y steps --by algorithm -o steps.svg",
    .options = options,
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .execute = execute,
};
