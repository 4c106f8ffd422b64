/* Users' text in XML, SVG and HTML. */
#ifndef IO_XML_H
#define IO_XML_H

#include <stdio.h>

/* Writes UTF-8 text so that it stays text, in content and in an attribute with either quote.
 * Control characters, which XML cannot hold, become spaces. */
void xml_write_text(FILE *stream, const char *text);

#endif
