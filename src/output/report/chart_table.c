/* Charts' points as one table, for a spreadsheet or for LaTeX. */
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "io/csv.h"
#include "output/report/chart.h"
#include "output/units.h"

typedef struct dialect {
    void (*write_text)(FILE *out, const char *text);
    const char *gap, *row_end;
    const char *number;  /* a format for printf */
    double rounded_from; /* from this size on, that format would show no fraction */
} dialect;

typedef struct table {
    FILE *out;
    const dialect *form;
    chart_list charts;
    hop_vector by;       /* of const char *: those of all charts */
    json_t **points;     /* for each chart, its points by key_of */
    hop_vector rows;     /* of const result_row *: a record of each row */
    bool *has_intervals; /* for each chart: whether it gets columns for the count and interval */
    bool has_warnings;
} table;

/* What the record says in the chart's `by` fields and x. NULL after a failure. */
static char *key_of(const chart *plot, const result_row *row)
{
    char *key = hop_format(plot->scope, "%.17g %s", row_number(row, plot->x),
                           value_text_of(row_at(row, plot->x)).text);
    for (size_t i = 0; key && i < plot->by.count; i++) {
        const char *const field = fields_in(&plot->by).items[i];
        char *const longer = hop_format(plot->scope, "%s\n%.17g %s", key, row_number(row, field),
                                        value_text_of(row_at(row, field)).text);
        hop_free(plot->scope, key);
        key = longer;
    }
    return key;
}

/* A chart's point in the row of this record, or NULL. A point may be in several rows: a diameter
 * stands beside the throughput of every pattern. */
static const chart_point *point_in(const table *self, size_t column, const result_row *row)
{
    const chart *const plot = &self->charts.items[column];
    char *const key = key_of(plot, row);
    const json_t *const place = key ? json_object_get(self->points[column], key) : NULL;
    hop_free(plot->scope, key);
    if (!place)
        return NULL;
    const chart_series *const series = plot->series.items;
    return &series[json_integer_value(json_array_get(place, 0))]
                .points[json_integer_value(json_array_get(place, 1))];
}

/* Adds a row for each of the chart's points that has none yet. */
static hop_status add_chart(table *self, size_t column)
{
    const chart *const plot = &self->charts.items[column];
    hop_scope *const scope = plot->scope;
    const chart_series *const series = plot->series.items;
    json_t *const covered = json_keep(scope, json_object());
    self->points[column] = json_keep(scope, json_object());
    for (size_t i = 0; i < self->rows.count; i++)
        HOP_TRY(json_put(scope, covered, key_of(plot, ((const result_row **)self->rows.items)[i]),
                         json_null()));
    for (size_t s = 0; s < plot->series.count; s++)
        for (size_t i = 0; i < series[s].point_count; i++) {
            const chart_point *const point = &series[s].points[i];
            const char *const key = key_of(plot, point->row);
            HOP_TRY(json_put(scope, self->points[column], key,
                             json_pack("[II]", (json_int_t)s, (json_int_t)i)));
            if (!json_object_get(covered, key))
                HOP_TRY(hop_vector_append(scope, &self->rows, &point->row, sizeof point->row));
            self->has_intervals[column] |= self->charts.count == 1 || point->count > 1;
            self->has_warnings |= point->flaws != 0;
        }
    return HOP_OK;
}

/* The charts with the most `by` fields make their rows first, so that the others can join them. */
static hop_status join_charts(table *self)
{
    const chart *const charts = self->charts.items;
    hop_scope *const scope = charts->scope;
    self->points = hop_alloc(scope, self->charts.count, sizeof *self->points);
    self->has_intervals = hop_alloc(scope, self->charts.count, sizeof *self->has_intervals);
    HOP_TRY(scope->status);
    for (size_t i = 0; i < self->charts.count; i++)
        for (size_t field = 0; field < charts[i].by.count; field++)
            HOP_TRY(fields_add(scope, &self->by, fields_in(&charts[i].by).items[field]));
    for (size_t fields = self->by.count + 1; fields-- > 0;)
        for (size_t i = 0; i < self->charts.count; i++)
            if (charts[i].by.count == fields)
                HOP_TRY(add_chart(self, i));
    return HOP_OK;
}

static void write_number(const table *self, double number)
{
    fputs(self->form->gap, self->out);
    const bool is_whole = number == floor(number) || fabs(number) >= self->form->rounded_from;
    if (!isnan(number))
        fprintf(self->out, is_whole && fabs(number) < 1e15 ? "%.0f" : self->form->number, number);
}

static void write_headings(const table *self)
{
    const chart *const first = self->charts.items;
    for (size_t i = 0; i < self->by.count; i++) {
        self->form->write_text(self->out, fields_in(&self->by).items[i]);
        fputs(self->form->gap, self->out);
    }
    self->form->write_text(self->out, first->x_axis.label ? first->x_axis.label : first->x);
}

