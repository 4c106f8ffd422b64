/* A chart as SVG that needs no style sheet, so that it looks the same in a page and in a paper. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "io/xml.h"
#include "output/report/axis.h"
#include "output/report/chart.h"

enum {
    WIDTH = 600,
    LEFT = 78,
    RIGHT = WIDTH - 28,
    TOP = 34,
    BOTTOM = 310,
    INSET = 10, /* keeps markers off the frame */
    LETTER = 7, /* about the width of one */
    LEGEND_ROW = 19,
    SWATCH = 30
};

/* Okabe and Ito's colours, which the colour-blind can tell apart, without the yellow. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#333333"};
static const char *const markers[] = {"m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0z",
                                      "m-3.2-3.2h6.4v6.4h-6.4z", "m0-4.4l4.2 7.4h-8.4z",
                                      "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z", "m0 4.4l4.2-7.4h-8.4z"};
#define ALARM "#d00000"
static const char *const dashes[CURVE_STYLES] = {"none", "7 4", "1.5 3.5"};

typedef struct canvas {
    FILE *out;
    const chart *plot;
    const chart_series *series;
    axis x, y;
    bool slanted;            /* the categories' names */
    bool used[CURVE_STYLES]; /* as in style_notes */
    unsigned flaws;          /* of all measured points */
    bool lacks_values;
    int legend_top;
} canvas;

static void measure(canvas *sheet)
{
    for (const chart_series *s = sheet->series; s < sheet->series + sheet->plot->series.count;
         s++) {
        sheet->used[s->style] = true;
        for (const chart_point *p = s->points; p < s->points + s->point_count; p++) {
            sheet->flaws |= p->flaws;
            sheet->lacks_values |= isnan(p->y);
            axis_include(&sheet->x, p->x);
            axis_include(&sheet->y, p->y);
            axis_include(&sheet->y, p->high);
            axis_include(&sheet->y, p->low > 0 || p->y <= 0 ? fmax(p->low, p->y / 4) : p->y);
            axis_include(&sheet->y, p->y <= 0 ? p->low : NAN);
        }
    }
    axis_lay_out(&sheet->x, false);
    axis_lay_out(&sheet->y, true);
    const size_t names = sheet->plot->categories.count;
    size_t longest = 0;
    for (size_t i = 0; i < names; i++)
        longest = hop_max(longest, strlen(chart_category(sheet->plot, (double)i).text));
    sheet->slanted = longest * LETTER * names > RIGHT - LEFT;
    sheet->legend_top = BOTTOM + 66 + (sheet->slanted ? (int)hop_min(longest, 40) * 4 : 0);
}

/* In a category the series stand side by side. */
static double x_of(const canvas *sheet, double x, const chart_series *series)
{
    if (!sheet->plot->categories.count)
        return LEFT + INSET + (RIGHT - LEFT - 2 * INSET) * axis_fraction(&sheet->x, x);
    const double side =
        series ? ((double)series->colour + 0.5) / (double)chart_colours(sheet->plot) - 0.5 : 0;
    return LEFT + (RIGHT - LEFT) * (x + 0.5 + side / 2) / (double)sheet->plot->categories.count;
}

/* A point without a value is off the scale. */
static double y_of(const canvas *sheet, double y)
{
    return isnan(y) ? TOP : BOTTOM - (BOTTOM - TOP - INSET) * axis_fraction(&sheet->y, y);
}

static void write_text(FILE *out, double x, double y, int angle, const char *attributes,
                       const char *text)
{
    fprintf(out, "<text transform='translate(%.1f %.1f) rotate(%d)' %s>", x, y, angle, attributes);
    xml_write_text(out, text);
    fputs("</text>\n", out);
}

/* "cost.max_queue" reads "max queue". */
static value_text label_of(const char *label, const char *field)
{
    const char *const dot = strchr(field, '.');
    const bool keeps_group = !dot || starts_with(field, "time.") || strcmp(dot, ".spec") == 0;
    value_text words;
    snprintf(words.text, sizeof words.text, "%s", label ? label : keeps_group ? field : dot + 1);
    for (char *at = words.text; (at = strpbrk(at, "._"));)
        *at = ' ';
    return words;
}

