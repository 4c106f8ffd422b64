/* The keys of <hopstep/sorting.h>, and where their blocks are. */
#ifndef RUN_KEYS_KEYS_H
#define RUN_KEYS_KEYS_H

#include <hopstep/sorting.h>

/* In the order of --key-type. */
typedef enum key_type { KEY_INT, KEY_REAL } key_type;

/* Key i of the input starts in block i / block_keys. */
struct hop_keys {
    hop_run *run;
    key_type type;
    uint64_t count; /* without the padding */
    hop_id blocks;
    size_t block_keys, local_blocks;
    hop_columns *columns; /* or NULL: block b is on terminal b, and this rank's are in `words` */
    hop_word *words;
    hop_id snake_row; /* the length of a row, if the terminals count in snake order; else 0 */
    /* Then, and where there are switches: for each of those blocks, its node's index on this rank;
     * and the blocks as the algorithm sees them, one for each of this rank's nodes. */
    size_t *hosts;
    hop_word *states;
    uint64_t loaded_multiset; /* this rank's share */
};

/* Collective. Whether the ranks' keys, one rank after another, are the sequence. If so, `first`
 * is the position of this rank's. */
hop_status keys_in_rank_order(const hop_keys *keys, bool *ordered, uint64_t *first);

/* The rest is not collective. */

/* Makes room for `count` keys in `blocks` blocks, and pads it. */
hop_status keys_allocate(hop_keys *keys, bool on_nodes);

/* Copy the blocks to the states, and back. The second returns the keys without their states, which
 * the other calls of this header need. */
hop_status keys_spread(hop_keys *keys);
hop_keys keys_gathered(const hop_keys *keys);

/* The place in the sequence of one of this rank's blocks, and of one of its keys. */
hop_id keys_block_id(const hop_keys *keys, size_t index);
uint64_t keys_position(const hop_keys *keys, size_t index);

hop_id keys_block_node(const hop_keys *keys, hop_id block);

/* This rank's keys without the padding, which is at their end. */
size_t keys_local_count(const hop_keys *keys);

/* Consecutive keys of one rank, padding included. The usual placements give a rank only one. */
typedef struct stretch {
    hop_word *words;
    uint64_t first, count;
    size_t next_block; /* among this rank's */
} stretch;

/* Start with a zeroed stretch. False after the last. */
bool keys_next_stretch(const hop_keys *keys, stretch *part);

/* This rank's share of a fingerprint that ignores the keys' order and their ranks. */
uint64_t keys_multiset(const hop_keys *keys);

/* Turns a key as it is held into its bits in a binary file, and back. -0 comes before 0. */
static inline hop_word key_recoded(key_type type, hop_word key)
{
    return type == KEY_REAL && key >> 63 ? key ^ INT64_MAX : key;
}

hop_word key_of_real(double value);
double real_of_key(hop_word key);

#endif
