/* Brings the keys to their blocks, from a seed, a text file or a binary file. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include <hopstep/bits.h>
#include <hopstep/table.h>

#include "base/number.h"
#include "base/text.h"
#include "comm/parallel_file.h"
#include "engine/run.h"
#include "run/keys/keys.h"

static hop_id count_blocks(const hop_run *run, unsigned flags)
{
    const hop_topology *const topology = hop_run_topology(run);
    return flags & HOP_KEYS_ON_NODES ? topology_terminal_count(topology)
                                     : hop_power_of_2(hop_columns_dimension(topology));
}

/* 0 without that flag. */
static hop_status find_snake_row(hop_run *run, unsigned flags, hop_id *length)
{
    const hop_facts facts = hop_topology_facts(hop_run_topology(run));
    *length = 0;
    if (!(flags & HOP_KEYS_IN_SNAKE))
        return HOP_OK;
    if (facts.side_count == 0 || facts.switches > 0 || !(flags & HOP_KEYS_ON_NODES))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "snake order needs keys on the nodes of a line, ring, mesh or torus, "
                        "without faults or switches");
    *length = facts.sides[facts.side_count - 1];
    return HOP_OK;
}

static size_t drawn_per_block(const hop_run *run)
{
    return hop_max(hop_option_count(hop_run_options(run), "keys-per-node"), 1);
}

static double estimate_keys(const char *path)
{
    struct stat about;
    if (!ends_with(path, ".bin"))
        return hop_table_likely_rows(path);
    return stat(path, &about) == 0 ? (double)about.st_size / sizeof(hop_word) : 0;
}

static hop_status check_options(const hop_run *run)
{
    const hop_options *const options = hop_run_options(run);
    const char *const path = hop_option_text(options, "input");
    if (!path)
        return hop_run_refuse_option(run, "column", "without --input");
    if (ends_with(path, ".bin"))
        HOP_TRY(hop_run_refuse_option(run, "column", "to a .bin file"));
    return hop_run_refuse_option(run, "keys-per-node", "with --input");
}

hop_status hop_keys_plan(hop_run *run, unsigned flags, size_t *block_keys)
{
    hop_id snake_row;
    HOP_TRY(check_options(run));
    HOP_TRY(find_snake_row(run, flags, &snake_row));
    const char *const path = hop_option_text(hop_run_options(run), "input");
    const double blocks = (double)count_blocks(run, flags);
    const size_t likely =
        path ? (size_t)fmax(ceil(estimate_keys(path) / blocks), 1) : drawn_per_block(run);
    const double nodes = (double)hop_run_topology(run)->nodes;
    if (flags & HOP_KEYS_ON_NODES) {
        hop_run_expect_memory(run,
                              (blocks + (blocks < nodes || snake_row ? nodes : 0)) *
                                  (double)likely * sizeof(hop_word),
                              0);
    } else {
        hop_columns_place_freely(run);
        hop_columns_expect_memory(run, likely);
    }
    if (block_keys)
        *block_keys = likely;
    return HOP_OK;
}

/* Integers are uniform on their whole range, and reals on [-1, 1). */
static hop_status draw_keys(hop_run *run, hop_keys *keys, bool on_nodes)
{
    keys->count = drawn_per_block(run) * keys->blocks;
    HOP_TRY(keys_allocate(keys, on_nodes));
    const hop_stream stream = hop_run_stream(run, "keys");
    for (stretch part = {0}; keys_next_stretch(keys, &part);) {
        hop_random_fill(stream, 0, part.first, part.words, part.count);
        for (size_t i = 0; keys->type == KEY_REAL && i < part.count; i++)
            part.words[i] = key_of_real((double)(part.words[i] >> 11) * 0x1p-52 - 1);
    }
    return HOP_OK;
}

/* Keys that are not yet in their blocks travel in batches. Batch b of the input is on rank
 * b mod P, and in round r each rank deals its r-th. The rounds run backwards, so that a rank's
 * batches shrink as its blocks fill. */
