/* Checks and writes a collective's answers. The check draws the inputs anew, and combines them
 * with neither the network nor the methods' own arithmetic. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/output.h>

#include "algorithms/collectives/values.h"

typedef struct checker {
    const collective *self;
    hop_word *expected; /* the answer of the node in hand; for reduce-scatter, of all nodes */
    hop_word *drawn;
    hop_id folded; /* in a scan, the nodes that `expected` includes */
} checker;

static bool has_answer(const collective *self, hop_id node)
{
    return held_by_root(self->kind->outputs) ? node == self->root
                                             : hop_node_set_has(&self->group, node);
}

static void fold_in(const checker *check, hop_id node)
{
    const collective *const self = check->self;
    const size_t count = values_held(self, self->kind->inputs);
    values_draw(self, node, 0, count, check->drawn);
    for (size_t i = 0; i < count * self->words; i++) {
        const hop_word word = check->drawn[i];
        if (self->op == HOP_SUM)
            check->expected[i] += word;
        else if ((word < check->expected[i]) == (self->op == HOP_MIN))
            check->expected[i] = word;
    }
}

/* Collective. */
static hop_status fold_all(const checker *check)
{
    const collective *const self = check->self;
    for (size_t index = 0; index < hop_run_local_nodes(self->run); index++) {
        const hop_id node = hop_run_local_node(self->run, index);
        if (hop_node_set_has(&self->group, node))
            fold_in(check, node);
    }
    return hop_run_reduce(self->run, self->op, check->expected,
                          values_held(self, self->kind->inputs) * self->words);
}

/* What a collective that only moves values must bring to a node. */
static void draw_answer(const checker *check, hop_id node)
{
    const collective *const self = check->self;
    const size_t slot = holds_all(self->kind->inputs) ? node : 0;
    if (!holds_all(self->kind->outputs))
        values_draw(self, self->root, slot, 1, check->expected);
    else
        for (hop_id source = 0; source < self->facts.nodes; source++)
            values_draw(self, source, slot, 1, check->expected + source * self->words);
}

/* Nodes are asked for in ascending order. */
static const hop_word *expected_answer(checker *check, hop_id node)
{
    const collective *const self = check->self;
    const bool personal = holds_all(self->kind->inputs);
    if (self->kind->combines == COMBINES_ALL)
        return check->expected + (personal ? node * self->words : 0);
    if (self->kind->combines == COMBINES_PREFIX)
        while (check->folded <= node)
            fold_in(check, check->folded++);
    else if (personal)
        draw_answer(check, node);
    return check->expected;
}

static void check_node(checker *check, hop_id node, const hop_word *answer)
{
    const collective *const self = check->self;
    const hop_word *const expected = expected_answer(check, node);
    const size_t length = values_held(self, self->kind->outputs) * self->words;
    for (size_t i = 0; i < length; i++) {
        if (answer[i] != expected[i]) {
            hop_run_reject(self->run, "word %zu of node %s's answer is %" PRIu64 ", not %" PRIu64,
                           i, hop_topology_name(self->topology, node).text, answer[i], expected[i]);
            break;
        }
    }
    for (size_t i = 0; i < length; i++)
        hop_run_digest(self->run, node * length + i, answer[i]);
}

static bool gathers(const collective_kind *kind)
{
    return kind->combines == COMBINES_NONE && held_by_root(kind->outputs);
}

static size_t drawn_values(const collective *self)
{
    return self->kind->combines == COMBINES_NONE ? 0 : values_held(self, self->kind->inputs);
}

static size_t expected_values(const collective *self)
{
    return hop_max(drawn_values(self), values_held(self, self->kind->outputs));
}

void collective_expect_check(const collective *self)
{
    const double bytes =
        (double)(expected_values(self) + drawn_values(self)) * self->words * sizeof(hop_word);
    if (gathers(self->kind))
        hop_run_expect_on_one_rank(self->run, bytes);
    else if (expected_values(self) > 1) /* a single value fits where the packets were */
        hop_run_expect_memory(self->run, 0, bytes);
}

static hop_status check_answers(const collective *self)
{
    const collective_kind *const kind = self->kind;
    if (gathers(kind) && !has_root(self))
        return HOP_OK;
    const size_t value_size = self->words * sizeof(hop_word), expected = expected_values(self);
    checker check = {.self = self,
                     .expected = hop_alloc(self->scope, expected, value_size),
                     .drawn = hop_alloc(self->scope, drawn_values(self), value_size)};
    if (!check.expected || !check.drawn)
        return HOP_NO_RESOURCE;
    values_identity(self, expected, check.expected);
    if (kind->combines == COMBINES_ALL)
        HOP_TRY(fold_all(&check));
    else if (kind->combines == COMBINES_NONE && !holds_all(kind->inputs))
        draw_answer(&check, 0);
    for (size_t index = 0; index < hop_run_local_nodes(self->run); index++) {
        const hop_id node = hop_run_local_node(self->run, index);
        if (has_answer(self, node))
            check_node(&check, node, collective_buffers(self, index).output);
    }
    hop_free(self->scope, check.expected);
    hop_free(self->scope, check.drawn);
    return HOP_OK;
}

/* Collective. The first word of the root's answer, or of the last node's. */
static hop_status record_value(const collective *self)
{
    const hop_id node = held_by_root(self->kind->outputs) ? self->root : self->facts.nodes - 1;
    const size_t index = hop_run_local_index(self->run, node);
    uint64_t value = index != HOP_NOT_LOCAL ? collective_buffers(self, index).output[0] : 0;
    HOP_TRY(hop_run_reduce(self->run, HOP_MAX, &value, 1));
    hop_result_int(self->run, "value", (int64_t)value);
    return HOP_OK;
}

hop_status collective_check(hop_run *run, void *data)
{
    const collective *const self = data;
    HOP_TRY(check_answers(self));
    hop_result_text(run, "schedule", self->schedule);
    hop_result_flag(run, "cheaper_schedule", self->cheap);
    if (self->kind->combines != COMBINES_NONE && !holds_all(self->kind->inputs))
        HOP_TRY(record_value(self));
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
    const hop_word *word = collective_buffers(self, index).output;
    for (hop_id source = 0; source < values_held(self, self->kind->outputs); source++) {
        hop_print_node(out, self->topology, node, file->separator);
        if (holds_all(self->kind->outputs)) {
            putc(file->separator, out);
            hop_print_node(out, self->topology, source, file->separator);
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
