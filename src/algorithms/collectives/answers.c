/* Checks and writes a collective's answers. The check draws the inputs anew, and combines them
 * with neither the network nor the methods' own arithmetic. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>

#include "algorithms/collectives/values.h"

enum { LEAST_BLOCK = 1024 }; /* of terminals, in a scan */

/* Terminals go by their indices here. */
typedef struct checker {
    const collective *self;
    hop_word *expected; /* what all terminals must get, if that is the same; or else one value */
    hop_word *drawn;
    bool has_rejected;

    /* In a scan `expected` includes the terminals below `folded`. A rank skips the blocks in which
     * it has none by their totals. */
    hop_id folded, block;
    hop_word *totals;
} checker;

static bool has_answer(const collective *self, hop_id node)
{
    return held_by_root(self->kind->outputs) ? node == self->root : is_member(self, node);
}

static void fold(const collective *self, hop_word *into, const hop_word *words, size_t values)
{
    for (size_t i = 0; i < values * self->words; i++) {
        if (self->op == HOP_SUM)
            into[i] += words[i];
        else if ((words[i] < into[i]) == (self->op == HOP_MIN))
            into[i] = words[i];
    }
}

static void fold_in(const checker *check, hop_word *into, hop_id terminal)
{
    const size_t count = values_held(check->self, check->self->kind->inputs);
    values_draw(check->self, terminal, 0, count, check->drawn);
    fold(check->self, into, check->drawn, count);
}

/* Collective. */
static hop_status fold_all(const checker *check)
{
    const collective *const self = check->self;
    for (size_t index = 0, count = hop_run_local_nodes(self->run); index < count; index++) {
        const hop_id node = hop_run_local_node(self->run, index);
        if (is_member(self, node))
            fold_in(check, check->expected, terminal_index(self, node));
    }
    return hop_run_reduce(self->run, self->op, check->expected,
                          values_held(self, self->kind->inputs) * self->words);
}

/* Collective. Each rank folds one of the blocks that are not the last. */
static hop_status fold_blocks(checker *check)
{
    const collective *const self = check->self;
    const hop_id terminals = self->facts.terminals, own = hop_run_rank(self->run);
    check->block = hop_max(LEAST_BLOCK, hop_ceil_div(terminals, hop_run_rank_count(self->run)));
    const size_t blocks = (terminals - 1) / check->block;
    if (!(check->totals = hop_alloc(self->scope, blocks, self->words * sizeof(hop_word))))
        return HOP_NO_RESOURCE;
    values_identity(self, blocks, check->totals);
    for (hop_id i = 0; own < blocks && i < check->block; i++)
        fold_in(check, check->totals + own * self->words, own * check->block + i);
    return hop_run_reduce(self->run, self->op, check->totals, blocks * self->words);
}

static void fold_up_to(checker *check, hop_id terminal)
{
    const collective *const self = check->self;
    const hop_id blocks = terminal / check->block;
    if (check->folded < blocks * check->block) {
        values_identity(self, 1, check->expected);
        for (hop_id i = 0; i < blocks; i++)
            fold(self, check->expected, check->totals + i * self->words, 1);
        check->folded = blocks * check->block;
    }
    while (check->folded <= terminal)
        fold_in(check, check->expected, check->folded++);
}

/* Whether values only move, and several terminals get the same. */
static bool spreads(const collective_kind *kind)
{
    return kind->combines == COMBINES_NONE && !holds_all(kind->inputs) &&
           !held_by_root(kind->outputs);
}

static hop_id source_of(const collective *self, hop_id slot)
{
    return holds_all(self->kind->outputs) ? slot : self->root_index;
}

/* One value of an answer. Terminals are asked for in ascending order. */
static const hop_word *expected_value(checker *check, hop_id terminal, hop_id slot)
{
    const collective *const self = check->self;
    const hop_id own = holds_all(self->kind->inputs) ? terminal : 0;
    if (self->kind->combines == COMBINES_ALL)
        return check->expected + own * self->words;
    if (spreads(self->kind))
        return check->expected + slot * self->words;
    if (self->kind->combines == COMBINES_PREFIX)
        fold_up_to(check, terminal);
    else
        values_draw(self, source_of(self, slot), own, 1, check->expected);
    return check->expected;
}

static void check_node(checker *check, hop_id node, const hop_word *answer)
{
    const collective *const self = check->self;
    const hop_id terminal = terminal_index(self, node);
    const size_t values = values_held(self, self->kind->outputs), length = values * self->words;
    for (size_t slot = 0, at = 0; slot < values; slot++) {
        const hop_word *const expected = expected_value(check, terminal, slot);
        for (size_t i = 0; i < self->words; i++, at++) {
            if (answer[at] != expected[i] && !check->has_rejected) {
                hop_run_reject(
                    self->run, "word %zu of node %s's answer is %" PRIu64 ", not %" PRIu64, at,
                    hop_topology_name(self->topology, node).text, answer[at], expected[i]);
                check->has_rejected = true;
            }
            hop_run_digest(self->run, terminal * length + at, answer[at]);
        }
    }
}

static size_t drawn_values(const collective *self)
{
    return self->kind->combines == COMBINES_NONE ? 0 : values_held(self, self->kind->inputs);
}

static size_t expected_values(const collective *self)
{
    return spreads(self->kind) ? values_held(self, self->kind->outputs)
                               : hop_max(drawn_values(self), 1);
}

