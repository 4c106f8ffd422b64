/* The shared memory: which node holds an address, and the cells there. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>

#include "algorithms/pram/machine.h"

#define PRIME ((UINT64_C(1) << 61) - 1)

enum { TURNS = UINT16_MAX, DEALT_CELLS = 1 << 16 };

typedef struct memory_cell {
    uint64_t tag; /* the address + 1, or 0 in an empty slot */
    hop_word value;
    uint64_t turn : 16, processor : 48; /* the last access, or the one that stands for several */
} memory_cell;

typedef struct first_value {
    hop_id home; /* once it has arrived, that node's index */
    uint64_t address;
    hop_word value;
} first_value;

/* a * x + b modulo the prime, for numbers below it. */
static uint64_t multiply_add(uint64_t a, uint64_t x, uint64_t b)
{
    const unsigned __int128 wide = (unsigned __int128)a * x + b;
    const uint64_t sum = ((uint64_t)wide & PRIME) + (uint64_t)(wide >> 61);
    return sum >= PRIME ? sum - PRIME : sum;
}

static uint64_t hash_address(const pram_rules *rules, uint64_t address)
{
    /* The even and the odd powers apart, so that the multiplications overlap. */
    const uint64_t square = multiply_add(address, address, 0);
    uint64_t odd = 0, even = 0;
    for (unsigned i = 0; i < rules->terms; i += 2) {
        odd = multiply_add(odd, square, rules->coefficients[i]);
        even = multiply_add(even, square, rules->coefficients[i + 1]);
    }
    return multiply_add(odd, address, even);
}

hop_id address_home(const pram_rules *rules, uint64_t address)
{
    const hop_id home = (rules->terms ? hash_address(rules, address) : address) % rules->terminals;
    return rules->has_switches ? hop_topology_terminal(rules->topology, home) : home;
}

/* The cell with this address, or the empty slot for it. */
static memory_cell *find_cell(const memory_module *memory, uint64_t address)
{
    uint32_t slot = address_slot(address, memory->capacity);
    while (memory->cells[slot].tag != address + 1 && memory->cells[slot].tag != 0)
        slot = slot + 1 == memory->capacity ? 0 : slot + 1;
    return &memory->cells[slot];
}

/* A polynomial with about log N coefficients, whose values at so many addresses are independent. */
static void draw_hash(hop_run *run, pram_rules *rules)
{
    const hop_stream stream = hop_run_stream(run, "pram-hash");
    rules->terms = 2 * (hop_ceil_log2(rules->terminals) / 2 + 1);
    for (unsigned i = 0; i < rules->terms; i++)
        rules->coefficients[i] = hop_random_below(stream, 0, i, PRIME);
}

/* What this rank has got in one deal. */
typedef struct dealt_cells {
    void *values;
    size_t count;
} dealt_cells;

/* Evaluates a part of this rank's share of the cells, and sends it to their homes. */
static hop_status deal_cells(const pram_machine *machine, size_t part, dealt_cells *got)
{
    hop_run *const run = machine->run;
    const pram_rules *const rules = &machine->rules;
    const hop_share share = hop_share_of(run, rules->shape.cells);
    const uint64_t done = hop_min(part * DEALT_CELLS, share.count);
    const size_t count = hop_min(share.count - done, DEALT_CELLS);
    first_value *values = hop_alloc(hop_run_scope(run), count, sizeof *values);
    if (!values)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++) {
        const uint64_t cell = share.first + done + i, address = cell * rules->shape.spacing;
        values[i] = (first_value){address_home(rules, address), address,
                                  rules->program->initial(rules->data, cell)};
    }
    HOP_TRY(hop_run_deal(run, values, count, sizeof *values, &got->values, &got->count));
    hop_free(hop_run_scope(run), values);
    values = got->values;
    for (size_t i = 0; i < got->count; i++) {
        values[i].home = hop_run_local_index(run, values[i].home);
        if (++machine->states[values[i].home].memory.capacity > INT32_MAX)
            return hop_fail(hop_run_scope(run), HOP_NO_RESOURCE,
                            "a node holds fewer than 2^31 cells; use a larger network");
    }
    return HOP_OK;
}

double modules_bytes(double cells)
{
    return 1.5 * cells * sizeof(memory_cell);
}

/* Turns each module's count of cells into a table with half as many slots again. */
static hop_status allocate_modules(hop_run *run, pram_machine *machine)
{
    pram_node *const states = machine->states;
    size_t slots = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        states[i].memory.capacity += (states[i].memory.capacity + 1) / 2;
        slots += states[i].memory.capacity;
    }
    machine->slot_count = slots;
    memory_cell *next = machine->slots = hop_alloc(hop_run_scope(run), slots, sizeof *next);
    if (!next)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        states[i].memory.cells = next;
        next += states[i].memory.capacity;
    }
    return HOP_OK;
}

