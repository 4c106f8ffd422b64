/* The algorithm `pram`: takes a program through the stages of a run. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/normal.h>
#include <hopstep/output.h>
#include <hopstep/ranks.h>

#include "algorithms/pram/machine.h"
#include "algorithms/pram/programs.h"

/* A header has half a word for a node, and addresses are hashed modulo 2^61 - 1. */
enum { NODE_BITS = 32, ADDRESS_BITS = 60, WHOLE_MEMORY_BITS = 30 };

#define NO_VOTES ((hop_votes){HOP_NO_NODE, HOP_NO_NODE})

static const simulation *simulation_of(const pram_machine *machine)
{
    return machine->rules.method == PRAM_HASHING ? &hashing_simulation : &sorting_simulation;
}

static hop_status check_shape(hop_scope *scope, const hop_pram_shape *shape)
{
    const struct {
        const char *name;
        uint64_t count;
    } sizes[] = {
        {"processors", shape->processors}, {"cells", shape->cells}, {"steps", shape->steps}};
    for (size_t i = 0; i < HOP_COUNT_OF(sizes); i++) {
        if (sizes[i].count == 0)
            return hop_fail(scope, HOP_BAD_INPUT, "the PRAM program has no %s", sizes[i].name);
        if (sizes[i].count > HOP_PRAM_MOST)
            return hop_fail(scope, HOP_NO_RESOURCE,
                            "the PRAM program needs at least %" PRIu64
                            " %s, and may have at most %" PRIu64,
                            sizes[i].count, sizes[i].name, HOP_PRAM_MOST);
    }
    if (shape->spacing == 0 || shape->spacing > hop_power_of_2(ADDRESS_BITS) / shape->cells)
        return hop_fail(scope, HOP_BAD_INPUT,
                        "the spacing of a PRAM's cells must be at least 1, and keep the addresses "
                        "below 2^%d",
                        ADDRESS_BITS);
    return HOP_OK;
}

static bool needs_all_cells(const hop_run *run, const hop_pram_program *program)
{
    return program->check || (program->print && hop_option_given(hop_run_options(run), "output"));
}

/* A header holds a processor and a slot, and a key of the sort a cell and a processor. */
static hop_status check_limits(hop_run *run, const pram_rules *rules)
{
    hop_scope *const scope = hop_run_scope(run);
    const unsigned spare_bits = 64 - rules->processor_bits;
    const uint64_t most_slack = hop_power_of_2((unsigned)hop_min(spare_bits, 31));
    if (rules->slack > most_slack)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "a node would have %zu processors, and can have %" PRIu64
                        "; use a larger network",
                        rules->slack, most_slack);
    if (rules->method != PRAM_HASHING && hop_ceil_log2(rules->shape.cells + 2) >= spare_bits)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "sorting needs a cell and a processor to fit in 63 bits; "
                        "--method hashing does not");
    if (needs_all_cells(run, rules->program) &&
        rules->shape.cells > hop_power_of_2(WHOLE_MEMORY_BITS))
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "the .check and .print of the program %s get at most 2^%d cells; give it "
                        ".check_share and .print_cell instead",
                        rules->program->name, WHOLE_MEMORY_BITS);
    return HOP_OK;
}

static void expect_memory(hop_run *run, const pram_machine *machine)
{
    const hop_pram_shape *const shape = &machine->rules.shape;
    const double processors = (double)shape->processors, cells = (double)shape->cells;
    hop_run_expect_memory(
        run,
        (double)hop_topology_nodes(machine->rules.topology) * sizeof(pram_node) +
            modules_bytes(cells) + processors * (1 + (double)shape->registers) * sizeof(hop_word) +
            cells * sizeof(hop_word) + interpreter_bytes(shape),
        needs_all_cells(run, machine->rules.program) ? cells * sizeof(hop_word) : 0);
    simulation_of(machine)->expect_memory(run, &machine->rules);
}

