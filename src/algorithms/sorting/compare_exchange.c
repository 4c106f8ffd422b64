#include <hopstep/bits.h>

#include "algorithms/sorting/kernels.h"
#include "algorithms/sorting/schedule.h"

void combine_keys(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                  const hop_word *received)
{
    (void)user;
    const int64_t own = (int64_t)*state, other = (int64_t)*received;
    if (operation->kind == SORT_SWAP) {
        *state = *received;
        return;
    }
    /* Both are selected without a branch, which random keys would mispredict half the time. */
    const int64_t lesser = own < other ? own : other, greater = own < other ? other : own;
    *state = (hop_word)(sort_keeps_lesser(operation, column) ? lesser : greater);
}

/* Four lanes are native from AVX2 on; the compiler would take wider ones apart there. */
enum { LANES = 4 };
typedef int64_t lanes __attribute__((vector_size(LANES * sizeof(int64_t)), aligned(8), may_alias));

#ifdef __clang__
#define PICK __builtin_shufflevector
#else
#define PICK(x, y, ...) __builtin_shuffle(x, y, (lanes){__VA_ARGS__})
#endif

/* A tile's operation, with its masks on the numbers 0..count-1 of the pairs. */
typedef struct tile {
    hop_word *low, *high;
    size_t count;
    unsigned bit;
    int64_t mask, match, reverse;
    int64_t reversed; /* -1 if the whole tile is, or 0 */
} tile;

/* The loop is compiled once for each of these, and for bit 0, bit 1 and the higher bits. */
typedef enum loop_kind { LOOP_COMPARE_ALL, LOOP_COMPARE_SOME, LOOP_SWAP } loop_kind;

/* Below bit 2 the two sides of a pair lie in the same vector. This sorts two vectors' lanes into
 * lows and highs, and a second call puts them back. */
static HOP_ALWAYS_INLINE void transpose(lanes *a, lanes *b, unsigned bit)
{
    const lanes x = *a, y = *b;
    if (bit == 0) {
        *a = PICK(x, y, 0, 4, 2, 6);
        *b = PICK(x, y, 1, 5, 3, 7);
    } else if (bit == 1) {
        *a = PICK(x, y, 0, 1, 4, 5);
        *b = PICK(x, y, 2, 3, 6, 7);
    }
}

/* `low_bit` is the tile's bit, or 2 for any above 1. */
static HOP_ALWAYS_INLINE size_t combine_lanes(tile t, loop_kind kind, unsigned low_bit)
{
    const size_t above = -hop_power_of_2(t.bit);
    lanes pair = low_bit == 0 ? (lanes){0, 2, 1, 3} : (lanes){0, 1, 2, 3}, took_part = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < t.count; i += LANES, pair += LANES) {
        const size_t offset = low_bit < 2 ? 2 * i : i + (i & above);
        lanes *const first = (lanes *)(t.low + offset);
        lanes *const second = low_bit < 2 ? first + 1 : (lanes *)(t.high + offset);
        lanes low = *first, high = *second;
        transpose(&low, &high, low_bit);
        lanes trades = (low > high) ^ t.reversed;
        if (kind != LOOP_COMPARE_ALL) {
            const lanes takes_part = (pair & t.mask) == t.match;
            trades = takes_part & (trades ^ ((pair & t.reverse) != 0));
            if (kind == LOOP_SWAP)
                trades = takes_part;
            took_part -= takes_part;
        }
        const lanes difference = (low ^ high) & trades;
        low ^= difference;
        high ^= difference;
        transpose(&low, &high, low_bit);
        *first = low;
        *second = high;
    }
    return kind == LOOP_COMPARE_ALL
               ? t.count
               : (size_t)(took_part[0] + took_part[1] + took_part[2] + took_part[3]);
}

static HOP_ALWAYS_INLINE size_t combine_tile(tile t, loop_kind kind)
{
    return t.bit == 0   ? combine_lanes(t, kind, 0)
           : t.bit == 1 ? combine_lanes(t, kind, 1)
                        : combine_lanes(t, kind, 2);
}

/* From a position to the number of its pair. */
static HOP_ALWAYS_INLINE int64_t without_bit(hop_id position, unsigned bit)
{
    const hop_id below = hop_power_of_2(bit) - 1;
    return (int64_t)((position & below) | (position >> 1 & ~below));
}

static size_t combine_few(const hop_pairs *pairs)
{
    const hop_operation *const operation = &pairs->operation;
    size_t took_part = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const size_t offset = pair_offset(pairs, i);
        const hop_id position = pairs->position + offset;
        if ((position & operation->mask) != operation->match)
            continue;
        const hop_word low = pairs->low[offset];
        combine_keys(NULL, operation, position, &pairs->low[offset], &pairs->high[offset]);
        pairs->high[offset] ^= low ^ pairs->low[offset];
        took_part++;
    }
    return took_part;
}

HOP_CPU_DISPATCH static size_t combine_many(const hop_pairs *pairs)
{
    const hop_operation *const operation = &pairs->operation;
    const unsigned bit = operation->bit;
    const int64_t first = without_bit(pairs->position, bit), within = (int64_t)pairs->count - 1;
    const int64_t mask = without_bit(operation->mask, bit);
    const int64_t match = without_bit(operation->match, bit);
    const int64_t reverse = without_bit(operation->reverse, bit);
    if ((first & mask) != (match & ~within))
        return 0;
    const tile t = {.low = pairs->low,
                    .high = pairs->high,
                    .count = pairs->count,
                    .bit = bit,
                    .mask = mask & within,
                    .match = match & within,
                    .reverse = reverse & within,
                    .reversed = first & reverse ? -1 : 0};
    if (operation->kind == SORT_SWAP)
        return combine_tile(t, LOOP_SWAP);
    return t.mask | t.reverse ? combine_tile(t, LOOP_COMPARE_SOME)
                              : combine_tile(t, LOOP_COMPARE_ALL);
}

size_t combine_key_pairs(void *user, const hop_pairs *pairs)
{
    (void)user;
    return pairs->count < LANES ? combine_few(pairs) : combine_many(pairs);
}
