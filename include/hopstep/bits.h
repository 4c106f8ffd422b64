/* Small functions on words, and hints to the compiler. None can fail. */
#ifndef HOPSTEP_BITS_H
#define HOPSTEP_BITS_H

#include <string.h>

#include <hopstep/base.h>

#define HOP_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Compiles a hot loop once for each generation of x86 vectors; the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define HOP_CPU_DISPATCH \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("O3")))
#else
#define HOP_CPU_DISPATCH
#endif

#define HOP_ALWAYS_INLINE inline __attribute__((always_inline))
#define HOP_NEVER_INLINE __attribute__((noinline))

static inline uint64_t hop_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t hop_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t hop_ceil_div(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t hop_power_of_2(unsigned exponent)
{
    return UINT64_C(1) << exponent;
}

static inline bool hop_is_power_of_2(uint64_t x)
{
    return x != 0 && (x & (x - 1)) == 0;
}

/* x > 0 in the next three. */
static inline unsigned hop_floor_log2(uint64_t x)
{
    return 63 - (unsigned)__builtin_clzll(x);
}

static inline unsigned hop_ceil_log2(uint64_t x)
{
    return x == 1 ? 0 : hop_floor_log2(x - 1) + 1;
}

static inline unsigned hop_lowest_bit(uint64_t x)
{
    return (unsigned)__builtin_ctzll(x);
}

static inline unsigned hop_count_ones(uint64_t x)
{
    return (unsigned)__builtin_popcountll(x);
}

/* Rotations of a number of `width` < 64 bits, by 0..width places. */
static inline uint64_t hop_rotate_left(uint64_t x, unsigned places, unsigned width)
{
    return (x << places | x >> (width - places)) & (hop_power_of_2(width) - 1);
}

static inline uint64_t hop_rotate_right(uint64_t x, unsigned places, unsigned width)
{
    return hop_rotate_left(x, width - places, width);
}

/* A double's bits as a word, and back. */
static inline uint64_t hop_word_of_real(double real)
{
    uint64_t word;
    memcpy(&word, &real, sizeof word);
    return word;
}

static inline double hop_real_of_word(uint64_t word)
{
    double real;
    memcpy(&real, &word, sizeof real);
    return real;
}

/* How many of the ascending values are below the limit. */
static inline size_t hop_count_below(const uint64_t *values, size_t count, uint64_t limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (values[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* For qsort and bsearch, on words or on items that begin with one. */
static inline int hop_compare_words(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

#endif
