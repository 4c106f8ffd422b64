/* A chart's points as a table, for a spreadsheet or for LaTeX. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/csv.h"
#include "output/report/chart.h"

static value_text shortened(const char *text)
{
    value_text shown;
    const size_t length = text_fitting(text, sizeof shown.text - sizeof "…");
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, text, text[length] ? "…" : "");
    return shown;
}

value_text value_text_of(const json_t *value)
{
    value_text shown = {""};
    if (json_is_string(value)) {
        shown = shortened(json_string_value(value));
    } else if (json_is_integer(value)) {
        snprintf(shown.text, sizeof shown.text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        snprintf(shown.text, sizeof shown.text, "%.6g", json_real_value(value));
    } else if (json_is_boolean(value)) {
        shown = shortened(json_is_true(value) ? "true" : "false");
    } else if (json_is_array(value)) {
        char *const list = json_dumps(value, JSON_REAL_PRECISION(6));
        shown = shortened(list ? list : "…");
        free(list);
    }
    return shown;
}

typedef struct dialect {
    void (*write_text)(FILE *out, const char *text);
    const char *gap, *row_end;
    const char *number;  /* a format for printf */
    double rounded_from; /* from this size on, that format would show no fraction */
} dialect;

static void write_number(FILE *out, const dialect *form, double number)
{
    fputs(form->gap, out);
    const bool is_whole = number == floor(number) || fabs(number) >= form->rounded_from;
    if (!isnan(number))
        fprintf(out, is_whole && fabs(number) < 1e15 ? "%.0f" : form->number, number);
}

static void write_headings(FILE *out, const dialect *form, const chart *plot)
{
    for (size_t i = 0; i < json_array_size(plot->by); i++) {
        form->write_text(out, json_string_value(json_array_get(plot->by, i)));
        fputs(form->gap, out);
    }
    form->write_text(out, plot->x);
}

static void write_row(FILE *out, const dialect *form, const chart *plot, const json_t *values,
                      const chart_point *point)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        form->write_text(out, value_text_of(json_array_get(values, i)).text);
        fputs(form->gap, out);
    }
    if (plot->categories)
        form->write_text(out,
                         value_text_of(json_array_get(plot->categories, (size_t)point->x)).text);
    else
        fprintf(out, "%.15g", point->x);
    write_number(out, form, point->y);
    write_number(out, form, (double)point->count);
    write_number(out, form, point->low);
    write_number(out, form, point->high);
    fputs(form->row_end, out);
}

static void write_rows(FILE *out, const dialect *form, const chart *plot)
{
    const chart_series *const series = plot->series.items;
    for (const chart_series *s = series; s < series + plot->series.count; s++)
        for (size_t i = 0; i < s->points.count; i++)
            write_row(out, form, plot, s->values, (const chart_point *)s->points.items + i);
}

void chart_write_csv(FILE *out, const chart *plot)
{
    static const dialect csv = {csv_write_field, ",", "\n", "%.10g", 1e9};
    write_headings(out, &csv, plot);
    fputs(",mean,count,ci_low,ci_high\n", out);
    write_rows(out, &csv, plot);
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

void chart_write_tex(FILE *out, const chart *plot)
{
    static const dialect tex = {write_tex_text, " & ", " \\\\\n", "%#.4g", 999.95};
    fputs("\\begin{tabular}{", out);
    for (size_t i = 0; i < json_array_size(plot->by); i++)
        fputc('l', out);
    fprintf(out, "%crrrr}\n\\hline\n", plot->categories ? 'l' : 'r');
    write_headings(out, &tex, plot);
    fputs(" & mean ", out);
    write_tex_text(out, plot->y);
    fputs(" & count & \\multicolumn{2}{c}{95\\% interval} \\\\\n\\hline\n", out);
    write_rows(out, &tex, plot);
    fputs("\\hline\n\\end{tabular}\n", out);
}
