/* The report's usual charts. Each section picks its rows by the fields that it needs. */
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "measure/fit.h"
#include "output/report/report.h"

static const char *text_in(row_list rows, const char *field)
{
    const char *const text = row_text(rows.items[0], field);
    return text ? text : "";
}

static size_t count_values(const report *page, row_list rows, const char *field)
{
    const row_groups groups = rows_grouped(page->scope, rows, FIELDS(field));
    hop_free(page->scope, groups.items);
    return groups.count;
}

/* Adds the series of `y`: one for each value of `by`, and of whatever else differs. */
static hop_status fill(const report *page, chart *plot, row_list rows, field_list by, curve y)
{
    plot->scope = page->scope;
    plot->y = y.y;
    /* Topologies along x need no legend. */
    for (size_t i = 0; i < by.count && strcmp(plot->x, "topology.spec") != 0; i++)
        HOP_TRY(hop_vector_append(page->scope, &plot->by, &by.items[i], sizeof *by.items));
    rows = rows_with(page->scope, rows, plot->x, plot->y);
    HOP_TRY(chart_separate(plot, rows));
    HOP_TRY(chart_add(plot, rows, &y));
    hop_free(page->scope, rows.items);
    return HOP_OK;
}

/* A dashed copy of a measured series, whose y the caller then sets; NULL after a failure. */
static chart_point *add_companion(chart *plot, size_t measured)
{
    chart_series copy = ((const chart_series *)plot->series.items)[measured];
    chart_point *const points = hop_alloc(plot->scope, copy.point_count, sizeof *points);
    for (size_t i = 0; points && i < copy.point_count; i++)
        points[i] = (chart_point){copy.points[i].x, copy.points[i].y, .low = NAN, .high = NAN,
                                  .row = copy.points[i].row};
    copy.points = points;
    copy.style = DASHED;
    return points && hop_vector_append(plot->scope, &plot->series, &copy, sizeof copy) == HOP_OK
               ? points
               : NULL;
}

static bool all_have_number(row_list rows, const char *field)
{
    for (size_t i = 0; i < rows.count; i++)
        if (isnan(row_number(rows.items[i], field)))
            return false;
    return true;
}

/* The nodes if a family comes in several sizes; else the numeric option that varies most, of those
 * that all rows have; else the topology. */
static const char *choose_x(const report *page, row_list rows)
{
    if (count_values(page, rows, "topology.spec") > count_values(page, rows, "topology.family") &&
        rows_differ(rows, "topology.nodes"))
        return "topology.nodes";
    const char *best = "topology.spec", *field = NULL;
    size_t most = 1;
    json_t *unused = NULL;
    json_object_foreach (page->records.fields, field, unused) {
        if (!starts_with(field, "options.") || !all_have_number(rows, field) ||
            strstr(field, "seed"))
            continue;
        const size_t values = count_values(page, rows, field);
        if (values > most) {
            most = values;
            best = field;
        }
    }
    return best;
}

static hop_status draw_steps(report *page, row_list rows)
{
    if (strcmp(text_in(rows, "command"), "run") != 0 || row_at(rows.items[0], "result.offered"))
        return HOP_OK;
    chart plot = {.title = text_in(rows, "algorithm"),
                  .x = choose_x(page, rows),
                  .y_axis.label = "steps",
                  .style_notes = {[DASHED] = "formula", [DOTTED] = "lower bound"}};
    HOP_TRY(fill(page, &plot, rows, FIELDS("topology.family"), (curve){.y = "cost.steps"}));
    if (chart_is_legible(&plot)) {
        HOP_TRY(chart_add(&plot, rows, &(curve){"bounds.expected_steps", .style = DASHED}));
        HOP_TRY(chart_add(&plot, rows, &(curve){"bounds.lower_steps", .style = DOTTED}));
    }
    report_add_chart(page, &plot);
    return HOP_OK;
}

/* A cost model of one series alone. */
static hop_status add_fit(chart *plot, size_t measured)
{
    const chart_series series = ((const chart_series *)plot->series.items)[measured];
    cost_model fitted;
    if (!fit_model(series.rows, link_kind_named(text_in(series.rows, "machine.link.kind")),
                   &fitted))
        return HOP_OK;
    chart_point *const points = add_companion(plot, measured);
    for (size_t i = 0; points && i < series.point_count; i++) {
        timing each;
        points[i].y = timing_from_row(points[i].row, &each)
                          ? cost_model_seconds(&fitted, each.steps, each.critical_words)
                          : NAN;
    }
    return plot->scope->status;
}

