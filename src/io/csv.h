/* Users' text as a field of CSV. */
#ifndef IO_CSV_H
#define IO_CSV_H

#include <hopstep/output.h>

/* Writes one CSV field, quoted if need be. Text that a spreadsheet would take for a formula gets
 * an apostrophe in front; numbers do not. */
void csv_write_field(FILE *stream, const char *text);
void csv_write_quoted(FILE *stream, const char *text); /* the same, always in quotes */

/* The text of a field without that apostrophe. */
const char *csv_unguarded(const char *field);

#endif
