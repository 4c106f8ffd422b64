/* The algorithm `matmul`: the factors, the check and the output, whatever the method. */
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "algorithms/matmul/method.h"

enum { STRIP_COLUMNS = 64 };

typedef struct matmul {
    product job;
    const hop_run *run;
    const product_method *method;
    char separator; /* of the output */
} matmul;

static const product_method *choose_method(const hop_run *run)
{
    const hop_topology *const topology = hop_run_topology(run);
    const bool gathers = hop_option_given(hop_run_options(run), "method")
                             ? hop_option_choice(hop_run_options(run), "method") == 0
                             : hop_topology_is(topology, "bsn") ||
                                   hop_topology_is(topology, "mmt") ||
                                   hop_topology_is(topology, "omult");
    return gathers ? &gather_method : &cannon_method;
}

static hop_status plan(hop_run *run, void *data)
{
    matmul *const self = data;
    product *const job = &self->job;
    const hop_options *const options = hop_run_options(run);
    self->run = run;
    self->method = choose_method(run);
    job->expected_steps = HOP_UNKNOWN;
    if (!(job->work = hop_alloc(hop_run_scope(run), 1, self->method->work_size)))
        return HOP_NO_RESOURCE;
    uint64_t side = 0;
    HOP_TRY(self->method->choose_side(run, job, &side));
    side = hop_option_given(options, "size") ? hop_option_count(options, "size") : side;
    job->a = (matrix){.rows = side, .columns = side, .stream = hop_run_stream(run, "left-factor")};
    job->b = (matrix){.rows = side, .columns = side, .stream = hop_run_stream(run, "right-factor")};
    if (hop_option_given(options, "input")) {
        HOP_TRY(hop_run_refuse_option(run, "size", "with --input"));
        HOP_TRY(matrix_read_factors(run, &job->a, &job->b));
    }
    hop_run_expect_memory(run, (double)job->a.rows * (double)job->b.columns * sizeof(product_entry),
                          job->b.entries ? 0 : (double)side * (1 + STRIP_COLUMNS) * sizeof(double));
    return self->method->plan(run, job);
}

static hop_status setup(hop_run *run, void *data)
{
    matmul *const self = data;
    return self->method->setup(run, &self->job);
}

static hop_status execute(hop_run *run, void *data)
{
    matmul *const self = data;
    return self->method->run(run, &self->job);
}

static void list_blocks(void *data, bool answer, hop_blocks *blocks)
{
    matmul *const self = data;
    for (size_t index = 0; index < hop_run_local_nodes(self->run); index++)
        self->method->list_blocks(&self->job, hop_run_local_node(self->run, index), index, answer,
                                  blocks);
}

void product_report(hop_run *run, product *self, uint64_t row, uint64_t column, double value)
{
    if (row < self->a.rows && column < self->b.columns)
        hop_vector_append(hop_run_scope(run), &self->entries,
                          &(product_entry){row * self->b.columns + column, value},
                          sizeof(product_entry));
}

/* Drawing an entry costs twenty products. So random factors are checked a strip of B's columns at a
 * time, for which the strip and each row of A are drawn once. */
static hop_status check_entries(hop_run *run, const matmul *self)
{
    hop_scope *const scope = hop_run_scope(run);
    const product_entry *const entries = self->job.entries.items;
    const size_t count = self->job.entries.count;
    matrix a = self->job.a, b = self->job.b;
    const uint64_t width = b.entries ? b.columns : STRIP_COLUMNS;
    if (!b.entries) {
        a.drawn.rows = 1;
        a.drawn.columns = b.drawn.rows = b.rows;
        b.drawn.columns = width;
        if (!(a.drawn.entries = hop_alloc(scope, b.rows, (1 + width) * sizeof(double))))
            return HOP_NO_RESOURCE;
        b.drawn.entries = a.drawn.entries + b.rows;
    }
    for (uint64_t left = 0, done = 0; done < count; left += width) {
        uint64_t last_row = UINT64_MAX;
        for (const product_entry *one = entries; one < entries + count; one++) {
            if (one->index % b.columns - left >= width)
                continue;
            if (last_row == UINT64_MAX)
                matrix_draw_part(&b, 0, left);
            if (last_row != one->index / b.columns)
                matrix_draw_part(&a, last_row = one->index / b.columns, 0);
            matrix_check_product(run, &a, &b, one->index, one->value, self->method->adds_in_order);
            hop_run_digest(run, one->index, hop_word_of_real(one->value));
            HOP_TRY(hop_progress(scope, "checking", (double)done++, (double)count));
        }
    }
    return HOP_OK;
}

static hop_status check(hop_run *run, void *data)
{
    matmul *const self = data;
    product *const job = &self->job;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++)
        self->method->report(run, job, index);
    uint64_t count = job->entries.count;
    if (count > 0)
        qsort(job->entries.items, count, sizeof(product_entry), hop_compare_words);
    HOP_TRY(check_entries(run, self));
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &count, 1));
    if (count != job->a.rows * job->b.columns)
        hop_run_reject(run, "the nodes do not hold each entry of the product once");
    hop_result_text(run, "method", self->method->name);
    hop_result_count(run, "rows", job->a.rows);
    hop_result_count(run, "columns", job->b.columns);
    hop_result_count(run, "terms", job->a.columns);
    hop_run_bounds(run, job->expected_steps, HOP_UNKNOWN);
    return HOP_OK;
}

static const product_entry *entry_at(const matmul *self, size_t item)
{
    return (const product_entry *)self->job.entries.items + item;
}

static uint64_t index_of(const void *user, size_t item)
{
    return entry_at(user, item)->index;
}

static void print_entry(const void *user, size_t item, FILE *out)
{
    const matmul *const self = user;
    hop_print_real(out, entry_at(self, item)->value);
    putc((index_of(self, item) + 1) % self->job.b.columns ? self->separator : '\n', out);
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    matmul *const self = data;
    self->separator = hop_separator_for(path, ' ');
    const hop_indexed_text text = {
        .count = self->job.entries.count, .user = self, .index = index_of, .print = print_entry};
    return hop_run_write_text(run, path, &text);
}

static const hop_option options[] = {
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .help = "given twice: A and B, a row to a line; random whole numbers unless given",
     .repeats = true},
    {.name = "size",
     .kind = HOP_COUNT,
     .value = "N",
     .least = 1,
     .most = UINT32_MAX,
     .help = "the side of random matrices; by default, one entry for each node that computes"},
    {.name = "method",
     .kind = HOP_CHOICE,
     .value = "gather|cannon",
     .help = "by default gather on bsn-mot, bsn, mmt and omult, and otherwise cannon"},
    {0},
};

HOP_BUILTIN const hop_algorithm matmul_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "matmul",
    .summary = "multiply two matrices",
    .help = "gather brings each node its row of A and its column of B. A packet is one entry, a "
            "double. On bsn-mot:N, with M = N^2, it takes M-1 intra and M+1 inter steps.\n\n"
            "cannon runs on any network, and takes any size. Each of q x q terminals holds a block "
            "of each matrix, and a packet is one block. They are skewed, and then shifted q-1 "
            "times: on torus:QxQ, by one link.\n\n"
            "Smaller matrices, and vectors, are padded with zeros. --output writes the product a "
            "row to a line, with commas in a .csv file.",
    .examples = (const char *const[]){"bsn-mot:2", "bsn:ring:5", "mmt:2", "omult:4",
                                      "torus:3x3 --size 7", "fattree:4 --method cannon", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(matmul),
    .plan = plan,
    .setup = setup,
    .run = execute,
    .check = check,
    .write = write_output,
    .list_blocks = list_blocks,
};
