#include "output/report/chart.h"

#include <hopstep/bits.h>

#include "base/text.h"

value_text flaws_text(unsigned flaws)
{
    static const char *const names[] = {"saturated", "undeliverable packets", "dropped packets"};
    value_text shown = {""};
    for (size_t bit = 0; bit < HOP_COUNT_OF(names); bit++)
        if (flaws >> bit & 1)
            text_append(shown.text, sizeof shown.text, "%s%s", *shown.text ? "; " : "", names[bit]);
    return shown;
}

value_text chart_category(const chart *plot, double x)
{
    return value_text_of((const field_value *)plot->categories.items + (size_t)x);
}

size_t chart_flawed_points(const chart *plot)
{
    const chart_series *const series = plot->series.items;
    size_t count = 0;
    for (size_t s = 0, measured = chart_measured(plot); s < measured; s++)
        for (size_t i = 0; i < series[s].point_count; i++)
            count += series[s].points[i].flaws != 0;
    return count;
}
