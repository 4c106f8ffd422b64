#include "output/report/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/text.h"

static void add_derived(hop_scope *scope, const flat_records *flat, json_t *row, const char *field,
                        json_t *value)
{
    json_put(scope, row, field, value);
    json_put(scope, flat->columns, field, json_null());
}

/* "bsn:mesh:3x3" is of the family "bsn:mesh". A file is a family of its own. */
static json_t *family_of(const char *spec)
{
    const char *const size = strrchr(spec, ':');
    return size && size[1] >= '0' && size[1] <= '9' ? json_stringn(spec, (size_t)(size - spec))
                                                    : json_string(spec);
}

hop_status rows_from_records(hop_scope *scope, const json_t *records, flat_records *flat)
{
    HOP_TRY(records_flatten(scope, records, flat));
    for (size_t i = 0; i < json_array_size(flat->rows); i++) {
        json_t *const row = json_array_get(flat->rows, i);
        const char *const spec = json_string_value(json_object_get(row, "topology.spec"));
        const double nodes = json_number_value(json_object_get(row, "topology.nodes"));
        const double ranks = json_number_value(json_object_get(row, "machine.ranks"));
        if (spec)
            add_derived(scope, flat, row, "topology.family", family_of(spec));
        if (nodes > 0 && ranks > 0)
            add_derived(scope, flat, row, "machine.nodes_per_rank", json_real(nodes / ranks));
    }
    return scope->status;
}

bool field_is_derived(const char *field)
{
    return strcmp(field, "topology.family") == 0 || strcmp(field, "machine.nodes_per_rank") == 0;
}

bool row_is_sound(const json_t *row)
{
    return !json_is_false(json_object_get(row, "verified")) && !json_object_get(row, "error");
}

size_t rows_unsound(const json_t *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += !row_is_sound(json_array_get(rows, i));
    return count;
}

json_t *rows_with(hop_scope *scope, const json_t *rows, const char *x, const char *y)
{
    json_t *const chosen = json_keep(scope, json_array());
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *const row = json_array_get(rows, i);
        const json_t *const place = json_object_get(row, x);
        if (place && !json_is_null(place) && json_is_number(json_object_get(row, y)) &&
            row_is_sound(row))
            json_push(scope, chosen, json_incref(row));
    }
    return chosen;
}

/* A new array. */
static json_t *values_of(hop_scope *scope, const json_t *row, const json_t *fields)
{
    json_t *const values = json_array();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *const value = json_object_get(row, json_string_value(json_array_get(fields, i)));
        json_push(scope, values, value ? json_incref(value) : json_null());
    }
    return values;
}

json_t *rows_grouped(hop_scope *scope, const json_t *rows, const json_t *fields)
{
    json_t *const groups = json_keep(scope, json_object());
    for (size_t i = 0; groups && i < json_array_size(rows); i++) {
        json_t *const row = json_array_get(rows, i), *const values = values_of(scope, row, fields);
        char *const key = json_dumps(values, JSON_COMPACT);
        if (!json_object_get(groups, key))
            json_put(scope, groups, key, json_array());
        json_push(scope, json_object_get(groups, key), json_incref(row));
        free(key);
        json_decref(values);
    }
    return groups;
}

/* Everything else in a record is the same on every machine. */
static bool is_measured(const char *field)
{
    return starts_with(field, "time.") || starts_with(field, "machine.");
}

static bool is_seed(const char *field)
{
    return strcmp(field, "seed") == 0 ||
           (starts_with(field, "options.") && ends_with(field, "seed"));
}

