#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

enum { LONGEST_NAME = 64 };

/* Levenshtein's, without regard to case. */
static size_t edit_distance(const char *typed, const char *name, size_t length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool differs =
                tolower((unsigned char)*typed) != tolower((unsigned char)name[j - 1]);
            const size_t cheapest = hop_min(diagonal + differs, hop_min(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cheapest;
        }
    }
    return row[length];
}

void suggestion_offer(suggestion *best, const char *name)
{
    const size_t length = strnlen(name, LONGEST_NAME), typed = strlen(best->typed);
    const bool abbreviated = typed >= 3 && typed < length && !strncmp(best->typed, name, typed);
    const size_t distance = abbreviated ? 1 : edit_distance(best->typed, name, length);
    if (distance > 1 + length / 4 || (best->hint[0] && distance >= best->distance))
        return;
    best->distance = distance;
    snprintf(best->hint, sizeof best->hint, " (did you mean %s%.*s?)",
             best->prefix ? best->prefix : "", (int)length, name);
}
