/* A comparison for people, with the regressions first. */
#ifndef OUTPUT_REPORT_CHANGES_H
#define OUTPUT_REPORT_CHANGES_H

#include <stdio.h>

#include "measure/comparison.h"

/* Writes a figure if the path ends with .svg, and otherwise a page. */
hop_status changes_draw(const comparison *found, const char *title, const char *summary,
                        const char *path);

/* `records` has the one record of `compare`, which this changes. */
hop_status changes_print_text(hop_scope *scope, FILE *out, const json_t *records);

#endif
