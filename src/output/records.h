/* Records as text, JSON and CSV. The caller checks the stream for failed writes. */
#ifndef OUTPUT_RECORDS_H
#define OUTPUT_RECORDS_H

#include <stdio.h>

#include "base/record.h"

/* In the order of --format's choices. */
typedef enum record_format { RECORDS_TEXT, RECORDS_JSON, RECORDS_CSV } record_format;

/* One line. */
hop_status record_print_json(hop_scope *scope, FILE *out, const json_t *root);

/* `records` is an array. A row for each, under a header with every field that one of them has. */
hop_status records_print_csv(hop_scope *scope, FILE *out, const json_t *records);

/* For people: the fields that the records share, then a table of times and of what differs. */
hop_status records_print_text(hop_scope *scope, FILE *out, const json_t *records);

/* The same with only the chief fields of `bench`, and a column for each of several methods. */
hop_status timings_print_text(hop_scope *scope, FILE *out, const json_t *records);

/* Records without nesting. Both members last as long as the scope. */
typedef struct flat_records {
    json_t *rows;    /* an array of objects, whose keys are dotted paths */
    json_t *columns; /* an object with the keys of all rows, in the order of first appearance */
} flat_records;

hop_status records_flatten(hop_scope *scope, const json_t *records, flat_records *flat);

#endif
