/* A chart as SVG that needs no style sheet, so that it looks the same in a page and in a paper. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bits.h"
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
static const char *const dashes[CURVE_STYLES] = {"none", "7 4", "1.5 3.5"};

typedef struct canvas {
    FILE *out;
    const chart *plot;
    const chart_series *series;
    axis x, y;
    bool slanted;            /* the categories' names */
    bool used[CURVE_STYLES]; /* as in style_notes */
    int legend_top;
} canvas;

static void measure(canvas *page)
{
    for (const chart_series *s = page->series; s < page->series + page->plot->series.count; s++) {
        const chart_point *const points = s->points.items;
        for (const chart_point *p = points; p < points + s->points.count; p++) {
            page->used[s->style] |= s->style != MEASURED || p->hollow;
            axis_include(&page->x, p->x);
            axis_include(&page->y, p->y);
            axis_include(&page->y, p->high);
            axis_include(&page->y, p->low > 0 || p->y <= 0 ? fmax(p->low, p->y / 4) : p->y);
            axis_include(&page->y, p->y <= 0 ? p->low : NAN);
        }
    }
    axis_lay_out(&page->x, false);
    axis_lay_out(&page->y, true);
    const json_t *const names = page->plot->categories;
    size_t longest = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        longest = max_u64(longest, strlen(value_text_of(json_array_get(names, i)).text));
    page->slanted = longest * LETTER * json_array_size(names) > RIGHT - LEFT;
    page->legend_top = BOTTOM + 66 + (page->slanted ? (int)min_u64(longest, 40) * 4 : 0);
}

/* In a category the series stand side by side. */
static double x_of(const canvas *page, double x, const chart_series *series)
{
    if (!page->plot->categories)
        return LEFT + INSET + (RIGHT - LEFT - 2 * INSET) * axis_fraction(&page->x, x);
    const double side =
        series ? ((double)series->colour + 0.5) / (double)chart_colours(page->plot) - 0.5 : 0;
    return LEFT +
           (RIGHT - LEFT) * (x + 0.5 + side / 2) / (double)json_array_size(page->plot->categories);
}

