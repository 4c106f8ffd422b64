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
    LEFT = 86,
    RIGHT = WIDTH - 28,
    TOP = 34,
    BOTTOM = 310,
    INSET = 10, /* keeps markers off the frame */
    LETTER = 7, /* about the width of one */
    LEGEND_ROW = 19,
    SWATCH = 30,
    LONGEST_NAME = 40, /* letters of a category that get room */
    PANELS_ACROSS = 2,
    HIDING = 3 /* a marker hides another that is nearer than this */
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
            if (!axis_shows(&sheet->x, p->x))
                continue;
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
    sheet->legend_top =
        BOTTOM + 66 + (sheet->slanted ? (int)hop_min(longest, LONGEST_NAME) * 4 : 0);
}

/* In a category the series stand side by side. */
static double x_of(const canvas *sheet, double x, const chart_series *series)
{
    if (!sheet->plot->categories.count)
        return LEFT + INSET + (RIGHT - LEFT - 2 * INSET) * axis_fraction(&sheet->x, x);
    const double side =
        series ? ((double)series->number + 0.5) / (double)chart_measured(sheet->plot) - 0.5 : 0;
    return LEFT + (RIGHT - LEFT) * (x + 0.5 + side / 2) / (double)sheet->plot->categories.count;
}

/* A point without a value is off the scale. */
static double y_of(const canvas *sheet, double y)
{
    return isnan(y) ? TOP : BOTTOM - (BOTTOM - TOP - INSET) * axis_fraction(&sheet->y, y);
}

static bool is_shown(const canvas *sheet, const chart_point *point)
{
    return axis_shows(&sheet->x, point->x) && (isnan(point->y) || axis_shows(&sheet->y, point->y));
}

/* The first point that is not left of this place on the page, or the series' end. */
static const chart_point *point_from(const canvas *sheet, const chart_series *series, double x)
{
    size_t first = 0;
    for (size_t end = series->point_count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (x_of(sheet, series->points[middle].x, series) < x)
            first = middle + 1;
        else
            end = middle;
    }
    return series->points + first;
}

/* How many of the series that are drawn over this one have a marker on the point. */
static size_t covers_of(const canvas *sheet, const chart_series *series, const chart_point *point)
{
    const double x = x_of(sheet, point->x, series), y = y_of(sheet, point->y);
    size_t covers = 0;
    for (const chart_series *above = sheet->series; above < series && !isnan(point->y); above++) {
        const chart_point *const near = point_from(sheet, above, x - HIDING);
        covers += near < above->points + above->point_count &&
                  hypot(x_of(sheet, near->x, above) - x, y_of(sheet, near->y) - y) < HIDING;
    }
    return covers;
}

static void write_text(FILE *out, double x, double y, int angle, const char *attributes,
                       const char *text)
{
    fprintf(out, "<text transform='translate(%.1f %.1f) rotate(%d)' %s>", x, y, angle, attributes);
    xml_write_text(out, text);
    fputs("</text>\n", out);
}

/* "cost.max_queue" reads "max queue". Other units than steps stand at the ticks. */
static value_text label_of(const char *label, const char *field)
{
    const char *const dot = strchr(field, '.');
    const bool keeps_group = !dot || starts_with(field, "time.") || strcmp(dot, ".spec") == 0;
    value_text words;
    snprintf(words.text, sizeof words.text, "%s%s", keeps_group ? field : dot + 1,
             unit_of(field) == UNIT_STEPS ? " (steps)" : "");
    for (char *at = words.text; (at = strpbrk(at, "._"));)
        *at = ' ';
    return label ? value_text_of(&(field_value){.kind = VALUE_TEXT, .text = label}) : words;
}

