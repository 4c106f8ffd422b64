#include "io/cells.h"

#include <string.h>

static bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static char *skip_padding(char *at, char separator)
{
    while (is_padding(*at, separator))
        at++;
    return at;
}

/* Moves a quoted text to `quote`, ends it, and returns what follows; NULL if it is not closed. */
static char *unquote(char *quote)
{
    char *to = quote;
    for (char *from = quote + 1; *from; from++) {
        if (*from == '"' && *++from != '"') {
            *to = '\0';
            return from;
        }
        *to++ = *from;
    }
    return NULL;
}

/* The end of a cell without quotes. Braces hold networkx's attributes together. */
static char *bare_end(char *at, char separator)
{
    if (*at == '{' && separator == BLANKS)
        return at + strlen(at);
    const char other = (char)(separator == BLANKS ? '\t' : separator);
    while (*at && *at != separator && *at != other)
        at++;
    return at;
}

/* Ends a cell, and returns where the next may start; NULL for a bad quote. */
static char *cut_cell(char *cell, char separator)
{
    if (*cell == '"') {
        char *const after = unquote(cell);
        char *const next = after ? skip_padding(after, separator) : NULL;
        if (!next || !*next || (separator == BLANKS && next != after))
            return next;
        return *next == separator ? next + 1 : NULL;
    }
    char *end = bare_end(cell, separator);
    char *const next = end + (*end != '\0');
    while (end > cell && is_padding(end[-1], separator))
        end--;
    *end = '\0';
    return next;
}

/* Tabs and spaces are often mixed among numbers, but a name between tabs may hold spaces. */
static char separator_of_line(const char *line, char separator)
{
    return (char)(separator == '\t' && !line[strspn(line, "0123456789 ")] ? BLANKS : separator);
}

split_result cells_split(hop_scope *scope, char *line, char separator, vector *cells)
{
    separator = separator_of_line(line, separator);
    size_t filled = cells->count = 0;
    for (char *at = skip_padding(line, separator); *at; at = skip_padding(at, separator)) {
        if (*at == '#' && separator == BLANKS && cells->count > 0)
            break;
        char **const cell = vector_extend(scope, cells, 1, sizeof *cell);
        if (!cell)
            return SPLIT_NO_MEMORY;
        *cell = at;
        at = cut_cell(at, separator);
        if (!at)
            return SPLIT_BAD_QUOTE;
        if (**cell)
            filled = cells->count;
    }
    cells->count = filled;
    return SPLIT_OK;
}

bool cell_is_formula_error(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(++text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (length > 0 && (text[length] == '!' || text[length] == '?'))
        return true;
    return (length == 3 && strncmp(text, "N/A", 3) == 0) ||
           (length == 2 && strncmp(text, "NV", 2) == 0);
}

bool line_is_void(const char *line)
{
    if (*line > ',' && *line != ';')
        return false;
    const char *const start = line + strspn(line, " \t");
    if (*start == '#' || *start == '%')
        return !cell_is_formula_error(start);
    return !start[strspn(start, " \t,;")];
}

bool line_is_open(const char *line, bool starts_inside)
{
    bool inside = starts_inside;
    for (const char *at = line; (at = strchr(at, '"')); at++)
        if (inside && at[1] == '"')
            at++;
        else /* elsewhere a quote is text, as in 5" disk */
            inside = !inside && (at == line || strchr(",;\t", at[-1]));
    return inside;
}
