#include "output/report/report.h"

#include <string.h>

#include "base/bits.h"
#include "base/text.h"
#include "io/xml.h"
#include "output/page.h"

static const char script[] = {
#include "assets/report.js.inc"
};

void report_begin_section(report *page, const char *heading, const char *introduction)
{
    page->heading = heading;
    page->introduction = introduction;
}

void report_add_chart(report *page, const chart *plot)
{
    if (plot->series.count == 0)
        return;
    if (page->heading)
        fprintf(page->out, "<h2>%s</h2>\n<p>%s</p>\n<div class='charts'>\n", page->heading,
                page->introduction);
    page->heading = NULL;
    if (chart_is_legible(plot)) {
        chart_write_svg(page->out, plot);
        page->charts++;
        return;
    }
    fputs("<p>", page->out);
    xml_write_text(page->out, plot->title ? plot->title : plot->y);
    fputs(": too many series or categories for a chart. Report on fewer records.</p>\n", page->out);
}

void report_end_section(report *page)
{
    if (!page->heading)
        fputs("</div>\n", page->out);
}

/* The fields that differ, after those that name a run. What all records share is said once. */
static json_t *write_shared_fields(const report *page)
{
    static const char *const first[] = {"algorithm", "topology.spec", "result.bytes", "error"};
    json_t *const columns = json_keep(page->scope, json_object()), *value = NULL;
    const json_t *const rows = page->flat.rows;
    for (size_t i = 0; i < COUNT_OF(first); i++)
        if (json_object_get(page->flat.columns, first[i]))
            json_put(page->scope, columns, first[i], json_null());
    const char *field = NULL, *gap = "<p>In all records: ";
    json_object_foreach (page->flat.columns, field, value) {
        if (strcmp(field, "schema") == 0 || field_is_derived(field))
            continue;
        if (json_array_size(rows) == 1 || rows_differ(rows, field))
            json_put(page->scope, columns, field, json_null());
        else if (!json_object_get(columns, field)) {
            fputs(gap, page->out);
            xml_write_text(page->out, field);
            fputs(" <b>", page->out);
            xml_write_text(page->out, value_text_of(value).text);
            fputs("</b>", page->out);
            gap = ", ";
        }
    }
    fputs(*gap == ',' ? ".</p>\n" : "", page->out);
    return columns;
}

static void write_heading(FILE *out, const char *field)
{
    const char *const dot = strchr(field, '.');
    char group[64] = "";
    if (dot)
        snprintf(group, sizeof group, "%.*s", (int)(dot - field), field);
    fputs("<th><button><small>", out);
    xml_write_text(out, group);
    fputs("</small>", out);
    xml_write_text(out, dot ? dot + 1 : field);
    fputs("</button></th>", out);
}

static void write_table(const report *page)
{
    FILE *const out = page->out;
    const size_t count = json_array_size(page->flat.rows);
    fputs("<h2>Records</h2>\n", out);
    json_t *const columns = write_shared_fields(page), *unused = NULL;
    if (count > REPORT_MOST_ROWS)
        fprintf(out, "<p>The table shows the first %d records.</p>\n", REPORT_MOST_ROWS);
    fputs("<input id='filter' type='search' placeholder='Filter the rows' aria-label='filter'>\n"
          "<div class='records'><table>\n<thead><tr>",
          out);
    const char *field = NULL;
    json_object_foreach (columns, field, unused)
        write_heading(out, field);
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t i = 0; i < min_u64(count, REPORT_MOST_ROWS); i++) {
        const json_t *const row = json_array_get(page->flat.rows, i);
        fputs(row_is_sound(row) ? "<tr>" : "<tr class='unsound'>", out);
        json_object_foreach (columns, field, unused) {
            const json_t *const value = json_object_get(row, field);
            fputs(json_is_number(value) ? "<td class='number'>" : "<td>", out);
            xml_write_text(out, value_text_of(value).text);
            fputs("</td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody>\n</table></div>\n", out);
}

hop_status report_write(report *page, const chart *chosen)
{
    const size_t count = json_array_size(page->flat.rows), unsound = rows_unsound(page->flat.rows);
    page_begin(page->out, page->title);
    fprintf(page->out, "<p>%zu record%s. ", count, plural(count));
    if (unsound)
        fprintf(page->out,
                "<b>%zu failed or gave a wrong answer</b>: see the table, where they "
                "are red; the charts leave them out. ",
                unsound);
    fputs("Records that differ only in their seed are one point: the mean, with its 95% interval. "
          "Point at a marker for its value; click a legend's entry to hide the series.</p>\n",
          page->out);
    if (chosen) {
        report_begin_section(page, "Chart", "");
        report_add_chart(page, chosen);
        report_end_section(page);
    } else
        HOP_TRY(report_write_sections(page));
    write_table(page);
    page_end(page->out, script);
    return page->scope->status;
}
