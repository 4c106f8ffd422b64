#include "output/report/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

unsigned row_flaws(const result_row *row)
{
    return (row_flag(row, "result.saturated") ? FLAW_SATURATED : 0U) |
           (row_number(row, "result.undeliverable") > 0 ? FLAW_UNDELIVERABLE : 0U) |
           (row_number(row, "result.dropped") > 0 ? FLAW_DROPPED : 0U);
}

row_tally rows_tally(row_list rows)
{
    row_tally tally = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (row_failed(rows.items[i]))
            tally.failed++;
        else if (row_flaws(rows.items[i]))
            tally.flawed++;
    return tally;
}

static bool has_y(const result_row *row, const char *y)
{
    return !isnan(row_number(row, y)) || (row_at(row, y) && !row_has(row, y) && row_flaws(row));
}

row_list rows_with(hop_scope *scope, row_list rows, const char *x, const char *y)
{
    row_list chosen = {.items = hop_alloc(scope, rows.count, sizeof *rows.items)};
    for (size_t i = 0; chosen.items && i < rows.count; i++)
        if (row_has(rows.items[i], x) && has_y(rows.items[i], y) && !row_failed(rows.items[i]))
            chosen.items[chosen.count++] = rows.items[i];
    return chosen;
}

/* Everything else in a record is the same on every machine. */
static bool is_measured(const char *field)
{
    return starts_with(field, "time.") || starts_with(field, "machine.");
}

static bool is_option(const char *field)
{
    return starts_with(field, "options.") && !field_is_seed(field);
}

static hop_status add_fields(hop_scope *scope, hop_vector *list, field_list more)
{
    for (size_t i = 0; i < more.count; i++)
        HOP_TRY(hop_vector_append(scope, list, &more.items[i], sizeof *more.items));
    return HOP_OK;
}

/* Among those of all the rows' files. */
static hop_status add_fields_if(hop_scope *scope, hop_vector *list, row_list rows,
                                bool (*wanted)(const char *field))
{
    const char *field;
    json_t *unused;
    json_object_foreach (rows.count ? rows.items[0]->fields : NULL, field, unused)
        if (wanted(field))
            HOP_TRY(add_fields(scope, list, FIELDS(field)));
    return HOP_OK;
}

/* What a run was asked to do, most telling first, and then what can change only its time. */
static hop_status list_settings(const chart *plot, row_list rows, hop_vector *settings)
{
    hop_scope *const scope = plot->scope;
    HOP_TRY(add_fields(scope, settings,
                       FIELDS("machine.tag", "command", "algorithm", "topology.family",
                              "topology.spec", "options.fail-nodes", "options.fail-links")));
    HOP_TRY(add_fields_if(scope, settings, rows, is_option));
    HOP_TRY(add_fields(
        scope, settings,
        FIELDS("result.bytes", "result.guest.spec", "result.from", "result.to", "dry_run")));
    if (is_measured(plot->y))
        HOP_TRY(add_fields(scope, settings,
                           FIELDS("machine.link.kind", "machine.link.ranks", "machine.ranks",
                                  "machine.hosts", "machine.engine", "machine.placement",
                                  "machine.transport", "machine.timed", "machine.oversubscribed",
                                  "machine.mpi")));
    return HOP_OK;
}

/* The rows of each point, or with `seeds` those of each run of it. */
static row_groups points_of(const chart *plot, row_list rows, field_list seeds)
{
    hop_vector fields = {0};
    add_fields(plot->scope, &fields, fields_in(&plot->by));
    add_fields(plot->scope, &fields, FIELDS(plot->x));
    add_fields(plot->scope, &fields, seeds);
    const row_groups points = rows_grouped(plot->scope, rows, fields_in(&fields));
    hop_vector_free(plot->scope, &fields);
    return points;
}

static bool any_differ(row_groups groups, const char *field)
{
    for (size_t i = 0; i < groups.count; i++)
        if (rows_differ(groups.items[i], field))
            return true;
    return false;
}

row_list rows_once_per_network(const chart *plot, row_list rows)
{
    if (!starts_with(plot->y, "topology."))
        return rows;
    const row_groups points = points_of(plot, rows, (field_list){0});
    if (points.count > 0 && !any_differ(points, "topology.spec") && !any_differ(points, plot->y)) {
        rows.count = 0;
        for (const row_list *each = points.items; each < points.items + points.count; each++) {
            size_t sound = 0;
            while (sound + 1 < each->count && row_flaws(each->items[sound]))
                sound++;
            rows.items[rows.count++] = each->items[sound];
        }
    }
    hop_free(plot->scope, points.items);
    return rows;
}

