#include "algorithms/collectives/methods/rounds.h"

#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/values.h"

hop_call rounds_call(const collective *self, const hop_method *method)
{
    const hop_facts *const net = &self->facts;
    hop_id grid = 1;
    for (unsigned i = 0; i < net->side_count; i++)
        grid *= net->sides[i];
    const bool is_grid = net->sides && grid == net->terminals;
    hop_call call = {.function = self->kind->function,
                     .terminals = net->terminals,
                     .sides = is_grid ? net->sides : &net->terminals,
                     .side_count = is_grid ? net->side_count : 1,
                     .user = method->user,
                     .parts = 1,
                     .channels = 1};
    method->plan(&call);
    if (has_pieces(self->kind))
        call.parts = 1;
    return call;
}

hop_status rounds_cut(collective *self, uint64_t *parts)
{
    rounds_plan *const plan = self->plan;
    plan->call = rounds_call(self, self->described);
    const double all = (double)plan->call.parts * (double)plan->call.channels * self->segments;
    if (all < 1 || all > UINT32_MAX || plan->call.rounds > UINT32_MAX)
        return hop_fail(self->scope, all < 1 ? HOP_FAILED : HOP_NO_RESOURCE,
                        "the method %s takes %" PRIu64 " rounds and cuts a value into %.0f parts; "
                        "both must be below 2^32, and there must be a part",
                        self->described->name, plan->call.rounds, all);
    plan->channels = plan->call.channels * self->segments;
    plan->pieces = has_pieces(self->kind) ? self->facts.terminals : plan->call.parts;
    *parts = plan->channels * plan->call.parts;
    return HOP_OK;
}

static uint64_t wrapped(uint64_t number, uint64_t count)
{
    return number < count ? number : number - count;
}

hop_id rounds_node(const collective *self, hop_id number)
{
    return terminal_at(self, wrapped(number + self->root_index, self->facts.terminals));
}

hop_id rounds_number(const collective *self, hop_id node)
{
    const hop_id all = self->facts.terminals;
    return wrapped(terminal_index(self, node) + all - self->root_index, all);
}

bool rounds_is_sound(const collective *self, const hop_round *round)
{
    const uint64_t pieces = ((const rounds_plan *)self->plan)->pieces, all = self->facts.terminals;
    return (round->from == HOP_NO_NODE || round->from < all) &&
           (round->to == HOP_NO_NODE || (round->to < all && round->first < pieces &&
                                         round->count <= pieces && round->stride <= 2 * pieces));
}

/* Goes through a message's pieces, as many at a time as lie side by side. */
typedef struct walk {
    uint64_t done, piece;
    slice span; /* within the piece's value */
    bool with_bytes;
} walk;

static inline void find_span(const collective *self, walk *at, uint64_t first, uint64_t count)
{
    at->span = at->with_bytes ? collective_slice(self, first, count)
                              : collective_words_of(self, first, count);
}

static inline bool next_span(const collective *self, const transfer *message, walk *at)
{
    const rounds_plan *const plan = self->plan;
    const hop_round *const round = &message->round;
    if (at->done == round->count)
        return false;
    const uint64_t within = round->run ? at->done % round->run : at->done;
    const uint64_t skipped = round->run ? at->done / round->run * round->stride % plan->pieces : 0;
    at->piece = wrapped(wrapped(round->first + skipped, plan->pieces) + within, plan->pieces);
    if (has_pieces(self->kind)) {
        if (at->done++ == 0)
            find_span(self, at, message->channel, 1);
        return true;
    }
    uint64_t adjacent = hop_min(round->count - at->done, plan->pieces - at->piece);
    if (round->run)
        adjacent = hop_min(adjacent, round->run - within);
    find_span(self, at, message->channel * plan->pieces + at->piece, adjacent);
    at->done += adjacent;
    return true;
}

transfer rounds_transfer(const collective *self, const hop_round *round, uint64_t channel)
{
    transfer message = {*round, .channel = channel};
    for (walk at = {.with_bytes = true}; next_span(self, &message, &at);) {
        message.words += at.span.words;
        message.bytes += at.span.bytes;
    }
    return message;
}

/* NULL if the terminal has no place for it. An alltoall's piece lies where it will belong. */
static hop_word *value_of(const collective *self, const workspace *space, uint64_t piece)
{
    const hop_id all = self->facts.terminals;
    if (!has_pieces(self->kind))
        return space->words;
    if (self->kind->function == HOP_ALLTOALL)
        return space->words + wrapped(space->number + all - piece, all) * self->words;
    return piece >= space->low && piece < space->high
               ? space->words + (piece - space->low) * self->words
               : NULL;
}

static const workspace *space_of(const collective *self, size_t index)
{
    return &((const rounds_plan *)self->plan)->spaces[index];
}

hop_word *rounds_place(const collective *self, size_t index, const transfer *message)
{
    walk at = {0};
    if (!next_span(self, message, &at) || at.done < message->round.count)
        return NULL;
    hop_word *const value = value_of(self, space_of(self, index), at.piece);
    return value ? value + at.span.first : NULL;
}