static hop_status draw_times(report *page, row_list rows)
{
    if (strcmp(text_in(rows, "algorithm"), "bandwidth") == 0) /* see draw_rates */
        return HOP_OK;
    chart plot = {.title = text_in(rows, "algorithm"),
                  .x = "result.bytes",
                  .x_axis.label = "message size",
                  .y_axis.label = "median time",
                  .style_notes = {[DASHED] = "fit", [DOTTED] = "MPI's own collective"}};
    HOP_TRY(fill(page, &plot, rows, FIELDS("topology.spec", "machine.link.kind"),
                 (curve){"time.median", .low = "time.ci_low", .high = "time.ci_high"}));
    if (chart_is_legible(&plot)) {
        const bool is_race = rows_differ(rows, "result.method"); /* which fits would clutter */
        for (size_t i = 0; !is_race && i < chart_measured(&plot); i++)
            HOP_TRY(add_fit(&plot, i));
        HOP_TRY(chart_add(&plot, rows, &(curve){"time.native.median", .style = DOTTED}));
    }
    report_add_chart(page, &plot);
    return HOP_OK;
}

static hop_status draw_pairs(report *page, row_list rows)
{
    for (size_t i = 0; i < rows.count; i++)
        HOP_TRY(report_add_matrix(page, rows.items[i]));
    return HOP_OK;
}

/* A collective's time in the model: in seconds, if all the runs have physical units. */
static hop_status draw_methods(report *page, row_list rows)
{
    if (strcmp(text_in(rows, "command"), "run") != 0 || !rows_differ(rows, "result.bytes"))
        return HOP_OK;
    const bool in_seconds =
        rows_with(page->scope, rows, "result.bytes", "cost.seconds").count == rows.count;
    const row_groups networks = rows_grouped(page->scope, rows, FIELDS("topology.spec"));
    for (const row_list *each = networks.items; each < networks.items + networks.count; each++) {
        chart plot = {.title = hop_format(page->scope, "%s on %s", text_in(rows, "algorithm"),
                                          text_in(*each, "topology.spec")),
                      .x = "result.bytes",
                      .x_axis.label = "size",
                      .y_axis.label = in_seconds ? "time" : "steps"};
        HOP_TRY(fill(page, &plot, *each, FIELDS("options.method"),
                     (curve){.y = in_seconds ? "cost.seconds" : "cost.steps"}));
        report_add_chart(page, &plot);
    }
    return page->scope->status;
}

/* Keeps the rows of those groups, by `fields`, that were run on several numbers of ranks. */
static row_list on_several_ranks(const report *page, row_list rows, field_list fields)
{
    row_list kept = {.items = hop_alloc(page->scope, rows.count, sizeof *rows.items)};
    const row_groups groups = rows_grouped(page->scope, rows, fields);
    for (const row_list *group = groups.items; groups.items && group < groups.items + groups.count;
         group++)
        if (rows_differ(*group, "machine.ranks")) {
            memcpy(kept.items + kept.count, group->items, group->count * sizeof *rows.items);
            kept.count += group->count;
        }
    hop_free(page->scope, groups.items);
    return kept;
}

/* From a series' first point: the time falls with the ranks, or stays as it is. */
static hop_status add_ideal(chart *plot, size_t measured, bool falling)
{
    const size_t count = ((const chart_series *)plot->series.items)[measured].point_count;
    chart_point *const points = add_companion(plot, measured);
    for (size_t i = 1; points && i < count; i++)
        points[i].y = points->y * (falling ? points->x / points[i].x : 1);
    return plot->scope->status;
}

static hop_status draw_scaling(report *page, row_list rows)
{
    const struct {
        const char *name;
        field_list kept; /* what stays while the ranks grow */
        bool falling;
    } kinds[] = {{"strong", FIELDS("topology.spec"), true},
                 {"weak", FIELDS("topology.family", "machine.nodes_per_rank"), false}};
    for (size_t i = 0; i < HOP_COUNT_OF(kinds); i++) {
        chart plot = {.title = hop_format(page->scope, "%s: %s scaling", text_in(rows, "algorithm"),
                                          kinds[i].name),
                      .x = "machine.ranks",
                      .y_axis.label = "time of the run",
                      .style_notes = {[DASHED] = "ideal"}};
        HOP_TRY(fill(page, &plot, on_several_ranks(page, rows, kinds[i].kept), kinds[i].kept,
                     (curve){.y = "time.run"}));
        for (size_t series = 0, count = plot.series.count; series < count; series++)
            HOP_TRY(add_ideal(&plot, series, kinds[i].falling));
        report_add_chart(page, &plot);
    }
    return HOP_OK;
}

