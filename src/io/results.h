/* Files of records, one JSON object a line, as --format json and sweep write them; or OSU's tables.
 */
#ifndef IO_RESULTS_H
#define IO_RESULTS_H

#include "io/rows.h"

typedef struct results {
    row_list rows;
    json_t *fields;  /* an object whose keys are the paths of all rows */
    size_t replaced; /* records left out, because a sweep has run their points again */
} results;

/* Zeroed, it is as a report wants. */
typedef struct results_reading {
    bool keeps_repeats;    /* of a sweep's point, whose newest run otherwise replaces the older */
    const char *osu_links; /* the kind of link in OSU's tables, if not other-host */
} results_reading;

/* Reads the files a line at a time, into rows that last as long as the scope. A torn last line, as
 * a killed job leaves it, is skipped with a warning; a file without records is refused. */
hop_status results_read(hop_scope *scope, const char *const *paths, size_t count,
                        results_reading how, results *out);

/* Whether the reader adds this field: file, topology.family or machine.nodes_per_rank. */
bool field_is_derived(const char *field);

/* A failed point of a sweep, or a wrong answer. */
bool row_failed(const result_row *row);

bool field_is_seed(const char *field);

bool row_is_of_bench(const result_row *row);

#endif
