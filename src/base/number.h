/* Strict decimal numbers: the whole text must be the number. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <hopstep/output.h>

#include "base/former_names.h"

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
