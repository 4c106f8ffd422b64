/* Batcher's two sorts, as normal algorithms. */
#include <hopstep/node.h>

#include "algorithms/sorting/key_sort.h"
#include "algorithms/sorting/schedule.h"

static sort_method method_of(const hop_run *run)
{
    return *(const sort_method *)hop_run_user(run);
}

static hop_status sort_plan(hop_run *run, void *data)
{
    return key_sort_plan(run, data, 0);
}

static void describe(const void *user, const hop_word *state, char *text, size_t size)
{
    key_sort_describe(user, state, text, size);
}

static hop_status sort_setup(hop_run *run, void *data)
{
    key_sort *const self = data;
    HOP_TRY(key_sort_load(run, self));
    const bool blocks = self->space.keys > 1;
    self->program = (hop_normal){.size = sizeof(hop_normal),
                                 .user = self,
                                 .combine = blocks ? combine_blocks : combine_keys,
                                 .describe = describe,
                                 .combine_pairs = blocks ? combine_block_pairs : combine_key_pairs};
    return sort_schedule(hop_run_scope(run), method_of(run),
                         hop_columns_dimension(hop_run_topology(run)), &self->program);
}

static hop_status sort_run(hop_run *run, void *data)
{
    key_sort *const self = data;
    HOP_TRY(key_sort_blocks(run, self));
    if (hop_run_model(run).plain)
        hop_run_expect_steps(run, sort_expected_steps(method_of(run), hop_run_topology(run)));
    return hop_run_normal(run, hop_keys_columns(self->keys), &self->program);
}

static hop_status sort_check(hop_run *run, void *data)
{
    const hop_topology *const topology = hop_run_topology(run);
    hop_run_bounds(run, sort_expected_steps(method_of(run), topology), sort_lower_steps(topology));
    return key_sort_check(run, data);
}

#define ABOUT_COLUMNS                                                                           \
    "The keys lie in equal blocks on 2^D columns, and end in ascending order. A packet is one " \
    "block. A network that is not cube-like routes the packets between 2^floor(log2 T) of its " \
    "T terminals. --output writes the keys one to a line, or as words to a .bin file."

#define SORT_BY(method)                                                                     \
    .size = sizeof(hop_algorithm), .options = key_sort_options, .needs_connected = true,    \
    .data_size = sizeof(key_sort), .user = &(const sort_method){method}, .plan = sort_plan, \
    .setup = sort_setup, .run = sort_run, .check = sort_check, .write = key_sort_write,     \
    .list_blocks = key_sort_list_blocks

HOP_BUILTIN const hop_algorithm bitonic_sort_algorithm = {
    SORT_BY(SORT_BITONIC),
    .name = "bitonic-sort",
    .summary = "sort keys with Batcher's bitonic network",
    .help = "Stage j merges runs of 2^j columns by comparing across the bits j-1 down to 0. That "
            "takes D(D+1)/2 steps on the hypercube. " ABOUT_COLUMNS,
    .examples = (const char *const[]){"hypercube:4", "butterfly:3 --keys-per-node 5",
                                      "shuffle-exchange:4 --key-type real",
                                      "ring:6 --keys-per-node 2", "mot:2 --io-nodes roots", NULL},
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
