#include "algorithms/shared_table.h"

#include <string.h>

#include "engine/run.h"
#include "topology/names.h"

static hop_status read_items(hop_scope *scope, const shared_table *source, vector *items,
                             uint64_t *rows)
{
    table *in = NULL;
    HOP_TRY(source->layout ? table_open(scope, source->path, source->layout, &in)
                           : table_open_column(scope, source->path, source->column, &in));
    for (; table_next(in); ++*rows) {
        for (size_t field = 0; field < (source->item_per_field ? in->count : 1); field++) {
            if (items->count == source->most_items)
                return table_fail(in, "the file may have at most %zu entries", source->most_items);
            void *const item = vector_extend(scope, items, 1, source->item_size);
            if (!item)
                return HOP_NO_RESOURCE;
            HOP_TRY(source->read_item(source->user, in, field, item));
        }
    }
    if (scope->status == HOP_OK && *rows == 0)
        return hop_fail(scope, HOP_BAD_INPUT, "%s: the file has no entries", source->path);
    return scope->status;
}

hop_status run_share_table(hop_run *run, const shared_table *source, vector *items, size_t *rows)
{
    uint64_t counted = 0;
    *items = (vector){0};
    if (run_placement(run)->rank == 0)
        HOP_TRY(read_items(hop_run_scope(run), source, items, &counted));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &counted, 1));
    size_t bytes = items->count * source->item_size;
    HOP_TRY(run_share(run, &items->items, &bytes));
    items->count = items->capacity = bytes / source->item_size;
    *rows = counted;
    return HOP_OK;
}

static bool is_headed_node(const table *in, size_t field)
{
    const char *const heading = table_heading(in, field);
    return strcasestr(heading, "node") || strcasestr(heading, "leader");
}

hop_status read_node_beside_number(const hop_run *run, const table *in, size_t usual, hop_id *node,
                                   size_t *number_field)
{
    const bool swapped = is_headed_node(in, 1 - usual) && !is_headed_node(in, usual);
    *number_field = swapped ? usual : 1 - usual;
    return topology_read_node(hop_run_topology(run), in, 1 - *number_field, node);
}

hop_status read_integer_item(const void *user, const table *in, size_t field, void *item)
{
    (void)user;
    return table_signed(in, field, item);
}