static uint64_t count_rounds(const hop_keys *keys)
{
    return hop_ceil_div(keys->count, (uint64_t)hop_run_rank_count(keys->run) * HOP_TURN_ROWS);
}

/* The positions of this rank's batch in a round. */
static hop_id_range batch_range(const hop_keys *keys, uint64_t round)
{
    const hop_run *const run = keys->run;
    const uint64_t first = (round * hop_run_rank_count(run) + hop_run_rank(run)) * HOP_TURN_ROWS;
    return (hop_id_range){hop_min(first, keys->count), hop_min(first + HOP_TURN_ROWS, keys->count)};
}

/* What arrives goes to the end of this rank's `unfilled` first keys. */
static hop_status deal_batch(const hop_keys *keys, hop_id_range range, const hop_word *words,
                             size_t *unfilled)
{
    const network *const net = &keys->run->network;
    size_t count = range.end - range.first;
    int *const owners = hop_alloc(net->scope, count, sizeof *owners);
    if (!owners)
        return HOP_NO_RESOURCE;
    for (uint64_t at = range.first; at < range.end;) {
        const hop_id block = at / keys->block_keys;
        const int owner = placement_locate(&net->placement, keys_block_node(keys, block)).rank;
        for (const uint64_t end = hop_min((block + 1) * keys->block_keys, range.end); at < end;
             at++)
            owners[at - range.first] = owner;
    }
    void *received;
    HOP_TRY(comm_deal(net->ranks, words, owners, count, sizeof *words, &received, &count));
    *unfilled -= count;
    memcpy(hop_keys_words(keys) + *unfilled, received, count * sizeof *words);
    HOP_FREE_ALL(net->scope, received, owners);
    return HOP_OK;
}

static hop_status read_integer(const hop_table *in, int64_t *key)
{
    const char *text = NULL;
    double real = 0;
    HOP_TRY(hop_table_text(in, 0, &text));
    const number_result result = parse_signed(text, key);
    if (result == NUMBER_MALFORMED && parse_real(text, &real) == NUMBER_OK)
        return hop_table_fail(
            in, "'%s' is a real number, but keys are integers without --key-type real",
            excerpt_of(text).text);
    return result == NUMBER_OK ? HOP_OK : hop_table_int(in, 0, key);
}

static hop_status read_key(void *user, const hop_table *in, void *item)
{
    const hop_keys *const keys = user;
    if (keys->type != KEY_REAL)
        return read_integer(in, item);
    double real = 0;
    HOP_TRY(hop_table_real(in, 0, &real));
    *(hop_word *)item = key_of_real(real);
    return HOP_OK;
}

/* The size of the blocks is known only at the end of the file, which may be a pipe. */
static hop_status read_text(hop_run *run, const char *path, hop_keys *keys, bool on_nodes)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_input input = {.size = sizeof input,
                             .path = path,
                             .fields = (const char *const[]){"key", NULL},
                             .unordered = true,
                             .recipient = HOP_IN_TURN,
                             .item_size = sizeof(hop_word),
                             .user = keys,
                             .read_item = read_key};
    hop_items batches;
    HOP_TRY(hop_run_read(run, &input, &batches));
    keys->count = batches.rows;
    HOP_TRY(keys_allocate(keys, on_nodes));
    hop_word *words = batches.items;
    size_t unfilled = keys_local_count(keys);
    for (uint64_t round = count_rounds(keys), kept = batches.count; round-- > 0;) {
        if (!(words = hop_resize(scope, words, kept, sizeof *words)))
            return HOP_NO_RESOURCE;
        const hop_id_range range = batch_range(keys, round);
        kept -= range.end - range.first;
        HOP_TRY(deal_batch(keys, range, words + kept, &unfilled));
    }
    hop_free(scope, words);
    return HOP_OK;
}

