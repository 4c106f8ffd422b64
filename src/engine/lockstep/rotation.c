/* The perfect shuffle of an array that is spread over the ranks: position 2i + half gets what
 * was at half * W/2 + i. */
#include <string.h>

#include <hopstep/bits.h>

#include "engine/lockstep/executors.h"

/* The old positions, in one half, of what a shuffle brings to a rank. */
static hop_id_range sources_of(const hop_columns *columns, int rank, unsigned half)
{
    const hop_id_range range = columns_range(columns, rank);
    const hop_id offset = half * hop_power_of_2(columns->dimension - 1);
    return (hop_id_range){offset + (range.first + 1 - half) / 2,
                          offset + (range.end + 1 - half) / 2};
}

/* The part of `array`, which holds the positions `held`, that is also in `wanted`. */
static span overlap(hop_word *array, hop_id_range held, hop_id_range wanted, size_t state_words)
{
    const hop_id first = hop_max(held.first, wanted.first), end = hop_min(held.end, wanted.end);
    if (first >= end)
        return (span){0};
    return (span){array + (first - held.first) * state_words, (end - first) * state_words};
}

/* Fills `sources` from the ranks' states, or empties it into them. */
static void transfer_half(const hop_columns *columns, unsigned half, hop_word *sources, bool fill)
{
    exchange *const x = &columns->network->exchange;
    const size_t words = columns->state_words;
    const int me = x->ranks->rank;
    const hop_id_range mine = columns_range(columns, me),
                       my_sources = sources_of(columns, me, half);
    for (int peer = 0; peer < x->peer_count; peer++) {
        const int rank = x->peers[peer];
        const span held = overlap(columns->states, mine, sources_of(columns, rank, half), words);
        const span needed = overlap(sources, my_sources, columns_range(columns, rank), words);
        x->out[peer] = fill ? held : needed;
        x->in[peer] = fill ? needed : held;
    }
    const span held = overlap(columns->states, mine, my_sources, words);
    const span needed = overlap(sources, my_sources, mine, words);
    if (held.words && needed.words)
        memcpy(fill ? needed.words : held.words, fill ? held.words : needed.words,
               held.count * sizeof(hop_word));

    hop_id longest = 0;
    for (int rank = 0; rank < x->ranks->size; rank++) {
        const hop_id_range range = sources_of(columns, rank, half);
        longest = hop_max(longest, range.end - range.first);
    }
    exchange_spans(x, longest * words);
}

HOP_CPU_DISPATCH static void interleave_words(hop_word *restrict mixed,
                                              const hop_word *restrict one,
                                              const hop_word *restrict other, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++) {
        mixed[2 * i] = one[i];
        mixed[2 * i + 1] = other[i];
    }
}

HOP_CPU_DISPATCH static void separate_words(const hop_word *restrict mixed, hop_word *restrict one,
                                            hop_word *restrict other, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++) {
        one[i] = mixed[2 * i];
        other[i] = mixed[2 * i + 1];
    }
}

/* Deals the two parts into `mixed` in turn, or `mixed` out into them. */
static void weave(const hop_columns *columns, hop_word *mixed, hop_word *const parts[2], bool in)
{
    const size_t words = columns->state_words, pairs = words == 1 ? columns->count / 2 : 0;
    if (in)
        interleave_words(mixed, parts[0], parts[1], pairs);
    else
        separate_words(mixed, parts[0], parts[1], pairs);
    for (size_t i = 2 * pairs; i < columns->count; i++) {
        hop_word *const woven = mixed + i * words, *const apart = parts[i % 2] + i / 2 * words;
        memcpy(in ? woven : apart, in ? apart : woven, words * sizeof *mixed);
    }
}

/* With all positions on one rank, the two halves are the old array itself. */
static void rotate_alone(hop_columns *columns, bool left, hop_word **spare)
{
    hop_word *const old = columns->states, *const halves = left ? old : *spare;
    hop_word *const parts[] = {halves, halves + columns->count / 2 * columns->state_words};
    weave(columns, left ? *spare : old, parts, left);
    columns->states = *spare;
    *spare = old;
}

static void rotate_among_ranks(const hop_columns *columns, bool left, hop_word *spare)
{
    const int me = columns->network->ranks->rank;
    const hop_id_range low = sources_of(columns, me, 0);
    hop_word *const halves[] = {spare, spare + (low.end - low.first) * columns->state_words};
    const bool starts_odd = columns_range(columns, me).first % 2;
    hop_word *const parts[] = {halves[starts_odd], halves[!starts_odd]};
    if (!left)
        weave(columns, columns->states, parts, false);
    transfer_half(columns, 0, halves[0], left);
    transfer_half(columns, 1, halves[1], left);
    if (left)
        weave(columns, columns->states, parts, true);
}

uint64_t columns_rotate(hop_columns *columns, bool left, hop_word **spare)
{
    const comm *const ranks = columns->network->ranks;
    if (ranks->size == 1)
        rotate_alone(columns, left, spare);
    else
        rotate_among_ranks(columns, left, *spare);
    /* The positions of all zeros and of all ones are their own rotations. */
    const hop_id_range mine = columns_range(columns, ranks->rank);
    const uint64_t stayed = (uint64_t)(mine.first == 0) + (mine.end >> columns->dimension);
    return columns->count > 0 ? columns->count - stayed : 0;
}
