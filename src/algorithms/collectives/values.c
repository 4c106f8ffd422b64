#include "algorithms/collectives/values.h"

#include <hopstep/bits.h>

/* Values that will be combined are short, so that their sums are exact. */
enum { COMBINED_BITS = 31, SPOILED_BYTE = 0xa5 };

/* A reduce keeps partial results where other nodes' outputs would be. */
static holding outputs_kept(const collective *self)
{
    return self->kind->outputs == ROOT_HAS_ONE ? EACH_HAS_ONE : self->kind->outputs;
}

static size_t local_values(const collective *self, holding what)
{
    const size_t holders = held_by_root(what) ? has_root(self) : hop_run_local_nodes(self->run);
    return holders * values_held(self, what);
}

static hop_word *values_of(const collective *self, hop_word *all, holding what, size_t index)
{
    if (held_by_root(what))
        return hop_run_local_node(self->run, index) == self->root ? all : NULL;
    return all + index * values_held(self, what) * self->words;
}

static hop_word *input_of(const collective *self, size_t index)
{
    const bool relays = self->group.count < self->facts.nodes &&
                        !held_by_root(self->kind->inputs) &&
                        !is_member(self, hop_run_local_node(self->run, index));
    return relays ? NULL : values_of(self, self->values.inputs, self->kind->inputs, index);
}

hop_word *values_output(const collective *self, size_t index)
{
    return values_of(self, self->values.outputs, outputs_kept(self), index);
}

buffers collective_buffers(const collective *self, size_t index)
{
    return (buffers){input_of(self, index), values_output(self, index)};
}

void values_expect_memory(const collective *self)
{
    const holding sides[] = {self->kind->inputs, outputs_kept(self)};
    for (size_t i = 0; i < HOP_COUNT_OF(sides); i++) {
        const double bytes = (double)values_held(self, sides[i]) * self->words * sizeof(hop_word);
        if (held_by_root(sides[i]))
            hop_run_expect_on_one_rank(self->run, bytes);
        else
            hop_run_expect_memory(self->run, bytes * (double)self->facts.nodes, 0);
    }
}

void values_draw(const collective *self, hop_id terminal, size_t first, size_t count,
                 hop_word *words)
{
    const size_t skipped = first * self->words, length = count * self->words;
    if (self->counts_up) {
        const hop_word base =
            terminal * values_held(self, self->kind->inputs) * self->words + skipped;
        for (size_t i = 0; i < length; i++)
            words[i] = base + i;
        return;
    }
    hop_random_fill(self->stream, terminal, skipped, words, length);
    if (self->kind->combines != COMBINES_NONE)
        for (size_t i = 0; i < length; i++)
            words[i] >>= 64 - COMBINED_BITS;
}

void values_identity(const collective *self, size_t count, hop_word *words)
{
    memset(words, self->op == HOP_MIN ? 0xff : 0, count * self->words * sizeof *words);
}

void values_spoil_outputs(const value_arrays *values, size_t words)
{
    memset(values->outputs, SPOILED_BYTE, values->output_count * words * sizeof(hop_word));
}

hop_status values_allocate(hop_scope *scope, size_t inputs, size_t outputs, size_t words,
                           value_arrays *values)
{
    *values = (value_arrays){hop_alloc(scope, inputs, words * sizeof(hop_word)),
                             hop_alloc(scope, outputs, words * sizeof(hop_word)), inputs, outputs};
    if (!values->inputs || !values->outputs)
        return HOP_NO_RESOURCE;
    values_spoil_outputs(values, words);
    return HOP_OK;
}

hop_status values_create(collective *self)
{
    const holding inputs = self->kind->inputs;
    HOP_TRY(values_allocate(self->scope, local_values(self, inputs),
                            local_values(self, outputs_kept(self)), self->words, &self->values));
    for (size_t index = 0, count = hop_run_local_nodes(self->run); index < count; index++) {
        hop_word *const input = input_of(self, index);
        if (input)
            values_draw(self, terminal_index(self, hop_run_local_node(self->run, index)), 0,
                        values_held(self, inputs), input);
    }
    return HOP_OK;
}

HOP_CPU_DISPATCH static void combine_vectors(hop_reduction op, hop_word *result,
                                             const hop_word *left, const hop_word *right,
                                             size_t words)
{
    if (op == HOP_SUM)
        for (size_t i = 0; i < words; i++)
            result[i] = left[i] + right[i];
    else if (op == HOP_MIN)
        for (size_t i = 0; i < words; i++)
            result[i] = hop_min(left[i], right[i]);
    else
        for (size_t i = 0; i < words; i++)
            result[i] = hop_max(left[i], right[i]);
}

void combine_words(hop_reduction op, hop_word *result, const hop_word *left, const hop_word *right,
                   size_t words)
{
    combine_vectors(op, result, left, right, words);
}

void collective_combine(const collective *self, hop_word *result, const hop_word *left,
                        const hop_word *right)
{
    if (self->namer.combined)
        *result = self->namer.combined(self->namer.user, *left, *right);
    else
        combine_vectors(self->op, result, left, right, self->words);
}
