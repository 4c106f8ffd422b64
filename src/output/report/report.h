/* The page of `hopstep report`. */
#ifndef OUTPUT_REPORT_REPORT_H
#define OUTPUT_REPORT_REPORT_H

#include "io/results.h"
#include "output/report/merge.h"

enum { REPORT_MOST_ROWS = 5000 };

typedef struct report {
    hop_scope *scope;
    const char *title;
    const char *summary; /* replaces the introduction to the records; or NULL */
    results records;
    FILE *out;
    size_t charts; /* written so far */
    /* The section that the next chart opens; NULL once it is open. */
    const char *heading, *introduction;
} report;

/* If any charts are `chosen`, the page has those instead of the usual ones. */
hop_status report_write(report *page, chart_list chosen);

/* For the sections. One without charts leaves no trace. */
void report_begin_section(report *page, const char *heading, const char *introduction);
void report_add_chart(report *page, const chart *plot);
hop_status report_add_matrix(report *page, const result_row *all_pairs);
void report_end_section(report *page);

/* The usual charts, as far as the records have their fields. */
hop_status report_write_sections(report *page);

#endif