/* A chart that is nothing but the series of one field. */
typedef struct plain_chart {
    const char *title, *y, *y_label;
} plain_chart;

/* `charts` ends with an empty one. */
static hop_status draw_plain(report *page, row_list rows, const char *x, const char *x_label,
                             const char *by, const plain_chart *charts)
{
    for (const plain_chart *each = charts; each->title; each++) {
        chart plot = {
            .title = each->title, .x = x, .x_axis.label = x_label, .y_axis.label = each->y_label};
        HOP_TRY(fill(page, &plot, rows, FIELDS(by), (curve){.y = each->y}));
        report_add_chart(page, &plot);
    }
    return HOP_OK;
}

static hop_status draw_traffic(report *page, row_list rows)
{
    static const plain_chart charts[] = {{"latency", "result.latency.mean", "mean latency (steps)"},
                                         {"throughput", "result.accepted", "accepted load"},
                                         {0}};
    return draw_plain(page, rows, "options.load", "offered load", "topology.spec", charts);
}

static hop_status draw_rates(report *page, row_list rows)
{
    static const plain_chart charts[] = {
        {"bandwidth", "time.bytes_per_second", "bandwidth"},
        {"messages a second", "time.messages_per_second", "messages a second"},
        {0}};
    return draw_plain(page, rows, "result.bytes", "message size", "machine.link.kind", charts);
}

static hop_status draw_bisection(report *page, row_list rows)
{
    static const plain_chart charts[] = {
        {"random permutations", "time.effective_bisection_bytes_per_second", "bandwidth"}, {0}};
    return draw_plain(page, rows, "result.bytes", "message size", "topology.spec", charts);
}

static hop_status draw_measures(report *page, row_list rows)
{
    static const plain_chart charts[] = {{"diameter", "result.diameter", "links"},
                                         {"largest degree", "result.max_degree", "links"},
                                         {"mean distance", "result.mean_distance", "links"},
                                         {"bisection width", "result.bisection_upper", "edges cut"},
                                         {0}};
    return draw_plain(page, rows, choose_x(page, rows), NULL, "topology.family", charts);
}

static const struct section {
    const char *heading, *introduction;
    const char *x, *y; /* what its rows must have */
    hop_status (*draw)(report *page, row_list rows_of_one_algorithm);
} sections[] = {
    {"Steps against formula and bound", "Steps are counted in the model, not timed.",
     "topology.nodes", "cost.steps", draw_steps},
    {"Latency against load",
     "Past saturation the queues grow, so the latency there depends on the length of the run.",
     "options.load", "result.accepted", draw_traffic},
    {"Methods against size", "These times are the model's, not measured.", "result.method",
     "result.bytes", draw_methods},
    {"All pairs of hosts", "A slow host is a dark row and column, and a slow link a dark cell.",
     "time.pairs", "time.good_pair", draw_pairs},
    {"Streams", "The rates are sums over all streams that ran at once.", "result.bytes",
     "time.messages_per_second", draw_rates},
    {"Effective bisection bandwidth", "What one rank gets while all send.", "result.bytes",
     "time.effective_bisection_bytes_per_second", draw_bisection},
    {"Time against message size",
     "The band is the median's 95% interval. The fit is a time per step and per word, in pieces, "
     "made for each series alone.",
     "result.bytes", "time.median", draw_times},
    {"Scaling", "Strong scaling keeps the network; weak scaling keeps the nodes of a rank.",
     "machine.ranks", "time.run", draw_scaling},
    {"Networks", "Measures by formula or computed; the bisection is the best cut known.",
     "topology.nodes", "result.max_degree", draw_measures},
};

hop_status report_write_sections(report *page)
{
    for (const struct section *each = sections; each < sections + HOP_COUNT_OF(sections); each++) {
        const row_list rows = rows_with(page->scope, page->records.rows, each->x, each->y);
        const row_groups groups = rows_grouped(page->scope, rows, FIELDS("command", "algorithm"));
        HOP_TRY(page->scope->status);
        report_begin_section(page, each->heading, each->introduction);
        for (size_t i = 0; i < groups.count; i++)
            HOP_TRY(each->draw(page, groups.items[i]));
        HOP_FREE_ALL(page->scope, rows.items, groups.items);
        report_end_section(page);
    }
    return HOP_OK;
}
