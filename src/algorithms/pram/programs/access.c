/* One step in which every processor reads a cell and writes it: the cost of the simulation itself.
 * Processor p adds p + 1 to the value, so concurrent writers differ and the model shows. */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/pram/programs.h"

typedef enum pattern { RANDOM, STRIDED, HOT } pattern;

typedef struct access_round {
    value_list addresses;
    pattern pattern;
    hop_pram_shape shape;
} access_round;

static hop_status count_cells(hop_run *run, const value_list *addresses, uint64_t *cells)
{
    *cells = 0;
    for (uint64_t i = 0; i < addresses->count; i++) {
        if ((uint64_t)addresses->values[i] >= HOP_PRAM_MOST)
            return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                            "%s: the address of processor %" PRIu64 " is %" PRId64
                            ", but must be from 0 to %" PRIu64,
                            addresses->path, i, addresses->values[i], HOP_PRAM_MOST - 1);
        *cells = hop_max(*cells, (uint64_t)addresses->values[i] + 1);
    }
    return HOP_OK;
}

static hop_status plan(hop_run *run, void *data, hop_pram_shape *shape)
{
    access_round *const self = data;
    const hop_options *const options = hop_run_options(run);
    const hop_id terminals = hop_topology_facts(hop_run_topology(run)).terminals;
    HOP_TRY(
        value_list_open(run, terminals * hop_max(1, hop_ceil_log2(terminals)), &self->addresses));
    self->pattern = (pattern)hop_option_choice(options, "pattern");
    shape->processors = self->addresses.count;
    shape->cells = self->pattern == HOT ? 1 : shape->processors;
    shape->steps = shape->registers = 1;
    if (self->addresses.values)
        HOP_TRY(count_cells(run, &self->addresses, &shape->cells));
    if (self->pattern == STRIDED) {
        shape->spacing = terminals; /* without hashing, all on one node */
        if (!hop_option_given(options, "pram-model"))
            shape->model = HOP_EREW;
    }
    self->shape = *shape;
    return HOP_OK;
}

static hop_word initial(const void *data, uint64_t cell)
{
    return hop_random_below(((const access_round *)data)->addresses.stream, 1, cell, 1000000);
}

static uint64_t cell_of(const access_round *self, uint64_t processor)
{
    if (self->addresses.values)
        return (uint64_t)self->addresses.values[processor];
    if (self->pattern == STRIDED)
        return processor;
    return hop_random_below(self->addresses.stream, 0, processor, self->shape.cells);
}

static uint64_t read_cell(const void *data, const hop_processor *processor)
{
    const access_round *const self = data;
    return processor->registers[0] = cell_of(self, processor->id) * self->shape.spacing;
}

static hop_store compute(const void *data, const hop_processor *processor, hop_word value)
{
    (void)data;
    const uint64_t address = processor->registers[0];
    processor->registers[0] = value;
    return (hop_store){address, value + processor->id + 1};
}

/* The check takes every write to its cell, and keeps their sum, or else the least that may win. */
typedef struct audit {
    const access_round *round;
    hop_share processors;
    hop_word *found; /* for each of those, what its cell holds */
    hop_share due;   /* of the cells; 0 without a writer */
} audit;

static bool write_of(void *user, size_t number, void *item)
{
    const audit *const self = user;
    const uint64_t processor = self->processors.first + number;
    const uint64_t cell = ((hop_word *)item)[0] = cell_of(self->round, processor);
    const hop_word written = initial(self->round, cell) + processor + 1; /* never 0 */
    const bool lost =
        self->round->shape.model == HOP_CRCW_ARBITRARY && written != self->found[number];
    ((hop_word *)item)[1] = lost ? UINT64_MAX : written;
    return true;
}

static hop_word join(const audit *self, hop_word one, hop_word other)
{
    return self->round->shape.model == HOP_CRCW_SUM || !one ? one + other : hop_min(one, other);
}

static void merge_writes(void *user, void *into, const void *item)
{
    ((hop_word *)into)[1] = join(user, ((hop_word *)into)[1], ((const hop_word *)item)[1]);
}

static void note_write(void *user, const void *item)
{
    const audit *const self = user;
    const hop_word *const words = item;
    hop_word *const due = &self->due.words[words[0] - self->due.first];
    *due = join(self, *due, words[1]);
}

static hop_status check(hop_run *run, void *data, const hop_share *cells)
{
    hop_scope *const scope = hop_run_scope(run);
    const access_round *const round = data;
    audit self = {round, hop_share_of(run, round->shape.processors), NULL, *cells};
    self.found = hop_alloc(scope, self.processors.count, sizeof(hop_word));
    self.due.words = hop_alloc(scope, cells->count, sizeof(hop_word));
    if (!self.found || !self.due.words)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < self.processors.count; i++)
        self.found[i] = cell_of(round, self.processors.first + i);
    HOP_TRY(hop_share_fetch(run, cells, self.found, self.processors.count));
    HOP_TRY(hop_share_update(run, cells,
                             &(hop_updates){self.processors.count, 2 * sizeof(hop_word), &self,
                                            write_of, note_write, merge_writes}));
    uint64_t used = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const hop_word due = self.due.words[i], cell = cells->first + i;
        used += due != 0;
        if (cells->words[i] != (due ? due : initial(round, cell)))
            hop_run_reject(run, "address %" PRIu64 " holds %" PRIu64 ", which its writers rule out",
                           cell * round->shape.spacing, cells->words[i]);
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &used, 1));
    hop_result_count(run, "distinct_addresses", used);
    HOP_FREE_ALL(scope, self.found, self.due.words);
    return HOP_OK;
}

HOP_BUILTIN const hop_pram_program access_program = {
    .size = sizeof(hop_pram_program),
    .name = "access",
    .summary = "one read and write by each processor, at random, strided or hot addresses",
    .options = (const char *const[]){"size", "input", "column", "pattern", NULL},
    .data_size = sizeof(access_round),
    .model = HOP_CRCW_ARBITRARY,
    .plan = plan,
    .initial = initial,
    .read = read_cell,
    .compute = compute,
    .check_share = check,
};
