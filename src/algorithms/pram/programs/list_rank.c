/* Wyllie's pointer jumping: each item's distance from the end of its linked list. The high half of
 * cell i is item i's successor + 1, or 0 at an end, and the low half its distance to that
 * successor. When no successor is left, the cell is the rank. */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/pram/programs.h"

#define NO_SUCCESSOR UINT64_MAX

typedef struct list_rank {
    value_list input;     /* first, for the callbacks that take the list */
    hop_share successors; /* of the items, or NO_SUCCESSOR */
} list_rank;

static uint64_t listed_successor(const value_list *input, uint64_t item)
{
    return (uint64_t)input->values[item] == item ? NO_SUCCESSOR : (uint64_t)input->values[item];
}

/* Marks the items on the way from each one with its number; meeting that mark is a cycle. */
static hop_status refuse_cycles(hop_scope *scope, const value_list *input)
{
    uint32_t *const walks = hop_alloc(scope, input->count, sizeof *walks);
    if (!walks)
        return HOP_NO_RESOURCE;
    for (uint32_t first = 0; first < input->count; first++) {
        uint64_t item = first;
        for (; item != NO_SUCCESSOR && !walks[item]; item = listed_successor(input, item))
            walks[item] = first + 1;
        if (item != NO_SUCCESSOR && walks[item] == first + 1)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: item %" PRIu64 " is on a cycle; a list must end with -1",
                            input->path, item);
    }
    hop_free(scope, walks);
    return HOP_OK;
}

static hop_status take_successors(hop_scope *scope, const list_rank *self)
{
    const int64_t count = (int64_t)self->input.count;
    for (int64_t item = 0; item < count; item++) {
        const int64_t next = self->input.values[item];
        if (next < -1 || next >= count)
            return hop_fail(scope, HOP_BAD_INPUT,
                            "%s: the successor of item %" PRId64 " is %" PRId64
                            ", but the items are 0 to %" PRId64 ", and -1 ends a list",
                            self->input.path, item, next, count - 1);
    }
    for (size_t i = 0; i < self->successors.count; i++)
        self->successors.words[i] = listed_successor(&self->input, self->successors.first + i);
    return refuse_cycles(scope, &self->input);
}

/* Gives the item at one distance from the end, and its successor. */
static bool draw_link(void *user, size_t number, void *link)
{
    const list_rank *const self = user;
    const value_list *const input = &self->input;
    const uint64_t distance = self->successors.first + number;
    ((hop_word *)link)[0] = hop_random_permuted(input->stream, input->count, distance);
    ((hop_word *)link)[1] =
        distance ? hop_random_permuted(input->stream, input->count, distance - 1) : NO_SUCCESSOR;
    return true;
}

static void keep_link(void *user, const void *link)
{
    const hop_share *const successors = &((list_rank *)user)->successors;
    const hop_word *const words = link;
    successors->words[words[0] - successors->first] = words[1];
}

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    list_rank *const self = data;
    HOP_TRY(value_list_open(run, 1024, &self->input));
    shape->processors = shape->cells = self->input.count;
    shape->steps = 1 + hop_ceil_log2(self->input.count);
    shape->registers = 1;
    hop_run_expect_memory(run, (double)self->input.count * sizeof(hop_word), 0);
    return pram_require_half_words(run, self->input.count, "items");
}

static hop_status setup(hop_run *run, void *data)
{
    list_rank *const self = data;
    hop_share *const own = &self->successors;
    *own = hop_share_of(run, self->input.count);
    if (!(own->words = hop_alloc(hop_run_scope(run), own->count, sizeof(hop_word))))
        return HOP_NO_RESOURCE;
    if (self->input.values)
        return take_successors(hop_run_scope(run), self);
    const hop_updates links = {.count = own->count,
                               .item_size = 2 * sizeof(hop_word),
                               .user = self,
                               .make = draw_link,
                               .apply = keep_link};
    return hop_share_update(run, own, &links);
}

static hop_word initial(const void *data, uint64_t cell)
{
    const hop_share *const successors = &((const list_rank *)data)->successors;
    const uint64_t next = successors->words[cell - successors->first];
    return next == NO_SUCCESSOR ? 0 : (next + 1) << 32 | 1;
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

static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    const list_rank *const self = data;
    const hop_word *const next = self->successors.words;
    hop_word *const next_rank = hop_alloc(hop_run_scope(run), cells->count, sizeof *next_rank);
    if (!next_rank)
        return HOP_NO_RESOURCE;
    memcpy(next_rank, next, cells->count * sizeof *next);
    HOP_TRY(hop_share_fetch(run, cells, next_rank, cells->count));
    uint64_t longest = 0;
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->words[i] != (next[i] == NO_SUCCESSOR ? 0 : next_rank[i] + 1))
            hop_run_reject(run, "the rank of item %" PRIu64 " does not follow from its successor's",
                           cells->first + i);
        longest = hop_max(longest, cells->words[i] + 1);
    }
    hop_free(hop_run_scope(run), next_rank);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &longest, 1));
    hop_result_count(run, "longest_list", longest);
    return HOP_OK;
}

HOP_BUILTIN const hop_pram_program list_rank_program = {
    .size = sizeof(hop_pram_program),
    .name = "list-rank",
    .summary =
        "each item's distance from its list's end, by pointer jumping on n processors (erew)",
    .options = (const char *const[]){"size", "input", "column", NULL},
    .data_size = sizeof(list_rank),
    .model = HOP_EREW,
    .plan = plan,
    .setup = setup,
    .initial = initial,
    .read = read_cell,
    .compute = compute,
    .check_share = check,
    .print_cell = value_list_print,
};
