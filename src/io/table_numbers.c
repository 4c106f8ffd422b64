/* A table's cells as numbers, and what is wrong with those that are none. */
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "io/table.h"

static hop_status refuse_number(const table *in, const char *text, number_result result,
                                const char *range)
{
    const excerpt shown = excerpt_of(text);
    double real = 0;
    if (result == NUMBER_OVERFLOW)
        return table_fail(in, "%s overflows: the range is %s", shown.text, range);
    if (parse_real(text, &real) == NUMBER_OK)
        return table_fail(in, "'%s' is %s, but a whole number %s is needed", shown.text,
                          strpbrk(text, ".eEiI") ? "a real number" : "negative", range);
    if (strcasecmp(text + (*text == '-' || *text == '+'), "nan") == 0)
        return table_fail(in, "NaN is not a number that can be used");
    if (strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-eE.,'_ \xC2\xA0")] &&
        strpbrk(text, ",'_ \xA0"))
        return table_fail(in,
                          "'%s' has a decimal comma, a thousands separator, or another separator "
                          "than the other rows; write numbers as in 1234 or 1234.5",
                          shown.text);
    return table_fail(in, "'%s' is not a number", shown.text);
}

hop_status table_signed(const table *in, size_t field, int64_t *value)
{
    const char *text = NULL;
    HOP_TRY(table_text(in, field, &text));
    const number_result result = parse_signed(text, value);
    return result == NUMBER_OK ? HOP_OK : refuse_number(in, text, result, "from -2^63 to 2^63-1");
}

hop_status table_unsigned(const table *in, size_t field, uint64_t *value)
{
    const char *text = NULL;
    HOP_TRY(table_text(in, field, &text));
    const number_result result = parse_unsigned(text, value);
    return result == NUMBER_OK ? HOP_OK : refuse_number(in, text, result, "from 0 to 2^64-1");
}

hop_status table_real(const table *in, size_t field, double *value)
{
    const char *text = NULL;
    HOP_TRY(table_text(in, field, &text));
    const number_result result = parse_real(text, value);
    return result == NUMBER_OK ? HOP_OK
                               : refuse_number(in, text, result, "about 5e-324 to 1.8e308 in size");
}