static double y_of(const canvas *page, double y)
{
    return BOTTOM - (BOTTOM - TOP - INSET) * axis_fraction(&page->y, y);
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

static void write_axes(const canvas *page)
{
    FILE *const out = page->out;
    const chart *const plot = page->plot;
    const char *const middle = "text-anchor='middle'", *const end = "text-anchor='end'";
    for (size_t i = 0; i < page->y.tick_count; i++) {
        const double y = y_of(page, page->y.ticks[i]);
        fprintf(out, "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>", LEFT, y, RIGHT);
        write_text(out, LEFT - 7, y + 4, 0, end, axis_text(&page->y, page->y.ticks[i]).text);
    }
    for (size_t i = 0; !plot->categories && i < page->x.tick_count; i++) {
        const double x = x_of(page, page->x.ticks[i], NULL);
        fprintf(out, "<path d='M%.1f %dV%d' stroke='#e4e4e4'/>", x, TOP, BOTTOM + 4);
        write_text(out, x, BOTTOM + 18, 0, middle, axis_text(&page->x, page->x.ticks[i]).text);
    }
    for (size_t i = 0; i < json_array_size(plot->categories); i++)
        write_text(out, x_of(page, (double)i, NULL), BOTTOM + 16, page->slanted ? -35 : 0,
                   page->slanted ? end : middle,
                   value_text_of(json_array_get(plot->categories, i)).text);
    fprintf(out, "<path d='M%d %dV%dH%d' fill='none' stroke='#666'/>\n", LEFT, TOP, BOTTOM, RIGHT);
    write_text(out, (LEFT + RIGHT) / 2.0, page->legend_top - 26, 0, middle,
               label_of(plot->x_label, plot->x).text);
    write_text(out, 15, (TOP + BOTTOM) / 2.0, -90, middle, label_of(plot->y_label, plot->y).text);
    if (plot->title)
        write_text(out, LEFT, 21, 0, "font-size='14' font-weight='bold'", plot->title);
}

static void open_marker(FILE *out, double x, double y, size_t colour, bool hollow)
{
    fprintf(out, "<path d='M%.1f %.1f%s' fill='%s'>", x, y, markers[colour % COUNT_OF(markers)],
            hollow ? "#fff" : colours[colour % COUNT_OF(colours)]);
}

static void write_point(const canvas *page, const chart_series *series, const chart_point *point)
{
    FILE *const out = page->out;
    const double x = x_of(page, point->x, series);
    if (point->high > point->low)
        fprintf(out, "<path d='M%.1f %.1fh6h-3V%.1fh-3h6' fill='none' stroke-width='1'/>", x - 3,
                y_of(page, point->low), y_of(page, point->high));
    open_marker(out, x, y_of(page, point->y), series->colour, point->hollow);
    fputs("<title>", out);
    xml_write_text(out, series->label);
    fprintf(out, "\n%s", axis_text(&page->y, point->y).text);
    if (!page->plot->categories)
        fprintf(out, " at %s", axis_text(&page->x, point->x).text);
    if (point->high > point->low)
        fprintf(out, "\n95%%: %s to %s", axis_text(&page->y, point->low).text,
                axis_text(&page->y, point->high).text);
    if (point->count > 1)
        fprintf(out, "\nmean of %" PRIu64, point->count);
    fputs("</title></path>\n", out);
}

static void write_band(const canvas *page, const chart_series *series)
{
    const chart_point *const points = series->points.items;
    const size_t count = series->points.count;
    fprintf(page->out, "<polygon stroke='none' fill='%s' fill-opacity='0.16' points='",
            colours[series->colour % COUNT_OF(colours)]);
    for (size_t i = 0; i < 2 * count; i++) {
        const chart_point *const point = &points[i < count ? i : 2 * count - 1 - i];
        const double edge = i < count ? point->high : point->low;
        fprintf(page->out, "%.1f,%.1f ", x_of(page, point->x, series),
                y_of(page, isnan(edge) ? point->y : edge));
    }
    fputs("'/>\n", page->out);
}

static void write_series(const canvas *page, const chart_series *series)
{
    FILE *const out = page->out;
    const chart_point *const points = series->points.items;
    const bool joined = !page->plot->categories && series->points.count > 1;
    fprintf(out, "<g class='series' data-series='%zu' stroke='%s' stroke-width='1.5'>\n",
            series->colour, colours[series->colour % COUNT_OF(colours)]);
    if (joined && series->style == MEASURED)
        write_band(page, series);
    if (joined || series->style != MEASURED) {
        /* A curve that agrees with the measurements must show beside their line. */
        const bool faint = series->style == MEASURED && page->used[DASHED];
        fprintf(out, "<path fill='none' stroke-opacity='%g' stroke-dasharray='%s' d='",
                faint ? 0.4 : 1, dashes[series->style]);
        for (size_t i = 0; i < series->points.count; i++)
            fprintf(out, "%c%.1f %.1f%s", i && joined ? 'L' : 'M', x_of(page, points[i].x, series),
                    y_of(page, points[i].y), joined ? "" : "m-16 0h32");
        fputs("'/>\n", out);
    }
    for (size_t i = 0; series->style == MEASURED && i < series->points.count; i++)
        write_point(page, series, &points[i]);
    fputs("</g>\n", out);
}

typedef struct legend {
    FILE *out; /* NULL to find the height only */
    int x, y;
} legend;

/* `series` is NULL for a note on a style. */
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
    fprintf(at->out,
            "<g stroke='%s' stroke-width='1.5'><path d='M%d %dh24' stroke-dasharray='%s'/>",
            series ? colours[series->colour % COUNT_OF(colours)] : "#666", x, y - 4, dashes[style]);
    if (style == MEASURED)
        open_marker(at->out, x + 12, y - 4, series ? series->colour : 0, !series);
    fputs(style == MEASURED ? "</path></g>" : "</g>", at->out);
    char squeeze[64] = "";
    if (x + width > WIDTH)
        snprintf(squeeze, sizeof squeeze, "textLength='%d' lengthAdjust='spacingAndGlyphs'",
                 WIDTH - x - SWATCH - 4);
    write_text(at->out, x + SWATCH, y, 0, squeeze, text);
    fputs(series ? "</g>" : "", at->out);
}

static int write_legend(const canvas *page, FILE *out)
{
    legend at = {out, LEFT, page->legend_top};
    for (const chart_series *s = page->series; s < page->series + page->plot->series.count; s++)
        if (s->style == MEASURED && *s->label)
            add_entry(&at, s, MEASURED, s->label);
    for (curve_style style = MEASURED; style < CURVE_STYLES; style++)
        if (page->used[style])
            add_entry(&at, NULL, style, page->plot->style_notes[style]);
    return at.y + (at.x > LEFT ? 14 : -10);
}

void chart_write_svg(FILE *out, const chart *plot)
{
    canvas page = {out, plot, plot->series.items, .x = axis_for(plot->x), .y = axis_for(plot->y)};
    measure(&page);
    const int height = write_legend(&page, NULL);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, height, WIDTH, height);
    write_axes(&page);
    for (size_t i = plot->series.count; i-- > 0;)
        write_series(&page, &page.series[i]);
    write_legend(&page, out);
    fputs("</svg>\n", out);
}
