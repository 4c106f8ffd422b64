/* Wyllie's pointer jumping: each item's distance from the end of its linked list. The high half of
 * cell i is item i's successor + 1, or 0 at an end, and the low half its distance to that
 * successor. When no successor is left, the cell is the rank. */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/pram/programs.h"

#define NO_SUCCESSOR UINT32_MAX

typedef struct list_rank {
    value_list input; /* first, for the callbacks that take the list */
    uint32_t *successors;
} list_rank;

/* Marks the items on the way from each one with its number; meeting that mark is a cycle. */
static hop_status refuse_cycles(hop_scope *scope, const list_rank *self)
{
    uint32_t *const walks = hop_alloc(scope, self->input.count, sizeof *walks);
    if (!walks)
        return HOP_NO_RESOURCE;
    for (uint32_t first = 0; first < self->input.count; first++) {
        uint32_t item = first;
        for (; item != NO_SUCCESSOR && !walks[item]; item = self->successors[item])
            walks[item] = first + 1;
        if (item != NO_SUCCESSOR && walks[item] == first + 1)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: item %" PRIu32 " is on a cycle; a list must end with -1",
                            self->input.path, item);
    }
    hop_free(scope, walks);
    return HOP_OK;
}

static hop_status take_successors(hop_scope *scope, list_rank *self)
{
    const int64_t count = (int64_t)self->input.count;
    for (int64_t item = 0; item < count; item++) {
        const int64_t next = self->input.values[item];
        if (next < -1 || next >= count)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: the successor of item %" PRId64 " is %" PRId64
                            ", but the items are 0 to %" PRId64 ", and -1 ends a list",
                            self->input.path, item, next, count - 1);
        self->successors[item] = next == -1 || next == item ? NO_SUCCESSOR : (uint32_t)next;
    }
    return refuse_cycles(scope, self);
}

static void draw_successors(list_rank *self)
{
    uint32_t next = NO_SUCCESSOR;
    for (uint64_t rank = 0; rank < self->input.count; rank++) {
        const uint64_t item = hop_random_permuted(self->input.stream, self->input.count, rank);
        self->successors[item] = next;
        next = (uint32_t)item;
    }
}

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    list_rank *const self = data;
    HOP_TRY(value_list_open(run, 1024, &self->input));
    shape->processors = shape->cells = self->input.count;
    shape->steps = 1 + hop_ceil_log2(self->input.count);
    shape->registers = 1;
    hop_run_expect_memory(run, 0, (double)self->input.count * sizeof *self->successors);
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    list_rank *const self = data;
    self->successors = hop_alloc(hop_run_scope(run), self->input.count, sizeof *self->successors);
    if (!self->successors)
        return HOP_NO_RESOURCE;
    if (self->input.values)
        return take_successors(hop_run_scope(run), self);
    draw_successors(self);
    return HOP_OK;
}

static hop_word initial(const void *data, uint64_t cell)
{
    const uint32_t next = ((const list_rank *)data)->successors[cell];
    return next == NO_SUCCESSOR ? 0 : (hop_word)(next + 1) << 32 | 1;
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    (void)data;
    const hop_word link = processor->registers[0] >> 32;
    if (processor->step == 0)
        return processor->id;
    return link ? link - 1 : HOP_PRAM_IDLE;
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    (void)data;
    hop_word *const own = processor->registers;
    const bool jumps = *own >> 32;
    *own = value + (uint32_t)*own;
    return jumps ? (hop_store){processor->id, *own} : NO_STORE;
}

static hop_status check(hop_run *run, void *data, const hop_word *cells)
{
    const list_rank *const self = data;
    uint64_t longest = 0;
    for (uint64_t item = 0; item < self->input.count; item++) {
        const uint32_t next = self->successors[item];
        if (cells[item] != (next == NO_SUCCESSOR ? 0 : cells[next] + 1))
            hop_run_reject(run, "the rank of item %" PRIu64 " does not follow from its successor's",
                           item);
        longest = hop_max(longest, cells[item] + 1);
    }
    hop_result_count(run, "longest_list", longest);
    return HOP_OK;
}

HOP_BUILTIN const hop_pram_program list_rank_program = {
    .size = sizeof(hop_pram_program),
    .name = "list-rank",
    .summary = "each item's distance from the end of a linked list, by pointer jumping (erew)",
    .options = (const char *const[]){"size", "input", "column", NULL},
    .data_size = sizeof(list_rank),
    .model = HOP_EREW,
    .plan = plan,
    .setup = setup,
    .initial = initial,
    .read = read_cell,
    .compute = compute,
    .check = check,
    .print = value_list_print,
};
