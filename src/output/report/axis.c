#include "output/report/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"

enum { WANTED_TICKS = 6, MOST_POWERS = 9, LOG_SPAN = 50, BINARY_LOG_SPAN = 8 };
enum { FARTHEST = 1000 }; /* lengths of the axis, for what lies beyond its limits */

axis axis_for(const char *field, axis_wishes wishes)
{
    const field_unit unit = unit_of(field);
    return (axis){.wishes = wishes,
                  .unit = unit,
                  .binary = unit == UNIT_BYTES || strcmp(field, "topology.nodes") == 0,
                  .least = INFINITY,
                  .most = -INFINITY};
}

bool axis_shows(const axis *line, double value)
{
    const axis_wishes *const wishes = &line->wishes;
    return isfinite(value) && !(wishes->has_least && value < wishes->least) &&
           !(wishes->has_most && value > wishes->most) && (wishes->scale != SCALE_LOG || value > 0);
}

void axis_include(axis *line, double value)
{
    if (!axis_shows(line, value))
        return;
    int exponent = 0;
    line->least = fmin(line->least, value);
    line->most = fmax(line->most, value);
    line->fractions |= value != floor(value);
    line->beside_powers_of_2 |= value < 1 || frexp(value, &exponent) != 0.5;
}

static void add_tick(axis *line, double value)
{
    const double slack = fabs(value) * 1e-9;
    if (line->tick_count < MOST_TICKS &&
        (axis_shows(line, value - slack) || axis_shows(line, value + slack)))
        line->ticks[line->tick_count++] = value;
}

static void lay_out_powers(axis *line)
{
    const double base = line->binary || !line->beside_powers_of_2 ? 2 : 10;
    const int first = (int)floor(log2(line->least) / log2(base) + 1e-9);
    const int last = (int)ceil(log2(line->most) / log2(base) - 1e-9);
    for (int power = first; power <= last; power += 1 + (last - first) / MOST_POWERS)
        add_tick(line, pow(base, power));
    if (line->tick_count < 2) { /* the limits lie between the powers */
        line->tick_count = 0;
        add_tick(line, line->least);
        add_tick(line, line->most);
    }
    line->least = fmin(line->least, line->ticks[0]);
    line->most = fmax(line->most, line->ticks[line->tick_count - 1]);
}

/* Steps of 1, 2 or 5 times a power of ten. */
static void lay_out_steps(axis *line)
{
    const double rough = (line->most - line->least) / WANTED_TICKS;
    const double decade = pow(10, floor(log10(rough))), lead = rough / decade;
    const double round_step = decade * (lead > 5 ? 10 : lead > 2 ? 5 : lead > 1 ? 2 : 1);
    const double step = line->fractions ? round_step : fmax(round_step, 1);
    const double first = floor(line->least / step + 1e-9), last = ceil(line->most / step - 1e-9);
    for (int i = 0; i <= last - first && i < MOST_TICKS; i++)
        add_tick(line, (first + i) * step);
    line->least = line->wishes.has_least ? line->wishes.least : first * step;
    line->most = line->wishes.has_most ? line->wishes.most : last * step;
}

void axis_lay_out(axis *line, bool from_zero)
{
    const axis_wishes *const wishes = &line->wishes;
    axis_include(line, wishes->has_least ? wishes->least : NAN);
    axis_include(line, wishes->has_most ? wishes->most : NAN);
    if (line->least > line->most)
        line->least = line->most = wishes->scale == SCALE_LOG;
    /* Sizes that double have no round ticks on a linear scale, however few they are. */
    const bool doubles = line->unit == UNIT_BYTES && !line->beside_powers_of_2 && !from_zero;
    const double span = doubles                                     ? 1
                        : line->binary || !line->beside_powers_of_2 ? BINARY_LOG_SPAN
                                                                    : LOG_SPAN;
    line->logarithmic = wishes->scale == SCALE_AUTO
                            ? line->least > 0 && line->most >= span * line->least
                            : wishes->scale == SCALE_LOG;
    if (!line->logarithmic && !wishes->has_least && (from_zero || line->least < line->most / 4))
        line->least = fmin(line->least, 0);
    if (line->most - line->least <= fabs(line->most) * 1e-9) {
        const double room = line->most == 0 ? 1 : fabs(line->most) / 2;
        line->least -= (line->most == 0 && !wishes->has_most) || wishes->has_least ? 0 : room;
        line->most += wishes->has_most ? 0 : room;
    }
    if (line->logarithmic)
        lay_out_powers(line);
    else
        lay_out_steps(line);
}

double axis_fraction(const axis *line, double value)
{
    const double fraction = line->logarithmic
                                ? log(value / line->least) / log(line->most / line->least)
                                : (value - line->least) / (line->most - line->least);
    return fmin(fmax(fraction, -FARTHEST), FARTHEST);
}

tick_text quantity_text(field_unit unit, double value)
{
    static const char *const small[] = {"", "m", "µ", "n"}, *const large[] = {"", "k", "M", "G",
                                                                              "T"};
    tick_text shown;
    size_t prefix = 0;
    for (; unit == UNIT_SECONDS && value != 0 && fabs(value) < 0.99995 && prefix < 3; prefix++)
        value *= 1000;
    for (; unit == UNIT_BYTES_PER_SECOND && fabs(value) >= 999.95 && prefix < 4; prefix++)
        value /= 1000;
    if (unit == UNIT_SECONDS)
        snprintf(shown.text, sizeof shown.text, "%.4g %ss", value, small[prefix]);
    else if (unit == UNIT_BYTES_PER_SECOND)
        snprintf(shown.text, sizeof shown.text, "%.4g %sB/s", value, large[prefix]);
    else if (unit == UNIT_BYTES)
        snprintf(shown.text, sizeof shown.text, "%s", format_bytes(value).text);
    else
        snprintf(shown.text, sizeof shown.text, "%.*g", fabs(value) < 1000 ? 5 : 8, value + 0.0);
    return shown;
}
