/* Judges a sort by its input and output alone. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/ranks.h>
#include <hopstep/vector.h>

#include "run/keys/keys.h"

enum { SEAMS_AT_ONCE = 1 << 16 };

/* The last key before a stretch, for the rank that holds the stretch. */
typedef struct seam {
    hop_id node, block;
    hop_word key_before;
} seam;

uint64_t keys_multiset(const hop_keys *keys)
{
    const hop_word *const words = hop_keys_words(keys);
    uint64_t sum = 0;
    for (size_t i = 0; i < keys->local_blocks * keys->block_keys; i++)
        sum += hop_hash(0, words[i]);
    return sum;
}

static bool descends(hop_word before, hop_word key)
{
    return (int64_t)before > (int64_t)key;
}

static uint64_t descent_within(const stretch *part)
{
    for (size_t i = 1; i < part->count; i++)
        if (descends(part->words[i - 1], part->words[i]))
            return part->first + i;
    return HOP_UNKNOWN;
}

static size_t index_of_block(const hop_keys *keys, hop_id block)
{
    size_t low = 0;
    for (size_t high = keys->local_blocks; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(keys_block_id(keys, middle) <= block ? &low : &high) = middle;
    }
    return low;
}

static hop_status check_seams(const hop_vector *seams, const hop_keys *keys, uint64_t *descent)
{
    void *received;
    size_t count;
    HOP_TRY(hop_run_deal(keys->run, seams->items, seams->count, sizeof(seam), &received, &count));
    for (const seam *at = received; count-- > 0; at++) {
        const size_t index = index_of_block(keys, at->block);
        if (descends(at->key_before, hop_keys_words(keys)[index * keys->block_keys]))
            *descent = hop_min(*descent, at->block * keys->block_keys);
    }
    hop_free(hop_run_scope(keys->run), received);
    return HOP_OK;
}

/* The first position whose key is less than the one before, or HOP_UNKNOWN. */
static hop_status find_descent(hop_run *run, const hop_keys *keys, uint64_t *descent)
{
    hop_vector seams = {0};
    stretch part = {0};
    *descent = HOP_UNKNOWN;
    for (uint64_t unfinished = true; unfinished; seams.count = 0) {
        while (seams.count < SEAMS_AT_ONCE && keys_next_stretch(keys, &part)) {
            *descent = hop_min(*descent, descent_within(&part));
            const hop_id block = (part.first + part.count) / keys->block_keys;
            if (block == keys->blocks)
                continue;
            const seam next = {keys_block_node(keys, block), block, part.words[part.count - 1]};
            HOP_TRY(hop_vector_append(hop_run_scope(run), &seams, &next, sizeof next));
        }
        unfinished = seams.count == SEAMS_AT_ONCE;
        HOP_TRY(check_seams(&seams, keys, descent));
        HOP_TRY(hop_run_reduce(run, HOP_MAX, &unfinished, 1));
    }
    hop_vector_free(hop_run_scope(run), &seams);
    return hop_run_reduce(run, HOP_MIN, descent, 1);
}

/* Of the keys as they are in a binary file. */
static void add_to_digest(hop_run *run, const hop_keys *keys)
{
    for (stretch part = {0}; keys_next_stretch(keys, &part);)
        for (size_t i = 0; i < part.count && part.first + i < keys->count; i++)
            hop_run_digest(run, part.first + i, key_recoded(keys->type, part.words[i]));
}

hop_status hop_keys_check(hop_run *run, const hop_keys *sorted)
{
    const hop_keys gathered = keys_gathered(sorted), *const keys = &gathered;
    hop_result_count(run, "keys", keys->count);
    add_to_digest(run, keys);
    uint64_t descent, difference = keys_multiset(keys) - keys->loaded_multiset;
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &difference, 1));
    HOP_TRY(find_descent(run, keys, &descent));
    if (difference != 0)
        hop_run_reject(run, "the keys are not those of the input: some were lost or changed");
    else if (descent != HOP_UNKNOWN) {
        const hop_id node = keys_block_node(keys, descent / keys->block_keys);
        hop_run_reject(run,
                       "the keys are out of order: key %" PRIu64
                       " (from 0), on node %s, is less than the one before",
                       descent, hop_topology_name(hop_run_topology(run), node).text);
    }
    return HOP_OK;
}
