/* What a table's first lines reveal: its separator, its margin, its title and its header. */
#ifndef IO_SAMPLE_H
#define IO_SAMPLE_H

#include "io/cells.h"

/* One of a table's first lines. */
typedef struct sample_row {
    uint64_t line;
    char *text;       /* as in the file */
    hop_vector cells; /* of char *, cut from a copy */
} sample_row;

typedef struct sample {
    sample_row *rows;
    size_t count;
    char separator;
} sample;

char sample_separator(sample first);

/* The rest needs the cells. */

/* How many columns at the left are empty throughout. */
size_t sample_margin(sample first);

typedef struct preamble {
    size_t rows;              /* above the data */
    const sample_row *header; /* one of them, or NULL */
    bool plain_header;        /* it cannot be mistaken for data */
} preamble;

/* `comment` is the last one above the rows, which may serve as the header; it may have no cells.
 * `names` says that a row of data may be all words. */
preamble sample_preamble(sample first, const sample_row *comment, bool names);

#endif