/* A long one is squeezed into the room below and to the left of its place. */
static void write_category(const canvas *sheet, double index)
{
    const value_text name = chart_category(sheet->plot, index);
    const double x = x_of(sheet, index, NULL), room = fmin(1.2 * x, LONGEST_NAME * LETTER);
    char attributes[96] = "text-anchor='middle'";
    if (sheet->slanted)
        snprintf(attributes, sizeof attributes,
                 (double)strlen(name.text) * LETTER > 1.1 * room
                     ? "text-anchor='end' textLength='%.0f' lengthAdjust='spacingAndGlyphs'"
                     : "text-anchor='end'",
                 room);
    write_text(sheet->out, x, BOTTOM + 16, sheet->slanted ? -35 : 0, attributes, name.text);
}

static void write_axes(const canvas *sheet)
{
    FILE *const out = sheet->out;
    const chart *const plot = sheet->plot;
    const char *const middle = "text-anchor='middle'", *const end = "text-anchor='end'";
    for (size_t i = 0; i < sheet->y.tick_count; i++) {
        const double y = y_of(sheet, sheet->y.ticks[i]);
        fprintf(out, "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>", LEFT, y, RIGHT);
        write_text(out, LEFT - 7, y + 4, 0, end,
                   quantity_text(sheet->y.unit, sheet->y.ticks[i]).text);
    }
    for (size_t i = 0; !plot->categories.count && i < sheet->x.tick_count; i++) {
        const double x = x_of(sheet, sheet->x.ticks[i], NULL);
        fprintf(out, "<path d='M%.1f %dV%d' stroke='#e4e4e4'/>", x, TOP, BOTTOM + 4);
        write_text(out, x, BOTTOM + 18, 0, middle,
                   quantity_text(sheet->x.unit, sheet->x.ticks[i]).text);
    }
    for (size_t i = 0; i < plot->categories.count; i++)
        write_category(sheet, (double)i);
    fprintf(out, "<path d='M%d %dV%dH%d' fill='none' stroke='#666'/>\n", LEFT, TOP, BOTTOM, RIGHT);
    write_text(out, (LEFT + RIGHT) / 2.0, sheet->legend_top - 26, 0, middle,
               label_of(plot->x_axis.label, plot->x).text);
    write_text(out, 15, (TOP + BOTTOM) / 2.0, -90, middle,
               label_of(plot->y_axis.label, plot->y).text);
    if (plot->title) {
        /* A bold letter is about 0.62 of the font's size wide. */
        const double size = (WIDTH - LEFT) / (0.62 * (double)(strlen(plot->title) + 1));
        char style[64];
        snprintf(style, sizeof style, "font-size='%.0f' font-weight='bold'",
                 fmax(fmin(floor(size), 14), 8));
        write_text(out, LEFT, 21, 0, style, plot->title);
    }
}

