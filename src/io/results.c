#include "io/results.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "io/lines.h"

static hop_status read_line(const line_reader *in, const char *line, json_t *records)
{
    json_error_t error;
    json_t *const value = json_loads(line, 0, &error);
    if (!value && in->unterminated && *line == '{') {
        hop_warn(in->scope, "%s:%" PRIu64 ": skipped a record that is cut off", in->path, in->line);
        return HOP_OK;
    }
    if (!value)
        return lines_fail(in, "not a record (%s); write records with --format json, one a line",
                          excerpt_of(error.text).text);
    HOP_TRY(json_push(in->scope, records, value));
    if (!json_is_integer(json_object_get(value, "schema")))
        return lines_fail(in, "not a record of hopstep: it has no `schema`");
    if (json_array_size(records) > RESULTS_MOST_RECORDS)
        return hop_fail(in->scope, HOP_NO_RESOURCE, "%s:%" PRIu64 ": the limit is %d records",
                        in->path, in->line, RESULTS_MOST_RECORDS);
    return HOP_OK;
}

static hop_status read_file(hop_scope *scope, const char *path, json_t *records)
{
    const size_t before = json_array_size(records);
    line_reader *in = NULL;
    char *line = NULL;
    HOP_TRY(lines_open(scope, path, &in));
    while (lines_next(in, &line) == HOP_OK && line)
        if (line[strspn(line, " \t")])
            HOP_TRY(read_line(in, line, records));
    return json_array_size(records) > before
               ? scope->status
               : hop_fail(scope, HOP_BAD_INPUT, "%s has no records", path);
}

hop_status results_read(hop_scope *scope, const char *const *paths, size_t count, json_t **records)
{
    *records = json_keep(scope, json_array());
    for (size_t i = 0; *records && i < count; i++)
        HOP_TRY(read_file(scope, paths[i], *records));
    return scope->status;
}