/* What a run was asked to do, most telling first, and then what can change only its time. */
static json_t *settings_of(const chart *plot, const json_t *rows)
{
    static const char *const machine[] = {
        "machine.link.kind", "machine.link.ranks", "machine.ranks",
        "machine.hosts",     "machine.engine",     "machine.placement",
        "machine.transport", "machine.mpi",        "machine.version"};
    json_t *const settings = json_keep(plot->scope, json_pack("{snsnsnsn}", "command", "algorithm",
                                                              "topology.family", "topology.spec"));
    const char *field = NULL;
    json_t *value = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach (json_array_get(rows, i), field, value) {
            if ((starts_with(field, "options.") && !is_seed(field)) ||
                strcmp(field, "result.bytes") == 0)
                json_put(plot->scope, settings, field, json_null());
        }
    for (size_t i = 0; is_measured(plot->y) && i < COUNT_OF(machine); i++)
        json_put(plot->scope, settings, machine[i], json_null());
    return settings;
}

bool rows_differ(const json_t *rows, const char *field)
{
    const json_t *const first = json_object_get(json_array_get(rows, 0), field);
    for (size_t i = 1; i < json_array_size(rows); i++) {
        const json_t *const other = json_object_get(json_array_get(rows, i), field);
        if (first != other && !json_equal(first, other))
            return true;
    }
    return false;
}

static json_t *points_of(const chart *plot, const json_t *rows)
{
    json_t *const fields = json_keep(plot->scope, json_deep_copy(plot->by));
    json_push(plot->scope, fields, json_string(plot->x));
    return rows_grouped(plot->scope, rows, fields);
}

hop_status chart_separate(chart *plot, const json_t *rows)
{
    json_t *const settings = settings_of(plot, rows), *points = points_of(plot, rows);
    const char *field = NULL, *key = NULL;
    json_t *unused = NULL, *group = NULL;
    json_object_foreach (settings, field, unused) {
        json_object_foreach (points, key, group) {
            if (!rows_differ(group, field))
                continue;
            HOP_TRY(json_push(plot->scope, plot->by, json_string(field)));
            points = points_of(plot, rows);
            break;
        }
    }
    return plot->scope->status;
}

/* The 97.5% quantile of Student's t: exact for few degrees of freedom, then Fisher's series in
 * 1/degrees, which is off by less than 0.0001. */
