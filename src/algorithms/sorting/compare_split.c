/* Two sorted blocks trade the keys that belong to the other, and each merges what it gets into
 * what it keeps, in place: the lesser block from its back, the greater from its front. */
#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/sorting/kernels.h"
#include "algorithms/sorting/schedule.h"

/* A merge without branches waits for each load, so several parts of it run side by side. */
enum { STRANDS = 4, LEAST_STRAND = 16 };
enum { FORWARDS = 1, BACKWARDS = -1 };

/* The next keys of a merge. */
typedef struct strand {
    const int64_t *kept, *given;
} strand;

static HOP_ALWAYS_INLINE bool precedes(int64_t x, int64_t y, ptrdiff_t direction)
{
    return direction == FORWARDS ? x < y : x > y;
}

/* How many of a merge's first `taken` keys are kept ones. Each side has at least that many. */
static HOP_ALWAYS_INLINE ptrdiff_t kept_among(strand start, ptrdiff_t taken, ptrdiff_t direction)
{
    ptrdiff_t least = 0;
    for (ptrdiff_t most = taken; least < most;) {
        const ptrdiff_t middle = (least + most) / 2;
        if (precedes(start.kept[middle * direction], start.given[(taken - 1 - middle) * direction],
                     direction))
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

/* Merges STRANDS * length keys. Each side has that many, so no bounds are tested. */
static HOP_ALWAYS_INLINE strand merge_strands(strand start, int64_t *out, ptrdiff_t length,
                                              ptrdiff_t direction)
{
    strand strands[STRANDS];
#pragma GCC unroll STRANDS
    for (ptrdiff_t s = 0; s < STRANDS; s++) {
        const ptrdiff_t kept = kept_among(start, s * length, direction);
        strands[s] =
            (strand){start.kept + kept * direction, start.given + (s * length - kept) * direction};
    }
    for (ptrdiff_t i = 0; i < length; i++)
#pragma GCC unroll STRANDS
        for (ptrdiff_t s = 0; s < STRANDS; s++) {
            const int64_t kept = *strands[s].kept, given = *strands[s].given;
            const ptrdiff_t takes_kept = precedes(kept, given, direction);
            out[(s * length + i) * direction] = takes_kept ? kept : given;
            strands[s].kept += takes_kept * direction;
            strands[s].given += (1 - takes_kept) * direction;
        }
    return strands[STRANDS - 1];
}

/* From `out` on, the block has room for the given keys and then the kept ones. That room is all
 * that strands may fill without overwriting a kept key, so they go in rounds. */
static HOP_ALWAYS_INLINE void merge_in_place(int64_t *out, ptrdiff_t kept,
                                             const int64_t *next_given, ptrdiff_t given,
                                             ptrdiff_t direction)
{
    strand at = {out + given * direction, next_given};
    for (ptrdiff_t length; (length = (kept < given ? kept : given) / STRANDS) >= LEAST_STRAND;) {
        const strand end = merge_strands(at, out, length, direction);
        kept -= (end.kept - at.kept) * direction;
        given -= (end.given - at.given) * direction;
        out += STRANDS * length * direction;
        at = end;
    }
    for (; given > 0; given--, at.given += direction, out += direction) {
        for (; kept > 0 && precedes(*at.kept, *at.given, direction); kept--, out += direction) {
            *out = *at.kept;
            at.kept += direction;
        }
        *out = *at.given;
    }
}

/* How many keys each block gives the other. */
static ptrdiff_t count_traded(const int64_t *lesser, const int64_t *greater, ptrdiff_t keys)
{
    return keys - kept_among((strand){lesser, greater}, keys, FORWARDS);
}

static void keep_lesser(int64_t *block, ptrdiff_t keys, const int64_t *given, ptrdiff_t traded)
{
    if (traded > 0)
        merge_in_place(block + keys - 1, keys - traded, given + traded - 1, traded, BACKWARDS);
}

static void keep_greater(int64_t *block, ptrdiff_t keys, const int64_t *given, ptrdiff_t traded)
{
    merge_in_place(block, keys - traded, given, traded, FORWARDS);
}

void combine_blocks(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                    const hop_word *received)
{
    const ptrdiff_t keys = (ptrdiff_t)((const block_space *)user)->keys;
    int64_t *const own = (int64_t *)state;
    const int64_t *const other = (const int64_t *)received;
    if (operation->kind == SORT_SWAP)
        memcpy(own, other, (size_t)keys * sizeof *own);
    else if (sort_keeps_lesser(operation, column))
        keep_lesser(own, keys, other, count_traded(own, other, keys));
    else {
        const ptrdiff_t traded = count_traded(other, own, keys);
        keep_greater(own, keys, other + keys - traded, traded);
    }
}

static void split_pair(const block_space *space, int64_t *lesser, int64_t *greater)
{
    const ptrdiff_t keys = (ptrdiff_t)space->keys, traded = count_traded(lesser, greater, keys);
    memcpy(space->scratch, lesser + keys - traded, (size_t)traded * sizeof *lesser);
    keep_lesser(lesser, keys, greater, traded);
    keep_greater(greater, keys, space->scratch, traded);
}

HOP_CPU_DISPATCH static void swap_pair(int64_t *restrict one, int64_t *restrict other, size_t keys)
{
    for (size_t i = 0; i < keys; i++) {
        const int64_t key = one[i];
        one[i] = other[i];
        other[i] = key;
    }
}

size_t combine_block_pairs(void *user, const hop_pairs *pairs)
{
    const block_space *const space = user;
    const hop_operation *const operation = &pairs->operation;
    size_t took_part = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const size_t offset = pair_offset(pairs, i);
        const hop_id position = pairs->position + offset;
        if ((position & operation->mask) != operation->match)
            continue;
        int64_t *const low = (int64_t *)pairs->low + offset * space->keys;
        int64_t *const high = (int64_t *)pairs->high + offset * space->keys;
        if (operation->kind == SORT_SWAP)
            swap_pair(low, high, space->keys);
        else if (sort_keeps_lesser(operation, position))
            split_pair(space, low, high);
        else
            split_pair(space, high, low);
        took_part++;
    }
    return took_part;
}
