#include "io/csv.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* Apostrophes in front count for nothing, so that adding one can be undone. */
static bool resembles_formula(const char *text)
{
    const char *const start = text + strspn(text, "' \t\r\n");
    double number = 0;
    if (parse_real(text, &number) == NUMBER_OK && !strpbrk(text, "iI"))
        return false;
    return (*start && strchr("=+-@", *start)) || strcspn(text, "\t\r") < (size_t)(start - text);
}

void csv_write_quoted(FILE *stream, const char *text)
{
    fputs(resembles_formula(text) ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputc('"', stream);
}

/* Beyond CSV's own rules, quotes protect what the table reader would trim or take for a comment. */
void csv_write_field(FILE *stream, const char *text)
{
    if (strpbrk(text, "\",;\t\r\n#%{") || *text == ' ' || ends_with(text, " ") ||
        resembles_formula(text))
        csv_write_quoted(stream, text);
    else
        fputs(text, stream);
}

char hop_separator_for(const char *path, char otherwise)
{
    return (char)(ends_with(path, ".csv") ? ',' : otherwise);
}

const char *csv_unguarded(const char *field)
{
    return field + (*field == '\'' && resembles_formula(field + 1));
}
