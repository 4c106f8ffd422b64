#include "algorithms/sorting/key_sort.h"

#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>

enum { KEYS_BETWEEN_REPORTS = 1 << 16 };

const hop_option key_sort_options[] = {HOP_BLOCK_OPTION, HOP_KEY_OPTIONS, {0}};

hop_status key_sort_plan(hop_run *run, key_sort *self, unsigned flags)
{
    self->layout = flags | HOP_KEYS_IN_BLOCKS;
    HOP_TRY(hop_keys_plan(run, self->layout, &self->space.keys));
    /* A rank's scratch block is touched only if it has keys. */
    const double columns = ldexp(1, (int)hop_columns_dimension(hop_run_topology(run)));
    const double sorters = fmin(hop_run_rank_count(run), columns);
    hop_run_expect_memory(run, sorters * (double)self->space.keys * sizeof(hop_word), 0);
    return HOP_OK;
}

hop_status key_sort_load(hop_run *run, void *sort)
{
    key_sort *const self = sort;
    HOP_TRY(hop_keys_load(run, self->layout, &self->keys));
    self->space.keys = hop_keys_per_block(self->keys);
    self->space.scratch = hop_alloc(hop_run_scope(run), self->space.keys, sizeof(int64_t));
    return self->space.scratch ? HOP_OK : HOP_NO_RESOURCE;
}

hop_status key_sort_blocks(hop_run *run, const key_sort *self)
{
    const hop_columns *const columns = hop_keys_columns(self->keys);
    const size_t count = columns ? hop_columns_local(columns) : hop_run_local_nodes(run);
    hop_word *const blocks = hop_keys_words(self->keys);
    const size_t between_reports = hop_ceil_div(KEYS_BETWEEN_REPORTS, self->space.keys);
    for (size_t i = 0; self->space.keys > 1 && i < count; i++) {
        sort_block(&self->space, blocks + i * self->space.keys);
        if (i % between_reports == 0)
            HOP_TRY(hop_progress(hop_run_scope(run), "sorting blocks", (double)i, (double)count));
    }
    return HOP_OK;
}

void key_sort_describe(const void *sort, const void *block, char *text, size_t size)
{
    const key_sort *const self = sort;
    hop_keys_describe(self->keys, block, self->space.keys, text, size);
}

hop_status key_sort_check(hop_run *run, const key_sort *self)
{
    hop_result_count(run, "block_keys", self->space.keys);
    return hop_keys_check(run, self->keys);
}

hop_status key_sort_write(hop_run *run, void *sort, const char *path)
{
    return hop_keys_write(run, ((const key_sort *)sort)->keys, path);
}

void key_sort_list_blocks(void *sort, bool answer, hop_blocks *blocks)
{
    (void)answer;
    hop_keys_list_blocks(((const key_sort *)sort)->keys, blocks);
}