static hop_status plan(hop_run *run, void *data)
{
    hop_scope *const scope = hop_run_scope(run);
    const hop_options *const options = hop_run_options(run);
    const hop_topology *const topology = hop_run_topology(run);
    const hop_facts facts = hop_topology_facts(topology);
    if (facts.nodes > hop_power_of_2(NODE_BITS))
        return hop_fail(scope, HOP_NO_RESOURCE, "a PRAM runs on at most 2^%d nodes", NODE_BITS);
    pram_machine *const machine = data;
    const hop_pram_program *program = NULL;
    HOP_TRY(pram_choose_program(run, &program));
    void *const own = hop_alloc(scope, 1, program->data_size);
    if (!own)
        return HOP_NO_RESOURCE;

    const hop_pram_model model = hop_option_given(options, "pram-model")
                                     ? (hop_pram_model)hop_option_choice(options, "pram-model")
                                     : program->model;
    pram_rules *const rules = &machine->rules;
    machine->run = run;
    *rules = (pram_rules){.program = program,
                          .data = own,
                          .shape = {.spacing = 1, .model = model, .user = program->user},
                          .topology = topology,
                          .terminals = facts.terminals,
                          .has_switches = facts.terminals < facts.nodes,
                          .slow_sending =
                              hop_run_model(run).has_bandwidth || hop_run_model(run).overhead > 1,
                          .run = run,
                          .method = (pram_method)hop_option_choice(options, "method"),
                          .lottery = hop_random(hop_run_stream(run, "pram-lottery"), 0, 0)};
    HOP_TRY(program->plan(run, own, &rules->shape));
    if (hop_option_given(options, "pram-model"))
        rules->shape.model = model;
    HOP_TRY(check_shape(scope, &rules->shape));
    rules->hosts = rules->method == PRAM_HASHING ? rules->terminals
                                                 : hop_power_of_2(hop_columns_dimension(topology));
    rules->slack = hop_ceil_div(rules->shape.processors, rules->hosts);
    rules->processor_bits = hop_floor_log2(rules->shape.processors) + 1;
    HOP_TRY(check_limits(run, rules));
    expect_memory(run, machine);
    return HOP_OK;
}

static hop_status place_processors(hop_run *run, pram_machine *machine)
{
    const pram_rules *const rules = &machine->rules;
    const size_t frame_words = 1 + rules->shape.registers;
    size_t total = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id node = hop_run_local_node(run, i);
        const hop_id host = rules->method == PRAM_HASHING
                                ? hop_topology_terminal_index(rules->topology, node)
                                : hop_column_at_home(rules->topology, node);
        if (host >= rules->shape.processors)
            continue;
        machine->states[i].first_processor = (uint32_t)host;
        machine->states[i].processors =
            (uint32_t)hop_ceil_div(rules->shape.processors - host, rules->hosts);
        total += machine->states[i].processors;
    }
    hop_word *frames = hop_alloc(hop_run_scope(run), total, frame_words * sizeof *frames);
    if (!frames)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        machine->states[i].frames = frames;
        machine->states[i].votes = NO_VOTES;
        frames += machine->states[i].processors * frame_words;
    }
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *data)
{
    pram_machine *const machine = data;
    machine->states = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(pram_node));
    if (!machine->states)
        return HOP_NO_RESOURCE;
    if (machine->rules.program->setup)
        HOP_TRY(machine->rules.program->setup(run, machine->rules.data));
    HOP_TRY(place_processors(run, machine));
    HOP_TRY(modules_setup(run, machine));
    return simulation_of(machine)->setup(machine);
}

static hop_status learn_halt(hop_run *run, pram_machine *machine, bool *halted)
{
    hop_votes cast = NO_VOTES;
    for (size_t i = 0, count = hop_run_local_nodes(run); i < count; i++) {
        cast.halts = hop_min(cast.halts, machine->states[i].votes.halts);
        cast.goes_on = hop_min(cast.goes_on, machine->states[i].votes.goes_on);
        machine->states[i].votes = NO_VOTES;
    }
    char when[64];
    snprintf(when, sizeof when, "in PRAM step %" PRIu64, machine->rules.step);
    return hop_run_vote(run, cast, when, "processor", halted);
}

static hop_status execute(hop_run *run, void *data)
{
    pram_machine *const machine = data;
    pram_rules *const rules = &machine->rules;
    for (bool halted = false; !halted && rules->step < rules->shape.steps; rules->step++) {
        for (access_kind kind = READING; kind <= WRITING; kind++) {
            rules->kind = kind;
            modules_begin_turn(machine);
            HOP_TRY(simulation_of(machine)->serve(machine));
            HOP_TRY(hop_run_report_failure(run));
        }
        HOP_TRY(learn_halt(run, machine, &halted));
        hop_run_progress(run, (double)rules->step + 1, (double)rules->shape.steps);
    }
    return HOP_OK;
}

static hop_status check_answer(hop_run *run, pram_machine *machine)
{
    const pram_rules *const rules = &machine->rules;
    const hop_pram_program *const program = rules->program;
    if (program->check_share)
        HOP_TRY(program->check_share(run, rules->data, &machine->answer));
    if (needs_all_cells(run, program)) {
        void *all = NULL;
        HOP_TRY(hop_run_gather(run, machine->answer.words, machine->answer.count, sizeof(hop_word),
                               &all, &(size_t){0}));
        machine->all_cells = all;
    }
    return program->check ? program->check(run, rules->data, machine->all_cells) : HOP_OK;
}