static void write_row(const table *self, const result_row *row)
{
    static const chart_point none = {.y = NAN, .low = NAN, .high = NAN};
    const chart *const first = self->charts.items;
    for (size_t i = 0; i < self->by.count; i++) {
        self->form->write_text(self->out,
                               value_text_of(row_at(row, fields_in(&self->by).items[i])).text);
        fputs(self->form->gap, self->out);
    }
    if (isnan(row_number(row, first->x)))
        self->form->write_text(self->out, value_text_of(row_at(row, first->x)).text);
    else
        fprintf(self->out, "%.15g", row_number(row, first->x));
    unsigned flaws = 0;
    for (size_t i = 0; i < self->charts.count; i++) {
        const chart_point *const found = point_in(self, i, row), *const point =
                                                                     found ? found : &none;
        flaws |= point->flaws;
        write_number(self, point->y);
        if (!self->has_intervals[i])
            continue;
        write_number(self, (double)point->count);
        write_number(self, point->low);
        write_number(self, point->high);
    }
    if (self->has_warnings)
        fprintf(self->out, "%s%s", self->form->gap, flaws_text(flaws).text);
    fputs(self->form->row_end, self->out);
}

static void write_rows(const table *self)
{
    for (size_t i = 0; i < self->rows.count; i++)
        write_row(self, ((const result_row **)self->rows.items)[i]);
}

/* A single y is just "mean". */
static void write_csv_headings(const table *self, size_t column)
{
    static const char *const parts[] = {"count", "ci_low", "ci_high"};
    const chart *const plot = &self->charts.items[column];
    const char *const name = plot->y_axis.label ? plot->y_axis.label : plot->y;
    const bool is_named = self->charts.count > 1 || plot->y_axis.label;
    fputc(',', self->out);
    csv_write_field(self->out, is_named ? name : "mean");
    for (size_t i = 0; self->has_intervals[column] && i < HOP_COUNT_OF(parts); i++) {
        value_text heading;
        snprintf(heading.text, sizeof heading.text, "%s.%s", name, parts[i]);
        fputc(',', self->out);
        csv_write_field(self->out, is_named ? heading.text : parts[i]);
    }
}

void charts_write_csv(FILE *out, chart_list charts)
{
    static const dialect csv = {csv_write_field, ",", "\n", "%.10g", 1e9};
    table self = {out, &csv, .charts = charts};
    if (join_charts(&self) != HOP_OK)
        return;
    write_headings(&self);
    for (size_t i = 0; i < charts.count; i++)
        write_csv_headings(&self, i);
    fputs(self.has_warnings ? ",warning\n" : "\n", out);
    write_rows(&self);
}

static void write_tex_text(FILE *out, const char *text)
{
    static const char *const commands[] = {
        ['\\'] = "textbackslash", ['^'] = "textasciicircum", ['~'] = "textasciitilde",
        ['<'] = "textless",       ['>'] = "textgreater",     ['|'] = "textbar"};
    if (*text == '[' || *text == '*') /* would be an argument of the \\ before it */
        fputs("{}", out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at <= '~' && commands[*at])
            fprintf(out, "\\%s{}", commands[*at]);
        else
            fprintf(out, strchr("#$%&_{}", *at) ? "\\%c" : "%c", *at < ' ' ? ' ' : *at);
}

static void write_tex_headings(const table *self, size_t column)
{
    const chart *const plot = &self->charts.items[column];
    const char *const label = plot->y_axis.label;
    fputs(self->has_intervals[column] && !label ? " & mean " : " & ", self->out);
    write_tex_text(self->out, label ? label : plot->y);
    if (!label && unit_name_for(plot->y))
        fprintf(self->out, " (%s)", unit_name_for(plot->y));
    if (self->has_intervals[column])
        fputs(" & count & \\multicolumn{2}{c}{95\\% interval}", self->out);
}

void charts_write_tex(FILE *out, chart_list charts)
{
    static const dialect tex = {write_tex_text, " & ", " \\\\\n", "%#.4g", 999.95};
    table self = {out, &tex, .charts = charts};
    if (join_charts(&self) != HOP_OK)
        return;
    fputs("\\begin{tabular}{", out);
    for (size_t i = 0; i < self.by.count; i++)
        fputc('l', out);
    fputc(charts.items->categories.count ? 'l' : 'r', out);
    for (size_t i = 0; i < charts.count; i++)
        fputs(self.has_intervals[i] ? "rrrr" : "r", out);
    fprintf(out, "%s}\n\\hline\n", self.has_warnings ? "l" : "");
    write_headings(&self);
    for (size_t i = 0; i < charts.count; i++)
        write_tex_headings(&self, i);
    fprintf(out, "%s \\\\\n\\hline\n", self.has_warnings ? " & warning" : "");
    write_rows(&self);
    fputs("\\hline\n\\end{tabular}\n", out);
}
