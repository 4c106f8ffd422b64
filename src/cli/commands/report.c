#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "io/file.h"
#include "output/report/report.h"

static const hop_option options[] = {
    {"output", HOP_OUTPUT_FILE, "FILE", .letter = 'o',
     .help = "a page (.html), or with --x and --y a chart (.svg) or a table (.csv, .tex)"},
    {"x", HOP_TEXT, "FIELD", .help = "the field along the chart, such as topology.nodes"},
    {"y", HOP_TEXT, "FIELD,...", .repeats = true,
     .help = "the numbers to average, such as cost.steps; a panel or column for each"},
    {"by", HOP_TEXT, "FIELD,...", .repeats = true, .help = "a series for each value of these"},
    {"title", HOP_TEXT, "TEXT", .help = "of the page or the figure"},
    {"x-label", HOP_TEXT, "TEXT", .help = "instead of the field's name"},
    {"y-label", HOP_TEXT, "TEXT", .repeats = true, .help = "the same, once for each y"},
    {"x-range", HOP_TEXT, "MIN:MAX", .help = "the limits of the axis; either may be left out"},
    {"y-range", HOP_TEXT, "MIN:MAX", .repeats = true,
     .help = "the same, for all panels or once for each y"},
    {"x-scale", HOP_CHOICE, "auto|linear|log", "auto", .help = "log if the values span much"},
    {"y-scale", HOP_CHOICE, "auto|linear|log", "auto", .help = "the same"},
    {0},
};

static const struct chart_form {
    const char *extension;
    void (*write)(FILE *out, chart_list charts);
} forms[] = {{".svg", charts_write_svg}, {".csv", charts_write_csv}, {".tex", charts_write_tex}};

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
    if (!has_x)
        return options_refuse(call->options, "by x-label y-label x-range y-range x-scale y-scale",
                              "without --x and --y");
    const bool is_table = *form && (*form)->write != charts_write_svg;
    return is_table ? options_refuse(call->options, "x-range y-range x-scale y-scale title",
                                     "to a table")
                    : HOP_OK;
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

/* Those of an option that repeats, and takes lists. */
static hop_status find_fields(const invocation *call, const report *page, const char *option,
                              hop_vector *fields)
{
    const char *list = NULL;
    for (size_t i = 0; (list = hop_option_nth(call->options, option, i)); i++) {
        for (char *rest = hop_format(page->scope, "%s", list); rest;) {
            const char *field = NULL;
            HOP_TRY(find_field(page, option, next_list_item(&rest), &field));
            HOP_TRY(fields_add(page->scope, fields, field));
        }
    }
    return page->scope->status;
}

static bool parse_limit(const char *text, bool *given, double *limit)
{
    *given = *text != '\0';
    return !*given || (parse_real(text, limit) == NUMBER_OK && fabs(*limit) < 1e300);
}

static hop_status read_range(hop_scope *scope, char axis, const char *text, axis_wishes *wishes)
{
    if (!text)
        return HOP_OK;
    char *most = hop_format(scope, "%s", text);
    HOP_TRY(scope->status);
    const char *const least = strsep(&most, ":");
    if (!most || !parse_limit(least, &wishes->has_least, &wishes->least) ||
        !parse_limit(most, &wishes->has_most, &wishes->most) ||
        (wishes->has_least && wishes->has_most && wishes->least >= wishes->most))
        return hop_fail(
            scope, HOP_BAD_INPUT,
            "--%c-range takes MIN:MAX as plain numbers in the field's unit, such as 0:1, "
            "1e-6: or :500; '%s' is not that",
            axis, text);
    if (wishes->scale == SCALE_LOG &&
        ((wishes->has_least && wishes->least <= 0) || (wishes->has_most && wishes->most <= 0)))
        return hop_fail(scope, HOP_BAD_INPUT, "--%c-range %s: a log scale has only values above 0",
                        axis, text);
    return HOP_OK;
}

static size_t times_given(const hop_options *given, const char *name)
{
    size_t count = 0;
    while (hop_option_nth(given, name, count))
        count++;
    return count;
}

/* For the chart of the index-th of `count` fields of --y. */
static hop_status read_axes(const hop_options *given, size_t index, size_t count, chart *plot)
{
    const size_t labels = times_given(given, "y-label"), ranges = times_given(given, "y-range");
    if ((labels > 0 && labels != count) || (ranges > 1 && ranges != count))
        return hop_fail(plot->scope, HOP_BAD_INPUT,
                        "--y has %zu field%s, so give --%s once for each", count, plural(count),
                        labels > 0 && labels != count ? "y-label" : "y-range");
    plot->x_axis = (axis_wishes){.label = hop_option_text(given, "x-label"),
                                 .scale = (axis_scale)hop_option_choice(given, "x-scale")};
    plot->y_axis = (axis_wishes){.label = hop_option_nth(given, "y-label", index),
                                 .scale = (axis_scale)hop_option_choice(given, "y-scale")};
    HOP_TRY(read_range(plot->scope, 'x', hop_option_text(given, "x-range"), &plot->x_axis));
    return read_range(plot->scope, 'y', hop_option_nth(given, "y-range", ranges > 1 ? index : 0),
                      &plot->y_axis);
}