/* One that others cover is larger, and shows as a ring round them. */
static void write_marker(FILE *out, double x, double y, size_t colour, bool hollow, size_t covers)
{
    fprintf(out, "<path transform='translate(%.1f %.1f) scale(%.3g)' d='%s' fill='%s'/>", x, y,
            sqrt(1 + 2.4 * (double)covers), markers[colour % HOP_COUNT_OF(markers)],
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
    fprintf(out, "\n%s",
            isnan(point->y) ? "no value" : quantity_text(sheet->y.unit, point->y).text);
    if (!sheet->plot->categories.count)
        fprintf(out, " at %s", quantity_text(sheet->x.unit, point->x).text);
    if (point->high > point->low)
        fprintf(out, "\n95%%: %s to %s", quantity_text(sheet->y.unit, point->low).text,
                quantity_text(sheet->y.unit, point->high).text);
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
    if (!is_shown(sheet, point))
        return;
    if (point->high > point->low)
        fprintf(out, "<path d='M%.1f %.1fh6h-3V%.1fh-3h6' fill='none' stroke-width='1'/>", x - 3,
                y_of(sheet, point->low), y_of(sheet, point->high));
    fputs(point->flaws ? "<g class='flawed'>" : "<g>", out);
    write_tooltip(sheet, series, point);
    if (point->flaws)
        write_cross(out, x, y);
    if (!isnan(point->y))
        write_marker(out, x, y, series->colour, point->flaws != 0, covers_of(sheet, series, point));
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

/* Where other lines lie on this one, it is wider and shows on both sides of them. */
static void widen_covered_line(const canvas *sheet, const chart_series *series)
{
    for (const chart_point *to = series->points + 1; to < series->points + series->point_count;
         to++) {
        const size_t covers =
            hop_min(covers_of(sheet, series, to - 1), covers_of(sheet, series, to));
        if (covers > 0 && !to[-1].flaws && !to->flaws)
            fprintf(sheet->out, "<path d='M%.1f %.1fL%.1f %.1f' stroke-width='%.1f'/>",
                    x_of(sheet, to[-1].x, series), y_of(sheet, to[-1].y),
                    x_of(sheet, to->x, series), y_of(sheet, to->y),
                    1.5 + 3 * pow((double)covers, 0.75));
    }
}

/* The line and its band join only points without flaws; a pale line leads on to the others. */
static void join_measured(const canvas *sheet, const chart_series *series)
{
    /* A curve that agrees with the measurements must show beside their line. */
    const double opacity = sheet->used[DASHED] ? 0.4 : 1;
    const chart_point *const end = series->points + series->point_count;
    widen_covered_line(sheet, series);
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
            series->number, colours[series->colour % HOP_COUNT_OF(colours)]);
    if (series->style != MEASURED)
        write_line(sheet, series, series->points, series->point_count, 1);
    else if (is_joined(sheet, series))
        join_measured(sheet, series);
    for (size_t i = 0; series->style == MEASURED && i < series->point_count; i++)
        write_point(sheet, series, &series->points[i]);
    fputs("</g>\n", sheet->out);
}

/* An inner <svg> cuts off what lies beyond the axes, and needs no id that a page could repeat. */
static void write_all_series(const canvas *sheet)
{
    const int top = TOP - INSET, width = RIGHT - LEFT + INSET, height = BOTTOM + INSET - top;
    fprintf(sheet->out, "<svg x='%d' y='%d' width='%d' height='%d' viewBox='%d %d %d %d'>\n", LEFT,
            top, width, height, LEFT, top, width, height);
    for (size_t i = sheet->plot->series.count; i-- > 0;)
        write_series(sheet, &sheet->series[i]);
    fputs("</svg>\n", sheet->out);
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
        write_marker(out, x + 12, y, series->colour, false, 0);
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
        fprintf(at->out, "<g class='key' data-series='%zu'>", series->number);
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

static canvas canvas_for(FILE *out, const chart *plot)
{
    /* Names have no scale and no limits. */
    const axis_wishes along = plot->categories.count ? (axis_wishes){0} : plot->x_axis;
    canvas sheet = {out, plot, plot->series.items, .x = axis_for(plot->x, along),
                    .y = axis_for(plot->y, plot->y_axis)};
    measure(&sheet);
    return sheet;
}

void svg_begin(FILE *out, int width, int height)
{
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            width, height, width, height);
}

void charts_write_svg(FILE *out, chart_list charts)
{
    int panel_height = 0;
    for (size_t i = 0; i < charts.count; i++) {
        const canvas sheet = canvas_for(out, &charts.items[i]);
        panel_height = (int)fmax(panel_height, write_legend(&sheet, NULL));
    }
    const int width = WIDTH * (int)hop_min(charts.count, PANELS_ACROSS);
    const int height = panel_height * (int)hop_ceil_div(charts.count, PANELS_ACROSS);
    svg_begin(out, width, height);
    for (int i = 0; i < (int)charts.count; i++) {
        const canvas sheet = canvas_for(out, &charts.items[i]);
        fprintf(out, "<g transform='translate(%d %d)'>\n", i % PANELS_ACROSS * WIDTH,
                i / PANELS_ACROSS * panel_height);
        write_axes(&sheet);
        write_all_series(&sheet);
        write_legend(&sheet, out);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
}
