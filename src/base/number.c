#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

locale_t c_locale_enter(void)
{
    /* The C locale is built in, so this allocates nothing. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void c_locale_leave(locale_t before)
{
    freelocale(uselocale(before));
}

static number_result parse_digits(const char *text, uint64_t *value)
{
    bool overflow = false;
    uint64_t sum = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9'; at++) {
        overflow |= __builtin_mul_overflow(sum, 10, &sum);
        overflow |= __builtin_add_overflow(sum, (uint64_t)(*at - '0'), &sum);
    }
    *value = sum;
    if (at == text || *at != '\0')
        return NUMBER_MALFORMED;
    return overflow ? NUMBER_OVERFLOW : NUMBER_OK;
}

number_result parse_unsigned(const char *text, uint64_t *value)
{
    return parse_digits(text + (*text == '+'), value);
}

number_result parse_signed(const char *text, int64_t *value)
{
    const bool negative = *text == '-';
    uint64_t magnitude = 0;
    const number_result result = parse_digits(text + (negative || *text == '+'), &magnitude);
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return result == NUMBER_OK && magnitude > (uint64_t)INT64_MAX + negative ? NUMBER_OVERFLOW
                                                                             : result;
}

number_result parse_real(const char *text, double *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtod(text, &end);
    if (end == text || *end != '\0' || isspace((unsigned char)*text) || strpbrk(text, "xX") ||
        isnan(*value))
        return NUMBER_MALFORMED;
    return errno == ERANGE && (isinf(*value) || *value == 0) ? NUMBER_OVERFLOW : NUMBER_OK;
}

byte_text format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < HOP_COUNT_OF(units); unit++)
        bytes /= 1024;
    byte_text result;
    snprintf(result.text, sizeof result.text, bytes < 100 ? "%.3g %s" : "%.4g %s",
             bytes < 100 ? bytes : round(bytes), units[unit]);
    return result;
}

void hop_print_real(FILE *out, double value)
{
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs(text, out);
}
