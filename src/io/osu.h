/* The tables that osu_latency, osu_bw and osu_bibw print, as records of `bench`. */
#ifndef IO_OSU_H
#define IO_OSU_H

#include "base/record.h"
#include "io/lines.h"

#define OSU_VERSION "OSU" /* the records' machine.version */

/* Of a line, or of the beginning of a file. */
bool osu_recognizes(const char *text);

/* Start with {.links = ...}. */
typedef struct osu_reader {
    const char *links;           /* the kind of link, which a table does not say */
    const struct osu_test *test; /* of the table being read, or NULL */
    char label[32];              /* what the launcher puts before each line */
} osu_reader;

/* Leaves each->root NULL for a line that is no row, and otherwise a new value. */
hop_status osu_read_line(osu_reader *self, const line_reader *in, char *line, record *each);

#endif
