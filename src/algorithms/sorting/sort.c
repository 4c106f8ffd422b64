#include "algorithms/sorting/sort.h"

#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>

#include "algorithms/sorting/schedule.h"

enum { KEYS_BETWEEN_REPORTS = 1 << 16 };

static sort_method method_of(const hop_run *run)
{
    return *(const sort_method *)hop_run_user(run);
}

static hop_status sort_plan(hop_run *run, void *data)
{
    (void)data;
    size_t block_keys;
    HOP_TRY(hop_keys_plan(run, HOP_KEYS_IN_BLOCKS, &block_keys));
    /* A rank's scratch block is touched only if it has a column. */
    const double columns = ldexp(1, (int)hop_columns_dimension(hop_run_topology(run)));
    const double sorters = fmin(hop_run_rank_count(run), columns);
    hop_run_expect_memory(run, sorters * (double)block_keys * sizeof(hop_word), 0);
    return HOP_OK;
}

static void describe(const void *user, const hop_word *state, char *text, size_t size)
{
    const hop_keys *const keys = ((const key_sort *)user)->keys;
    hop_keys_describe(keys, state, hop_keys_per_block(keys), text, size);
}

static hop_status sort_setup(hop_run *run, void *data)
{
    key_sort *const self = data;
    hop_scope *const scope = hop_run_scope(run);
    HOP_TRY(hop_keys_load(run, HOP_KEYS_IN_BLOCKS, &self->keys));
    self->space.keys = hop_keys_per_block(self->keys);
    if (!(self->space.scratch = hop_alloc(scope, self->space.keys, sizeof(int64_t))))
        return HOP_NO_RESOURCE;
    const bool blocks = self->space.keys > 1;
    self->program = (hop_normal){.size = sizeof(hop_normal),
                                 .user = self,
                                 .combine = blocks ? combine_blocks : combine_keys,
                                 .describe = describe,
                                 .combine_pairs = blocks ? combine_block_pairs : combine_key_pairs};
    return sort_schedule(scope, method_of(run), hop_columns_dimension(hop_run_topology(run)),
                         &self->program);
}

static hop_status sort_run(hop_run *run, void *data)
{
    key_sort *const self = data;
    hop_columns *const columns = hop_keys_columns(self->keys);
    hop_word *const blocks = hop_columns_states(columns);
    const size_t count = self->space.keys > 1 ? hop_columns_local(columns) : 0;
    const size_t between_reports = hop_ceil_div(KEYS_BETWEEN_REPORTS, self->space.keys);
    for (size_t i = 0; i < count; i++) {
        sort_block(&self->space, blocks + i * self->space.keys);
        if (i % between_reports == 0)
            HOP_TRY(hop_progress(hop_run_scope(run), "sorting blocks", (double)i, (double)count));
    }
    if (hop_run_model(run).plain)
        hop_run_expect_steps(run, sort_expected_steps(method_of(run), hop_run_topology(run)));
    return hop_run_normal(run, columns, &self->program);
}

static hop_status sort_check(hop_run *run, void *data)
{
    const key_sort *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    hop_result_count(run, "block_keys", self->space.keys);
    hop_run_bounds(run, sort_expected_steps(method_of(run), topology), sort_lower_steps(topology));
    return hop_keys_check(run, self->keys);
}

static hop_status sort_write(hop_run *run, void *data, const char *path)
{
    return hop_keys_write(run, ((const key_sort *)data)->keys, path);
}

static const hop_option sort_options[] = {HOP_BLOCK_OPTION, HOP_KEY_OPTIONS, {0}};

#define ABOUT_COLUMNS                                                                           \
    "The keys lie in equal blocks on 2^D columns, and end in ascending order. A packet is one " \
    "block. A network that is not cube-like routes the packets between 2^floor(log2 T) of its " \
    "T terminals. --output writes the keys one to a line, or as words to a .bin file."

#define SORT_BY(method)                                                                     \
    .size = sizeof(hop_algorithm), .options = sort_options, .needs_connected = true,        \
    .data_size = sizeof(key_sort), .user = &(const sort_method){method}, .plan = sort_plan, \
    .setup = sort_setup, .run = sort_run, .check = sort_check, .write = sort_write

HOP_BUILTIN const hop_algorithm bitonic_sort_algorithm = {
    SORT_BY(SORT_BITONIC),
    .name = "bitonic-sort",
    .summary = "sort keys with Batcher's bitonic network",
    .help = "Stage j merges runs of 2^j columns by comparing across the bits j-1 down to 0. That "
            "takes D(D+1)/2 steps on the hypercube. " ABOUT_COLUMNS,
    .examples = (const char *const[]){"hypercube:4", "butterfly:3 --keys-per-node 5",
                                      "shuffle-exchange:4 --key-type real",
                                      "ring:6 --keys-per-node 2", NULL},
};

HOP_BUILTIN const hop_algorithm butterfly_sort_algorithm = {
    SORT_BY(SORT_BUTTERFLY),
    .name = "butterfly-sort",
    .summary = "sort keys by merges that go up and down the butterfly",
    .help = "Stage j reverses the lower half of each run of 2^j columns across the bits 0 up to "
            "j-2, and compares across j-1 down to 0. That takes D^2 steps on the hypercube, D^2+D "
            "on butterfly and de Bruijn, and 2D^2-D on shuffle-exchange and CCC. " ABOUT_COLUMNS,
    .examples =
        (const char *const[]){"butterfly:3", "debruijn:4 --keys-per-node 70", "ccc:3", NULL},
};
