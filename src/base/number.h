/* Strict decimal numbers: the whole text must be the number. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <locale.h>

#include <hopstep/output.h>

/* The C library reads and prints reals, and compares letters, by the locale that a host program may
 * have set. So an entry point puts its thread in the C locale, and at its end passes what this
 * returned to c_locale_leave. */
locale_t c_locale_enter(void);
void c_locale_leave(locale_t before);

typedef enum number_result { NUMBER_OK, NUMBER_MALFORMED, NUMBER_OVERFLOW } number_result;

number_result parse_unsigned(const char *text, uint64_t *value);
number_result parse_signed(const char *text, int64_t *value);

/* Takes infinities, and no NaN. */
number_result parse_real(const char *text, double *value);

/* "1.5 GiB", in a struct so that a call can stand among printf's arguments. */
typedef struct byte_text {
    char text[32];
} byte_text;

byte_text format_bytes(double bytes);

#endif