static hop_status read_and_deal(const comm *ranks, const char *path, const hop_keys *keys)
{
    hop_word *const words = hop_alloc(ranks->scope, HOP_TURN_ROWS, sizeof *words);
    if (!words)
        return HOP_NO_RESOURCE;
    size_t unfilled = keys_local_count(keys);
    for (uint64_t round = count_rounds(keys); round-- > 0;) {
        const hop_id_range range = batch_range(keys, round);
        HOP_TRY(comm_read_words(ranks, path, range.first, words, range.end - range.first));
        HOP_TRY(deal_batch(keys, range, words, &unfilled));
    }
    hop_free(ranks->scope, words);
    return HOP_OK;
}

static hop_status recode_reals(hop_run *run, const char *path, const hop_keys *keys)
{
    hop_word *const words = hop_keys_words(keys);
    const size_t count = keys_local_count(keys);
    uint64_t first_nan = HOP_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        words[i] = key_recoded(KEY_REAL, words[i]);
        if (isnan(real_of_key(words[i])))
            first_nan = hop_min(first_nan, keys_position(keys, i));
    }
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &first_nan, 1));
    if (first_nan == HOP_UNKNOWN)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                    "%s: the key at byte %" PRIu64 " is NaN, which has no place in an order", path,
                    first_nan * sizeof *words);
}

static hop_status read_binary(hop_run *run, const char *path, hop_keys *keys, bool on_nodes)
{
    const comm *ranks;
    HOP_TRY(run_ranks(run, &ranks));
    HOP_TRY(comm_count_words(ranks, path, &keys->count));
    HOP_TRY(keys_allocate(keys, on_nodes));
    bool ordered;
    uint64_t first;
    HOP_TRY(keys_in_rank_order(keys, &ordered, &first));
    HOP_TRY(ordered
                ? comm_read_words(ranks, path, first, hop_keys_words(keys), keys_local_count(keys))
                : read_and_deal(ranks, path, keys));
    return keys->type == KEY_REAL ? recode_reals(run, path, keys) : HOP_OK;
}

static hop_status load(hop_run *run, hop_id blocks, unsigned flags, hop_keys **loaded)
{
    const bool on_nodes = flags & HOP_KEYS_ON_NODES;
    HOP_TRY(run_require(run, NEEDS_PLACEMENT));
    const hop_options *const options = hop_run_options(run);
    const char *const path = hop_option_text(options, "input");
    hop_keys *const keys = *loaded = hop_alloc(hop_run_scope(run), 1, sizeof *keys);
    if (!keys)
        return HOP_NO_RESOURCE;
    *keys = (hop_keys){
        .run = run, .type = (key_type)hop_option_choice(options, "key-type"), .blocks = blocks};
    HOP_TRY(find_snake_row(run, flags, &keys->snake_row));
    HOP_TRY(!path                     ? draw_keys(run, keys, on_nodes)
            : ends_with(path, ".bin") ? read_binary(run, path, keys, on_nodes)
                                      : read_text(run, path, keys, on_nodes));
    if (keys->count == 0)
        hop_warn(hop_run_scope(run), "%s has no keys", path);
    keys->loaded_multiset = keys_multiset(keys);
    return keys_spread(keys);
}

hop_status hop_keys_load_on_first(hop_run *run, hop_id nodes, hop_keys **loaded)
{
    return load(run, nodes, HOP_KEYS_ON_NODES, loaded);
}

hop_status hop_keys_load(hop_run *run, unsigned flags, hop_keys **loaded)
{
    HOP_TRY(load(run, count_blocks(run, flags), flags, loaded));
    const hop_keys *const keys = *loaded;
    if (flags & HOP_KEYS_IN_BLOCKS || keys->block_keys == 1)
        return HOP_OK;
    return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                    "%s sorts at most %" PRIu64 " keys on %s, not %" PRIu64
                    "; use a larger network",
                    run->algorithm->name, keys->blocks, hop_run_topology(run)->spec, keys->count);
}
