/* The shared memory: which node holds an address, and the cells there. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/ranks.h>

#include "algorithms/pram/machine.h"

#define PRIME ((UINT64_C(1) << 61) - 1)

typedef struct memory_cell {
    uint64_t tag; /* the address + 1, or 0 in an empty slot */
    hop_word value;
    uint32_t turn, processor; /* the last access, or the one that stands for several */
} memory_cell;

typedef struct first_value {
    hop_id home;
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

hop_id address_home(const pram_rules *rules, uint64_t address)
{
    if (!rules->terms)
        return address % rules->nodes;
    /* The even and the odd powers apart, so that the multiplications overlap. */
    const uint64_t square = multiply_add(address, address, 0);
    uint64_t odd = 0, even = 0;
    for (unsigned i = 0; i < rules->terms; i += 2) {
        odd = multiply_add(odd, square, rules->coefficients[i]);
        even = multiply_add(even, square, rules->coefficients[i + 1]);
    }
    return multiply_add(odd, address, even) % rules->nodes;
}

/* The cell with this address, or the empty slot for it. */
static memory_cell *find_cell(const memory_module *memory, uint64_t address)
{
    uint32_t slot = address_slot(address, memory->capacity);
    while (memory->cells[slot].tag != address + 1 && memory->cells[slot].tag != 0)
        slot = slot + 1 == memory->capacity ? 0 : slot + 1;
    return &memory->cells[slot];
}

static void draw_hash(hop_run *run, pram_rules *rules)
{
    const hop_stream stream = hop_run_stream(run, "pram-hash");
    rules->terms = 2 * (hop_ceil_log2(rules->nodes) / 2 + 1);
    for (unsigned i = 0; i < rules->terms; i++)
        rules->coefficients[i] = hop_random_below(stream, 0, i, PRIME);
}

/* Each rank evaluates a share of the cells, and sends them to their homes. */
static hop_status deal_cells(hop_run *run, const pram_rules *rules, void **mine, size_t *count)
{
    const uint64_t first = rules->shape.cells * hop_run_rank(run) / hop_run_rank_count(run);
    const uint64_t end = rules->shape.cells * (hop_run_rank(run) + 1) / hop_run_rank_count(run);
    first_value *const share = hop_alloc(hop_run_scope(run), end - first, sizeof *share);
    if (!share)
        return HOP_NO_RESOURCE;
    for (uint64_t cell = first; cell < end; cell++) {
        const uint64_t address = cell * rules->shape.spacing;
        share[cell - first] = (first_value){address_home(rules, address), address,
                                            rules->program->initial(rules->data, cell)};
    }
    HOP_TRY(hop_run_deal(run, share, end - first, sizeof *share, mine, count));
    hop_free(hop_run_scope(run), share);
    return HOP_OK;
}

double modules_bytes(double cells)
{
    return 1.5 * cells * sizeof(memory_cell);
}

/* Turns each module's count of cells into a table with half as many slots again. */
static hop_status allocate_modules(hop_run *run, pram_node *states)
{
    size_t slots = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        states[i].memory.capacity += (states[i].memory.capacity + 1) / 2;
        slots += states[i].memory.capacity;
    }
    memory_cell *next = hop_alloc(hop_run_scope(run), slots, sizeof *next);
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
    void *dealt = NULL;
    size_t count = 0;
    HOP_TRY(deal_cells(run, &machine->rules, &dealt, &count));

    const first_value *const values = dealt;
    for (size_t i = 0; i < count; i++)
        machine->states[hop_run_local_index(run, values[i].home)].memory.capacity++;
    HOP_TRY(allocate_modules(run, machine->states));
    for (size_t i = 0; i < count; i++) {
        const pram_node *const home = &machine->states[hop_run_local_index(run, values[i].home)];
        *find_cell(&home->memory, values[i].address) =
            (memory_cell){.tag = values[i].address + 1, .value = values[i].value};
    }
    hop_free(hop_run_scope(run), dealt);
    return HOP_OK;
}

static uint32_t this_turn(const pram_rules *rules)
{
    return (uint32_t)(2 * rules->step + rules->kind + 1);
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
            read.processor = (uint32_t)hop_min(read.processor, cell->processor);
        }
        cell->turn = this_turn(rules);
        cell->processor = read.processor;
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
    cell->processor = write.processor;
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

hop_status modules_collect(hop_run *run, pram_machine *machine)
{
    const hop_pram_shape *const shape = &machine->rules.shape;
    machine->cells = hop_alloc(hop_run_scope(run), shape->cells, sizeof(hop_word));
    if (!machine->cells)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const memory_module *const memory = &machine->states[i].memory;
        for (uint32_t slot = 0; slot < memory->capacity; slot++) {
            const memory_cell *const cell = &memory->cells[slot];
            if (!cell->tag)
                continue;
            machine->cells[(cell->tag - 1) / shape->spacing] = cell->value;
            hop_run_digest(run, cell->tag - 1, cell->value);
        }
    }
    return hop_run_reduce(run, HOP_SUM, machine->cells, shape->cells);
}
