/* Small functions on words, and hints to the compiler. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Compiles a hot loop once for each generation of x86 vectors; the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define CPU_DISPATCH \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("O3")))
#else
#define CPU_DISPATCH
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t ceil_div(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t power_of_2(unsigned exponent)
{
    return UINT64_C(1) << exponent;
}

static inline bool is_power_of_2(uint64_t x)
{
    return x != 0 && (x & (x - 1)) == 0;
}

/* x > 0 in the next three. */
static inline unsigned floor_log2(uint64_t x)
{
    return 63 - (unsigned)__builtin_clzll(x);
}

static inline unsigned ceil_log2(uint64_t x)
{
    return x == 1 ? 0 : floor_log2(x - 1) + 1;
}

static inline unsigned lowest_bit(uint64_t x)
{
    return (unsigned)__builtin_ctzll(x);
}

static inline unsigned count_ones(uint64_t x)
{
    return (unsigned)__builtin_popcountll(x);
}

/* Rotations of a number of `width` < 64 bits, by 0..width places. */
static inline uint64_t rotate_left(uint64_t x, unsigned places, unsigned width)
{
    return (x << places | x >> (width - places)) & (power_of_2(width) - 1);
}

static inline uint64_t rotate_right(uint64_t x, unsigned places, unsigned width)
{
    return rotate_left(x, width - places, width);
}

/* A double's bits as a word, and back. */
static inline uint64_t word_of_real(double real)
{
    uint64_t word;
    memcpy(&word, &real, sizeof word);
    return word;
}

static inline double real_of_word(uint64_t word)
{
    double real;
    memcpy(&real, &word, sizeof real);
    return real;
}

/* How many of the ascending values are below the limit. */
static inline size_t count_below(const uint64_t *values, size_t count, uint64_t limit)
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

/* For qsort and bsearch. */
static inline int compare_u64(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

#endif