void collective_expect_check(const collective *self)
{
    const double values = (double)(expected_values(self) + drawn_values(self));
    const double value_bytes = (double)self->words * sizeof(hop_word);
    /* A single value fits where the packets were, but a rank without nodes has had none. */
    if (expected_values(self) > 1)
        hop_run_expect_memory(self->run, 0, values * value_bytes);
    else if (hop_run_rank_count(self->run) > self->facts.nodes)
        hop_run_expect_memory(self->run, 0, value_bytes);
}

static hop_status check_answers(const collective *self)
{
    const collective_kind *const kind = self->kind;
    const size_t value_size = self->words * sizeof(hop_word), expected = expected_values(self);
    checker check = {.self = self,
                     .expected = hop_alloc(self->scope, expected, value_size),
                     .drawn = hop_alloc(self->scope, drawn_values(self), value_size)};
    if (!check.expected || !check.drawn)
        return HOP_NO_RESOURCE;
    values_identity(self, expected, check.expected);
    if (kind->combines != COMBINES_NONE)
        HOP_TRY(kind->combines == COMBINES_ALL ? fold_all(&check) : fold_blocks(&check));
    for (hop_id slot = 0; spreads(kind) && slot < expected; slot++)
        values_draw(self, source_of(self, slot), 0, 1, check.expected + slot * self->words);
    for (size_t index = 0, count = hop_run_local_nodes(self->run); index < count; index++) {
        const hop_id node = hop_run_local_node(self->run, index);
        if (has_answer(self, node))
            check_node(&check, node, values_output(self, index));
    }
    HOP_FREE_ALL(self->scope, check.expected, check.drawn, check.totals);
    return HOP_OK;
}

/* Collective. The first word of the root's answer, or of the last terminal's. */
static hop_status record_value(const collective *self)
{
    const hop_id node = held_by_root(self->kind->outputs)
                            ? self->root
                            : terminal_at(self, self->facts.terminals - 1);
    const size_t index = hop_run_local_index(self->run, node);
    uint64_t value = index != HOP_NOT_LOCAL ? values_output(self, index)[0] : 0;
    HOP_TRY(hop_run_reduce(self->run, HOP_MAX, &value, 1));
    hop_result_int(self->run, "value", (int64_t)value);
    return HOP_OK;
}

/* What nccl-tests divides by the time, for the algorithm's bandwidth and for the bus bandwidth. */
typedef struct rated_bytes {
    double algorithm, bus;
} rated_bytes;

static rated_bytes rated_bytes_of(const collective *self)
{
    const double all = (double)self->facts.terminals, value = (double)self->bytes;
    if (has_pieces(self->kind))
        return (rated_bytes){all * value, (all - 1) * value};
    return (rated_bytes){value, self->kind->function == HOP_ALLREDUCE ? 2 * (all - 1) / all * value
                                                                      : value};
}

/* What methods and sizes are compared by. */
static void record_rates(const collective *self)
{
    const hop_options *const options = hop_run_options(self->run);
    if (!self->model.has_bandwidth && !hop_option_given(options, "method") &&
        !hop_option_given(options, "bytes"))
        return;
    if (self->method_name)
        hop_result_text(self->run, "method", self->method_name);
    if (self->method == &pipeline_method)
        hop_result_count(self->run, "segments", self->segments);
    hop_result_count(self->run, "bytes", self->bytes);
    if (hop_option_given(options, "bytes") && self->words < values_filled_parts(self))
        hop_result_real(self->run, "share_of_pieces_checked",
                        self->words / (double)values_filled_parts(self));
    if (!self->model.has_bandwidth)
        return;
    const bool in_seconds = self->model.step_seconds > 0;
    const double time =
        (double)hop_run_cost(self->run).steps * (in_seconds ? self->model.step_seconds : 1);
    const rated_bytes rated = rated_bytes_of(self);
    hop_result_real(self->run,
                    in_seconds ? "algorithm_bytes_per_second" : "algorithm_bytes_per_step",
                    rated.algorithm / time);
    hop_result_real(self->run, in_seconds ? "bus_bytes_per_second" : "bus_bytes_per_step",
                    rated.bus / time);
}

hop_status collective_check(hop_run *run, void *data)
{
    const collective *const self = data;
    HOP_TRY(check_answers(self));
    hop_result_text(run, "schedule", self->schedule);
    hop_result_flag(run, "cheaper_schedule", self->cheap);
    if (self->kind->combines != COMBINES_NONE && !holds_all(self->kind->inputs))
        HOP_TRY(record_value(self));
    record_rates(self);
    hop_run_bounds(run, self->expected_steps, self->lower_steps);
    return HOP_OK;
}

typedef struct answer_file {
    const collective *self;
    char separator;
} answer_file;

static void print_answer(const void *user, size_t index, FILE *out)
{
    const answer_file *const file = user;
    const collective *const self = file->self;
    const hop_id node = hop_run_local_node(self->run, index);
    if (!has_answer(self, node))
        return;
    const hop_word *word = values_output(self, index);
    for (hop_id source = 0; source < values_held(self, self->kind->outputs); source++) {
        hop_print_node(out, self->topology, node, file->separator);
        if (holds_all(self->kind->outputs)) {
            putc(file->separator, out);
            hop_print_node(out, self->topology, terminal_at(self, source), file->separator);
        }
        for (uint32_t i = 0; i < self->words; i++)
            fprintf(out, "%c%" PRIu64, file->separator, *word++);
        putc('\n', out);
    }
}

hop_status collective_write(hop_run *run, void *data, const char *path)
{
    const answer_file file = {data, hop_separator_for(path, '\t')};
    const hop_indexed_text answers = {
        .count = hop_run_local_nodes(run), .user = &file, .print = print_answer};
    return hop_run_write_text(run, path, &answers);
}
