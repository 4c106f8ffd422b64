/* A table's cells as numbers, and what is wrong with those that are none. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "io/shape.h"

static hop_status refuse_number(const hop_table *in, const char *text, number_result result,
                                const char *range)
{
    const excerpt shown = excerpt_of(text);
    double real = 0;
    if (result == NUMBER_OVERFLOW)
        return hop_table_fail(in, "%s overflows: the range is %s", shown.text, range);
    if (parse_real(text, &real) == NUMBER_OK)
        return hop_table_fail(in, "'%s' is %s, but a whole number %s is needed", shown.text,
                              strpbrk(text, ".eEiI") ? "a real number" : "negative", range);
    if (strcasecmp(text + (*text == '-' || *text == '+'), "nan") == 0)
        return hop_table_fail(in, "NaN is not a number that can be used");
    if (strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-eE.,'_ \xC2\xA0")] &&
        strpbrk(text, ",'_ \xA0"))
        return hop_table_fail(
            in,
            "'%s' has a decimal comma, a thousands separator, or another separator "
            "than the other rows; write numbers as in 1234 or 1234.5 (reals may have a "
            "decimal comma under --separator ';')",
            shown.text);
    return hop_table_fail(in, "'%s' is not a number", shown.text);
}

hop_status hop_table_int(const hop_table *in, size_t field, int64_t *value)
{
    const char *text = NULL;
    HOP_TRY(hop_table_text(in, field, &text));
    const number_result result = parse_signed(text, value);
    return result == NUMBER_OK ? HOP_OK : refuse_number(in, text, result, "from -2^63 to 2^63-1");
}

hop_status hop_table_count(const hop_table *in, size_t field, uint64_t *value)
{
    const char *text = NULL;
    HOP_TRY(hop_table_text(in, field, &text));
    const number_result result = parse_unsigned(text, value);
    return result == NUMBER_OK ? HOP_OK : refuse_number(in, text, result, "from 0 to 2^64-1");
}

/* Between semicolons a comma is the decimal mark. A point in the same file may then separate
 * thousands, so the two do not go together. */
hop_status table_with_decimal_point(const hop_table *in, const char **text)
{
    if (in->separator != ';')
        return HOP_OK;
    struct table_progress *const seen = in->progress;
    const char *const comma = strchr(*text, ',');
    if (comma && !seen->comma_line)
        seen->comma_line = in->line;
    if (strchr(*text, '.') && !seen->point_line)
        seen->point_line = in->line;
    if (seen->comma_line && seen->point_line)
        return hop_table_fail(in,
                              "numbers have a comma in line %" PRIu64 " and a point in line "
                              "%" PRIu64 "; write them with one decimal mark, and no thousands "
                              "separator",
                              seen->comma_line, seen->point_line);
    if (!comma)
        return HOP_OK;
    seen->plain.count = 0;
    char *const copy = hop_vector_extend(in->file.scope, &seen->plain, strlen(*text) + 1, 1);
    if (!copy)
        return HOP_NO_RESOURCE;
    memcpy(copy, *text, seen->plain.count);
    copy[comma - *text] = '.';
    *text = copy;
    return HOP_OK;
}

hop_status hop_table_real(const hop_table *in, size_t field, double *value)
{
    const char *text = NULL;
    HOP_TRY(hop_table_text(in, field, &text));
    const char *plain = text;
    HOP_TRY(table_with_decimal_point(in, &plain));
    const number_result result = parse_real(plain, value);
    return result == NUMBER_OK ? HOP_OK
                               : refuse_number(in, text, result, "about 5e-324 to 1.8e308 in size");
}
