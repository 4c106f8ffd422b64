/* The product of an l x m and an m x n matrix, in O(log m) steps on l n m / log m processors. A
 * team shares each entry: every member adds a few of its terms, and a tree adds their sums. The
 * cells are A, B, and a matrix of sums for each member, of which the first becomes the product. */
#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "algorithms/matrix.h"
#include "algorithms/pram/programs.h"

typedef struct matmul {
    matrix a, b;
    uint64_t entries, team, terms; /* of the product; processors for each; terms for each of them */
    uint64_t b_cells, sum_cells;   /* where those begin */
} matmul;

enum { FACTOR, SUM, REGISTERS };

static hop_word entry_at(const matrix *from, uint64_t index)
{
    return hop_word_of_real(matrix_entry(from, index / from->columns, index % from->columns));
}

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    matmul *const self = data;
    const uint64_t side = pram_size(run, 16);
    self->a =
        (matrix){.rows = side, .columns = side, .stream = hop_run_stream(run, "pram-input-a")};
    self->b =
        (matrix){.rows = side, .columns = side, .stream = hop_run_stream(run, "pram-input-b")};
    if (hop_option_given(hop_run_options(run), "input"))
        HOP_TRY(matrix_read_factors(run, &self->a, &self->b));
    self->entries = pram_product(self->a.rows, self->b.columns);
    self->terms = hop_max(1, hop_ceil_log2(self->a.columns));
    self->team = hop_ceil_div(self->a.columns, self->terms);
    self->b_cells = self->a.rows * self->a.columns;
    self->sum_cells = self->b_cells + self->b.rows * self->b.columns;
    shape->processors = pram_product(self->entries, self->team);
    shape->cells = self->sum_cells + shape->processors;
    shape->steps = 2 * self->terms + hop_ceil_log2(self->team);
    shape->registers = REGISTERS;
    return HOP_OK;
}

static hop_word initial(const void *data, uint64_t cell)
{
    const matmul *const self = data;
    if (cell < self->b_cells)
        return entry_at(&self->a, cell);
    return cell < self->sum_cells ? entry_at(&self->b, cell - self->b_cells) : 0;
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    const matmul *const self = data;
    const uint64_t member = processor->id / self->entries, entry = processor->id % self->entries;
    if (processor->step >= 2 * self->terms) {
        const uint64_t distance = hop_power_of_2((unsigned)(processor->step - 2 * self->terms));
        const bool adds = member % (2 * distance) == 0 && member + distance < self->team;
        return adds ? self->sum_cells + processor->id + distance * self->entries : HOP_PRAM_IDLE;
    }
    const uint64_t k = member * self->terms + processor->step / 2;
    if (k >= self->a.columns)
        return HOP_PRAM_IDLE;
    return processor->step % 2 == 0 ? entry / self->b.columns * self->a.columns + k
                                    : self->b_cells + k * self->b.columns + entry % self->b.columns;
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    const matmul *const self = data;
    hop_word *const own = processor->registers;
    const uint64_t done = processor->step + 1, multiplied = 2 * self->terms;
    if (done > multiplied)
        own[SUM] = hop_word_of_real(hop_real_of_word(own[SUM]) + hop_real_of_word(value));
    else if (processor->step % 2 == 0)
        own[FACTOR] = value;
    else
        own[SUM] = hop_word_of_real(hop_real_of_word(own[SUM]) +
                                    hop_real_of_word(own[FACTOR]) * hop_real_of_word(value));

    /* A member writes its sum once, just before the tree needs it. */
    const uint64_t member = processor->id / self->entries;
    const unsigned levels = member ? hop_lowest_bit(member) : hop_ceil_log2(self->team);
    return done == multiplied + levels ? (hop_store){self->sum_cells + processor->id, own[SUM]}
                                       : NO_STORE;
}

/* The product lies in few ranks' cells, so it is shared out anew. */
static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    const matmul *const self = data;
    const hop_share own = hop_share_of(run, self->entries);
    hop_word *const found = hop_alloc(hop_run_scope(run), own.count, sizeof *found);
    if (!found)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < own.count; i++)
        found[i] = self->sum_cells + own.first + i;
    HOP_TRY(hop_share_fetch(run, cells, found, own.count));
    for (size_t i = 0; i < own.count; i++)
        matrix_check_product(run, &self->a, &self->b, own.first + i, hop_real_of_word(found[i]),
                             false);
    hop_free(hop_run_scope(run), found);
    hop_result_count(run, "rows", self->a.rows);
    hop_result_count(run, "columns", self->b.columns);
    return HOP_OK;
}

static void print(const void *data, uint64_t cell, hop_word value, char separator, FILE *out)
{
    const matmul *const self = data;
    const uint64_t entry = cell - self->sum_cells;
    if (entry < self->entries) {
        hop_print_real(out, hop_real_of_word(value));
        fputc((entry + 1) % self->b.columns ? separator : '\n', out);
    }
}

HOP_BUILTIN const hop_pram_program matmul_program = {
    .size = sizeof(hop_pram_program),
    .name = "matmul",
    .summary = "a matrix product, in O(log n) steps on n^3 / log n processors (crew)",
    .options = (const char *const[]){"size", "input", NULL},
    .data_size = sizeof(matmul),
    .model = HOP_CREW,
    .plan = plan,
    .initial = initial,
    .read = read_cell,
    .compute = compute,
    .check_share = check,
    .print_cell = print,
};
