/* Cannon's algorithm, on q x q terminals that each hold a block of A, of B and of the product.
 * Row r of A's blocks first moves r places left, and column c of B's c places up. Then q times
 * every cell multiplies the two that it has, and in between they move one place on. On a square
 * torus that is one link; elsewhere they take the routes. */
#include <math.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>

#include "algorithms/matmul/method.h"

enum { BLOCK_OF_A, BLOCK_OF_B };
enum { MOST_BLOCK_BITS = 26, ROWS_A_REPORT = 8 };

/* A state is the blocks of A, of B and of the product, each row by row. */
typedef struct cannon {
    const hop_topology *topology;
    hop_id side, stride;           /* cell (r,c) is terminal r * stride + c */
    uint64_t rows, terms, columns; /* of a block */
    bool skews;                    /* in this phase */
    double *states;
} cannon;

typedef struct cell {
    hop_id row, column;
} cell;

static size_t block_words(const cannon *self, unsigned block)
{
    return self->terms * (block == BLOCK_OF_A ? self->rows : self->columns);
}

static size_t state_words(const cannon *self)
{
    return block_words(self, BLOCK_OF_A) + block_words(self, BLOCK_OF_B) +
           self->rows * self->columns;
}

static double *b_in(const cannon *self, void *state)
{
    return (double *)state + block_words(self, BLOCK_OF_A);
}

static double *sums_in(const cannon *self, void *state)
{
    return b_in(self, state) + block_words(self, BLOCK_OF_B);
}

/* False for a node that only forwards. */
static bool find_cell(const cannon *self, hop_id node, cell *at)
{
    const hop_id number = hop_topology_terminal_index(self->topology, node);
    *at = (cell){number / self->stride, number % self->stride};
    return number != HOP_NO_NODE && at->row < self->side && at->column < self->side;
}

static void send_block(hop_node *node, const double *entries, uint16_t block, cell to)
{
    const cannon *const self = hop_node_user(node);
    const hop_id receiver =
        hop_topology_terminal(self->topology, to.row * self->stride + to.column);
    if (receiver != hop_node_id(node))
        hop_send_to(node, receiver,
                    &(hop_message){.words = (const hop_word *)entries,
                                   .count = (uint32_t)block_words(self, block),
                                   .type = block});
}

static void start(hop_node *node, void *state)
{
    const cannon *const self = hop_node_user(node);
    const hop_id q = self->side;
    cell at;
    if (!find_cell(self, hop_node_id(node), &at))
        return;
    const hop_id left = self->skews ? at.row : 1, up = self->skews ? at.column : 1;
    send_block(node, state, BLOCK_OF_A, (cell){at.row, (at.column + q - left) % q});
    send_block(node, b_in(self, state), BLOCK_OF_B, (cell){(at.row + q - up) % q, at.column});
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    memcpy(packet->type == BLOCK_OF_A ? state : b_in(hop_node_user(node), state), packet->words,
           packet->count * sizeof(hop_word));
}

static void multiply_row(const cannon *self, double *state, uint64_t row)
{
    const double *b = b_in(self, state);
    double *const sums = sums_in(self, state) + row * self->columns;
    for (uint64_t term = 0; term < self->terms; term++, b += self->columns) {
        const double factor = state[row * self->terms + term];
        for (uint64_t column = 0; column < self->columns; column++)
            sums[column] += factor * b[column];
    }
}

/* A large block takes minutes, so a signal can stop it between rows. */
static hop_status multiply_blocks(hop_run *run, const cannon *self, hop_id round)
{
    const size_t nodes = hop_run_local_nodes(run);
    const double rows_a_round = (double)nodes * (double)self->rows;
    for (size_t index = 0; index < nodes; index++) {
        if (!find_cell(self, hop_run_local_node(run, index), &(cell){0}))
            continue;
        for (uint64_t row = 0; row < self->rows; row++) {
            multiply_row(self, self->states + index * state_words(self), row);
            if (row % ROWS_A_REPORT == ROWS_A_REPORT - 1)
                HOP_TRY(
                    hop_progress(hop_run_scope(run), "multiplying",
                                 (double)round + (double)(index * self->rows + row) / rows_a_round,
                                 (double)self->side));
        }
    }
    return HOP_OK;
}

static uint32_t most_words(const cannon *self)
{
    return (uint32_t)hop_max(block_words(self, BLOCK_OF_A), block_words(self, BLOCK_OF_B));
}

