#include <string.h>

#include <hopstep/bits.h>

#include <Random123/philox.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DRAWS_PER_BLOCK = 4 };

static philox4x64_ctr_t block_of(hop_stream stream, hop_id node, uint64_t block)
{
    const philox4x64_ctr_t counter = {{block, node, 0, 0}};
    const philox4x64_key_t key = {{stream.key[0], stream.key[1]}};
    return philox4x64(counter, key);
}

hop_stream hop_stream_for(uint64_t seed, const char *purpose)
{
    return (hop_stream){{seed, XXH3_64bits(purpose, strlen(purpose))}};
}

uint64_t hop_random(hop_stream stream, hop_id node, uint64_t counter)
{
    return block_of(stream, node, counter / DRAWS_PER_BLOCK).v[counter % DRAWS_PER_BLOCK];
}

uint64_t hop_random_below(hop_stream stream, hop_id node, uint64_t counter, uint64_t bound)
{
    return (uint64_t)((unsigned __int128)hop_random(stream, node, counter) * bound >> 64);
}

double hop_random_fraction(hop_stream stream, hop_id node, uint64_t counter)
{
    return (double)(hop_random(stream, node, counter) >> 11) * 0x1p-53;
}

void hop_random_fill(hop_stream stream, hop_id node, uint64_t first, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count;) {
        const philox4x64_ctr_t block = block_of(stream, node, (first + i) / DRAWS_PER_BLOCK);
        for (size_t draw = (first + i) % DRAWS_PER_BLOCK; draw < DRAWS_PER_BLOCK && i < count;)
            values[i++] = block.v[draw++];
    }
}

uint64_t hop_hash(uint64_t index, hop_word value)
{
    const uint64_t pair[] = {index, value};
    return XXH3_64bits(pair, sizeof pair);
}

/* A Feistel network permutes the next power of 4; values past the size go round again. At
 * least 8 bits, since a narrow network reaches the small permutations unevenly. */
uint64_t hop_random_permuted(hop_stream stream, uint64_t size, uint64_t index)
{
    enum { ROUNDS = 6, LEAST_HALF = 4 };
    const unsigned half = (unsigned)hop_max((hop_ceil_log2(size) + 1) / 2, LEAST_HALF);
    const uint64_t half_mask = hop_power_of_2(half) - 1,
                   key = hop_hash(stream.key[0], stream.key[1]);
    do {
        uint64_t left = index >> half, right = index & half_mask;
        for (uint64_t round = 0; round < ROUNDS; round++) {
            const uint64_t mixed = left ^ (hop_hash(key + round, right) & half_mask);
            left = right;
            right = mixed;
        }
        index = left << half | right;
    } while (index >= size);
    return index;
}
