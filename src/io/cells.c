#include "io/cells.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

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

/* Past the bracket that closes the one at `at`, as in networkx's node (0, 1); else `at`. */
static char *skip_tuple(char *at)
{
    int depth = 0;
    for (char *end = at; *end; end++)
        if ((depth += (*end == '(') - (*end == ')')) == 0)
            return end + 1;
    return at;
}

/* The end of a cell without quotes. Braces hold networkx's attributes together. */
static char *bare_end(char *at, char separator)
{
    if (*at == '{' && separator == BLANKS)
        return at + strlen(at);
    if (*at == '(' && (separator == BLANKS || separator == ','))
        at = skip_tuple(at);
    const char other = (char)(separator == BLANKS ? '\t' : separator);
    while (*at && *at != separator && *at != other)
        at++;
    return at;
}

/* Ends a cell, and returns the separator or the zero that follows it; NULL for a bad quote. The
 * cell's own zero may have taken that place, so `*more` says which it was. */
static char *cut_cell(char *cell, char separator, bool *more)
{
    if (*cell == '"') {
        char *const after = unquote(cell);
        if (!after)
            return NULL;
        char *const end = separator == BLANKS ? after : skip_padding(after, separator);
        *more = *end != '\0';
        return !*more || *end == separator || is_padding(*end, separator) ? end : NULL;
    }
    char *const end = bare_end(cell, separator), *last = end;
    *more = *end != '\0';
    while (last > cell && is_padding(last[-1], separator))
        last--;
    *last = '\0';
    return end;
}

/* Tabs and spaces are often mixed among numbers, but a name between tabs may hold spaces. */
static char separator_of_line(const char *line, char separator)
{
    return (char)(separator == '\t' && !line[strspn(line, "0123456789 ")] ? BLANKS : separator);
}

static bool starts_note(const char *at, size_t column, size_t width)
{
    return *at == '#' && column > 0 && (column >= width || !at[1] || is_padding(at[1], BLANKS));
}

bool cells_split(hop_scope *scope, char *line, char separator, size_t width, cells *row)
{
    separator = separator_of_line(line, separator);
    row->filled = row->texts.count = 0;
    for (bool more = true; more; line++) {
        line = skip_padding(line, separator);
        if (separator == BLANKS && (!*line || starts_note(line, row->texts.count, width)))
            break;
        char **const cell = hop_vector_extend(scope, &row->texts, 1, sizeof *cell);
        if (!cell)
            return false;
        *cell = line;
        if (!(line = cut_cell(line, separator, &more)))
            return false;
        if (**cell)
            row->filled = row->texts.count;
    }
    return true;
}

/* A spreadsheet's #DIV/0!, #N/A or the like: a lost value, not a comment. */
static bool is_formula_error(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(++text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return (length > 0 && (text[length] == '!' || text[length] == '?')) ||
           word_is_among(text, length, "N/A NV");
}

line_kind line_kind_of(const char *line)
{
    if (*line > ',' && *line != ';')
        return LINE_OF_CELLS;
    const char *const start = line + strspn(line, " \t");
    if ((*start == '#' || *start == '%') && !is_formula_error(start))
        return LINE_MARKED;
    return start[strspn(start, " \t,;")] ? LINE_OF_CELLS : LINE_EMPTY;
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

bool cell_resembles_number(const char *text)
{
    if (*text && !text[strspn(text, "-.?")])
        return true;
    text += *text == '-' || *text == '+';
    size_t digits = 0, letters = 0;
    for (const char *at = text; *at; at++) {
        digits += isdigit((unsigned char)*at) != 0;
        letters += isalpha((unsigned char)*at) != 0;
    }
    return digits > letters || (isdigit((unsigned char)*text) && !strchr(text, ' ')) ||
           is_one_of(text, "nan inf infinity na n/a null none") || is_formula_error(text);
}
