/* An embedding as a table: a guest node and its host node on each line. */
#include <inttypes.h>
#include <string.h>

#include "graph/embedding.h"
#include "io/csv.h"
#include "io/file.h"
#include "io/table.h"
#include "topology/names.h"

static bool is_guest_or_host(const void *user, const char *text)
{
    const embedding *const placed = user;
    return topology_has_name(placed->guest, text) || topology_has_name(placed->host, text);
}

static hop_status read_row(const hop_table *in, const embedding *placed)
{
    hop_id guest = 0, host = 0;
    HOP_TRY(hop_table_node(in, 0, placed->guest, &guest));
    HOP_TRY(hop_table_terminal(in, 1, placed->host, &host));
    if (placed->map[guest] != HOP_NO_NODE)
        return hop_table_fail(in, "the guest node %s has a host already",
                              hop_topology_name(placed->guest, guest).text);
    placed->map[guest] = host;
    return HOP_OK;
}

static hop_status read_rows(const input_file *file, const embedding *placed)
{
    hop_scope *const scope = file->scope;
    const table_layout layout = {
        .fields = (const char *const[]){"guest virtual logical from source task rank",
                                        "host physical to target processor node", NULL},
        .ignores_others = true,
        .is_name = is_guest_or_host,
        .user = placed};
    hop_table *in = NULL;
    HOP_TRY(table_open(file, &layout, &in));
    memset(placed->map, 0xff, placed->guest->nodes * sizeof *placed->map);
    while (table_next(in))
        HOP_TRY(read_row(in, placed));
    HOP_TRY(scope->status);
    for (hop_id guest = 0; guest < placed->guest->nodes; guest++)
        if (placed->map[guest] == HOP_NO_NODE)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: the guest node %s has no host; each of the %" PRIu64
                            " needs a line GUEST HOST",
                            file->path, hop_topology_name(placed->guest, guest).text,
                            placed->guest->nodes);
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
                    path, hop_topology_name(placed->host, host).text);
}

hop_status embedding_read(const comm *ranks, const hop_options *options, const char *path,
                          embedding *placed)
{
    placed->method = "map";
    HOP_TRY(embedding_check(ranks->scope, placed));
    if (!(placed->map = hop_alloc(ranks->scope, placed->guest->nodes, sizeof *placed->map)))
        return HOP_NO_RESOURCE;
    if (ranks->rank == 0)
        HOP_TRY(read_rows(&(input_file){ranks->scope, path, options}, placed));
    if (ranks->rank == 0 && !placed->may_share)
        HOP_TRY(refuse_sharing(ranks->scope, path, placed));
    return comm_broadcast(ranks, 0, placed->map, placed->guest->nodes * sizeof *placed->map);
}

hop_status embedding_write(hop_scope *scope, const char *path, const embedding *placed)
{
    output_file *file = NULL;
    HOP_TRY(file_create(scope, path, &file));
    const char separator = hop_separator_for(path, '\t');
    if (separator == ',')
        fputs("guest,host\n", file->stream);
    for (hop_id node = 0; node < placed->guest->nodes; node++) {
        csv_write_field(file->stream, hop_topology_name(placed->guest, node).text);
        fputc(separator, file->stream);
        csv_write_field(file->stream, hop_topology_name(placed->host, placed->map[node]).text);
        fputc('\n', file->stream);
    }
    return file_commit(file);
}
