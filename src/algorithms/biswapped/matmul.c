/* The product of two matrices of up to M x M. Entry (r,c) of both factors and of the product is on
 * node (0,r,c). */
#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/output.h>

#include "algorithms/biswapped/phases.h"
#include "algorithms/matrix.h"

typedef struct product_node {
    hop_word for_phases;
    hop_word terms; /* received so far */
    double b, sum;
    double line[]; /* in part 0 the group's row of A, in part 1 its column of B */
} product_node;

typedef struct matmul {
    biswapped net;
    matrix a, b;
    char separator; /* of the output */
} matmul;

static hop_status matmul_plan(hop_run *run, void *data)
{
    matmul *const self = data;
    HOP_TRY(biswapped_plan(run, "matmul", false, &self->net));
    const hop_id size = self->net.size;
    biswapped_plan_memory(&self->net, sizeof(product_node) + size * sizeof(double), size, 1);
    self->a = (matrix){size, size, NULL, hop_run_stream(run, "left-factor")};
    self->b = (matrix){size, size, NULL, hop_run_stream(run, "right-factor")};
    if (hop_option_given(hop_run_options(run), "input"))
        HOP_TRY(matrix_read_factors(run, &self->a, &self->b));
    return biswapped_require_size(&self->net, "the longest side of a matrix",
                                  hop_max(self->a.rows, hop_max(self->b.rows, self->b.columns)));
}

static void place_entries(const void *user, site at, void *state)
{
    const matmul *const self = user;
    product_node *const me = state;
    if (at.part == 0) {
        me->line[at.processor] = matrix_entry(&self->a, at.group, at.processor);
        me->b = matrix_entry(&self->b, at.group, at.processor);
    }
}

static hop_status matmul_setup(hop_run *run, void *data)
{
    (void)run;
    matmul *const self = data;
    HOP_TRY(biswapped_setup(&self->net));
    biswapped_compute(&self->net, self, place_entries);
    return biswapped_plan_all_trees(&self->net);
}

static bool in_first_part(const void *user, site at, const void *state)
{
    (void)user, (void)state;
    return at.part == 0;
}

static void enter_b(const void *user, site at, void *state)
{
    (void)user;
    product_node *const me = state;
    if (at.part == 1)
        me->line[at.processor] = me->b;
}

/* In mct along the rows and then the columns, which keeps every leaf's link busy throughout. */
static hop_status allgather(const biswapped *net)
{
    phase step = {.from = offsetof(product_node, line), .words = 1, .slots = 1};
    if (net->side) {
        step.reach = OWN_ROW;
        HOP_TRY(biswapped_spread(net, &step));
        step.reach = OWN_COLUMN;
        step.slots = net->side;
    }
    return biswapped_spread(net, &step);
}

static void send_term(hop_node *node, void *state, uint64_t term)
{
    const biswapped *const net = hop_node_user(node);
    const hop_word entry = hop_word_of_real(((const product_node *)state)->line[term]);
    hop_send(node, SWAP_PORT, &(hop_message){.words = &entry, .count = 1});
    if (term + 1 < net->size)
        hop_set_timer(node, 1, term + 1);
}

static void start_column(hop_node *node, void *state)
{
    if (biswapped_site(hop_node_user(node), hop_node_id(node)).part == 1)
        send_term(node, state, 0);
}

static void add_term(hop_node *node, void *state, const hop_packet *packet)
{
    (void)node;
    product_node *const me = state;
    me->sum += me->line[me->terms++] * hop_real_of_word(packet->words[0]);
}

static hop_status matmul_run(hop_run *run, void *data)
{
    static const char *const types[] = {"column", NULL};
    const biswapped *const net = &((const matmul *)data)->net;
    const size_t b = offsetof(product_node, b);
    HOP_TRY(biswapped_swap(net, &(phase){.from = b, .to = b, .words = 1, .sends = in_first_part}));
    biswapped_compute(net, NULL, enter_b);
    HOP_TRY(allgather(net));
    const hop_program columns = {.size = sizeof columns,
                                 .user = net,
                                 .states = net->states,
                                 .state_size = net->state_size,
                                 .max_words = 1,
                                 .start = start_column,
                                 .receive = add_term,
                                 .timer = send_term,
                                 .type_names = types};
    return hop_run_program(run, &columns);
}

static bool holds_product(const matmul *self, site at)
{
    return at.part == 0 && at.group < self->a.rows && at.processor < self->b.columns;
}

static double sum_of(const matmul *self, size_t index)
{
    return ((const product_node *)biswapped_state(&self->net, index))->sum;
}

/* The terms are added in the same order, so the sums must be equal. */
static void check_entry(hop_run *run, const matmul *self, site at, double got)
{
    double due = 0;
    for (uint64_t term = 0; term < self->a.columns; term++)
        due += matrix_entry(&self->a, at.group, term) * matrix_entry(&self->b, term, at.processor);
    if (got != due || !isfinite(due))
        hop_run_reject(run, "the product's row %" PRIu64 ", column %" PRIu64 " %s", at.group + 1,
                       at.processor + 1,
                       isfinite(due) ? "differs from the sequential one" : "overflows a double");
}

static hop_status matmul_check(hop_run *run, void *data)
{
    const matmul *const self = data;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        const site at = biswapped_local_site(&self->net, index);
        if (!holds_product(self, at))
            continue;
        check_entry(run, self, at, sum_of(self, index));
        hop_run_digest(run, at.group * self->b.columns + at.processor,
                       hop_word_of_real(sum_of(self, index)));
    }
    hop_result_count(run, "rows", self->a.rows);
    hop_result_count(run, "columns", self->b.columns);
    hop_result_count(run, "terms", self->a.columns);
    hop_run_bounds(run, self->net.side ? 2 * self->net.size : HOP_UNKNOWN, HOP_UNKNOWN);
    return HOP_OK;
}

static void print_entry(const void *user, size_t index, FILE *out)
{
    const matmul *const self = user;
    const site at = biswapped_local_site(&self->net, index);
    if (!holds_product(self, at))
        return;
    hop_print_real(out, sum_of(self, index));
    putc(at.processor + 1 < self->b.columns ? self->separator : '\n', out);
}

static hop_status matmul_write(hop_run *run, void *data, const char *path)
{
    matmul *const self = data;
    self->separator = hop_separator_for(path, ' ');
    return hop_run_write_text(
        run, path,
        &(hop_indexed_text){.count = hop_run_local_nodes(run), .user = self, .print = print_entry});
}

HOP_BUILTIN const hop_algorithm matmul_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "matmul",
    .summary = "on a biswapped network, multiply two matrices",
    .help = "Each group of part 0 gathers a row of A and each of part 1 a column of B, which "
            "then crosses the swap links. A packet is one entry, a double. On bsn-mot:N, with "
            "M = N^2, it takes M-1 intra and M+1 inter steps. Smaller matrices, and vectors, are "
            "padded with zeros. --output writes the product a row to a line, with commas in a "
            ".csv file.",
    .examples = (const char *const[]){"bsn-mot:2", "bsn:ring:5", NULL},
    .options = (const hop_option[]){{.name = "input",
                                     .kind = HOP_INPUT_FILE,
                                     .value = "FILE",
                                     .help = "given twice: A and B, a row to a line; random "
                                             "whole numbers unless given",
                                     .repeats = true},
                                    {0}},
    .needs_connected = true,
    .data_size = sizeof(matmul),
    .plan = matmul_plan,
    .setup = matmul_setup,
    .run = matmul_run,
    .check = matmul_check,
    .write = matmul_write,
};