static void write_axes(const canvas *sheet)
{
    FILE *const out = sheet->out;
    const chart *const plot = sheet->plot;
    const char *const middle = "text-anchor='middle'", *const end = "text-anchor='end'";
    for (size_t i = 0; i < sheet->y.tick_count; i++) {
        const double y = y_of(sheet, sheet->y.ticks[i]);
        fprintf(out, "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>", LEFT, y, RIGHT);
        write_text(out, LEFT - 7, y + 4, 0, end, axis_text(&sheet->y, sheet->y.ticks[i]).text);
    }
    for (size_t i = 0; !plot->categories.count && i < sheet->x.tick_count; i++) {
        const double x = x_of(sheet, sheet->x.ticks[i], NULL);
        fprintf(out, "<path d='M%.1f %dV%d' stroke='#e4e4e4'/>", x, TOP, BOTTOM + 4);
        write_text(out, x, BOTTOM + 18, 0, middle, axis_text(&sheet->x, sheet->x.ticks[i]).text);
    }
    for (size_t i = 0; i < plot->categories.count; i++)
        write_text(out, x_of(sheet, (double)i, NULL), BOTTOM + 16, sheet->slanted ? -35 : 0,
                   sheet->slanted ? end : middle, chart_category(plot, (double)i).text);
    fprintf(out, "<path d='M%d %dV%dH%d' fill='none' stroke='#666'/>\n", LEFT, TOP, BOTTOM, RIGHT);
    write_text(out, (LEFT + RIGHT) / 2.0, sheet->legend_top - 26, 0, middle,
               label_of(plot->x_label, plot->x).text);
    write_text(out, 15, (TOP + BOTTOM) / 2.0, -90, middle, label_of(plot->y_label, plot->y).text);
    if (plot->title)
        write_text(out, LEFT, 21, 0, "font-size='14' font-weight='bold'", plot->title);
}

static void write_marker(FILE *out, double x, double y, size_t colour, bool hollow)
{
    fprintf(out, "<path d='M%.1f %.1f%s' fill='%s'/>", x, y,
            markers[colour % HOP_COUNT_OF(markers)],
            hollow ? "#fff" : colours[colour % HOP_COUNT_OF(colours)]);
}

/* Larger than any marker and of another shape, so that it shows in black and white too. */
static void write_cross(FILE *out, double x, double y)
{
    fprintf(out, "<path d='M%.1f %.1fl16 16m0-16l-16 16' stroke='" ALARM "' stroke-width='2.6'/>",
            x - 8, y - 8);
}

static void write_tooltip(const canvas *sheet, const chart_series *series, const chart_point *point)
{
    FILE *const out = sheet->out;
    fputs("<title>", out);
    xml_write_text(out, series->label);
    fprintf(out, "\n%s", isnan(point->y) ? "no value" : axis_text(&sheet->y, point->y).text);
    if (!sheet->plot->categories.count)
        fprintf(out, " at %s", axis_text(&sheet->x, point->x).text);
    if (point->high > point->low)
        fprintf(out, "\n95%%: %s to %s", axis_text(&sheet->y, point->low).text,
                axis_text(&sheet->y, point->high).text);
    if (point->count > 1)
        fprintf(out, "\nmean of %" PRIu64, point->count);
    if (point->flaws)
        fprintf(out, "\n%s", flaws_text(point->flaws).text);
    fputs("</title>", out);
}

static void write_point(const canvas *sheet, const chart_series *series, const chart_point *point)
{
    FILE *const out = sheet->out;
    const double x = x_of(sheet, point->x, series), y = y_of(sheet, point->y);
    if (point->high > point->low)
        fprintf(out, "<path d='M%.1f %.1fh6h-3V%.1fh-3h6' fill='none' stroke-width='1'/>", x - 3,
                y_of(sheet, point->low), y_of(sheet, point->high));
    fputs(point->flaws ? "<g class='flawed'>" : "<g>", out);
    write_tooltip(sheet, series, point);
    if (point->flaws)
        write_cross(out, x, y);
    if (!isnan(point->y))
        write_marker(out, x, y, series->colour, point->flaws != 0);
    fputs("</g>\n", out);
}

static void write_band(const canvas *sheet, const chart_series *series, const chart_point *points,
                       size_t count)
{
    fprintf(sheet->out, "<polygon stroke='none' fill='%s' fill-opacity='0.16' points='",
            colours[series->colour % HOP_COUNT_OF(colours)]);
    for (size_t i = 0; i < 2 * count; i++) {
        const chart_point *const point = &points[i < count ? i : 2 * count - 1 - i];
        const double edge = i < count ? point->high : point->low;
        fprintf(sheet->out, "%.1f,%.1f ", x_of(sheet, point->x, series),
                y_of(sheet, isnan(edge) ? point->y : edge));
    }
    fputs("'/>\n", sheet->out);
}

static bool is_joined(const canvas *sheet, const chart_series *series)
{
    return !sheet->plot->categories.count && series->point_count > 1;
}

