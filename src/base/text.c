#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), tail = strlen(end);
    return length >= tail && strcasecmp(text + length - tail, end) == 0;
}

bool word_is_among(const char *text, size_t length, const char *words)
{
    for (size_t size; words && *words; words += size + (words[size] == ' '))
        if ((size = strcspn(words, " ")) == length && strncasecmp(text, words, length) == 0)
            return true;
    return false;
}

bool is_one_of(const char *text, const char *words)
{
    return word_is_among(text, strlen(text), words);
}

char *next_list_item(char **list)
{
    char *const item = *list + strspn(*list, " ");
    char *end = item;
    for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
        depth += *item == '(' ? (*end == '(') - (*end == ')') : 0;
    *list = *end ? end + 1 : NULL;
    while (end > item && end[-1] == ' ')
        end--;
    *end = '\0';
    return item;
}

size_t text_fitting(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    return length;
}

excerpt excerpt_of(const char *text)
{
    excerpt shown;
    const size_t length = text_fitting(text, sizeof shown.text - sizeof "...");
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    for (char *at = shown.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return shown;
}

uint64_t text_hash(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hop_hash(hash, (unsigned char)*text);
    return hash;
}

void text_append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}