hop_status modules_setup(hop_run *run, pram_machine *machine)
{
    if (machine->rules.method == PRAM_HASHING)
        draw_hash(run, &machine->rules);
    const size_t parts =
        hop_ceil_div(machine->rules.shape.cells, (uint64_t)hop_run_rank_count(run) * DEALT_CELLS);
    dealt_cells *const got = hop_alloc(hop_run_scope(run), parts, sizeof *got);
    if (!got)
        return HOP_NO_RESOURCE;
    for (size_t part = 0; part < parts; part++) {
        HOP_TRY(deal_cells(machine, part, &got[part]));
        HOP_TRY(hop_progress(hop_run_scope(run), "dealing the cells", (double)part, (double)parts));
    }
    HOP_TRY(allocate_modules(run, machine));
    for (size_t part = 0; part < parts; part++) {
        const first_value *const values = got[part].values;
        for (size_t i = 0; i < got[part].count; i++)
            *find_cell(&machine->states[values[i].home].memory, values[i].address) =
                (memory_cell){.tag = values[i].address + 1, .value = values[i].value};
        hop_free(hop_run_scope(run), got[part].values);
    }
    hop_free(hop_run_scope(run), got);
    return HOP_OK;
}

/* From 1. The numbers recur, and the cells then forget them. */
static uint16_t this_turn(const pram_rules *rules)
{
    return (uint16_t)((2 * rules->step + rules->kind) % TURNS + 1);
}

void modules_begin_turn(const pram_machine *machine)
{
    if (machine->rules.step > 0 && this_turn(&machine->rules) == 1)
        for (size_t slot = 0; slot < machine->slot_count; slot++)
            machine->slots[slot].turn = 0;
}

void module_prefetch(const pram_node *home, uint64_t address)
{
    __builtin_prefetch(&home->memory.cells[address_slot(address, home->memory.capacity)]);
}

hop_word module_read(const pram_rules *rules, pram_node *home, request read)
{
    memory_cell *const cell = find_cell(&home->memory, read.address);
    if (!pram_allows_concurrent(rules->shape.model, READING)) {
        if (cell->turn == this_turn(rules)) {
            pram_judge(rules, read, (request){read.address, 0, cell->processor});
            read.processor = hop_min(read.processor, cell->processor);
        }
        cell->turn = this_turn(rules);
        cell->processor = read.processor % HOP_PRAM_MOST;
    }
    return cell->value;
}

void module_write(const pram_rules *rules, pram_node *home, request write)
{
    memory_cell *const cell = find_cell(&home->memory, write.address);
    if (cell->turn == this_turn(rules)) {
        const request earlier = {write.address, cell->value, cell->processor};
        pram_judge(rules, write, earlier);
        write = pram_combine(rules, write, earlier);
    }
    cell->value = write.value;
    cell->turn = this_turn(rules);
    cell->processor = write.processor % HOP_PRAM_MOST;
}

void module_describe(const void *user, const void *state, char *text, size_t size)
{
    (void)user;
    const memory_module *const memory = &((const pram_node *)state)->memory;
    const memory_cell *lowest = NULL;
    for (uint32_t slot = 0; slot < memory->capacity; slot++)
        if (memory->cells[slot].tag && (!lowest || memory->cells[slot].tag < lowest->tag))
            lowest = &memory->cells[slot];
    if (lowest)
        snprintf(text, size, "M[%" PRIu64 "]=%" PRId64 "%s", lowest->tag - 1,
                 (int64_t)lowest->value, memory->capacity > 2 ? " ..." : "");
    else
        snprintf(text, size, "no cells");
}

/* An item is a cell and its value. */
static bool give_cell(void *user, size_t slot, void *item)
{
    const pram_machine *const machine = user;
    const memory_cell *const cell = &machine->slots[slot];
    if (!cell->tag)
        return false;
    hop_run_digest(machine->run, cell->tag - 1, cell->value);
    ((hop_word *)item)[0] = cell_at_address(&machine->rules.shape, cell->tag - 1);
    ((hop_word *)item)[1] = cell->value;
    return true;
}

static void take_cell(void *user, const void *item)
{
    const hop_share *const answer = &((pram_machine *)user)->answer;
    const hop_word *const words = item;
    answer->words[words[0] - answer->first] = words[1];
}

hop_status modules_collect(hop_run *run, pram_machine *machine)
{
    machine->answer = hop_share_of(run, machine->rules.shape.cells);
    machine->answer.words = hop_alloc(hop_run_scope(run), machine->answer.count, sizeof(hop_word));
    if (!machine->answer.words)
        return HOP_NO_RESOURCE;
    const hop_updates cells = {.count = machine->slot_count,
                               .item_size = 2 * sizeof(hop_word),
                               .user = machine,
                               .make = give_cell,
                               .apply = take_cell};
    return hop_share_update(run, &machine->answer, &cells);
}
