/* Small functions on strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both take any letter case. */
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

/* Cuts the first item, without blanks around it, off a list with commas; those of a label such as
 * (1,2) do not count. After the last item the list is NULL. */
char *next_list_item(char **list);

/* How much of a text fits in `most` bytes, without a part of a UTF-8 character. */
size_t text_fitting(const char *text, size_t most);

/* Users' text for a message: cut short, with '?' for control characters. */
typedef struct excerpt {
    char text[64];
} excerpt;
excerpt excerpt_of(const char *text);

/* The ending of a noun after this count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
