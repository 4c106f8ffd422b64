/* What any sort needs around it: keys from a file or a seed, an independent check, and the output.
 * No rank ever holds all the keys. Only the calls that say so are collective. Those with a status
 * fail with HOP_BAD_INPUT for bad options or keys, and HOP_NO_RESOURCE for memory or a write. */
#ifndef HOPSTEP_SORTING_H
#define HOPSTEP_SORTING_H

#include <stdio.h>

#include <hopstep/normal.h>

/* Keys in equal blocks, which a sort must leave ascending by column, or by terminal. Keys of
 * either type are words that compare as int64_t. The last blocks are padded with INT64_MAX. */
typedef struct hop_keys hop_keys;

/* Flags. Without any, each column has one key, and an input with more keys is refused. */
enum {
    HOP_KEYS_ON_NODES = 1,  /* a block for each terminal, for a node program */
    HOP_KEYS_IN_BLOCKS = 2, /* the sort takes blocks of any size */
    HOP_KEYS_IN_SNAKE = 4   /* with the first, on a grid: its nodes count in snake order */
};

/* In snake order the rows, which are as long as a grid's last side, run forwards and backwards in
 * turn. This gives a node's place in it, and also the node at a place. */
static inline hop_id hop_snake_place(hop_id node, hop_id row_length)
{
    const hop_id row = node / row_length, along = node % row_length;
    return row % 2 ? (row + 1) * row_length - 1 - along : node;
}

/* Entries for the algorithm's list of options; the second goes with HOP_KEYS_IN_BLOCKS. */
/* clang-format off */
#define HOP_KEY_OPTIONS                                                                   \
    {.name = "input", .kind = HOP_INPUT_FILE, .value = "FILE",                            \
     .help = "the keys: a text file, or 8-byte little-endian values in a .bin file"},     \
    {.name = "column", .kind = HOP_TEXT, .value = "NAME|N",                               \
     .help = "the column of a table that has the keys"},                                  \
    {.name = "key-type", .kind = HOP_CHOICE, .value = "int|real", .fallback = "int",      \
     .help = "signed 64-bit integers, or doubles"}
#define HOP_BLOCK_OPTION                                                                  \
    {.name = "keys-per-node", .kind = HOP_COUNT, .value = "K", .fallback = "1",           \
     .help = "random keys in each block, without --input", .least = 1, .most = UINT32_MAX}
/* clang-format on */

/* For `plan`: checks the options and declares the keys' memory. `block_keys`, unless NULL, gets
 * the likely size of a block. Not collective. */
HOP_API hop_status hop_keys_plan(hop_run *run, unsigned flags, size_t *block_keys);

/* Collective, for `setup`: reads --input, or draws keys. The run owns them. */
HOP_API hop_status hop_keys_load(hop_run *run, unsigned flags, hop_keys **loaded);

/* The same with HOP_KEYS_ON_NODES and HOP_KEYS_IN_BLOCKS, but with blocks on the first so many
 * terminals only, of which the topology has at least so many. */
HOP_API hop_status hop_keys_load_on_first(hop_run *run, hop_id nodes, hop_keys **loaded);

/* For hop_run_normal: the columns whose states are the blocks. NULL with HOP_KEYS_ON_NODES. */
HOP_API hop_columns *hop_keys_columns(const hop_keys *keys);

/* This rank's blocks one after another, unsorted at first; they serve as a node program's states.
 * For that, with HOP_KEYS_ON_NODES each switch has a block too, whose contents do not count.
 * Ask again after each normal program. */
HOP_API hop_word *hop_keys_words(const hop_keys *keys);
HOP_API size_t hop_keys_per_block(const hop_keys *keys);

/* The keys of all ranks, without the padding. */
HOP_API uint64_t hop_keys_count(const hop_keys *keys);

/* For traces: a few keys, or the ends of many, with "pad" for the padding. */
HOP_API void hop_keys_describe(const hop_keys *keys, const hop_word *block, size_t count,
                               char *text, size_t size);

/* For `list_blocks`: the keys in hop_keys_words, without the padding. */
HOP_API void hop_keys_list_blocks(const hop_keys *keys, hop_blocks *blocks);

/* Collective, for `check`: rejects the answer unless the keys ascend and are those that were
 * loaded, and gives the digest and `result.keys`. */
HOP_API hop_status hop_keys_check(hop_run *run, const hop_keys *sorted);

/* Collective, for `write`: one key to a line or, in a .bin file, words. It uses the keys up. */
HOP_API hop_status hop_keys_write(hop_run *run, hop_keys *keys, const char *path);

#endif
