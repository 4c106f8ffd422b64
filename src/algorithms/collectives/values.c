#include "algorithms/collectives/values.h"

#include <hopstep/bits.h>

/* Values that will be combined are short, so that their sums are exact. */
enum { COMBINED_BITS = 31, SPOILED_BYTE = 0xa5 };

/* A sample has at most so many words on all terminals together, or else so many on each. */
enum { SAMPLE_IN_ALL = 1 << 26, SAMPLE_OF_EACH = 64 };

/* Where a part begins, if so many units are dealt evenly to fewer than 2^32 parts. */
static uint64_t share(uint64_t units, uint64_t part, uint64_t parts)
{
    const uint64_t spare = units % parts;
    return units / parts * part + (spare > 0 ? spare * part / parts : 0);
}

static uint64_t whole_words(const collective *self)
{
    return hop_ceil_div(self->bytes, sizeof(hop_word));
}

/* A value is cut between its words, unless it has fewer words than segments. */
static bool is_cut_in_bytes(const collective *self)
{
    return whole_words(self) < self->segments;
}

uint64_t values_filled_parts(const collective *self)
{
    return hop_min(self->parts, is_cut_in_bytes(self) ? self->bytes : whole_words(self));
}

uint64_t values_sample_words(const collective *self)
{
    return hop_min(values_filled_parts(self),
                   hop_max(SAMPLE_IN_ALL / self->facts.terminals, SAMPLE_OF_EACH));
}

/* An empty part never gets a word. */
static size_t first_word(const collective *self, uint64_t part)
{
    const uint64_t filled = values_filled_parts(self);
    return self->words < filled ? share(self->words, share(filled, part, self->parts), filled)
                                : share(self->words, part, self->parts);
}

static uint64_t first_byte(const collective *self, uint64_t part)
{
    if (is_cut_in_bytes(self))
        return share(self->bytes, part, self->parts);
    return hop_min(self->bytes, share(whole_words(self), part, self->parts) * sizeof(hop_word));
}

slice collective_words_of(const collective *self, uint64_t first, uint64_t count)
{
    if (self->words == self->parts)
        return (slice){.first = first, .words = count};
    const size_t word = first_word(self, first);
    return (slice){word, .words = first_word(self, first + count) - word};
}

slice collective_slice(const collective *self, uint64_t first, uint64_t count)
{
    if (count == self->parts)
        return (slice){0, self->words, self->bytes};
    slice part = collective_words_of(self, first, count);
    part.bytes = first_byte(self, first + count) - first_byte(self, first);
    return part;
}

/* A reduce keeps partial results where other nodes' outputs would be. */
static holding outputs_kept(const collective *self)
{
    return self->kind->outputs == ROOT_HAS_ONE ? EACH_HAS_ONE : self->kind->outputs;
}

static size_t local_values(const collective *self, holding what)
{
    const bool has_root = hop_run_local_index(self->run, self->root) != HOP_NOT_LOCAL;
    const size_t holders = held_by_root(what) ? has_root : hop_run_local_nodes(self->run);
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

/* Of a terminal's values, one after another and in their whole length. */
static void draw_words(const collective *self, hop_id terminal, uint64_t first, size_t length,
                       hop_word *words)
{
    if (self->counts_up) {
        const hop_word base = terminal * values_held(self, self->kind->inputs) * whole_words(self);
        for (size_t i = 0; i < length; i++)
            words[i] = base + first + i;
        return;
    }
    hop_random_fill(self->stream, terminal, first, words, length);
    if (self->kind->combines != COMBINES_NONE)
        for (size_t i = 0; i < length; i++)
            words[i] >>= 64 - COMBINED_BITS;
}

void values_draw(const collective *self, hop_id terminal, size_t first, size_t count,
                 hop_word *words)
{
    const uint64_t whole = whole_words(self);
    if (self->words == whole) {
        draw_words(self, terminal, first * whole, count * whole, words);
        return;
    }
    for (size_t value = first; value < first + count; value++)
        for (uint32_t i = 0; i < self->words; i++)
            draw_words(self, terminal, value * whole + share(whole, i, self->words), 1, words++);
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

void collective_combine_words(const collective *self, hop_word *result, const hop_word *left,
                              const hop_word *right, size_t words)
{
    if (self->namer.combined)
        *result = self->namer.combined(self->namer.user, *left, *right);
    else
        combine_vectors(self->op, result, left, right, words);
}
