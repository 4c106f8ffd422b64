/* Prefix sums of n values in O(log n) steps on n / log n processors. Each processor adds up a
 * block of the values, the blocks' sums are scanned by doubling, and each goes through its block
 * again. The cells are the values, which become their prefix sums, and one for each processor. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>

#include "algorithms/pram/programs.h"

typedef struct prefix_sum {
    value_list input; /* first, for the callbacks that take the list */
    uint64_t block, doublings;
} prefix_sum;

enum { SUM, BLOCK_SUM, REGISTERS };

static hop_status refuse_overflow(hop_run *run, const value_list *input)
{
    int64_t sum = 0;
    for (uint64_t i = 0; input->values && i < input->count; i++)
        if (__builtin_add_overflow(sum, input->values[i], &sum))
            return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                            "%s: the sum of the first %" PRIu64 " values does not fit in 64 bits",
                            input->path, i + 1);
    return HOP_OK;
}

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    prefix_sum *const self = data;
    HOP_TRY(value_list_open(run, 1024, &self->input));
    self->block = hop_max(1, hop_ceil_log2(self->input.count));
    shape->processors = hop_ceil_div(self->input.count, self->block);
    self->doublings = hop_ceil_log2(shape->processors);
    shape->cells = self->input.count + shape->processors;
    shape->steps = 2 * self->block + self->doublings;
    shape->registers = REGISTERS;
    return refuse_overflow(run, &self->input);
}

static uint64_t value_cell(const prefix_sum *self, const hop_processor *processor, uint64_t index)
{
    const uint64_t cell = processor->id * self->block + index;
    return cell < self->input.count ? cell : HOP_PRAM_IDLE;
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    const prefix_sum *const self = data;
    if (processor->step < self->block)
        return value_cell(self, processor, processor->step);
    const uint64_t doubling = processor->step - self->block;
    if (doubling >= self->doublings)
        return value_cell(self, processor, doubling - self->doublings);
    const uint64_t distance = hop_power_of_2((unsigned)doubling);
    return processor->id < distance ? HOP_PRAM_IDLE : self->input.count + processor->id - distance;
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    const prefix_sum *const self = data;
    hop_word *const own = processor->registers;
    const uint64_t done = processor->step + 1, scanned = self->block + self->doublings;
    own[SUM] += value;
    if (done > scanned)
        return (hop_store){value_cell(self, processor, processor->step - scanned), own[SUM]};
    if (done == self->block)
        own[BLOCK_SUM] = own[SUM];
    if (done == scanned)
        own[SUM] -= own[BLOCK_SUM];
    if (done < self->block || done == scanned)
        return NO_STORE;
    return (hop_store){self->input.count + processor->id, own[SUM]};
}

static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    const prefix_sum *const self = data;
    const uint64_t end = hop_min(cells->first + cells->count, self->input.count);
    uint64_t sum = 0;
    for (uint64_t i = cells->first; i < end; i++)
        sum += (uint64_t)value_at(&self->input, i);
    HOP_TRY(hop_run_prefix_sum(run, &sum));
    for (uint64_t i = cells->first; i < end; i++) {
        sum += (uint64_t)value_at(&self->input, i);
        if (cells->words[i - cells->first] != sum)
            hop_run_reject(run, "prefix sum %" PRIu64 " is %" PRId64 ", not %" PRId64, i,
                           (int64_t)cells->words[i - cells->first], (int64_t)sum);
    }
    hop_word last = self->input.count - 1;
    HOP_TRY(hop_share_fetch(run, cells, &last, 1));
    hop_result_int(run, "sum", (int64_t)last);
    return HOP_OK;
}

HOP_BUILTIN const hop_pram_program prefix_sum_program = {
    .size = sizeof(hop_pram_program),
    .name = "prefix-sum",
    .summary = "running totals, in O(log n) steps on n / log n processors (erew)",
    .options = (const char *const[]){"size", "input", "column", NULL},
    .data_size = sizeof(prefix_sum),
    .model = HOP_EREW,
    .plan = plan,
    .initial = value_list_initial,
    .read = read_cell,
    .compute = compute,
    .check_share = check,
    .print_cell = value_list_print,
};
