#include "output/report/report.h"

#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "io/xml.h"
#include "output/page.h"
#include "output/report/all_pairs.h"

static const char script[] = {
#include "assets/report.js.inc"
};

void report_begin_section(report *page, const char *heading, const char *introduction)
{
    page->heading = heading;
    page->introduction = introduction;
}

static void open_section(report *page)
{
    if (page->heading)
        fprintf(page->out, "<h2>%s</h2>\n<p>%s</p>\n<div class='charts'>\n", page->heading,
                page->introduction);
    page->heading = NULL;
}

hop_status report_add_matrix(report *page, const result_row *all_pairs)
{
    open_section(page);
    page->charts++;
    return all_pairs_write(page->scope, page->out, all_pairs);
}

void report_add_chart(report *page, const chart *plot)
{
    if (plot->series.count == 0)
        return;
    open_section(page);
    if (chart_is_legible(plot)) {
        charts_write_svg(page->out, (chart_list){plot, 1});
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

/* A number with a unit also carries its plain value, for the script. */
static void write_value(FILE *out, const char *tag, const result_row *row, const char *field)
{
    const double number = row_number(row, field);
    const field_unit unit = unit_of(field);
    const bool has_unit = !isnan(number) && (unit == UNIT_SECONDS || unit == UNIT_BYTES_PER_SECOND);
    fprintf(out, "<%s", tag);
    if (!isnan(number))
        fprintf(out, has_unit ? " class='number' data-value='%.15g'" : " class='number'", number);
    fputc('>', out);
    xml_write_text(out, has_unit ? quantity_text(unit, number).text
                                 : value_text_of(row_at(row, field)).text);
    fprintf(out, "</%s>", tag);
}

/* Returns the table's columns: the fields that differ, after those that name a run. What all
 * records share is said once. */
static json_t *write_shared_fields(const report *page)
{
    static const char *const first[] = {"algorithm", "topology.spec", "result.bytes", "error"};
    json_t *const columns = json_keep(page->scope, json_object()), *unused = NULL;
    const row_list rows = page->records.rows;
    if (rows_differ(rows, "file"))
        json_put(page->scope, columns, "file", json_null());
    for (size_t i = 0; i < HOP_COUNT_OF(first); i++)
        if (rows_differ(rows, first[i]) || row_has(rows.items[0], first[i]))
            json_put(page->scope, columns, first[i], json_null());
    const char *field = NULL, *gap = "<p>In all records: ";
    json_object_foreach (page->records.fields, field, unused) {
        const field_value *const value = row_at(rows.items[0], field);
        if (strcmp(field, "schema") == 0 || field_is_derived(field))
            continue;
        if (rows.count == 1 ? value != NULL : rows_differ(rows, field))
            json_put(page->scope, columns, field, json_null());
        else if (value && !json_object_get(columns, field)) {
            fputs(gap, page->out);
            fputs("<span class='shared'>", page->out);
            xml_write_text(page->out, field);
            fputc(' ', page->out);
            if (value->kind == VALUE_NULL)
                fputs("<b>none</b>", page->out);
            else
                write_value(page->out, "b", rows.items[0], field);
            fputs("</span>", page->out);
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
    fputs("<th data-field='", out);
    xml_write_text(out, field);
    fputs("'><button><small>", out);
    xml_write_text(out, group);
    fputs("</small>", out);
    xml_write_text(out, dot ? dot + 1 : field);
    fputs(unit_of(field) == UNIT_STEPS ? " (steps)</button></th>" : "</button></th>", out);
}

static void write_row(FILE *out, const result_row *row, json_t *columns, bool with_warning)
{
    const unsigned flaws = row_flaws(row);
    fputs(row_failed(row) || row_flag(row, "regression") ? "<tr class='failed'>"
          : flaws                                        ? "<tr class='flawed'>"
                                                         : "<tr>",
          out);
    if (with_warning)
        fprintf(out, "<td>%s</td>", flaws_text(flaws).text);
    const char *field = NULL;
    json_t *unused = NULL;
    json_object_foreach (columns, field, unused)
        write_value(out, "td", row, field);
    fputs("</tr>\n", out);
}

static void write_table(const report *page, bool with_warnings)
{
    FILE *const out = page->out;
    const row_list rows = page->records.rows;
    fputs("<h2>Records</h2>\n", out);
    json_t *const columns = write_shared_fields(page), *unused = NULL;
    if (rows.count > REPORT_MOST_ROWS)
        fprintf(out, "<p>The table shows the first %d records.</p>\n", REPORT_MOST_ROWS);
    fputs("<input id='filter' type='search' placeholder='Filter: torus load=0.1' "
          "aria-label='filter'>\n"
          "<output id='matches' for='filter'></output>\n"
          "<div class='records'><table>\n<thead><tr>",
          out);
    if (with_warnings)
        write_heading(out, "warning");
    const char *field = NULL;
    json_object_foreach (columns, field, unused)
        write_heading(out, field);
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t i = 0; i < hop_min(rows.count, REPORT_MOST_ROWS); i++)
        write_row(out, rows.items[i], columns, with_warnings);
    fputs("</tbody>\n</table></div>\n", out);
}

static void write_introduction(const report *page, row_tally tally)
{
    const size_t count = page->records.rows.count, replaced = page->records.replaced;
    fprintf(page->out, "<p>%zu record%s. ", count, plural(count));
    if (replaced)
        fprintf(page->out, "Newer runs of the same points have replaced %zu more. ", replaced);
    if (tally.failed)
        fprintf(page->out,
                "<b>%zu failed or gave a wrong answer</b>: see the table, where they "
                "are red; the charts leave them out. ",
                tally.failed);
    if (tally.flawed)
        fprintf(page->out,
                "<b>%zu saturated the network or did not deliver every packet</b>, and may look "
                "better for it: they are crossed out in the charts, and yellow in the table. ",
                tally.flawed);
    fputs("Records that differ only in their seed are one point: the mean, with its 95% interval. "
          "Point at a marker for its value; click a legend's entry to hide the series.</p>\n",
          page->out);
}

hop_status report_write(report *page, chart_list chosen)
{
    const row_tally tally = rows_tally(page->records.rows);
    page_begin(page->out, page->title);
    if (page->summary)
        fprintf(page->out, "<p>%s.</p>\n", page->summary);
    else
        write_introduction(page, tally);
    if (chosen.count > 0) {
        report_begin_section(page, chosen.count > 1 ? "Charts" : "Chart", "");
        for (size_t i = 0; i < chosen.count; i++)
            report_add_chart(page, &chosen.items[i]);
        report_end_section(page);
    } else
        HOP_TRY(report_write_sections(page));
    write_table(page, tally.flawed > 0);
    page_end(page->out, script);
    return page->scope->status;
}