static hop_status separate_by(chart *plot, row_list rows, field_list fields, field_list seeds)
{
    row_groups points = points_of(plot, rows, seeds);
    for (size_t i = 0; i < fields.count; i++) {
        if (!any_differ(points, fields.items[i]))
            continue;
        HOP_TRY(add_fields(plot->scope, &plot->by, FIELDS(fields.items[i])));
        hop_free(plot->scope, points.items);
        points = points_of(plot, rows, seeds);
    }
    hop_free(plot->scope, points.items);
    return plot->scope->status;
}

/* Versions may count differently, so they share no line, even if they share no point. */
static hop_status separate_versions(chart *plot, row_list rows)
{
    static const char version[] = "machine.version";
    const row_groups series = rows_grouped(plot->scope, rows, fields_in(&plot->by));
    if (strcmp(plot->x, version) != 0 && any_differ(series, version))
        add_fields(plot->scope, &plot->by, FIELDS(version));
    hop_free(plot->scope, series.items);
    return plot->scope->status;
}

/* The shards of a sweep leave a point's seeds in several files. So files are told apart only if
 * they have the very same run. */
hop_status chart_separate(chart *plot, row_list rows)
{
    hop_vector settings = {0}, seeds = {0};
    const field_list any_seeds = {0};
    HOP_TRY(list_settings(plot, rows, &settings));
    HOP_TRY(add_fields_if(plot->scope, &seeds, rows, field_is_seed));
    HOP_TRY(separate_by(plot, rows, fields_in(&settings), any_seeds));
    HOP_TRY(separate_versions(plot, rows));
    HOP_TRY(separate_by(plot, rows, FIELDS("file"), fields_in(&seeds)));
    return separate_by(plot, rows, FIELDS("machine.inputs"), any_seeds);
}

/* The 97.5% quantile of Student's t: exact for few degrees of freedom, then Fisher's series in
 * 1/degrees, which is off by less than 0.0001. */
