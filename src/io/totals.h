/* Watches a list of values for a spreadsheet's row of totals, which would pass for one more. */
#ifndef IO_TOTALS_H
#define IO_TOTALS_H

#include "io/table.h"

/* Starts zeroed. */
typedef struct totals_watch {
    uint64_t rows, line; /* the latest row */
    bool labelled;       /* that row has a cell such as "Total" */
    bool warned;
    double value;
    double sum, largest; /* of the values above it; the largest in size */
} totals_watch;

/* For each row; `field` has the list's value. A labelled row that is not the last may hold a name,
 * and gets a warning. */
void totals_note_row(totals_watch *watch, const table *in, size_t field);

/* Refuses a labelled last row. One that merely is the sum of the others gets a warning. */
void totals_check_end(const totals_watch *watch, table *in);

#endif
