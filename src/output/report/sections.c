/* The report's usual charts. Each section picks its rows by the fields that it needs. */
#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "base/text.h"
#include "measure/fit.h"
#include "output/report/report.h"

#define FITTED_TIME "time.fitted"

static const char *text_in(const json_t *rows, const char *field)
{
    const char *const text = json_string_value(json_object_get(json_array_get(rows, 0), field));
    return text ? text : "";
}

/* `second` may be NULL. */
static json_t *fields(const report *page, const char *first, const char *second)
{
    return json_keep(page->scope, json_pack(second ? "[ss]" : "[s]", first, second));
}

static json_t *grouped(const report *page, const json_t *rows, const char *first,
                       const char *second)
{
    return rows_grouped(page->scope, rows, fields(page, first, second));
}

static size_t count_values(const report *page, const json_t *rows, const char *field)
{
    return json_object_size(grouped(page, rows, field, NULL));
}

/* Adds a chart of these curves, of which the first decides what the series are. */
static hop_status draw(report *page, chart *plot, const json_t *rows, const curve *curves,
                       size_t count)
{
    plot->scope = page->scope;
    plot->y = curves[0].y;
    if (strcmp(plot->x, "topology.spec") == 0) /* which then needs no legend */
        json_array_clear(plot->by);
    rows = rows_with(page->scope, rows, plot->x, plot->y);
    HOP_TRY(chart_separate(plot, rows));
    for (size_t i = 0; i < count && chart_is_legible(plot); i++)
        HOP_TRY(chart_add(plot, rows, &curves[i]));
    report_add_chart(page, plot);
    return HOP_OK;
}

/* The nodes if a family comes in several sizes; else the numeric option that varies most; else
 * the topology. */
static const char *choose_x(const report *page, const json_t *rows)
{
    if (count_values(page, rows, "topology.spec") > count_values(page, rows, "topology.family") &&
        rows_differ(rows, "topology.nodes"))
        return "topology.nodes";
    const char *best = "topology.spec", *field = NULL;
    size_t most = 1;
    json_t *value = NULL;
    json_object_foreach (json_array_get(rows, 0), field, value) {
        if (!starts_with(field, "options.") || !json_is_number(value) || strstr(field, "seed"))
            continue;
        const size_t values = count_values(page, rows, field);
        if (values > most) {
            most = values;
            best = field;
        }
    }
    return best;
}

static hop_status draw_steps(report *page, const json_t *rows)
{
    static const curve curves[] = {{"cost.steps", .style = MEASURED},
                                   {"bounds.expected_steps", .style = DASHED},
                                   {"bounds.lower_steps", .style = DOTTED}};
    if (strcmp(text_in(rows, "command"), "run") != 0 ||
        json_object_get(json_array_get(rows, 0), "result.offered"))
        return HOP_OK;
    chart plot = {.title = text_in(rows, "algorithm"),
                  .x = choose_x(page, rows),
                  .y_label = "steps",
                  .style_notes = {[DASHED] = "formula", [DOTTED] = "lower bound"},
                  .by = fields(page, "topology.family", NULL)};
    return draw(page, &plot, rows, curves, COUNT_OF(curves));
}

static hop_status draw_traffic(report *page, const json_t *rows)
{
    static const struct {
        const char *title, *y, *y_label;
    } charts[] = {{"latency", "result.latency.mean", "mean latency (steps)"},
                  {"throughput", "result.accepted", "accepted load"}};
    for (size_t i = 0; i < COUNT_OF(charts); i++) {
        chart plot = {.title = charts[i].title,
                      .x = "options.load",
                      .x_label = "offered load (packets a node and step)",
                      .y_label = charts[i].y_label,
                      .style_notes = {[MEASURED] = "saturated"},
                      .by = fields(page, "topology.spec", NULL)};
        HOP_TRY(draw(page, &plot, rows, &(curve){charts[i].y, .hollow = "result.saturated"}, 1));
    }
    return HOP_OK;
}

/* The records of these rows, nested again. */
static json_t *records_of(hop_scope *scope, const json_t *rows)
{
    json_t *const records = json_keep(scope, json_array()), *value = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const record nested = {scope, json_object()};
        const char *field = NULL;
        json_object_foreach (json_array_get(rows, i), field, value)
            record_set(&nested, field, json_incref(value));
        json_push(scope, records, nested.root);
    }
    return records;
}

/* Fits a cost model to the rows of one series, and writes its time into each. */
static void add_fitted_times(hop_scope *scope, const json_t *rows)
{
    const json_t *const records = records_of(scope, rows);
    cost_model fitted;
    timing each;
    if (!fit_model(records, link_kind_named(text_in(rows, "machine.link.kind")), &fitted))
        return;
    for (size_t i = 0; i < json_array_size(records); i++)
        if (timing_from_record(json_array_get(records, i), &each))
            json_put(scope, json_array_get(rows, i), FITTED_TIME,
                     json_real(cost_model_seconds(&fitted, each.steps, each.critical_words)));
}

