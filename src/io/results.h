/* Files of records, one JSON object a line, as --format json and sweep write them. */
#ifndef IO_RESULTS_H
#define IO_RESULTS_H

#include "base/record.h"

enum { RESULTS_MOST_RECORDS = 1 << 17 };

/* Reads all the files into one array, which lasts as long as the scope. A torn last line, as a
 * killed job leaves it, is skipped with a warning; a file without records is refused. */
hop_status results_read(hop_scope *scope, const char *const *paths, size_t count, json_t **records);

#endif
