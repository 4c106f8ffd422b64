/* Valiant's simulation: memory is hashed over the nodes, and accesses to one address that meet on
 * their way are combined.
 *
 * A node forwards one read for each address, remembers who else asks, and answers them all when
 * the value comes back. A write waits in the node until its link is free, and absorbs the writes
 * to its address that arrive meanwhile. */
#include <math.h>

#include "algorithms/pram/combiner.h"
#include "base/bits.h"
#include "engine/footprint.h"
#include "engine/program.h"
#include "engine/routes.h"

/* A packet's header has the home of its address in the high half, and in the low half its sender's
 * entry or its processor. */
typedef struct arrival {
    hop_word words[2], header;
    hop_port port;
    uint16_t type;
} arrival;

static void answer(hop_node *node, const pram_rules *rules, site *self, asker to, hop_word value)
{
    if (to.port == HOP_NO_PORT) {
        site_frame(rules, self, to.handle)[0] = value;
        return;
    }
    const hop_word header = to.handle;
    hop_send(node, to.port,
             &(hop_message){.words = &value, .count = 1, .type = MESSAGE_VALUE, .header = &header});
}

static void pass_read(hop_node *node, const pram_rules *rules, site *self, uint64_t address,
                      hop_id home, asker from)
{
    if (home == hop_node_id(node)) {
        answer(node, rules, self, from, module_read(rules, self, (request){address, 0, 0}));
        return;
    }
    combiner *const table = self->work;
    index_slot *const slot = combiner_look_up(table, cell_at_address(&rules->shape, address));
    if (!slot)
        return;
    if (slot->first_entry) {
        entry *const first = combiner_entry(table, slot->first_entry);
        if (first->done)
            answer(node, rules, self, from, first->value);
        else
            first->next = combiner_add(table, (entry){.from = from, .next = first->next});
        return;
    }
    slot->first_entry = combiner_add(table, (entry){.from = from});
    const hop_word header = home << 32 | slot->first_entry;
    hop_send(
        node, hop_node_route(node, home),
        &(hop_message){.words = &address, .count = 1, .type = MESSAGE_READ, .header = &header});
}

static void pass_value(hop_node *node, const pram_rules *rules, site *self, uint32_t number,
                       hop_word value)
{
    const combiner *const table = self->work;
    combiner_entry(table, number)->value = value;
    combiner_entry(table, number)->done = true;
    for (; number; number = combiner_entry(table, number)->next)
        answer(node, rules, self, combiner_entry(table, number)->from, value);
}

/* A timer fires after the step's arrivals, so even a write that leaves at once absorbs those. */
static void await_link(hop_node *node, const combiner *table, uint32_t number, hop_port port)
{
    write_line *const line = &table->lines[port];
    if (line->length++ == 0) {
        line->first = number;
        hop_set_timer(node, 0, port);
    } else {
        combiner_entry(table, line->last)->next = number;
    }
    line->last = number;
}

static void pass_write(hop_node *node, const pram_rules *rules, site *self, request write,
                       hop_id home)
{
    if (home == hop_node_id(node)) {
        module_write(rules, self, write);
        return;
    }
    combiner *const table = self->work;
    const uint32_t cell = cell_at_address(&rules->shape, write.address);
    index_slot *const slot = combiner_look_up(table, cell);
    if (!slot)
        return;
    if (!slot->first_entry)
        slot->first_entry =
            combiner_add(table, (entry){.cell = cell % HOP_PRAM_MOST, .done = true});
    entry *const held = combiner_entry(table, slot->first_entry);
    if (held->done) {
        await_link(node, table, slot->first_entry, hop_node_route(node, home));
    } else {
        const request earlier = {write.address, held->value, held->processor};
        pram_judge(rules, write, earlier);
        write = pram_combine(rules, write, earlier);
    }
    held->value = write.value;
    held->processor = write.processor;
    held->home = (uint32_t)home;
    held->done = false;
}

static void release_write(hop_node *node, const pram_rules *rules, combiner *table, hop_port port)
{
    write_line *const line = &table->lines[port];
    entry *const held = combiner_entry(table, line->first);
    const hop_message message = {
        .words = (hop_word[]){held->cell * rules->shape.spacing, held->value},
        .count = 2,
        .type = MESSAGE_WRITE,
        .header = &(hop_word){(hop_word)held->home << 32 | held->processor},
    };
    hop_send(node, port, &message);
    held->done = true;
    line->first = held->next;
    if (--line->length > 0) {
        __builtin_prefetch(combiner_entry(table, line->first));
        hop_set_timer(node, 1, port);
    }
    table->most_held = (uint32_t)max_u64(table->most_held, line->length);
}

static void start(hop_node *node, void *state)
{
    const pram_rules *const rules = hop_node_user(node);
    site *const self = state;
    combiner_clear(self->work);
    request access;
    for (uint32_t slot = 0; slot < self->processors; slot++) {
        if (!site_issue(rules, self, slot, &access))
            continue;
        const hop_id home = address_home(rules, access.address);
        if (rules->kind == READING)
            pass_read(node, rules, self, access.address, home, (asker){HOP_NO_PORT, slot});
        else
            pass_write(node, rules, self, access, home);
    }
}

/* What an arrival needs is seldom in the cache. So it is only asked for here, and the packet waits
 * for the node's first timer of this step: the misses of a turn then overlap. */
