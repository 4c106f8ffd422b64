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

hop_status table_quantity_text(const hop_table *in, const char **text)
{
    const size_t whole = strspn(*text, "0123456789");
    if (in->separator == ';' && **text != '0' && whole >= 1 && whole <= 3 &&
        (*text)[whole] == '.' && strspn(*text + whole + 1, "0123456789") == 3)
        return hop_table_fail(in,
                              "between semicolons, the point in '%s' may separate thousands; leave "
                              "it out, or write a decimal comma",
                              excerpt_of(*text).text);
    return table_with_decimal_point(in, text);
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

static excerpt last_word(const char *heading)
{
    size_t end = strlen(heading);
    while (end > 0 && strchr(" )]", heading[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr(" _-.([", heading[start - 1]))
        start--;
    excerpt word = excerpt_of(start > 0 ? heading + start : "");
    word.text[strcspn(word.text, " )]")] = '\0';
    return word;
}

excerpt heading_unit(const char *heading, hop_dimension dimension)
{
    const excerpt word = last_word(heading);
    return hop_quantity_parse(dimension, "1", word.text, &(hop_quantity){0}) ? word : (excerpt){""};
}

static hop_status unit_in_heading(const hop_table *in, size_t field, hop_dimension dimension,
                                  excerpt *unit)
{
    const char *const heading = table_heading(in, in->columns[field]);
    *unit = heading_unit(heading, dimension);
    if (*unit->text)
        return HOP_OK;
    const excerpt word = last_word(heading);
    if (is_one_of(word.text, "b kb mb gb bit bits words flits min h"))
        return table_fail_at(in, in->header->line, "the unit of '%s' is in doubt; it takes %s",
                             excerpt_of(heading).text, hop_dimension_forms(dimension));
    return HOP_OK;
}

bool is_fraction_of_step(const char *text, hop_quantity value)
{
    double bare = 0;
    return value.unit == HOP_STEPS && strpbrk(text, ".-") && parse_real(text, &bare) == NUMBER_OK &&
           bare != (double)value.amount;
}

hop_status hop_table_quantity(const hop_table *in, size_t field, hop_dimension dimension,
                              hop_quantity *value)
{
    const char *text = NULL;
    excerpt unit;
    HOP_TRY(hop_table_text(in, field, &text));
    HOP_TRY(table_quantity_text(in, &text));
    HOP_TRY(unit_in_heading(in, field, dimension, &unit));
    if (!hop_quantity_parse(dimension, text, *unit.text ? unit.text : NULL, value))
        return hop_table_fail(in, "'%s' is not %s", excerpt_of(text).text,
                              hop_dimension_forms(dimension));
    if (is_fraction_of_step(text, *value))
        return hop_table_fail(
            in, "%s is no whole number of steps; give it a unit, or the heading one, as in time_s",
            excerpt_of(text).text);
    return HOP_OK;
}
