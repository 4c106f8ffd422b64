#include "io/results.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "io/lines.h"
#include "io/osu.h"

#define SAME_COMMAND "file", "machine.sweep.command", "machine.tag"
#define SAME_POINT SAME_COMMAND, "machine.version", "machine.ranks"

bool field_is_derived(const char *field)
{
    return strcmp(field, "file") == 0 || strcmp(field, "topology.family") == 0 ||
           strcmp(field, "machine.nodes_per_rank") == 0;
}

bool row_failed(const result_row *row)
{
    return (row_has(row, "verified") && !row_flag(row, "verified")) || row_has(row, "error");
}

bool field_is_seed(const char *field)
{
    return strcmp(field, "seed") == 0 ||
           (starts_with(field, "options.") && ends_with(field, "seed"));
}

bool row_is_of_bench(const result_row *row)
{
    const char *const command = row_text(row, "command");
    return command && strcmp(command, "bench") == 0;
}

/* "bsn:mesh:3x3" is of the family "bsn:mesh". A file is a family of its own. */
static json_t *family_of(const char *spec)
{
    const char *const size = strrchr(spec, ':');
    return size && size[1] >= '0' && size[1] <= '9' ? json_stringn(spec, (size_t)(size - spec))
                                                    : json_string(spec);
}

static void add_derived_fields(const record *each, const char *path)
{
    const char *const spec = json_string_value(json_at(each->root, "topology.spec"));
    const double nodes = json_number_value(json_at(each->root, "topology.nodes"));
    const double ranks = json_number_value(json_at(each->root, "machine.ranks"));
    json_t *const own_seed = json_at(each->root, "options.seed");
    record_text(each, "file", path);
    if (own_seed && json_at(each->root, "seed")) /* an algorithm's --seed hides the global one */
        record_set(each, "seed", json_incref(own_seed));
    if (spec)
        record_set(each, "topology.family", family_of(spec));
    if (nodes > 0 && ranks > 0)
        record_real(each, "machine.nodes_per_rank", nodes / ranks);
}

/* Stored records of version 0.1.0 may omit the version, omit losses of 0, and give a latency of 0
 * to no packets. */
static void complete_stored(const record *each)
{
    if (!json_at(each->root, "machine.version"))
        record_text(each, "machine.version", "0.1.0");
    if (json_at(each->root, "topology.edges") && !json_at(each->root, "topology.lost_edges")) {
        record_count(each, "topology.lost_nodes", 0);
        record_count(each, "topology.lost_edges", 0);
    }
    const json_t *const delivered = json_at(each->root, "result.delivered");
    if (!json_is_integer(delivered) || json_integer_value(delivered) > 0)
        return;
    json_t *const latency = json_at(each->root, "result.latency");
    for (void *at = json_object_iter(latency); at; at = json_object_iter_next(latency, at))
        json_object_iter_set_new(latency, at, json_null());
}

static hop_status add_record(const line_reader *in, const record *each, row_store *store)
{
    if (!json_is_integer(json_object_get(each->root, "schema")))
        return lines_fail(in, "not a record of hopstep: it has no `schema`");
    complete_stored(each);
    add_derived_fields(each, in->path);
    HOP_TRY(in->scope->status);
    return row_store_add(store, each->root);
}

static hop_status read_line(const line_reader *in, const char *line, row_store *store)
{
    json_error_t error;
    const record each = {in->scope, json_parse(in->scope, line, strlen(line), 0, &error)};
    if (each.root) {
        const hop_status status = add_record(in, &each, store);
        json_decref(each.root);
        return status;
    }
    HOP_TRY(in->scope->status);
    if (!in->unterminated || *line != '{')
        return lines_fail(in, "not a record (%s); write records with --format json, one a line",
                          excerpt_of(error.text).text);
    hop_warn(in->scope, "%s:%" PRIu64 ": skipped a record that is cut off", in->path, in->line);
    return HOP_OK;
}

