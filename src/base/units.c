#include <hopstep/units.h>

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <hopstep/bits.h>

enum { BYTE_BITS = 8, WORD_BITS = 64, MILLI = 1000 };

/* What a unit's name stands for; zeroed for an unknown name. */
typedef hop_quantity unit_size;

/* Skips the first of the words, which end with NULL, that the text begins with in any case. */
static bool skip_any(const char **text, const char *const *words)
{
    for (; *words; words++)
        if (strncasecmp(*text, *words, strlen(*words)) == 0) {
            *text += strlen(*words);
            return true;
        }
    return false;
}
#define SKIP(text, ...) skip_any(text, (const char *const[]){__VA_ARGS__, NULL})

static unit_size time_unit(const char *name)
{
    if (!*name || SKIP(&name, "steps", "step", "cycles", "cycle"))
        return (unit_size){1, *name ? HOP_NO_VALUE : HOP_STEPS};
    const uint64_t picoseconds = SKIP(&name, "pico", "p")                        ? 1
                                 : SKIP(&name, "nano", "n")                      ? 1000
                                 : SKIP(&name, "micro", "u", "\u00b5", "\u03bc") ? 1000000
                                 : SKIP(&name, "milli", "m")                     ? 1000000000
                                                                                 : 1000000000000;
    const bool known = SKIP(&name, "seconds", "second", "sec", "s") && !*name;
    return (unit_size){picoseconds, known ? HOP_PICOSECONDS : HOP_NO_VALUE};
}

/* Reads "k", "Mi" and the like. */
static uint64_t read_multiple(const char **name)
{
    static const char prefixes[] = "kmgtp";
    const char *const prefix = **name ? strchr(prefixes, tolower((unsigned char)**name)) : NULL;
    if (!prefix)
        return 1;
    ++*name;
    const uint64_t base = SKIP(name, "i") ? 1024 : 1000;
    uint64_t multiple = base;
    for (const char *lower = prefixes; lower < prefix; lower++)
        multiple *= base;
    return multiple;
}

/* Reads "Gb", "MiB" or "words", and gives its bits, or 0. Only b and B differ by their case. */
static uint64_t read_bits(const char **name)
{
    const uint64_t multiple = read_multiple(name);
    if (SKIP(name, "words", "word"))
        return multiple * WORD_BITS;
    if (SKIP(name, "bits", "bit"))
        return multiple;
    const bool capital = **name == 'B';
    if (SKIP(name, "bytes", "byte"))
        return multiple * BYTE_BITS;
    return SKIP(name, "b") ? multiple * (capital ? BYTE_BITS : 1) : 0;
}

/* A multiple is mostly a rate that lacks its "/s", so it is not taken to mean a step's. */
static unit_size bandwidth_unit(const char *name)
{
    const uint64_t bits = *name ? read_bits(&name) : WORD_BITS;
    if ((SKIP(&name, "/step") || bits <= WORD_BITS) && !*name)
        return (unit_size){bits < UINT64_MAX / MILLI ? bits * MILLI : 0, HOP_MILLIBITS_PER_STEP};
    const bool known = SKIP(&name, "/second", "/sec", "/s", "ps") && !*name;
    return (unit_size){bits, known ? HOP_BITS_PER_SECOND : HOP_NO_VALUE};
}

/* Bits are refused, since "1mb" is mostly meant as bytes. */
static unit_size size_unit(const char *name)
{
    const uint64_t multiple = read_multiple(&name);
    const bool known = (!*name && multiple == 1) || strcmp(name, "B") == 0 ||
                       (multiple % 1024 == 0 && multiple % 1000 != 0 && strcmp(name, "b") == 0) ||
                       (SKIP(&name, "bytes", "byte") && !*name);
    return (unit_size){multiple, known ? HOP_BYTES : HOP_NO_VALUE};
}

bool hop_quantity_parse(hop_dimension dimension, const char *text, const char *bare_unit,
                        hop_quantity *value)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    if (end == text || end > text + strspn(text, "0123456789+-.eE") || number < 0)
        return false;
    const char *name = end + strspn(end, " ");
    name = *name || !bare_unit ? name : bare_unit;
    const unit_size each = dimension == HOP_OF_TIME        ? time_unit(name)
                           : dimension == HOP_OF_BANDWIDTH ? bandwidth_unit(name)
                                                           : size_unit(name);
    /* Rounding to the nearest undoes the error of a binary fraction, as in 0.001ms. */
    const double amount =
        each.unit == HOP_STEPS ? ceil(number) : round(number * (double)each.amount);
    if (each.unit == HOP_NO_VALUE || each.amount == 0 || amount > 0x1p62 ||
        (dimension == HOP_OF_BANDWIDTH && amount == 0) ||
        (dimension == HOP_OF_SIZE && each.amount == 1 && amount != number))
        return false;
    *value = (hop_quantity){(uint64_t)amount, each.unit};
    return true;
}

hop_quantity_text hop_quantity_format(hop_quantity value)
{
    static const char *const names[][5] = {
        [HOP_PICOSECONDS] = {"ps", "ns", "us", "ms", "s"},
        [HOP_BITS_PER_SECOND] = {"b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"},
        [HOP_BYTES] = {""},
    };
    hop_quantity_text result = {""};
    uint64_t amount = value.amount;
    size_t power = 0;
    for (;
         hop_quantity_is_physical(value) && amount % MILLI == 0 && power + 1 < HOP_COUNT_OF(*names);
         power++)
        amount /= MILLI;
    if (value.unit == HOP_MILLIBITS_PER_STEP && amount % (WORD_BITS * MILLI) == 0)
        snprintf(result.text, sizeof result.text, "%" PRIu64, amount / (WORD_BITS * MILLI));
    else if (value.unit == HOP_MILLIBITS_PER_STEP)
        snprintf(result.text, sizeof result.text, "%.16gbit", (double)amount / MILLI);
    else if (value.unit != HOP_NO_VALUE)
        snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", amount,
                 value.unit == HOP_STEPS ? "" : names[value.unit][power]);
    return result;
}

const char *hop_dimension_forms(hop_dimension dimension)
{
    return dimension == HOP_OF_TIME ? "steps or a time, such as 3 or 500ns"
           : dimension == HOP_OF_BANDWIDTH
               ? "words or bits a step, or a rate, such as 16, 1bit or 400Gb/s"
               : "a number of bytes, such as 800, 4kB or 1MiB";
}