/* Fills a chart whose x and y are set, and marks the records that it uses. */
static hop_status fill_chart(const invocation *call, const report *page, chart *plot, bool *used)
{
    hop_scope *const scope = page->scope;
    HOP_TRY(find_fields(call, page, "by", &plot->by));
    row_list rows = rows_with(scope, page->records.rows, plot->x, plot->y);
    const size_t asked = plot->by.count;
    HOP_TRY(scope->status);
    if (rows.count == 0)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "--y %s: no verified record has a number there, together with %s", plot->y,
                        plot->x);
    for (size_t i = 0; i < rows.count; i++)
        used[rows.items[i]->serial] = true;
    rows = rows_once_per_network(plot, rows);
    HOP_TRY(chart_separate(plot, rows));
    for (size_t i = asked; i < plot->by.count; i++)
        hop_warn(scope, "the records of %s also differ in %s, so it is added to --by", plot->y,
                 fields_in(&plot->by).items[i]);
    HOP_TRY(chart_add(plot, rows, &(curve){.y = plot->y}));
    const size_t flawed = chart_flawed_points(plot);
    if (flawed > 0)
        hop_warn(scope,
                 "marked %zu point%s of %s as saturated, or for undeliverable or dropped packets",
                 flawed, plural(flawed), plot->y);
    if (plot->categories.count == 0)
        return HOP_OK;
    return options_refuse(call->options, "x-range x-scale", "to an x that is no number");
}

static hop_status build_charts(const invocation *call, const report *page, chart_list *charts)
{
    hop_scope *const scope = page->scope;
    const size_t all = page->records.rows.count, read = all + page->records.replaced;
    const char *x = NULL;
    hop_vector ys = {0};
    HOP_TRY(find_field(page, "x", hop_option_text(call->options, "x"), &x));
    HOP_TRY(find_fields(call, page, "y", &ys));
    chart *const plots = hop_alloc(scope, ys.count, sizeof *plots);
    bool *const used = hop_alloc(scope, read, sizeof *used);
    json_t *const palette = ys.count > 1 ? json_keep(scope, json_object()) : NULL;
    HOP_TRY(scope->status);
    for (size_t i = 0; i < ys.count; i++) {
        plots[i] = (chart){scope, .x = x, .y = fields_in(&ys).items[i], .palette = palette};
        HOP_TRY(read_axes(call->options, i, ys.count, &plots[i]));
        HOP_TRY(fill_chart(call, page, &plots[i], used));
    }
    if (!ends_with(hop_option_text(call->options, "output"), ".html"))
        plots->title = hop_option_text(call->options, "title");
    size_t unused = all;
    for (size_t i = 0; i < read; i++)
        unused -= used[i];
    if (unused > 0)
        hop_warn(scope, "left out %zu of %zu records, which failed or lack %s or %s", unused, all,
                 x, ys.count > 1 ? "all of --y" : plots->y);
    *charts = (chart_list){plots, ys.count};
    return HOP_OK;
}

static hop_status write_report(const invocation *call, const struct chart_form *form, report *page)
{
    chart_list charts = {0};
    if (hop_option_given(call->options, "x"))
        HOP_TRY(build_charts(call, page, &charts));
    for (size_t i = 0; form && form->write == charts_write_svg && i < charts.count; i++)
        if (!chart_is_legible(&charts.items[i]))
            return hop_fail(page->scope, HOP_BAD_INPUT,
                            "a chart holds %d series, and %d names along x; report on fewer "
                            "records, or write .csv",
                            CHART_MOST_SERIES, CHART_MOST_CATEGORIES);
    output_file *file = NULL;
    HOP_TRY(file_create(page->scope, hop_option_text(call->options, "output"), &file));
    page->out = file->stream;
    if (form)
        form->write(file->stream, charts);
    else
        report_write(page, charts);
    HOP_TRY(page->scope->status);
    return file_commit(file);
}

static hop_status read_and_write(const invocation *call, const struct chart_form *form,
                                 const record *out)
{
    const char *const name = strrchr(call->arguments[0], '/');
    report page = {.scope = call->scope, .title = hop_option_text(call->options, "title")};
    if (!page.title)
        page.title = hop_format(call->scope, "Report on %s%s", name ? name + 1 : call->arguments[0],
                                call->argument_count > 1 ? " and more" : "");
    HOP_TRY(call->scope->status);
    HOP_TRY(results_read(call->scope, call->arguments, call->argument_count, (results_reading){0},
                         &page.records));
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
