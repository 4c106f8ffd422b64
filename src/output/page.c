#include "output/page.h"

#include "io/xml.h"

static const char style[] = {
#include "assets/page.css.inc"
};

void page_begin(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
          "<link rel='icon' href='data:,'>\n<title>",
          out);
    xml_write_text(out, title);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", style);
    xml_write_text(out, title);
    fputs("</h1>\n", out);
}

void page_end(FILE *out, const char *script)
{
    fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", script);
}
