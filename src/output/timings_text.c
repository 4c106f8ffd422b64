/* The records of `bench` for people. */
#include <hopstep/bits.h>

#include "output/records.h"

/* A table of all that varies would be too wide to read. A second path moves a field. */
static const char *const shown[][2] = {
    {"command"},
    {"algorithm"},
    {"topology"},
    {"verified"},
    {"options"},
    {"result.schedule"},
    {"machine.link.kind", "result.link"},
    {"machine.link.ranks", "result.ranks"},
    {"machine.link.hosts", "result.hosts"},
    {"machine.link.pairs", "result.pairs"},
    {"result.slow_hosts"},
    {"result.slow_links"},
    {"result.bytes"},
    {"result.iterations"},
    {"cost.steps"},
    {"cost.packets"},
    {"time.median"},
    {"time.ci_low"},
    {"time.ci_high"},
    {"time.min"},
    {"time.mean"},
    {"time.p99"},
    {"time.bytes_per_second"},
    {"time.messages_per_second"},
    {"time.effective_bisection_bytes_per_second"},
    {"time.good_pair"},
    {"time.slowest_pair.median", "time.slowest_pair"},
    {"time.native.median"},
    {"time.samples"},
    {"machine.ranks"},
    {"machine.hosts"},
    {"machine.engine"},
    {"machine.timed", "result.timed"},
    {"machine.oversubscribed"},
    {"machine.native_call"},
    {"machine.mpi"},
    {"machine.started"},
    {"machine.tag"},
};

static hop_status add_row(hop_scope *scope, json_t *table, const json_t *whole)
{
    const record row = {scope, json_object()};
    HOP_TRY(json_push(scope, table, row.root));
    for (size_t field = 0; field < HOP_COUNT_OF(shown); field++) {
        json_t *const value = json_at(whole, shown[field][0]);
        if (value)
            record_set(&row, shown[field][shown[field][1] != NULL], json_incref(value));
    }
    return scope->status;
}

/* Of several methods, each size has a row, and each method a column with its median. */
static hop_status add_method(hop_scope *scope, json_t *table, const json_t *whole)
{
    static const char *const kept[] = {"command",
                                       "algorithm",
                                       "topology",
                                       "verified",
                                       "options",
                                       "result.bytes",
                                       "machine.ranks",
                                       "machine.hosts",
                                       "machine.engine",
                                       "machine.mpi",
                                       "machine.oversubscribed"};
    record row = {scope, NULL};
    for (size_t i = 0; i < json_array_size(table); i++)
        if (json_equal(json_at(json_array_get(table, i), "result.bytes"),
                       json_at(whole, "result.bytes")))
            row.root = json_array_get(table, i);
    if (!row.root) {
        HOP_TRY(json_push(scope, table, row.root = json_object()));
        for (size_t i = 0; i < HOP_COUNT_OF(kept); i++)
            if (json_at(whole, kept[i]))
                record_set(&row, kept[i], json_deep_copy(json_at(whole, kept[i])));
        json_object_del(json_at(row.root, "options"), "method");
        record_text(&row, "result.times", "medians");
        /* As a time it keeps its column, even if one method wins at every size. */
        record_set(&row, "time.quickest", json_incref(json_at(whole, "result.quickest")));
    }
    static const char *const times[][2] = {{"machine.native_call", "time.native.median"},
                                           {"result.method", "time.median"}};
    for (size_t i = 0; i < HOP_COUNT_OF(times); i++) {
        const char *const name = json_string_value(json_at(whole, times[i][0]));
        const char *const path = name ? hop_format(scope, "time.%s", name) : NULL;
        if (path)
            record_set(&row, path, json_incref(json_at(whole, times[i][1])));
    }
    return scope->status;
}

hop_status timings_print_text(hop_scope *scope, FILE *out, const json_t *records)
{
    json_t *const table = json_keep(scope, json_array());
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *const whole = json_array_get(records, i);
        HOP_TRY((json_at(whole, "result.quickest") ? add_method : add_row)(scope, table, whole));
    }
    return records_print_text(scope, out, table);
}