static hop_status draw_times(report *page, const json_t *rows)
{
    static const curve curves[] = {
        {"time.median", .low = "time.ci_low", .high = "time.ci_high"},
        {FITTED_TIME, .style = DASHED},
        {"time.native.median", .style = DOTTED},
    };
    chart plot = {.scope = page->scope,
                  .title = text_in(rows, "algorithm"),
                  .x = "result.bytes",
                  .y = curves[0].y,
                  .x_label = "message size",
                  .y_label = "median time",
                  .style_notes = {[DASHED] = "fit", [DOTTED] = "MPI's own collective"},
                  .by = fields(page, "topology.spec", "machine.link.kind")};
    HOP_TRY(chart_separate(&plot, rows));
    json_t *const series = rows_grouped(page->scope, rows, plot.by), *group = NULL;
    const char *key = NULL;
    json_object_foreach (series, key, group)
        add_fitted_times(page->scope, group);
    return draw(page, &plot, rows, curves, COUNT_OF(curves));
}

/* Keeps the rows in groups, by `field`, that were run on several numbers of ranks. */
static json_t *on_several_ranks(const report *page, const json_t *rows, const char *field,
                                const char *second)
{
    json_t *const kept = json_keep(page->scope, json_array()), *group = NULL;
    json_t *const groups = grouped(page, rows, field, second);
    const char *key = NULL;
    json_object_foreach (groups, key, group)
        if (rows_differ(group, "machine.ranks") && json_array_extend(kept, group) != 0)
            return json_keep(page->scope, NULL);
    return kept;
}

/* From each series' first point: the time falls with the ranks, or stays as it is. */
static hop_status add_ideal(chart *plot, bool falling)
{
    for (size_t i = 0, count = plot->series.count; i < count; i++) {
        chart_series ideal = ((const chart_series *)plot->series.items)[i];
        const chart_point *const real = ideal.points.items;
        chart_point *const points = hop_alloc(plot->scope, ideal.points.count, sizeof *points);
        chart_series *const slot = vector_extend(plot->scope, &plot->series, 1, sizeof *slot);
        if (!points || !slot)
            return HOP_NO_RESOURCE;
        for (size_t at = 0; at < ideal.points.count; at++)
            points[at] = (chart_point){real[at].x, real->y * (falling ? real->x / real[at].x : 1),
                                       .low = NAN, .high = NAN};
        ideal.points.items = points;
        ideal.style = DASHED;
        *slot = ideal;
    }
    return HOP_OK;
}

static hop_status draw_scaling(report *page, const json_t *rows)
{
    static const struct {
        const char *name, *field, *second;
    } kinds[] = {{"strong", "topology.spec", NULL},
                 {"weak", "topology.family", "machine.nodes_per_rank"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const json_t *const scaled = on_several_ranks(page, rows, kinds[i].field, kinds[i].second);
        chart plot = {.scope = page->scope,
                      .title = scope_printf(page->scope, "%s: %s scaling",
                                            text_in(rows, "algorithm"), kinds[i].name),
                      .x = "machine.ranks",
                      .y = "time.run",
                      .y_label = "time of the run",
                      .style_notes = {[DASHED] = "ideal"},
                      .by = fields(page, kinds[i].field, kinds[i].second)};
        HOP_TRY(chart_separate(&plot, scaled));
        HOP_TRY(chart_add(&plot, scaled, &(curve){.y = plot.y}));
        HOP_TRY(add_ideal(&plot, !kinds[i].second));
        report_add_chart(page, &plot);
    }
    return HOP_OK;
}

static hop_status draw_measures(report *page, const json_t *rows)
{
    static const char *const measures[][3] = {
        {"result.diameter", "diameter", "links"},
        {"result.max_degree", "largest degree", "links"},
        {"result.mean_distance", "mean distance", "links"},
        {"result.bisection_upper", "bisection width", "edges cut"}};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        chart plot = {.title = measures[i][1],
                      .y_label = measures[i][2],
                      .x = choose_x(page, rows),
                      .by = fields(page, "topology.family", NULL)};
        HOP_TRY(draw(page, &plot, rows, &(curve){.y = measures[i][0]}, 1));
    }
    return HOP_OK;
}

static const struct section {
    const char *heading, *introduction;
    const char *x, *y; /* what its rows must have */
    hop_status (*draw)(report *page, const json_t *rows_of_one_algorithm);
} sections[] = {
    {"Steps against formula and bound", "Steps are counted in the model, not timed.",
     "topology.nodes", "cost.steps", draw_steps},
    {"Latency against load",
     "Past saturation the queues grow, so the latency there depends on the length of the run.",
     "options.load", "result.accepted", draw_traffic},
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
    for (const struct section *each = sections; each < sections + COUNT_OF(sections); each++) {
        const json_t *const rows = rows_with(page->scope, page->flat.rows, each->x, each->y);
        json_t *const groups = grouped(page, rows, "command", "algorithm"), *group = NULL;
        HOP_TRY(page->scope->status);
        report_begin_section(page, each->heading, each->introduction);
        const char *key = NULL;
        json_object_foreach (groups, key, group)
            HOP_TRY(each->draw(page, group));
        report_end_section(page);
    }
    return HOP_OK;
}