static hop_status check(hop_run *run, void *data)
{
    pram_machine *const machine = data;
    const pram_rules *const rules = &machine->rules;
    const double steps = (double)hop_run_cost(run).steps;
    hop_result_text(run, "model", pram_model_names[rules->shape.model]);
    hop_result_count(run, "processors", rules->shape.processors);
    hop_result_count(run, "cells", rules->shape.cells);
    hop_result_count(run, "pram_steps", rules->step);
    hop_result_real(run, "steps_per_pram_step", steps / (double)rules->step);
    hop_result_real(run, "efficiency",
                    (double)rules->step * (double)rules->shape.processors /
                        (steps * (double)rules->terminals));
    HOP_TRY(simulation_of(machine)->report(machine));

    HOP_TRY(modules_collect(run, machine));
    bool alike = false;
    HOP_TRY(interpreter_check(run, machine, &alike));
    return alike ? check_answer(run, machine) : HOP_OK;
}

typedef struct answer {
    const pram_machine *machine;
    char separator;
} answer;

static void print_whole(const void *user, FILE *out)
{
    const answer *const self = user;
    const pram_rules *const rules = &self->machine->rules;
    rules->program->print(rules->data, self->machine->all_cells, self->separator, out);
}

static uint64_t cell_in_share(const void *user, size_t item)
{
    return ((const answer *)user)->machine->answer.first + item;
}

static void print_cell(const void *user, size_t item, FILE *out)
{
    const answer *const self = user;
    const pram_rules *const rules = &self->machine->rules;
    const uint64_t cell = cell_in_share(self, item);
    const hop_word value = self->machine->answer.words[item];
    if (rules->program->print_cell)
        rules->program->print_cell(rules->data, cell, value, self->separator, out);
    else
        fprintf(out, "%" PRIu64 "%c%" PRId64 "\n", cell * rules->shape.spacing, self->separator,
                (int64_t)value);
}

static hop_status write_output(hop_run *run, void *data, const char *path)
{
    const answer self = {data, hop_separator_for(path, ' ')};
    if (self.machine->rules.program->print)
        return hop_run_write_whole(run, path, &self, print_whole);
    const hop_indexed_text text = {.count = self.machine->answer.count,
                                   .user = &self,
                                   .index = cell_in_share,
                                   .print = print_cell};
    return hop_run_write_text(run, path, &text);
}

static const hop_option options[] = {
    {.name = "program",
     .kind = HOP_TEXT,
     .value = "NAME",
     .fallback = "prefix-sum",
     .help = "prefix-sum, list-rank, max, matmul, components, access, or a plug-in's"},
    {.name = "size",
     .kind = HOP_COUNT,
     .value = "N",
     .least = 1,
     .most = HOP_PRAM_MOST,
     .help = "draw an input of N values, items, rows, vertices or addresses"},
    {.name = "input",
     .kind = HOP_INPUT_FILE,
     .value = "FILE",
     .repeats = true,
     .help = "a list of integers; a graph for components; for matmul, give two matrices"},
    {.name = "column",
     .kind = HOP_TEXT,
     .value = "NAME|N",
     .help = "the column of --input that has the list"},
    {.name = "pattern",
     .kind = HOP_CHOICE,
     .value = "random|strided|hot",
     .help = "the addresses of the program access; random by default"},
    {.name = "pram-model",
     .kind = HOP_CHOICE,
     .value = "erew|crew|crcw-common|crcw-arbitrary|crcw-priority|crcw-sum",
     .help = "what processors may do to one cell at once; by default, what the program needs"},
    {.name = "method",
     .kind = HOP_CHOICE,
     .value = "hashing|sorting|sample-sorting",
     .fallback = "hashing",
     .help = "how the shared memory is simulated"},
    {0},
};

HOP_BUILTIN const hop_algorithm pram_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "pram",
    .summary = "run a PRAM program, with its shared memory in the nodes",
    .help =
        "In a PRAM step every processor reads a cell, computes, and writes a cell. A read is a "
        "packet with the address and a packet back with the value; a write is a packet with "
        "both. An access that the model forbids ends the run.\n\n"
        "hashing spreads the cells over the nodes by a random polynomial, and combines "
        "accesses to one address where they meet: with D processors a node, a PRAM step takes "
        "about 6D steps on hypercube:D. sorting keeps address a on node a mod N, sorts the "
        "requests (a packet is then a node's block of them), and lets one for each address go "
        "to memory: 2D^2 steps for the two sorts, and then the routing, which is long where many "
        "addresses share a node. sample-sorting does the same with sample-sort.",
    .examples =
        (const char *const[]){"hypercube:3 --program prefix-sum --size 40",
                              "ring:5 --program list-rank --size 9 --method sorting",
                              "mesh:2x3 --program components --size 6",
                              "ccc:2 --program access --size 30 --method sample-sorting",
                              "butterfly:2 --program max --size 4 --method sorting",
                              "ccc:3 --program access --size 40 --pram-model crcw-sum", NULL},
    .options = options,
    .needs_connected = true,
    .data_size = sizeof(pram_machine),
    .plan = plan,
    .setup = setup,
    .run = execute,
    .check = check,
    .write = write_output,
};
