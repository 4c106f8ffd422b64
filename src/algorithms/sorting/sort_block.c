/* A column's own sort: a radix sort from the top, which cuts the range of the keys that are really
 * there, until the buckets are so small that one pass of insertion finishes them. */
#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/sorting/kernels.h"

enum {
    SMALL_BUCKET = 24,
    MOST_BITS = 12,      /* for keys that fit the first-level cache: about one to a bucket */
    STREAMING_BITS = 10, /* for more: as many buckets as that cache can keep open */
};

/* `from` and `to` are the same, or apart. The two greatest keys so far stay in registers, so only
 * a key that belongs before both takes a branch. */
static void insert_all(const int64_t *from, int64_t *to, size_t count)
{
    if (count < 2) {
        memmove(to, from, count * sizeof *to);
        return;
    }
    int64_t second = from[0] < from[1] ? from[0] : from[1];
    int64_t greatest = from[0] < from[1] ? from[1] : from[0];
    for (size_t i = 2; i < count; i++) {
        const int64_t key = from[i], lesser = key < greatest ? key : greatest;
        const int64_t settled = lesser < second ? lesser : second;
        greatest = key < greatest ? greatest : key;
        second = lesser < second ? second : lesser;
        size_t at = i - 2;
        for (; at > 0 && __builtin_expect(settled < to[at - 1], 0); at--)
            to[at] = to[at - 1];
        to[at] = settled;
    }
    to[count - 2] = second;
    to[count - 1] = greatest;
}

/* A key's bucket is (key - least) >> shift. */
typedef struct buckets {
    uint64_t least;
    unsigned shift;
    size_t count;
    uint32_t largest;
    uint32_t ends[1 << MOST_BITS];
} buckets;

static HOP_ALWAYS_INLINE void cut_range(const int64_t *keys, size_t count, buckets *cut)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        greatest = keys[i] > greatest ? keys[i] : greatest;
    }
    const uint64_t range = (uint64_t)greatest - (uint64_t)least;
    const unsigned width = hop_floor_log2(range | 1) + 1;
    const unsigned bits = count > 1 << MOST_BITS ? STREAMING_BITS : hop_ceil_log2(count);
    cut->least = (uint64_t)least;
    cut->shift = width > bits ? width - bits : 0;
    cut->count = (range >> cut->shift) + 1;
}

HOP_CPU_DISPATCH static void distribute(const int64_t *restrict from, int64_t *restrict to,
                                        size_t count, buckets *cut)
{
    cut_range(from, count, cut);
    const uint64_t least = cut->least;
    const unsigned shift = cut->shift;
    uint32_t *const next = memset(cut->ends, 0, cut->count * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[((uint64_t)from[i] - least) >> shift]++;
    uint32_t start = 0, largest = 0;
    for (size_t bucket = 0; bucket < cut->count; bucket++) {
        const uint32_t size = next[bucket];
        next[bucket] = start;
        start += size;
        largest = size > largest ? size : largest;
    }
    for (size_t i = 0; i < count; i++)
        to[next[((uint64_t)from[i] - least) >> shift]++] = from[i];
    cut->largest = largest;
}

/* Sorts `keys` into `result`, which is either `keys` or `spare`. Each level takes 5 bits or more
 * off the range, so at most 13 are nested. */
static void sort_into(int64_t *keys, int64_t *spare, size_t count, int64_t *result)
{
    buckets cut;
    distribute(keys, spare, count, &cut);
    size_t finished = 0;
    const bool any_large = cut.shift > 0 && cut.largest > SMALL_BUCKET;
    for (size_t bucket = 0, start = 0; any_large && bucket < cut.count; start = cut.ends[bucket++])
        if (cut.ends[bucket] - start > SMALL_BUCKET) {
            insert_all(spare + finished, result + finished, start - finished);
            finished = cut.ends[bucket];
            sort_into(spare + start, keys + start, finished - start, result + start);
        }
    insert_all(spare + finished, result + finished, count - finished);
}

void sort_block(const block_space *space, hop_word *block)
{
    int64_t *const keys = (int64_t *)block;
    if (space->keys <= SMALL_BUCKET)
        insert_all(keys, keys, space->keys);
    else
        sort_into(keys, space->scratch, space->keys, keys);
}
