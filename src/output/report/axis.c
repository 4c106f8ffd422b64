#include "output/report/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

enum { WANTED_TICKS = 6, MOST_POWERS = 9, LOG_SPAN = 50, BINARY_LOG_SPAN = 8 };

axis axis_for(const char *field)
{
    const bool seconds =
        starts_with(field, "time.") && !strstr(field, "error") && !strstr(field, "per_second");
    const bool bytes = ends_with(field, "bytes");
    const axis_unit unit = seconds ? SECONDS : bytes ? BYTES : PLAIN_NUMBERS;
    return (axis){.unit = unit,
                  .binary = bytes || strcmp(field, "topology.nodes") == 0,
                  .least = INFINITY,
                  .most = -INFINITY};
}

void axis_include(axis *line, double value)
{
    if (!isfinite(value))
        return;
    int exponent = 0;
    line->least = fmin(line->least, value);
    line->most = fmax(line->most, value);
    line->fractions |= value != floor(value);
    line->beside_powers_of_2 |= value < 1 || frexp(value, &exponent) != 0.5;
}

static void add_tick(axis *line, double value)
{
    if (line->tick_count < MOST_TICKS)
        line->ticks[line->tick_count++] = value;
}

static void lay_out_powers(axis *line)
{
    const double base = line->binary || !line->beside_powers_of_2 ? 2 : 10;
    const int first = (int)floor(log2(line->least) / log2(base) + 1e-9);
    const int last = (int)ceil(log2(line->most) / log2(base) - 1e-9);
    for (int power = first; power <= last; power += 1 + (last - first) / MOST_POWERS)
        add_tick(line, pow(base, power));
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
    line->least = first * step;
    line->most = last * step;
}

void axis_lay_out(axis *line, bool from_zero)
{
    if (line->least > line->most)
        line->least = line->most = 0;
    const double span = line->binary || !line->beside_powers_of_2 ? BINARY_LOG_SPAN : LOG_SPAN;
    line->logarithmic = line->least > 0 && line->most >= span * line->least;
    if (line->logarithmic) {
        lay_out_powers(line);
        return;
    }
    if (from_zero || line->least < line->most / 4)
        line->least = fmin(line->least, 0);
    if (line->most - line->least <= fabs(line->most) * 1e-9) {
        const double room = line->most == 0 ? 1 : fabs(line->most) / 2;
        line->least -= line->most == 0 ? 0 : room;
        line->most += room;
    }
    lay_out_steps(line);
}

double axis_fraction(const axis *line, double value)
{
    const double fraction = line->logarithmic
                                ? log(value / line->least) / log(line->most / line->least)
                                : (value - line->least) / (line->most - line->least);
    return fmin(fmax(fraction, 0), 1);
}

tick_text axis_text(const axis *line, double value)
{
    static const char *const prefixes[] = {"", "m", "µ", "n"};
    tick_text shown;
    size_t prefix = 0;
    while (line->unit == SECONDS && value != 0 && fabs(value) < 0.99995 && prefix < 3) {
        value *= 1000;
        prefix++;
    }
    if (line->unit == SECONDS)
        snprintf(shown.text, sizeof shown.text, "%.4g %ss", value, prefixes[prefix]);
    else if (line->unit == BYTES)
        snprintf(shown.text, sizeof shown.text, "%s", format_bytes(value).text);
    else
        snprintf(shown.text, sizeof shown.text, "%.*g", fabs(value) < 1000 ? 5 : 8, value + 0.0);
    return shown;
}