static double student_factor(uint64_t degrees)
{
    static const double exact[] = {12.706205, 4.302653, 3.182446, 2.776445,
                                   2.570582,  2.446912, 2.364624, 2.306004};
    const double x = 1 / (double)degrees;
    return degrees <= HOP_COUNT_OF(exact)
               ? exact[degrees - 1]
               : 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

/* Welford's running mean. */
typedef struct running_mean {
    uint64_t count;
    double mean, squares;
    bool any_negative;
    unsigned flaws;
} running_mean;

static void add_sample(running_mean *sum, const result_row *row, const char *field)
{
    const double y = row_number(row, field), deviation = y - sum->mean;
    sum->flaws |= row_flaws(row);
    if (isnan(y))
        return;
    sum->mean += deviation / (double)++sum->count;
    sum->squares += deviation * (y - sum->mean);
    sum->any_negative |= y < 0;
}

/* One curve, while it is added to a chart. */
typedef struct merger {
    chart *plot;
    const curve *source;
    hop_vector seeds; /* of const char *: the fields */
    bool *varies;     /* for each of plot->by: whether the series differ in it */
    size_t changed;   /* runs that were repeated with another count */
} merger;

/* A count is the same whenever its seeds are, so a repeated run is no new sample of it. Where it
 * has changed, so has something that the records do not show. */
static running_mean mean_of(merger *self, row_list rows)
{
    const char *const y = self->source->y;
    running_mean sum = {0};
    if (is_measured(y)) {
        for (size_t i = 0; i < rows.count; i++)
            add_sample(&sum, rows.items[i], y);
        return sum;
    }
    const row_groups runs = rows_grouped(self->plot->scope, rows, fields_in(&self->seeds));
    for (size_t i = 0; i < runs.count; i++) {
        add_sample(&sum, rows_newest(runs.items[i]), y);
        self->changed += rows_differ(runs.items[i], y);
    }
    hop_free(self->plot->scope, runs.items);
    return sum;
}

static double category_of(chart *plot, const result_row *row)
{
    const field_value *const value = row_at(row, plot->x);
    const value_text name = value_text_of(value);
    if (!json_object_get(plot->category_places, name.text)) {
        json_put(plot->scope, plot->category_places, name.text,
                 json_integer((json_int_t)plot->categories.count));
        hop_vector_append(plot->scope, &plot->categories, value, sizeof *value);
    }
    return json_number_value(json_object_get(plot->category_places, name.text));
}

static chart_point merge_point(merger *self, row_list rows)
{
    chart *const plot = self->plot;
    const result_row *const first = rows.items[0];
    const running_mean sum = mean_of(self, rows);
    chart_point point = {
        .x = plot->category_places ? category_of(plot, first) : row_number(first, plot->x),
        .y = sum.count > 0 ? sum.mean : NAN,
        .low = self->source->low ? row_number(first, self->source->low) : NAN,
        .high = self->source->high ? row_number(first, self->source->high) : NAN,
        .count = sum.count,
        .flaws = sum.flaws,
        .row = first,
    };
    if (sum.count > 1) {
        const double n = (double)sum.count;
        const double half = student_factor(sum.count - 1) * sqrt(sum.squares / (n - 1) / n);
        /* Student's interval is symmetric, and does not know that times and counts end at 0. */
        point.low = sum.any_negative ? point.y - half : fmax(point.y - half, 0);
        point.high = point.y + half;
    }
    return point;
}

static int compare_points(const void *left, const void *right)
{
    const chart_point *const a = left, *const b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* The first value, and those in which the series differ. A number, a digest or a fault, which says
 * little alone, comes with its field's name. */
static const char *label_of(const merger *self, const result_row *row)
{
    const field_list by = fields_in(&self->plot->by);
    const char *label = "";
    for (size_t i = 0; label && i < by.count; i++) {
        const char *const field = by.items[i];
        const char *const name = strrchr(field, '.') ? strrchr(field, '.') + 1 : field;
        const value_text shown = value_text_of(row_at(row, field));
        const bool speaks = row_text(row, field) && !starts_with(name, "fail-") &&
                            strcmp(field, "machine.inputs") != 0 &&
                            (*shown.text < '0' || *shown.text > '9');
        if (*shown.text && (i == 0 || self->varies[i]))
            label = hop_format(self->plot->scope, "%s%s%s%s%s", label, *label ? ", " : "",
                               speaks ? "" : name, speaks ? "" : " ", shown.text);
    }
    return label && !*label && by.count ? "default" : label;
}

static bool is_of_series(const chart *plot, const result_row *row, const chart_series *series)
{
    const field_list by = fields_in(&plot->by);
    for (size_t i = 0; i < by.count; i++)
        if (!rows_agree(row, series->rows.items[0], by.items[i]))
            return false;
    return true;
}

/* A companion takes the number of its measured series. */
static size_t number_of(const chart *plot, const result_row *row, curve_style style)
{
    const chart_series *const series = plot->series.items;
    for (size_t i = 0; style != MEASURED && i < plot->series.count; i++)
        if (is_of_series(plot, row, &series[i]))
            return i;
    return plot->series.count;
}

static size_t colour_of(const chart *plot, size_t number, const char *label)
{
    if (number < plot->series.count)
        return ((const chart_series *)plot->series.items)[number].colour;
    if (!plot->palette || !label)
        return number;
    if (!json_object_get(plot->palette, label))
        json_put(plot->scope, plot->palette, label,
                 json_integer((json_int_t)json_object_size(plot->palette)));
    return (size_t)json_integer_value(json_object_get(plot->palette, label));
}

static hop_status add_series(merger *self, row_list rows)
{
    chart *const plot = self->plot;
    const curve_style style = self->source->style;
    const row_groups points = rows_grouped(plot->scope, rows, FIELDS(plot->x));
    const char *const label = label_of(self, rows.items[0]);
    const size_t number = number_of(plot, rows.items[0], style);
    const chart_series series = {
        .rows = rows,
        .label = label,
        .number = number,
        .colour = colour_of(plot, number, label),
        .style = style,
        .points = hop_alloc(plot->scope, points.count, sizeof(chart_point)),
        .point_count = points.count,
    };
    HOP_TRY(plot->scope->status);
    for (size_t i = 0; i < points.count; i++)
        series.points[i] = merge_point(self, points.items[i]);
    hop_free(plot->scope, points.items);
    HOP_TRY(plot->scope->status);
    qsort(series.points, series.point_count, sizeof(chart_point), compare_points);
    return hop_vector_append(plot->scope, &plot->series, &series, sizeof series);
}

hop_status chart_add(chart *plot, row_list rows, const curve *source)
{
    hop_scope *const scope = plot->scope;
    const field_list by = fields_in(&plot->by);
    merger self = {plot, source, .varies = hop_alloc(scope, by.count, sizeof(bool))};
    rows = rows_with(scope, rows, plot->x, source->y);
    HOP_TRY(scope->status);
    HOP_TRY(add_fields_if(scope, &self.seeds, rows, field_is_seed));
    for (size_t i = 0; i < by.count; i++)
        self.varies[i] = rows_differ(rows, by.items[i]);
    for (size_t i = 0; !plot->category_places && i < rows.count; i++)
        if (isnan(row_number(rows.items[i], plot->x)))
            plot->category_places = json_keep(scope, json_object());
    const row_groups groups = rows_grouped(scope, rows, by);
    hop_free(scope, rows.items);
    for (size_t i = 0; i < groups.count; i++)
        HOP_TRY(add_series(&self, groups.items[i]));
    if (self.changed > 0 && source->style == MEASURED)
        hop_warn(scope,
                 "%s changed when %zu run%s repeated, so the newest value is used; --tag keeps "
                 "runs apart",
                 source->y, self.changed, self.changed == 1 ? " was" : "s were");
    return scope->status;
}
