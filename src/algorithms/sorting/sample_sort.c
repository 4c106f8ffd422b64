/* Sorts a user's keys with the sample sorter. */
#include "algorithms/sorting/key_sort.h"
#include "algorithms/sorting/sample_sorter.h"

typedef struct sample_sort {
    key_sort sort; /* first, for the functions of key_sort.h */
    sample_sorter *sorter;
} sample_sort;

static hop_status plan(hop_run *run, void *data)
{
    key_sort *const self = data;
    HOP_TRY(key_sort_plan(run, self, 0));
    sample_sorter_expect_memory(run, self->space.keys,
                                hop_option_count(hop_run_options(run), "samples"), false);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    sample_sort *const self = data;
    HOP_TRY(key_sort_load(run, &self->sort));
    HOP_TRY(sample_sorter_create(run, hop_keys_columns(self->sort.keys), self->sort.space.keys,
                                 hop_option_count(hop_run_options(run), "samples"), &self->sorter));
    sample_sorter_trace_as(self->sorter, self->sort.keys);
    return HOP_OK;
}

static hop_status sort(hop_run *run, void *data)
{
    const sample_sort *const self = data;
    HOP_TRY(key_sort_blocks(run, &self->sort));
    return sample_sorter_run(self->sorter, self->sort.space.keys, false);
}

static hop_status check(hop_run *run, void *data)
{
    HOP_TRY(sample_sorter_report(((sample_sort *)data)->sorter));
    return key_sort_check(run, data);
}

static const hop_option options[] = {
    HOP_BLOCK_OPTION,
    HOP_KEY_OPTIONS,
    {"samples", HOP_COUNT, "S", .help = "samples from each block; by default D, and at most all",
     .least = 1},
    {0},
};

HOP_BUILTIN const hop_algorithm sample_sort_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "sample-sort",
    .summary = "sort keys by random splitters and Valiant's routing",
    .help = "The keys lie in equal blocks on 2^D columns, as for bitonic-sort. That sorts samples "
            "of them, and all columns learn each column's last sample as a splitter. Every key "
            "then goes to the column of its bucket by Valiant's router, in a packet of its own, "
            "and on to its place in equal blocks. Large blocks move fewer words than in "
            "bitonic-sort.",
    .examples = (const char *const[]){"hypercube:3 --keys-per-node 20",
                                      "butterfly:2 --keys-per-node 5 --key-type real",
                                      "ring:6 --keys-per-node 9 --samples 4", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(sample_sort),
    .plan = plan,
    .setup = setup,
    .run = sort,
    .check = check,
    .write = key_sort_write,
    .list_blocks = key_sort_list_blocks,
};
