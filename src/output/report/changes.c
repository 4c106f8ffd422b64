#include "output/report/changes.h"

#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "io/file.h"
#include "output/records.h"
#include "output/report/report.h"

static bool has_verdict(const json_t *entry, const char *verdict)
{
    return strcmp(json_string_value(json_at(entry, "verdict")), verdict) == 0;
}

/* For people: the slower times, the quicker, and perhaps the rest. The array is the scope's. */
static json_t *changes_first(hop_scope *scope, const json_t *times, bool with_same)
{
    static const char *const verdicts[] = {"slower", "quicker", "same"};
    json_t *const ordered = json_keep(scope, json_array());
    for (size_t verdict = 0; verdict < HOP_COUNT_OF(verdicts) - !with_same; verdict++)
        for (size_t i = 0; i < json_array_size(times); i++)
            if (has_verdict(json_array_get(times, i), verdicts[verdict]))
                json_push(scope, ordered, json_incref(json_array_get(times, i)));
    return ordered;
}

/* The page's table has a row for each entry of each list. */
static hop_status tabulate(const comparison *found, const json_t *times, row_store *table)
{
    const struct {
        const json_t *entries;
        const char *verdict;
        bool is_regression;
    } lists[] = {{found->failed, "failed", true},
                 {found->changed_counts, "changed", true},
                 {times, NULL, false},
                 {found->only_in[OLD], "only old", false},
                 {found->only_in[NEW], "only new", false}};
    for (size_t list = 0; list < HOP_COUNT_OF(lists); list++)
        for (size_t i = 0; i < json_array_size(lists[list].entries); i++) {
            json_t *const entry = json_array_get(lists[list].entries, i);
            const record row = {found->scope, json_keep(found->scope, json_copy(entry))};
            if (lists[list].verdict)
                record_text(&row, "verdict", lists[list].verdict);
            HOP_TRY(found->scope->status);
            record_flag(&row, "regression",
                        lists[list].is_regression || has_verdict(row.root, "slower"));
            json_object_del(row.root, "intervals");
            HOP_TRY(row_store_add(table, row.root));
        }
    return HOP_OK;
}

/* For the charts, a row for each time and file. */
static hop_status list_times(const json_t *times, row_store *drawn)
{
    static const char *const sides[][2] = {{"old", "old_seconds"}, {"new", "new_seconds"}};
    for (size_t i = 0; i < json_array_size(times); i++) {
        json_t *const entry = json_array_get(times, i);
        for (size_t side = OLD; side < SIDES; side++) {
            const json_t *const interval = json_array_get(json_at(entry, "intervals"), side);
            json_t *const row =
                json_pack("{ss sO sO sO sO sO sO sO}", "file", sides[side][0], "verdict",
                          json_at(entry, "verdict"), "point", json_at(entry, "point"), "field",
                          json_at(entry, "field"), "bytes", json_at(entry, "bytes"), "seconds",
                          json_at(entry, sides[side][1]), "low", json_array_get(interval, 0),
                          "high", json_array_get(interval, 1));
            const hop_status status =
                row ? row_store_add(drawn, row) : json_out_of_memory(drawn->scope);
            json_decref(row);
            HOP_TRY(status);
        }
    }
    return HOP_OK;
}

/* The first row has the worst verdict. */
static hop_status add_chart(hop_scope *scope, row_list rows, bool by_size, hop_vector *charts)
{
    const result_row *const first = rows.items[0];
    chart plot = {scope, .x = by_size ? "bytes" : "point", .y = "seconds",
                  .y_axis.label = row_text(first, "field")};
    if (by_size)
        plot.title =
            hop_format(scope, "%s: %s", row_text(first, "verdict"), row_text(first, "point"));
    HOP_TRY(fields_add(scope, &plot.by, "file"));
    HOP_TRY(chart_add(&plot, rows, &(curve){"seconds", .low = "low", .high = "high"}));
    return hop_vector_append(scope, charts, &plot, sizeof plot);
}

/* A point with several sizes gets a chart of its own. The others stand side by side, a few in each
 * chart. */
static hop_status build_charts(hop_scope *scope, row_list rows, hop_vector *charts)
{
    enum { SIDE_BY_SIDE = 12 * SIDES };
    const row_groups points = rows_grouped(scope, rows, FIELDS("point", "field"));
    hop_vector singles = {0};
    for (const row_list *each = points.items; each < points.items + points.count; each++) {
        if (each->count > SIDES)
            HOP_TRY(add_chart(scope, *each, true, charts));
        for (size_t side = OLD; each->count == SIDES && side < SIDES; side++)
            HOP_TRY(hop_vector_append(scope, &singles, &each->items[side], sizeof *each->items));
    }
    const row_groups fields =
        rows_grouped(scope, (row_list){singles.items, singles.count}, FIELDS("field"));
    for (const row_list *each = fields.items; each < fields.items + fields.count; each++)
        for (size_t first = 0; first < each->count; first += SIDE_BY_SIDE) {
            const row_list few = {each->items + first, hop_min(SIDE_BY_SIDE, each->count - first)};
            HOP_TRY(add_chart(scope, few, false, charts));
        }
    return scope->status;
}

hop_status changes_draw(const comparison *found, const char *title, const char *summary,
                        const char *path)
{
    hop_scope *const scope = found->scope;
    row_store table = {.scope = scope}, drawn = {.scope = scope};
    hop_vector charts = {0};
    output_file *file = NULL;
    const json_t *const times = changes_first(scope, found->times, true);
    HOP_TRY(tabulate(found, times, &table));
    HOP_TRY(list_times(times, &drawn));
    if ((ends_with(path, ".svg") ? drawn : table).rows.count == 0) {
        hop_warn(scope, "%s is not written, since the files share no times", path);
        return HOP_OK;
    }
    HOP_TRY(build_charts(scope, (row_list){drawn.rows.items, drawn.rows.count}, &charts));
    report page = {scope, title, .summary = summary,
                   .records = {{table.rows.items, table.rows.count}, .fields = table.fields}};
    HOP_TRY(file_create(scope, path, &file));
    page.out = file->stream;
    if (ends_with(path, ".svg"))
        charts_write_svg(file->stream, (chart_list){charts.items, charts.count});
    else
        HOP_TRY(report_write(&page, (chart_list){charts.items, charts.count}));
    return file_commit(file);
}

/* The table would be too wide with the intervals, and many unchanged times would hide the others.
 */
hop_status changes_print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    enum { FEW_TIMES = 40 };
    const record result = {scope, json_at(json_array_get(records, 0), "result")};
    const json_t *const all = json_at(result.root, "times");
    json_t *const times = changes_first(scope, all, json_array_size(all) <= FEW_TIMES);
    if (all)
        record_set(&result, "times", json_incref(times));
    for (size_t i = 0; i < json_array_size(times); i++) {
        json_object_del(json_array_get(times, i), "intervals");
        json_object_del(json_array_get(times, i), "repeats");
    }
    return records_print_text(scope, out, records);
}
