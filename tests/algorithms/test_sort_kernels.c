/* The sorts' kernels against their definitions, written out plainly. */
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/sorting/kernels.h"
#include "algorithms/sorting/schedule.h"
#include "unit.h"

enum { DIMENSION = 6, COLUMNS = 1 << DIMENSION };
enum { UNIFORM, FEW_VALUES, EXTREMES, MAGNITUDES, ASCENDING, DESCENDING, OUTLIERS, DISTRIBUTIONS };

static int compare_keys(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static hop_word *draw_keys(size_t count, int distribution, uint64_t trial)
{
    hop_word *const keys = hop_alloc(test_scope, count, sizeof *keys);
    const hop_stream stream = hop_stream_for(trial, "keys");
    for (size_t i = 0; i < count; i++) {
        const hop_word word = hop_random(stream, count, i);
        const hop_word choices[] = {[UNIFORM] = word,
                                    [FEW_VALUES] = word % 3 - 1,
                                    [EXTREMES] = INT64_MAX - UINT64_C(1) + word % 4,
                                    [MAGNITUDES] = word >> word % 64,
                                    [ASCENDING] = i,
                                    [DESCENDING] = -i,
                                    [OUTLIERS] = word % 100 ? i : word % count};
        keys[i] = choices[distribution];
    }
    return keys;
}

static hop_word *copy_of(const hop_word *keys, size_t count)
{
    return memcpy(hop_alloc(test_scope, count, sizeof *keys), keys, count * sizeof *keys);
}

/* Does the operation on sorted blocks by sorting each pair's keys together. */
static size_t operate_plainly(const hop_operation *operation, hop_word *blocks, size_t keys)
{
    const size_t bytes = keys * sizeof *blocks;
    hop_word *const both = hop_alloc(test_scope, 2, bytes);
    size_t took_part = 0;
    for (hop_id low = 0; low < COLUMNS; low++) {
        const hop_id high = low | hop_power_of_2(operation->bit);
        if (low == high || (low & operation->mask) != operation->match)
            continue;
        memcpy(both, blocks + low * keys, bytes);
        memcpy(both + keys, blocks + high * keys, bytes);
        if (operation->kind == SORT_COMPARE)
            qsort(both, 2 * keys, sizeof *both, compare_keys);
        const bool crossed = operation->kind == SORT_SWAP || low & operation->reverse;
        memcpy(blocks + (crossed ? high : low) * keys, both, bytes);
        memcpy(blocks + (crossed ? low : high) * keys, both + keys, bytes);
        took_part++;
    }
    hop_free(test_scope, both);
    return took_part;
}

static size_t operate_in_tiles(const hop_operation *operation, hop_word *blocks, block_space *space,
                               size_t tile)
{
    size_t took_part = 0;
    for (size_t pair = 0; pair < COLUMNS / 2; pair += tile) {
        const hop_id low = pair + (pair >> operation->bit << operation->bit);
        const hop_pairs pairs = {*operation, low, blocks + low * space->keys,
                                 blocks + (low + hop_power_of_2(operation->bit)) * space->keys,
                                 tile};
        took_part += (space->keys > 1 ? combine_block_pairs : combine_key_pairs)(space, &pairs);
    }
    return took_part;
}

static void check_operation(const hop_operation *operation, const hop_word *input, size_t keys)
{
    const size_t count = COLUMNS * keys, bytes = count * sizeof *input;
    block_space space = {keys, hop_alloc(test_scope, keys, sizeof(int64_t))};
    hop_word *const expected = copy_of(input, count), *const got = copy_of(input, count);
    const size_t took_part = operate_plainly(operation, expected, keys);
    for (hop_id column = 0; column < COLUMNS; column++)
        if ((column & operation->mask) == operation->match)
            (keys > 1 ? combine_blocks
                      : combine_keys)(&space, operation, column, got + column * keys,
                                      input + (column ^ hop_power_of_2(operation->bit)) * keys);
    bool right = memcmp(got, expected, bytes) == 0;
    for (size_t tile = 1; tile < COLUMNS; tile *= 2) {
        memcpy(got, input, bytes);
        right &= operate_in_tiles(operation, got, &space, tile) == took_part;
        right &= memcmp(got, expected, bytes) == 0;
    }
    ck_assert_msg(right, "%zu keys, kind %d, bit %u, mask %d, match %d, reverse %d", keys,
                  (int)operation->kind, operation->bit, (int)operation->mask, (int)operation->match,
                  (int)operation->reverse);
    hop_free(test_scope, got);
    hop_free(test_scope, expected);
}

START_TEST(single_keys_combine_for_every_bit_mask_and_reversal)
{
    const unsigned bit = (unsigned)_i;
    const hop_id others = (COLUMNS - 1) & ~hop_power_of_2(bit);
    for (hop_id mask = 0; mask < COLUMNS; mask++)
        for (unsigned reverse = 0; !(mask & ~others) && reverse < DIMENSION; reverse++) {
            const hop_word *const keys = draw_keys(COLUMNS, (int)(reverse % 3), mask);
            hop_operation operation = {.bit = bit,
                                       .mask = mask,
                                       .match = hop_hash(mask, reverse) & mask,
                                       .reverse = hop_power_of_2(reverse) & others};
            check_operation(&operation, keys, 1);
            operation.kind = SORT_SWAP;
            check_operation(&operation, keys, 1);
        }
}
END_TEST

START_TEST(blocks_split_and_swap)
{
    static const size_t sizes[] = {2, 3, 64, 131, 700};
    static const hop_operation operations[] = {
        {.bit = 0, .reverse = 2},
        {.bit = 3, .reverse = 1, .mask = 4, .match = 4},
        {.bit = 1, .mask = 8, .kind = SORT_SWAP},
    };
    for (size_t size = 0; size < HOP_COUNT_OF(sizes); size++) {
        const size_t keys = sizes[size];
        hop_word *const input = draw_keys(COLUMNS * keys, _i, 1);
        for (hop_id column = 0; column < COLUMNS; column++)
            qsort(input + column * keys, keys, sizeof *input, compare_keys);
        for (size_t i = 0; i < HOP_COUNT_OF(operations); i++)
            check_operation(&operations[i], input, keys);
    }
}
END_TEST

START_TEST(a_block_is_sorted)
{
    static const size_t sizes[] = {1, 2, 3, 24, 25, 100, 4096, 4097, 50000};
    for (size_t size = 0; size < HOP_COUNT_OF(sizes); size++) {
        const size_t keys = sizes[size];
        hop_word *const got = draw_keys(keys, _i, 2), *const expected = copy_of(got, keys);
        qsort(expected, keys, sizeof *expected, compare_keys);
        sort_block(&(block_space){keys, hop_alloc(test_scope, keys, sizeof(int64_t))}, got);
        ck_assert_msg(memcmp(got, expected, keys * sizeof *got) == 0, "%zu keys", keys);
    }
}
END_TEST

static void apply(const hop_operation *operations, size_t count, hop_word *keys, size_t columns)
{
    for (size_t i = 0; i < count; i++)
        combine_key_pairs(NULL,
                          &(hop_pairs){operations[i], 0, keys,
                                       keys + hop_power_of_2(operations[i].bit), columns / 2});
}

/* A network that sorts all zeros and ones sorts everything. */
START_TEST(the_schedules_sort_all_zeros_and_ones)
{
    hop_normal sort;
    ck_assert_int_eq(sort_schedule(test_scope, (sort_method)_i, 4, &sort), HOP_OK);
    bool sorted = true;
    for (uint64_t bits = 0; bits < 1 << 16; bits++) {
        hop_word keys[16];
        for (unsigned i = 0; i < 16; i++)
            keys[i] = bits >> i & 1;
        apply(sort.operations, sort.operation_count, keys, 16);
        for (unsigned i = 0; i < 16; i++)
            sorted &= keys[i] == (i >= 16 - hop_count_ones(bits));
    }
    ck_assert(sorted);
}
END_TEST

START_TEST(the_stages_of_a_worked_example)
{
    static const size_t stage_ends[2][4] = {{0, 1, 3, 6}, {0, 1, 4, 9}};
    static const hop_word after[2][3][8] = {
        {{2, 5, 7, 0, 3, 6, 4, 1}, {0, 2, 5, 7, 6, 4, 3, 1}, {0, 1, 2, 3, 4, 5, 6, 7}},
        {{2, 5, 0, 7, 3, 6, 1, 4}, {0, 2, 5, 7, 1, 3, 4, 6}, {0, 1, 2, 3, 4, 5, 6, 7}}};
    hop_word keys[] = {5, 2, 7, 0, 3, 6, 1, 4};
    hop_normal sort;
    ck_assert_int_eq(sort_schedule(test_scope, (sort_method)_i, 3, &sort), HOP_OK);
    for (size_t stage = 0; stage < 3; stage++) {
        const size_t *const ends = &stage_ends[_i][stage];
        apply(sort.operations + ends[0], ends[1] - ends[0], keys, 8);
        ck_assert_mem_eq(keys, after[_i][stage], sizeof keys);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, single_keys_combine_for_every_bit_mask_and_reversal, 0, DIMENSION);
    tcase_add_loop_test(tests, blocks_split_and_swap, 0, DISTRIBUTIONS);
    tcase_add_loop_test(tests, a_block_is_sorted, 0, DISTRIBUTIONS);
    tcase_add_loop_test(tests, the_schedules_sort_all_zeros_and_ones, 0, 2);
    tcase_add_loop_test(tests, the_stages_of_a_worked_example, 0, 2);
}

HOP_BUILTIN const test_suite sort_kernels_suite = {.name = "sort-kernels", .add_tests = add_tests};
