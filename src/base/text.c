#include "base/text.h"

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