/* Through the points, or else a dash at each. */
static void write_line(const canvas *sheet, const chart_series *series, const chart_point *points,
                       size_t count, double opacity)
{
    const bool joined = is_joined(sheet, series);
    fprintf(sheet->out, "<path fill='none' stroke-opacity='%g' stroke-dasharray='%s' d='", opacity,
            dashes[series->style]);
    for (size_t i = 0; i < count; i++)
        if (!isnan(points[i].y))
            fprintf(sheet->out, "%c%.1f %.1f%s",
                    joined && i > 0 && !isnan(points[i - 1].y) ? 'L' : 'M',
                    x_of(sheet, points[i].x, series), y_of(sheet, points[i].y),
                    joined ? "" : "m-16 0h32");
    fputs("'/>\n", sheet->out);
}

/* The line and its band join only points without flaws; a pale line leads on to the others. */
static void join_measured(const canvas *sheet, const chart_series *series)
{
    /* A curve that agrees with the measurements must show beside their line. */
    const double opacity = sheet->used[DASHED] ? 0.4 : 1;
    const chart_point *const end = series->points + series->point_count;
    if (sheet->flaws)
        write_line(sheet, series, series->points, series->point_count, 0.2);
    for (const chart_point *first = series->points; first < end;) {
        size_t count = 0;
        while (first + count < end && !first[count].flaws)
            count++;
        if (count > 1) {
            write_band(sheet, series, first, count);
            write_line(sheet, series, first, count, opacity);
        }
        first += count ? count : 1;
    }
}

static void write_series(const canvas *sheet, const chart_series *series)
{
    fprintf(sheet->out, "<g class='series' data-series='%zu' stroke='%s' stroke-width='1.5'>\n",
            series->colour, colours[series->colour % HOP_COUNT_OF(colours)]);
    if (series->style != MEASURED)
        write_line(sheet, series, series->points, series->point_count, 1);
    else if (is_joined(sheet, series))
        join_measured(sheet, series);
    for (size_t i = 0; series->style == MEASURED && i < series->point_count; i++)
        write_point(sheet, series, &series->points[i]);
    fputs("</g>\n", sheet->out);
}

typedef struct legend {
    FILE *out; /* NULL to find the height only */
    int x, y;
} legend;

static void write_swatch(FILE *out, int x, int y, const chart_series *series, curve_style style)
{
    if (!series && style == MEASURED) {
        write_cross(out, x + 12, y);
        return;
    }
    fprintf(out, "<g stroke='%s' stroke-width='1.5'><path d='M%d %dh24' stroke-dasharray='%s'/>",
            series ? colours[series->colour % HOP_COUNT_OF(colours)] : "#666", x, y, dashes[style]);
    if (series)
        write_marker(out, x + 12, y, series->colour, false);
    fputs("</g>", out);
}

/* `series` is NULL for a note: on a companion's style, or with MEASURED on the crosses. */
static void add_entry(legend *at, const chart_series *series, curve_style style, const char *text)
{
    const int width = SWATCH + (int)strlen(text) * LETTER + 12;
    if (at->x > LEFT && at->x + width > WIDTH) {
        at->x = LEFT;
        at->y += LEGEND_ROW;
    }
    const int x = at->x, y = at->y;
    at->x += width;
    if (!at->out)
        return;
    if (series)
        fprintf(at->out, "<g class='key' data-series='%zu'>", series->colour);
    write_swatch(at->out, x, y - 4, series, style);
    char squeeze[64] = "";
    if (x + width > WIDTH)
        snprintf(squeeze, sizeof squeeze, "textLength='%d' lengthAdjust='spacingAndGlyphs'",
                 WIDTH - x - SWATCH - 4);
    write_text(at->out, x + SWATCH, y, 0, squeeze, text);
    fputs(series ? "</g>" : "", at->out);
}

static int write_legend(const canvas *sheet, FILE *out)
{
    legend at = {out, LEFT, sheet->legend_top};
    for (const chart_series *s = sheet->series; s < sheet->series + sheet->plot->series.count; s++)
        if (s->style == MEASURED && *s->label)
            add_entry(&at, s, MEASURED, s->label);
    for (curve_style style = DASHED; style < CURVE_STYLES; style++)
        if (sheet->used[style])
            add_entry(&at, NULL, style, sheet->plot->style_notes[style]);
    if (sheet->flaws)
        add_entry(&at, NULL, MEASURED, flaws_text(sheet->flaws).text);
    if (sheet->lacks_values)
        add_entry(&at, NULL, MEASURED, "at the top edge: no value");
    return at.y + (at.x > LEFT ? 14 : -10);
}

void chart_write_svg(FILE *out, const chart *plot)
{
    canvas sheet = {out, plot, plot->series.items, .x = axis_for(plot->x), .y = axis_for(plot->y)};
    measure(&sheet);
    const int height = write_legend(&sheet, NULL);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, height, WIDTH, height);
    write_axes(&sheet);
    for (size_t i = plot->series.count; i-- > 0;)
        write_series(&sheet, &sheet.series[i]);
    write_legend(&sheet, out);
    fputs("</svg>\n", out);
}
