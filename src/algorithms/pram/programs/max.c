/* The maximum of n values in three steps on n^2 processors. Processor (i, j) marks value i if
 * value j beats it, and the one value without a mark is the answer. The cells are the values,
 * their marks, and the answer. */
#include <inttypes.h>

#include "algorithms/pram/programs.h"

enum { READ_OWN, COMPARE, ANNOUNCE, STEPS };

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    value_list *const input = data;
    HOP_TRY(value_list_open(run, 32, input));
    shape->processors = pram_product(input->count, input->count);
    shape->cells = 2 * input->count + 1;
    shape->steps = STEPS;
    shape->registers = 1;
    return HOP_OK;
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    const uint64_t n = ((const value_list *)data)->count;
    const uint64_t i = processor->id / n, j = processor->id % n;
    if (processor->step == ANNOUNCE)
        return i == j ? n + i : HOP_PRAM_IDLE;
    return processor->step == READ_OWN ? i : j;
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    const uint64_t n = ((const value_list *)data)->count;
    const uint64_t i = processor->id / n, j = processor->id % n;
    hop_word *const own = processor->registers;
    if (processor->step == READ_OWN)
        *own = value;
    else if (processor->step == COMPARE && (value == *own ? j < i : (int64_t)value > (int64_t)*own))
        return (hop_store){n + i, 1};
    else if (processor->step == ANNOUNCE && i == j && value == 0)
        return (hop_store){2 * n, *own};
    return NO_STORE;
}

static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    const value_list *const input = data;
    hop_word last = 2 * input->count;
    HOP_TRY(hop_share_fetch(run, cells, &last, 1));
    const int64_t answer = (int64_t)last;
    int64_t largest = INT64_MIN;
    for (uint64_t i = 0; i < input->count; i++)
        if (value_at(input, i) > largest)
            largest = value_at(input, i);
    if (answer != largest)
        hop_run_reject(run, "the maximum is %" PRId64 ", not %" PRId64, largest, answer);
    hop_result_int(run, "max", answer);
    return HOP_OK;
}

static void print(const void *data, uint64_t cell, hop_word value, char separator, FILE *out)
{
    (void)separator;
    if (cell == 2 * ((const value_list *)data)->count)
        fprintf(out, "%" PRId64 "\n", (int64_t)value);
}

HOP_BUILTIN const hop_pram_program max_program = {
    .size = sizeof(hop_pram_program),
    .name = "max",
    .summary = "the largest value, in three steps on n^2 processors (crcw-common)",
    .options = (const char *const[]){"size", "input", "column", NULL},
    .data_size = sizeof(value_list),
    .model = HOP_CRCW_COMMON,
    .plan = plan,
    .initial = value_list_initial,
    .read = read_cell,
    .compute = compute,
    .check_share = check,
    .print_cell = print,
};
