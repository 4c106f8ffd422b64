/* An axis of a chart: its scale, its ticks and their texts. */
#ifndef OUTPUT_REPORT_AXIS_H
#define OUTPUT_REPORT_AXIS_H

#include <stdbool.h>
#include <stddef.h>

#include "output/units.h"

enum { MOST_TICKS = 16 };

/* In the order of --x-scale's choices. */
typedef enum axis_scale { SCALE_AUTO, SCALE_LINEAR, SCALE_LOG } axis_scale;

/* Zeroed, all is chosen by the field and its values. */
typedef struct axis_wishes {
    const char *label;
    axis_scale scale;
    bool has_least, has_most;
    double least, most;
} axis_wishes;

typedef struct axis {
    axis_wishes wishes;
    field_unit unit;
    bool binary; /* on a logarithmic scale, its ticks are powers of 2 */
    double least, most;
    bool fractions, beside_powers_of_2; /* among the values seen */
    bool logarithmic;
    double ticks[MOST_TICKS];
    size_t tick_count;
} axis;

/* Start an axis for a field of the records, show it all values, then lay it out. */
axis axis_for(const char *field, axis_wishes wishes);
void axis_include(axis *line, double value);
void axis_lay_out(axis *line, bool from_zero);

/* Where a value lies: from 0 to 1, if the axis shows it. */
double axis_fraction(const axis *line, double value);
bool axis_shows(const axis *line, double value);

typedef struct tick_text {
    char text[40];
} tick_text;

/* With its unit, as in "1.5 ms". */
tick_text quantity_text(field_unit unit, double value);

#endif
