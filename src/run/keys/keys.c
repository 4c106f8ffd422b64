#include "run/keys/keys.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/normal.h>
#include <hopstep/output.h>

#include "base/text.h"
#include "comm/parallel_file.h"
#include "engine/run.h"

hop_columns *hop_keys_columns(const hop_keys *keys)
{
    return keys->columns;
}

hop_word *hop_keys_words(const hop_keys *keys)
{
    return keys->columns  ? hop_columns_states(keys->columns)
           : keys->states ? keys->states
                          : keys->words;
}

uint64_t hop_keys_count(const hop_keys *keys)
{
    return keys->count;
}

size_t hop_keys_per_block(const hop_keys *keys)
{
    return keys->block_keys;
}

/* From a terminal to its block, or back. */
static hop_id reordered(const hop_keys *keys, hop_id number)
{
    return keys->snake_row ? hop_snake_place(number, keys->snake_row) : number;
}

hop_id keys_block_id(const hop_keys *keys, size_t index)
{
    if (keys->columns)
        return hop_columns_id(keys->columns, index);
    const hop_id node = hop_run_local_node(keys->run, keys->hosts ? keys->hosts[index] : index);
    return reordered(keys, hop_topology_terminal_index(hop_run_topology(keys->run), node));
}

uint64_t keys_position(const hop_keys *keys, size_t index)
{
    return keys_block_id(keys, index / keys->block_keys) * keys->block_keys +
           index % keys->block_keys;
}

hop_id keys_block_node(const hop_keys *keys, hop_id block)
{
    return keys->columns ? hop_columns_node(keys->columns, block)
                         : topology_terminal(hop_run_topology(keys->run), reordered(keys, block));
}

bool keys_next_stretch(const hop_keys *keys, stretch *part)
{
    const size_t index = part->next_block, left = keys->local_blocks - index;
    if (left == 0)
        return false;
    const hop_id first = keys_block_id(keys, index);
    size_t blocks = keys_block_id(keys, index + left - 1) == first + left - 1 ? left : 1;
    while (blocks < left && keys_block_id(keys, index + blocks) == first + blocks)
        blocks++;
    *part = (stretch){.words = hop_keys_words(keys) + index * keys->block_keys,
                      .first = first * keys->block_keys,
                      .count = blocks * keys->block_keys,
                      .next_block = index + blocks};
    return true;
}

size_t keys_local_count(const hop_keys *keys)
{
    size_t count = 0;
    for (stretch part = {0}; keys_next_stretch(keys, &part) && part.first < keys->count;)
        count += hop_min(part.count, keys->count - part.first);
    return count;
}

hop_status keys_in_rank_order(const hop_keys *keys, bool *ordered, uint64_t *first)
{
    const size_t count = keys->local_blocks * keys->block_keys;
    *first = count;
    HOP_TRY(hop_run_prefix_sum(keys->run, first));
    stretch part = {0};
    uint64_t holds =
        !keys_next_stretch(keys, &part) || (part.first == *first && part.count == count);
    HOP_TRY(hop_run_reduce(keys->run, HOP_MIN, &holds, 1));
    *ordered = holds;
    return HOP_OK;
}

/* The blocks must ascend, so those of a row that runs backwards change places. */
static void turn_backward_rows(const hop_keys *keys)
{
    for (size_t first = 0, end; first < keys->local_blocks; first = end) {
        end = first + 1;
        while (end < keys->local_blocks && keys_block_id(keys, end) < keys_block_id(keys, end - 1))
            end++;
        for (size_t i = first; i < end; i++)
            keys->hosts[i] = first + end - 1 - i;
    }
}

static void find_local_blocks(hop_keys *keys)
{
    const hop_topology *const topology = hop_run_topology(keys->run);
    const size_t nodes = hop_run_local_nodes(keys->run);
    if (topology_terminal_count(topology) < topology->nodes || keys->snake_row)
        keys->hosts = hop_alloc(hop_run_scope(keys->run), nodes, sizeof *keys->hosts);
    for (size_t index = 0; index < nodes; index++) {
        if (hop_topology_terminal_index(topology, hop_run_local_node(keys->run, index)) >=
            keys->blocks)
            continue;
        if (keys->hosts)
            keys->hosts[keys->local_blocks] = index;
        keys->local_blocks++;
    }
    if (keys->hosts && keys->snake_row)
        turn_backward_rows(keys);
}

hop_status keys_spread(hop_keys *keys)
{
    if (!keys->hosts)
        return HOP_OK;
    const size_t size = keys->block_keys, nodes = hop_run_local_nodes(keys->run);
    if (!(keys->states = hop_alloc(hop_run_scope(keys->run), nodes, size * sizeof(hop_word))))
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < nodes * size; i++)
        keys->states[i] = INT64_MAX;
    for (size_t i = 0; i < keys->local_blocks; i++)
        memcpy(keys->states + keys->hosts[i] * size, keys->words + i * size,
               size * sizeof(hop_word));
    return HOP_OK;
}

