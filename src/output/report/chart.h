/* A chart: series of points over two axes, and the three forms in which it is written. */
#ifndef OUTPUT_REPORT_CHART_H
#define OUTPUT_REPORT_CHART_H

#include <stdio.h>

#include "io/rows.h"
#include "output/report/axis.h"

/* Why a run that passed its check is still not to be compared with others: its figures are those
 * of the packets that arrived, or depend on how long it ran. */
typedef enum flaw { FLAW_SATURATED = 1, FLAW_UNDELIVERABLE = 2, FLAW_DROPPED = 4 } flaw;

typedef struct chart_point {
    double x, y;           /* y is NAN if the point has flaws and no value */
    double low, high;      /* a 95% interval, or NAN */
    uint64_t count;        /* of the records merged */
    unsigned flaws;        /* of any of them */
    const result_row *row; /* the first of them */
} chart_point;

/* Measured series have markers. The others accompany one of those, in its colour. */
typedef enum curve_style { MEASURED, DASHED, DOTTED, CURVE_STYLES } curve_style;

typedef struct chart_series {
    row_list rows; /* they agree in the chart's `by` fields */
    const char *label;
    size_t number; /* of the measured series, from 0 */
    size_t colour; /* the same, unless the chart shares a palette */
    curve_style style;
    chart_point *points; /* by ascending x */
    size_t point_count;
} chart_series;

typedef struct chart {
    hop_scope *scope;
    const char *title; /* or NULL */
    const char *x, *y; /* the records' fields */
    axis_wishes x_axis, y_axis;
    json_t *palette; /* or NULL: an object with each label's colour, which charts share */
    const char *style_notes[CURVE_STYLES]; /* what the companions mean */
    hop_vector by; /* of const char *: the fields that tell the series apart */
    hop_vector
        categories; /* of field_value: where x is no number, its values, which x then indexes */
    json_t *category_places; /* an object with the index of each of those, or NULL */
    hop_vector series;       /* of chart_series */
} chart;

typedef struct chart_list {
    const chart *items;
    size_t count;
} chart_list;

/* How many measured series there are. They come first. */
static inline size_t chart_measured(const chart *plot)
{
    const chart_series *const series = plot->series.items;
    size_t count = plot->series.count;
    while (count > 0 && series[count - 1].style != MEASURED)
        count--;
    return count;
}

enum { CHART_MOST_SERIES = 35, CHART_MOST_CATEGORIES = 48 };

/* Whether it can be drawn so that its series and categories can be told apart. */
static inline bool chart_is_legible(const chart *plot)
{
    return chart_measured(plot) <= CHART_MOST_SERIES &&
           plot->categories.count <= CHART_MOST_CATEGORIES;
}

/* Opens a white <svg> element, in the charts' font. */
void svg_begin(FILE *out, int width, int height);

/* One <svg> element, with a panel for each chart. */
void charts_write_svg(FILE *out, chart_list charts);

/* Of charts with one x. A row for each point: the `by` fields, x, each chart's mean, with its count
 * and interval, and if any point has flaws, a warning. Lack of memory fails the charts' scope. */
void charts_write_csv(FILE *out, chart_list charts);
void charts_write_tex(FILE *out, chart_list charts);

value_text flaws_text(unsigned flaws);

/* The name of the category at x. */
value_text chart_category(const chart *plot, double x);

/* How many measured points have flaws. */
size_t chart_flawed_points(const chart *plot);

#endif