void rounds_pack(const collective *self, size_t index, const transfer *message, hop_word *words)
{
    for (walk at = {0}; next_span(self, message, &at); words += at.span.words)
        memcpy(words, value_of(self, space_of(self, index), at.piece) + at.span.first,
               at.span.words * sizeof *words);
}

void rounds_unpack(const collective *self, size_t index, const transfer *message,
                   const hop_word *words)
{
    for (walk at = {0}; next_span(self, message, &at); words += at.span.words) {
        hop_word *const value = value_of(self, space_of(self, index), at.piece);
        if (!value)
            continue;
        hop_word *const place = value + at.span.first;
        if (message->round.combines)
            combine_words(self->op, place, place, words, at.span.words);
        else
            memcpy(place, words, at.span.words * sizeof *words);
    }
}

/* The others work in their outputs. */
static bool works_apart(const collective_kind *kind)
{
    return has_pieces(kind) && kind->outputs != EACH_HAS_ALL;
}

/* With a root, that is what a binomial tree takes. */
void rounds_expect_memory(const collective *self)
{
    const double all = (double)self->facts.terminals, value = self->words * 8.0;
    const double held = is_rooted(self->kind) ? hop_ceil_log2(self->facts.terminals) / 2.0 : all;
    hop_run_expect_memory(self->run, (double)self->facts.nodes * sizeof(workspace), 0);
    if (works_apart(self->kind))
        hop_run_expect_memory(self->run, all * held * value, 0);
    if (works_apart(self->kind) && is_rooted(self->kind))
        hop_run_expect_on_one_rank(self->run, all * value);
}

/* Away from the root of a scatter or gather, a terminal needs its own piece and those it sends. */
static void narrow(const collective *self, workspace *space)
{
    const hop_call *const call = &((const rounds_plan *)self->plan)->call;
    space->low = space->number;
    space->high = space->number + 1;
    for (uint64_t channel = 0; channel < call->channels; channel++) {
        for (uint64_t round = 0; round < call->rounds; round++) {
            const transfer sent = {.round = rounds_ask(self, space->number, channel, round)};
            const bool sends = sent.round.to != HOP_NO_NODE && rounds_is_sound(self, &sent.round);
            for (walk at = {0}; sends && next_span(self, &sent, &at);) {
                space->low = hop_min(space->low, at.piece);
                space->high = hop_max(space->high, at.piece + 1);
            }
            round += hop_min(sent.round.rests, call->rounds);
        }
    }
}

hop_status rounds_allocate(const collective *self)
{
    rounds_plan *const plan = self->plan;
    const size_t count = hop_run_local_nodes(self->run);
    if (!(plan->spaces = hop_alloc(self->scope, count, sizeof *plan->spaces)))
        return HOP_NO_RESOURCE;
    size_t values = 0;
    for (size_t index = 0; index < count; index++) {
        const hop_id node = hop_run_local_node(self->run, index);
        workspace *const space = &plan->spaces[index];
        if (!is_member(self, node))
            continue;
        *space = (workspace){rounds_number(self, node), .high = plan->pieces};
        if (works_apart(self->kind) && is_rooted(self->kind) && node != self->root)
            narrow(self, space);
        values += works_apart(self->kind) ? space->high - space->low : 0;
    }
    hop_word *apart = hop_alloc(self->scope, values, self->words * sizeof *apart);
    for (size_t index = 0; apart && index < count; index++) {
        workspace *const space = &plan->spaces[index];
        if (space->high > 0)
            space->words = works_apart(self->kind) ? apart : values_output(self, index);
        if (works_apart(self->kind))
            apart += (space->high - space->low) * self->words;
    }
    return apart ? HOP_OK : HOP_NO_RESOURCE;
}

void rounds_begin(const collective *self, size_t index)
{
    const workspace *const space = space_of(self, index);
    const hop_word *const input = collective_buffers(self, index).input;
    const hop_id all = self->facts.terminals;
    const hop_id first = self->kind->function == HOP_ALLTOALL ? space->number : self->root_index;
    if (input && !holds_all(self->kind->inputs))
        collective_copy(self, value_of(self, space, space->number), input);
    for (hop_id piece = 0; input && holds_all(self->kind->inputs) && piece < all; piece++)
        collective_copy(self, value_of(self, space, piece),
                        input + wrapped(first + piece, all) * self->words);
}

void rounds_end(const collective *self, size_t index)
{
    const workspace *const space = space_of(self, index);
    hop_word *const output = values_output(self, index);
    const hop_id all = self->facts.terminals, first = self->root_index;
    if (!works_apart(self->kind) || !output)
        return;
    if (!holds_all(self->kind->outputs))
        collective_copy(self, output, value_of(self, space, space->number));
    for (hop_id piece = 0; holds_all(self->kind->outputs) && piece < all; piece++)
        collective_copy(self, output + wrapped(first + piece, all) * self->words,
                        value_of(self, space, piece));
}
