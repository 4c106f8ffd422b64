/* Small functions on strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <hopstep/base.h>

/* Both take any letter case. */
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

/* Whether the text, or its first `length` bytes, is one of a list of words with blanks between
 * them, in any letter case. */
bool is_one_of(const char *text, const char *words);
bool word_is_among(const char *text, size_t length, const char *words);

uint64_t text_hash(const char *text);

/* Adds to the text in a buffer of this size, as much as fits. */
void text_append(char *text, size_t size, const char *format, ...) HOP_PRINTF(3);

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