static hop_status execute(hop_run *run, product *job)
{
    cannon *const self = job->work;
    const hop_program program = {.size = sizeof program,
                                 .user = self,
                                 .states = self->states,
                                 .state_size = state_words(self) * sizeof(double),
                                 .max_words = most_words(self),
                                 .routed = true,
                                 .start = start,
                                 .receive = receive,
                                 .type_names = (const char *const[]){"A", "B", NULL}};
    for (hop_id round = 0; round < self->side; round++) {
        self->skews = round == 0;
        HOP_TRY(hop_run_program(run, &program));
        HOP_TRY(multiply_blocks(run, self, round));
        hop_run_progress(run, (double)round + 1, (double)self->side);
    }
    return HOP_OK;
}

/* On a mesh or torus of two sides, the largest square in its corner. */
static hop_status choose_side(hop_run *run, product *job, uint64_t *side)
{
    cannon *const self = job->work;
    const hop_facts facts = hop_topology_facts(self->topology = hop_run_topology(run));
    self->side = self->stride = (hop_id)sqrtl((long double)facts.terminals);
    if (facts.side_count == 2 && facts.sides[0] * facts.sides[1] == facts.terminals) {
        self->side = hop_min(facts.sides[0], facts.sides[1]);
        self->stride = facts.sides[1];
    }
    *side = self->side;
    return HOP_OK;
}

static hop_status plan(hop_run *run, product *job)
{
    cannon *const self = job->work;
    self->rows = hop_ceil_div(job->a.rows, self->side);
    self->terms = hop_ceil_div(job->a.columns, self->side);
    self->columns = hop_ceil_div(job->b.columns, self->side);
    if ((double)self->terms * (double)hop_max(self->rows, self->columns) > 1 << MOST_BLOCK_BITS)
        return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                        "a block would have over 2^%d entries; use a larger network",
                        MOST_BLOCK_BITS);
    const double cells = (double)self->side * (double)self->side;
    hop_run_expect_memory(
        run,
        (double)hop_topology_nodes(self->topology) * (double)state_words(self) * sizeof(double), 0);
    hop_run_expect_packets(run, 2 * cells, most_words(self), true);
    return HOP_OK;
}

static void fill_block(double *block, const matrix *from, cell at, uint64_t rows, uint64_t columns)
{
    for (uint64_t i = 0; i < rows * columns; i++)
        block[i] =
            matrix_entry(from, at.row * rows + i / columns, at.column * columns + i % columns);
}

static hop_status setup(hop_run *run, product *job)
{
    cannon *const self = job->work;
    self->states =
        hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), state_words(self) * sizeof(double));
    if (!self->states)
        return HOP_NO_RESOURCE;
    for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
        double *const state = self->states + index * state_words(self);
        cell at;
        if (!find_cell(self, hop_run_local_node(run, index), &at))
            continue;
        fill_block(state, &job->a, at, self->rows, self->terms);
        fill_block(b_in(self, state), &job->b, at, self->terms, self->columns);
    }
    return HOP_OK;
}

static void report(hop_run *run, product *job, size_t index)
{
    const cannon *const self = job->work;
    const double *const sums = sums_in(self, self->states + index * state_words(self));
    cell at;
    if (find_cell(self, hop_run_local_node(run, index), &at))
        for (uint64_t i = 0; i < self->rows * self->columns; i++)
            product_report(run, job, at.row * self->rows + i / self->columns,
                           at.column * self->columns + i % self->columns, sums[i]);
}

static void list_blocks(product *job, hop_id node, size_t index, bool answer, hop_blocks *blocks)
{
    const cannon *const self = job->work;
    double *const state = self->states + index * state_words(self);
    if (!find_cell(self, node, &(cell){0}))
        return;
    if (answer) {
        hop_blocks_add(blocks, node, sums_in(self, state), self->rows * self->columns);
    } else {
        hop_blocks_add(blocks, node, state, block_words(self, BLOCK_OF_A));
        hop_blocks_add(blocks, node, b_in(self, state), block_words(self, BLOCK_OF_B));
    }
}

const product_method cannon_method = {.name = "cannon",
                                      .work_size = sizeof(cannon),
                                      .choose_side = choose_side,
                                      .plan = plan,
                                      .setup = setup,
                                      .run = execute,
                                      .report = report,
                                      .list_blocks = list_blocks};
