#include "output/report/chart.h"

#include <inttypes.h>

#include <hopstep/bits.h>

#include "base/text.h"

static value_text shortened(const char *text)
{
    value_text shown;
    const size_t length = text_fitting(text, sizeof shown.text - sizeof "…");
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, text, text[length] ? "…" : "");
    return shown;
}

value_text value_text_of(const field_value *value)
{
    value_text shown = {""};
    switch (value ? value->kind : VALUE_NULL) {
    case VALUE_NULL:
        break;
    case VALUE_FLAG:
        return shortened(value->integer ? "true" : "false");
    case VALUE_INTEGER:
        snprintf(shown.text, sizeof shown.text, "%" PRId64, value->integer);
        break;
    case VALUE_REAL:
        snprintf(shown.text, sizeof shown.text, "%.6g", value->real);
        break;
    case VALUE_TEXT:
    case VALUE_LIST:
        return shortened(value->text);
    }
    return shown;
}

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
