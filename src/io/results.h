/* Files of records, one JSON object a line, as --format json and sweep write them. */
#ifndef IO_RESULTS_H
#define IO_RESULTS_H

#include "io/rows.h"

typedef struct results {
    row_list rows;
    json_t *fields;  /* an object whose keys are the paths of all rows */
    size_t replaced; /* records left out, because a sweep has run their points again */
} results;

/* Reads the files a line at a time, into rows that last as long as the scope. A torn last line, as
 * a killed job leaves it, is skipped with a warning; a file without records is refused. */
hop_status results_read(hop_scope *scope, const char *const *paths, size_t count, results *out);

/* Whether the reader adds this field: file, topology.family or machine.nodes_per_rank. */
bool field_is_derived(const char *field);

#endif
