/* A chart's points as a table, for a spreadsheet or for LaTeX. */
#include <math.h>
#include <string.h>

#include "io/csv.h"
#include "output/report/chart.h"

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
    for (size_t i = 0; i < plot->by.count; i++) {
        form->write_text(out, fields_in(&plot->by).items[i]);
        fputs(form->gap, out);
    }
    form->write_text(out, plot->x);
}

static void write_point(FILE *out, const dialect *form, const chart *plot, const chart_point *point)
{
    for (size_t i = 0; i < plot->by.count; i++) {
        form->write_text(out,
                         value_text_of(row_at(point->row, fields_in(&plot->by).items[i])).text);
        fputs(form->gap, out);
    }
    if (plot->categories.count)
        form->write_text(out, chart_category(plot, point->x).text);
    else
        fprintf(out, "%.15g", point->x);
    write_number(out, form, point->y);
    write_number(out, form, (double)point->count);
    write_number(out, form, point->low);
    write_number(out, form, point->high);
}

static void write_rows(FILE *out, const dialect *form, const chart *plot, bool with_warnings)
{
    const chart_series *const series = plot->series.items;
    for (const chart_series *s = series; s < series + plot->series.count; s++)
        for (const chart_point *point = s->points; point < s->points + s->point_count; point++) {
            write_point(out, form, plot, point);
            if (with_warnings)
                fprintf(out, "%s%s", form->gap, flaws_text(point->flaws).text);
            fputs(form->row_end, out);
        }
}

void chart_write_csv(FILE *out, const chart *plot)
{
    static const dialect csv = {csv_write_field, ",", "\n", "%.10g", 1e9};
    const bool with_warnings = chart_flawed_points(plot) > 0;
    write_headings(out, &csv, plot);
    fprintf(out, ",mean,count,ci_low,ci_high%s\n", with_warnings ? ",warning" : "");
    write_rows(out, &csv, plot, with_warnings);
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
    const bool with_warnings = chart_flawed_points(plot) > 0;
    fputs("\\begin{tabular}{", out);
    for (size_t i = 0; i < plot->by.count; i++)
        fputc('l', out);
    fprintf(out, "%crrrr%s}\n\\hline\n", plot->categories.count ? 'l' : 'r',
            with_warnings ? "l" : "");
    write_headings(out, &tex, plot);
    fputs(" & mean ", out);
    write_tex_text(out, plot->y);
    fprintf(out, " & count & \\multicolumn{2}{c}{95\\%% interval}%s \\\\\n\\hline\n",
            with_warnings ? " & warning" : "");
    write_rows(out, &tex, plot, with_warnings);
    fputs("\\hline\n\\end{tabular}\n", out);
}
