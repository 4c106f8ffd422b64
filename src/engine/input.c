#include "engine/input.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "comm/parallel_file.h"
#include "engine/run.h"

hop_status item_batch_add(item_batch *batch, hop_id node, const void *item)
{
    hop_scope *const scope = hop_run_scope(batch->run);
    const int owner = node == HOP_NO_NODE ? batch->spare_rank
                                          : placement_locate(run_placement(batch->run), node).rank;
    HOP_TRY(vector_append(scope, &batch->items, item, batch->item_size));
    return vector_append(scope, &batch->owners, &owner, sizeof owner);
}

hop_status item_batch_deal(item_batch *batch, void **received, size_t *count)
{
    const comm *ranks;
    HOP_TRY(run_ranks(batch->run, &ranks));
    HOP_TRY(comm_deal(ranks, batch->items.items, batch->owners.items, batch->items.count,
                      batch->item_size, received, count));
    batch->items.count = batch->owners.count = 0;
    batch->spare_rank = (batch->spare_rank + 1) % ranks->size;
    return HOP_OK;
}

void item_batch_free(item_batch *batch)
{
    vector_free(hop_run_scope(batch->run), &batch->items);
    vector_free(hop_run_scope(batch->run), &batch->owners);
}

/* How far rank 0 has come. */
typedef struct reading {
    uint64_t rows;
    uint64_t ended;
} reading;

/* Rows that add nothing also end a batch, so that the other ranks are never left for long. */
static hop_status fill_batch(const table_source *source, table *in, item_batch *batch,
                             reading *so_far)
{
    for (size_t rows = 0; rows < INPUT_BATCH && batch->items.count < INPUT_BATCH; rows++) {
        so_far->ended = !table_next(in);
        if (so_far->ended)
            return hop_run_scope(batch->run)->status;
        HOP_TRY(source->read_row(source->user, in, so_far->rows++, batch));
    }
    return HOP_OK;
}

static hop_status deal_and_keep(item_batch *batch, vector *mine)
{
    hop_scope *const scope = hop_run_scope(batch->run);
    void *received;
    size_t count;
    HOP_TRY(item_batch_deal(batch, &received, &count));
    if (count > 0) {
        void *const room = vector_extend(scope, mine, count, batch->item_size);
        if (!room)
            return HOP_NO_RESOURCE;
        memcpy(room, received, count * batch->item_size);
    }
    hop_free(scope, received);
    return HOP_OK;
}

hop_status run_read_table(hop_run *run, const table_source *source, vector *mine, uint64_t *rows)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    table *in = NULL;
    if (ranks->rank == 0)
        HOP_TRY(source->layout
                    ? table_open(ranks->scope, source->path, source->layout, &in)
                    : table_open_column(ranks->scope, source->path, source->column, &in));
    item_batch batch = {.run = run, .item_size = source->item_size};
    reading so_far = {0};
    while (!so_far.ended) {
        if (in)
            HOP_TRY(fill_batch(source, in, &batch, &so_far));
        HOP_TRY(comm_broadcast(ranks, 0, &so_far, sizeof so_far));
        HOP_TRY(deal_and_keep(&batch, mine));
    }
    item_batch_free(&batch);
    *rows = so_far.rows;
    return HOP_OK;
}

double estimate_rows(const char *path)
{
    struct stat about;
    FILE *const in = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "r") : NULL;
    if (!in)
        return 0;
    char sample[1 << 16];
    const size_t length = fread(sample, 1, sizeof sample, in);
    fclose(in);
    size_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += sample[i] == '\r' || (sample[i] == '\n' && (i == 0 || sample[i - 1] != '\r'));
    return length ? (double)lines * (double)about.st_size / (double)length : 0;
}

hop_status run_count_words(hop_run *run, const char *path, uint64_t *count)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    return comm_count_words(ranks, path, count);
}

hop_status run_read_words(hop_run *run, const char *path, uint64_t first, hop_word *words,
                          size_t count)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    return comm_read_words(ranks, path, first, words, count);
}