static double student_factor(uint64_t degrees)
{
    static const double exact[] = {12.706205, 4.302653, 3.182446, 2.776445,
                                   2.570582,  2.446912, 2.364624, 2.306004};
    const double x = 1 / (double)degrees;
    return degrees <= COUNT_OF(exact)
               ? exact[degrees - 1]
               : 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

static double number_at(const json_t *row, const char *field)
{
    const json_t *const value = field ? json_object_get(row, field) : NULL;
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* A count is the same whenever its seeds are, so a repeated run is no new sample of it. */
static bool repeats_a_run(hop_scope *scope, json_t *seen, json_t *row, const char *y)
{
    char seeds[256] = "";
    const char *field = NULL;
    json_t *value = NULL;
    json_object_foreach (row, field, value) {
        const size_t length = strlen(seeds);
        if (is_seed(field) || strcmp(field, y) == 0)
            snprintf(seeds + length, sizeof seeds - length, "%.40s ", value_text_of(value).text);
    }
    const bool repeats = !is_measured(y) && json_object_get(seen, seeds);
    json_put(scope, seen, seeds, json_null());
    return repeats;
}

static chart_point merge_point(hop_scope *scope, const json_t *rows, const curve *source)
{
    const json_t *const first = json_array_get(rows, 0);
    chart_point point = {.low = number_at(first, source->low),
                         .high = number_at(first, source->high)};
    json_t *const seen = json_object();
    double squares = 0; /* Welford's running sum */
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *const row = json_array_get(rows, i);
        if (repeats_a_run(scope, seen, row, source->y))
            continue;
        const double y = number_at(row, source->y), deviation = y - point.y;
        point.y += deviation / (double)++point.count;
        squares += deviation * (y - point.y);
        point.hollow |= source->hollow && json_is_true(json_object_get(row, source->hollow));
    }
    json_decref(seen);
    if (point.count > 1) {
        const double n = (double)point.count;
        const double half = student_factor(point.count - 1) * sqrt(squares / (n - 1) / n);
        point.low = point.y - half;
        point.high = point.y + half;
    }
    return point;
}

static double category_of(const chart *plot, json_t *value)
{
    const value_text name = value_text_of(value);
    if (!json_object_get(plot->category_places, name.text)) {
        json_put(plot->scope, plot->category_places, name.text,
                 json_integer((json_int_t)json_array_size(plot->categories)));
        json_push(plot->scope, plot->categories, json_incref(value));
    }
    return json_number_value(json_object_get(plot->category_places, name.text));
}

static int compare_points(const void *left, const void *right)
{
    const chart_point *const a = left, *const b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* The first value, and those in which the series differ; a number comes with its field's name. */
static const char *label_of(const chart *plot, const json_t *values, const bool *varies)
{
    const char *label = "";
    for (size_t i = 0; label && i < json_array_size(values); i++) {
        const json_t *const value = json_array_get(values, i);
        const char *const field = json_string_value(json_array_get(plot->by, i));
        const char *const name = strrchr(field, '.') ? strrchr(field, '.') + 1 : field;
        const value_text shown = value_text_of(value);
        const bool speaks = json_is_string(value) && (*shown.text < '0' || *shown.text > '9');
        if (*shown.text && (i == 0 || varies[i]))
            label = scope_printf(plot->scope, "%s%s%s%s%s", label, *label ? ", " : "",
                                 speaks ? "" : name, speaks ? "" : " ", shown.text);
    }
    return label && !*label && json_array_size(values) ? "default" : label;
}

/* A companion takes the colour of its measured series. */
static size_t colour_of(const chart *plot, const json_t *values, curve_style style)
{
    const chart_series *const series = plot->series.items;
    for (size_t i = 0; style != MEASURED && i < plot->series.count; i++)
        if (json_equal(series[i].values, values))
            return i;
    return plot->series.count;
}

static hop_status add_series(chart *plot, const json_t *rows, const curve *source,
                             const bool *varies)
{
    hop_scope *const scope = plot->scope;
    const json_t *const values =
        json_keep(scope, values_of(scope, json_array_get(rows, 0), plot->by));
    chart_series series = {values, label_of(plot, values, varies),
                           colour_of(plot, values, source->style), .style = source->style};
    json_t *const points = points_of(plot, rows), *group = NULL;
    const char *key = NULL;
    json_object_foreach (points, key, group) {
        chart_point *const point = vector_extend(scope, &series.points, 1, sizeof *point);
        if (!point)
            return HOP_NO_RESOURCE;
        json_t *const x = json_object_get(json_array_get(group, 0), plot->x);
        *point = merge_point(scope, group, source);
        point->x = plot->categories ? category_of(plot, x) : json_number_value(x);
    }
    HOP_TRY(scope->status);
    qsort(series.points.items, series.points.count, sizeof(chart_point), compare_points);
    return vector_append(scope, &plot->series, &series, sizeof series);
}

hop_status chart_add(chart *plot, const json_t *rows, const curve *source)
{
    hop_scope *const scope = plot->scope;
    rows = rows_with(scope, rows, plot->x, source->y);
    for (size_t i = 0; !plot->categories && i < json_array_size(rows); i++)
        if (!json_is_number(json_object_get(json_array_get(rows, i), plot->x))) {
            plot->categories = json_keep(scope, json_array());
            plot->category_places = json_keep(scope, json_object());
        }
    bool *const varies = hop_alloc(scope, json_array_size(plot->by), sizeof *varies);
    for (size_t i = 0; varies && i < json_array_size(plot->by); i++)
        varies[i] = rows_differ(rows, json_string_value(json_array_get(plot->by, i)));
    json_t *const groups = rows_grouped(scope, rows, plot->by), *group = NULL;
    HOP_TRY(scope->status);
    const char *key = NULL;
    json_object_foreach (groups, key, group) {
        HOP_TRY(add_series(plot, group, source, varies));
    }
    return HOP_OK;
}