static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const pram_rules *const rules = hop_node_user(node);
    const combiner *const table = ((site *)state)->work;
    const hop_word *const words = packet->words, header = packet->header[0];
    if (packet->type == MESSAGE_VALUE)
        __builtin_prefetch(combiner_entry(table, (uint32_t)header));
    else if (header >> 32 == hop_node_id(node))
        module_prefetch(state, words[0]);
    else
        combiner_prefetch(table, cell_at_address(&rules->shape, words[0]));
    vector *const arrivals = &table->pool->arrivals;
    if (arrivals->count == 0)
        hop_set_timer(node, 0, HOP_NO_PORT);
    arrival *const added = vector_extend(table->pool->scope, arrivals, 1, sizeof *added);
    if (added)
        *added =
            (arrival){{words[0], words[packet->count - 1]}, header, packet->port, packet->type};
}

static void pass_on(hop_node *node, const pram_rules *rules, site *self, const arrival *packet)
{
    const hop_word *const words = packet->words;
    const hop_id home = packet->header >> 32;
    const uint32_t sender = (uint32_t)packet->header;
    if (packet->type == MESSAGE_READ)
        pass_read(node, rules, self, words[0], home, (asker){packet->port, sender});
    else if (packet->type == MESSAGE_VALUE)
        pass_value(node, rules, self, sender, words[0]);
    else
        pass_write(node, rules, self, (request){words[0], words[1], sender}, home);
}

static void on_timer(hop_node *node, void *state, uint64_t port)
{
    const pram_rules *const rules = hop_node_user(node);
    combiner *const table = ((site *)state)->work;
    vector *const arrivals = &table->pool->arrivals;
    for (size_t i = 0; i < arrivals->count; i++)
        pass_on(node, rules, state, (const arrival *)arrivals->items + i);
    arrivals->count = 0;
    if (port != HOP_NO_PORT)
        release_write(node, rules, table, (hop_port)port);
}

static hop_status serve_exclusive(pram_machine *machine)
{
    request access;
    for (size_t i = 0, count = hop_run_local_nodes(machine->run); i < count; i++) {
        site *const self = &machine->sites[i];
        for (uint32_t slot = 0; slot < self->processors; slot++)
            if (site_issue(&machine->rules, self, slot, &access))
                messages_request(machine, self->first_processor, access, slot);
    }
    return messages_serve(machine, messages_fill_frame);
}

static hop_status serve(pram_machine *machine)
{
    if (!pram_allows_concurrent(machine->rules.shape.model, machine->rules.kind))
        return serve_exclusive(machine);
    ((combiner_pool *)machine->work)->entries.count = 0;
    hop_program program = pram_program(machine);
    program.start = start;
    program.receive = receive;
    program.timer = on_timer;
    const hop_time began = run_now(machine->run);
    HOP_TRY(hop_run_program(machine->run, &program));
    pram_charge(machine, PART_ACCESS, began);
    return HOP_OK;
}

static hop_status setup(pram_machine *machine)
{
    return pram_allows_concurrent(machine->rules.shape.model, READING) ? combiners_open(machine)
                                                                       : HOP_OK;
}

static double mean_route(const hop_topology *topology)
{
    const formulas known = topology_formulas(topology);
    if (known.mean_distance > 0)
        return known.mean_distance;
    return known.diameter != HOP_UNKNOWN ? 0.6 * (double)known.diameter
                                         : floor_log2(topology->nodes);
}

static void expect_memory(hop_run *run, const pram_rules *rules)
{
    enum { WRITE_WORDS = 3 }; /* header, address and value */
    const hop_topology *const topology = rules->topology;
    const double processors = (double)rules->shape.processors, links = 2 * (double)topology->edges;
    if (!pram_allows_concurrent(rules->shape.model, READING)) {
        messages_expect_memory(run, processors);
        return;
    }
    /* One packet leaves a node for each cell that a step uses, and few steps use over half. */
    const double distinct = (double)topology->nodes * ceil((double)rules->shape.cells / 2);
    const double packets = fmin(processors, distinct), moving = fmin(packets, links);
    const double entries = fmin(processors * mean_route(topology), processors + distinct);
    const double cells_each = fmin(entries, distinct) / (double)topology->nodes;
    hop_run_expect_memory(run, combiners_bytes(topology, entries, cells_each), 0);
    expect_phase(
        run, (phase_size){.moving = moving, .queued = packets - moving / 2, .words = WRITE_WORDS});
    routes_expect_any(&run->network);
}

static hop_status report(const pram_machine *machine)
{
    hop_run *const run = machine->run;
    hop_result_int(run, "read_steps.access", (int64_t)machine->part_steps[READING][PART_ACCESS]);
    hop_result_int(run, "write_steps.access", (int64_t)machine->part_steps[WRITING][PART_ACCESS]);
    if (!pram_allows_concurrent(machine->rules.shape.model, WRITING))
        return HOP_OK;
    uint64_t most = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        most = max_u64(most, ((const combiner *)machine->sites[i].work)->most_held);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    hop_result_int(run, "max_held_writes", (int64_t)most);
    return HOP_OK;
}

const simulation hashing_simulation = {
    .expect_memory = expect_memory, .setup = setup, .serve = serve, .report = report};