hop_keys keys_gathered(const hop_keys *keys)
{
    const size_t size = keys->block_keys;
    for (size_t i = 0; keys->states && i < keys->local_blocks; i++)
        memcpy(keys->words + i * size, keys->states + keys->hosts[i] * size,
               size * sizeof(hop_word));
    hop_keys gathered = *keys;
    gathered.states = NULL;
    return gathered;
}

hop_status keys_allocate(hop_keys *keys, bool on_nodes)
{
    hop_scope *const scope = hop_run_scope(keys->run);
    keys->block_keys = hop_max(hop_ceil_div(keys->count, keys->blocks), 1);
    if (keys->block_keys > UINT32_MAX)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "a block would hold %zu keys, and a packet at most %" PRIu32
                        "; use a larger network",
                        keys->block_keys, UINT32_MAX);
    if (on_nodes) {
        find_local_blocks(keys);
        keys->words = hop_alloc(scope, keys->local_blocks, keys->block_keys * sizeof(hop_word));
    } else if ((keys->columns = hop_columns_create(keys->run, keys->block_keys)))
        keys->local_blocks = hop_columns_local(keys->columns);
    HOP_TRY(hop_scope_status(scope));
    /* The padding may equal a true key, since it is dropped by count. */
    hop_word *const words = hop_keys_words(keys);
    for (size_t i = keys_local_count(keys); i < keys->local_blocks * keys->block_keys; i++)
        words[i] = INT64_MAX;
    return HOP_OK;
}

void hop_keys_list_blocks(const hop_keys *keys, hop_blocks *blocks)
{
    const size_t size = keys->block_keys;
    for (size_t index = 0; index < keys->local_blocks; index++) {
        const hop_id block = keys_block_id(keys, index);
        hop_blocks_add(blocks, keys_block_node(keys, block),
                       hop_keys_words(keys) + (keys->states ? keys->hosts[index] : index) * size,
                       hop_min(size, keys->count - hop_min(block * size, keys->count)));
    }
}

hop_word key_of_real(double value)
{
    return key_recoded(KEY_REAL, hop_word_of_real(value));
}

double real_of_key(hop_word key)
{
    return hop_real_of_word(key_recoded(KEY_REAL, key));
}

static void print_key(FILE *out, const hop_keys *keys, hop_word key)
{
    if (keys->type == KEY_REAL)
        hop_print_real(out, real_of_key(key));
    else
        fprintf(out, "%" PRId64, (int64_t)key);
}

static void describe_key(FILE *out, const hop_keys *keys, const char *before, hop_word key)
{
    fputs(before, out);
    if (key == INT64_MAX && keys->count < keys->blocks * keys->block_keys)
        fputs("pad", out);
    else
        print_key(out, keys, key);
}

void hop_keys_describe(const hop_keys *keys, const hop_word *block, size_t count, char *text,
                       size_t size)
{
    enum { MOST_LISTED = 8, LONGEST_KEY = 25 };
    char listed[MOST_LISTED * LONGEST_KEY + 1] = "";
    FILE *const out = count > 0 ? fmemopen(listed, sizeof listed, "w") : NULL;
    if (!out)
        return;
    for (size_t i = 0; i < hop_min(count, MOST_LISTED); i++)
        describe_key(out, keys, i > 0 ? " " : "", block[i]);
    if (count > MOST_LISTED || (count > 1 && (size_t)ftell(out) >= size)) {
        rewind(out);
        describe_key(out, keys, "", block[0]);
        describe_key(out, keys, " .. ", block[count - 1]);
        fputc('\0', out);
    }
    fclose(out);
    snprintf(text, size, "%s", listed);
}

static uint64_t position_of(const void *keys, size_t index)
{
    return keys_position(keys, index);
}

static void print_line(const void *user, size_t index, FILE *out)
{
    const hop_keys *const keys = user;
    print_key(out, keys, hop_keys_words(keys)[index]);
    putc('\n', out);
}

static void print_bytes(const void *keys, size_t index, FILE *out)
{
    const hop_word bytes = htole64(hop_keys_words(keys)[index]);
    fwrite(&bytes, sizeof bytes, 1, out);
}

hop_status hop_keys_write(hop_run *run, hop_keys *keys, const char *path)
{
    *keys = keys_gathered(keys);
    hop_indexed_text text = {
        .count = keys_local_count(keys), .user = keys, .index = position_of, .print = print_line};
    if (!ends_with(path, ".bin"))
        return hop_run_write_text(run, path, &text);
    hop_word *const words = hop_keys_words(keys);
    for (size_t i = 0; keys->type == KEY_REAL && i < text.count; i++)
        words[i] = key_recoded(KEY_REAL, words[i]);
    bool ordered;
    uint64_t first;
    HOP_TRY(keys_in_rank_order(keys, &ordered, &first));
    text.print = print_bytes;
    return ordered ? comm_write_words(run->network.ranks, path, words, text.count)
                   : hop_run_write_text(run, path, &text);
}