static hop_status read_osu_line(osu_reader *table, const line_reader *in, char *line,
                                row_store *store)
{
    record each = {.scope = in->scope};
    if (osu_read_line(table, in, line, &each) == HOP_OK && each.root && in->scope->status == HOP_OK)
        add_record(in, &each, store);
    json_decref(each.root);
    return in->scope->status;
}

/* A job's output may have records, OSU's tables and anything else. */
static hop_status read_file(const char *path, results_reading how, row_store *store)
{
    hop_scope *const scope = store->scope;
    const size_t before = store->rows.count;
    line_reader *in = NULL;
    char *line = NULL;
    HOP_TRY(lines_open(scope, path, &in));
    bool is_osu = osu_recognizes(lines_peek(in));
    osu_reader table = {.links = how.osu_links ? how.osu_links : "other-host"};
    while (lines_next(in, &line) == HOP_OK && line) {
        const char first = line[strspn(line, " \t")];
        is_osu = is_osu || osu_recognizes(line);
        if (is_osu && !(first == '{' && strstr(line, "\"schema\"")))
            HOP_TRY(read_osu_line(&table, in, line, store));
        else if (first)
            HOP_TRY(read_line(in, line, store));
        hop_progress(scope, "reading records", (double)store->rows.count, 0);
    }
    return store->rows.count > before
               ? scope->status
               : hop_fail(scope, HOP_BAD_INPUT, "%s has no %s", path,
                          is_osu ? "rows of osu_latency, osu_bw or osu_bibw" : "records");
}

/* Of the rows of a sweep that agree in `same`, keeps the newest, and those that do not contradict
 * it in `field`, if that is given. */
static hop_status keep_newest(const row_store *store, row_list *rows, field_list same,
                              const char *field)
{
    bool *const replaced = hop_alloc(store->scope, store->rows.count, sizeof *replaced);
    const row_groups groups = rows_grouped(store->scope, *rows, same);
    HOP_TRY(store->scope->status);
    for (const row_list *group = groups.items; group < groups.items + groups.count; group++) {
        const result_row *const newest = rows_newest(*group);
        for (size_t i = 0; i < group->count && row_has(newest, "machine.sweep.command"); i++) {
            const result_row *const row = group->items[i];
            replaced[row->serial] =
                field ? row_has(row, field) && !rows_agree(row, newest, field) : row != newest;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (!replaced[rows->items[i]->serial])
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
    HOP_FREE_ALL(store->scope, replaced, groups.items);
    return HOP_OK;
}

/* Edited inputs outdate all of a command's records. Otherwise each version and number of ranks
 * keeps its last run, which may have several records. */
static hop_status drop_replaced(const row_store *store, results_reading how, row_list *rows)
{
    HOP_TRY(keep_newest(store, rows, FIELDS(SAME_COMMAND), "machine.inputs"));
    HOP_TRY(keep_newest(store, rows, FIELDS(SAME_POINT), "machine.sweep.point"));
    return keep_newest(store, rows, FIELDS(SAME_POINT, "machine.sweep.record"),
                       how.keeps_repeats ? "verified" : NULL);
}

hop_status results_read(hop_scope *scope, const char *const *paths, size_t count,
                        results_reading how, results *out)
{
    row_store store = {.scope = scope};
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (strcmp(paths[first], paths[i]) != 0)
            first++;
        if (first == i) /* a file that is named twice has no more samples for it */
            HOP_TRY(read_file(paths[i], how, &store));
    }
    *out = (results){{store.rows.items, store.rows.count}, .fields = store.fields};
    HOP_TRY(drop_replaced(&store, how, &out->rows));
    out->replaced = store.rows.count - out->rows.count;
    if (out->replaced > 0)
        hop_warn(scope, "left out %zu older record%s of points that a sweep has run again",
                 out->replaced, plural(out->replaced));
    return HOP_OK;
}
