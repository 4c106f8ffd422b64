/* An embedding as a table: a guest node and its host node on each line. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "graph/embedding.h"
#include "io/csv.h"
#include "io/file.h"
#include "io/table.h"
#include "topology/names.h"

/* Skipping a row that is no header loses nothing silently: its guest would lack a host. */
static bool is_header(const table *in, const embedding *placed)
{
    return topology_find_node(placed->guest, csv_unguarded(in->fields[0])) == HOP_NO_NODE &&
           topology_find_node(placed->host, csv_unguarded(in->fields[1])) == HOP_NO_NODE &&
           !strpbrk(in->fields[0], "0123456789");
}

typedef struct map_columns {
    size_t guest, host;
    bool named; /* by the header, so that other columns do no harm */
} map_columns;

static map_columns find_columns(const table *in, bool row_is_header)
{
    size_t guest = NO_FIELD, host = NO_FIELD;
    for (size_t field = 0; field < in->count; field++) {
        const char *const name = row_is_header ? in->fields[field] : table_heading(in, field);
        guest = starts_with(name, "guest") && guest > field ? field : guest;
        host = starts_with(name, "host") && host > field ? field : host;
    }
    const bool named = guest != NO_FIELD && host != NO_FIELD;
    return named ? (map_columns){guest, host, true} : (map_columns){0, 1, false};
}

static hop_status read_row(const table *in, map_columns columns, const embedding *placed)
{
    hop_id guest = 0, host = 0;
    if (in->count > 2 && !columns.named)
        return table_fail(in, "%zu fields, but a row is GUEST HOST unless a header names those two",
                          in->count);
    HOP_TRY(topology_read_node(placed->guest, in, columns.guest, &guest));
    HOP_TRY(topology_read_node(placed->host, in, columns.host, &host));
    if (placed->map[guest] != HOP_NO_NODE)
        return table_fail(in, "the guest node %s has a host already",
                          topology_name(placed->guest, guest).text);
    placed->map[guest] = host;
    return HOP_OK;
}

static hop_status read_rows(hop_scope *scope, const char *path, const embedding *placed)
{
    table *in = NULL;
    const table_layout layout = {.row = "GUEST HOST", .least = 2, .names = true};
    HOP_TRY(table_open(scope, path, &layout, &in));
    memset(placed->map, 0xff, placed->guest->nodes * sizeof *placed->map);
    map_columns columns = {0};
    for (bool first = true; table_next(in); first = false) {
        const bool skips = first && is_header(in, placed);
        if (first)
            columns = find_columns(in, skips);
        if (!skips)
            HOP_TRY(read_row(in, columns, placed));
    }
    HOP_TRY(scope->status);
    for (hop_id guest = 0; guest < placed->guest->nodes; guest++)
        if (placed->map[guest] == HOP_NO_NODE)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: the guest node %s has no host; each of the %" PRIu64
                            " needs a line GUEST HOST",
                            path, topology_name(placed->guest, guest).text, placed->guest->nodes);
    return HOP_OK;
}

static hop_status refuse_sharing(hop_scope *scope, const char *path, const embedding *placed)
{
    hop_id host = 0;
    uint64_t load = 0;
    HOP_TRY(embedding_busiest_host(scope, placed, &host, &load));
    if (load == 1)
        return HOP_OK;
    return hop_fail(scope, HOP_BAD_INPUT,
                    "%s: the host node %s has several guests, but an embedding is one to one "
                    "unless --share is given",
                    path, topology_name(placed->host, host).text);
}

hop_status embedding_read(const comm *ranks, const char *path, embedding *placed)
{
    placed->method = "map";
    HOP_TRY(embedding_check(ranks->scope, placed));
    if (!(placed->map = hop_alloc(ranks->scope, placed->guest->nodes, sizeof *placed->map)))
        return HOP_NO_RESOURCE;
    if (ranks->rank == 0)
        HOP_TRY(read_rows(ranks->scope, path, placed));
    if (ranks->rank == 0 && !placed->may_share)
        HOP_TRY(refuse_sharing(ranks->scope, path, placed));
    return comm_broadcast(ranks, 0, placed->map, placed->guest->nodes * sizeof *placed->map);
}

hop_status embedding_write(hop_scope *scope, const char *path, const embedding *placed)
{
    output_file *file = NULL;
    HOP_TRY(file_create(scope, path, &file));
    const char separator = csv_separator_for(path, '\t');
    if (separator == ',')
        fputs("guest,host\n", file->stream);
    for (hop_id node = 0; node < placed->guest->nodes; node++) {
        csv_write_field(file->stream, topology_name(placed->guest, node).text);
        fputc(separator, file->stream);
        csv_write_field(file->stream, topology_name(placed->host, placed->map[node]).text);
        fputc('\n', file->stream);
    }
    return file_commit(file);
}
