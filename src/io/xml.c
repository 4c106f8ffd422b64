#include "io/xml.h"

void xml_write_text(FILE *stream, const char *text)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at <= '>' && entities[*at])
            fputs(entities[*at], stream);
        else
            fputc(*at < ' ' ? ' ' : *at, stream);
}
