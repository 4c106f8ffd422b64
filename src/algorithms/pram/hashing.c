/* Valiant's simulation: memory is hashed over the nodes, and accesses to one address that meet on
 * their way are combined.
 *
 * A node forwards one read for each address, remembers who else asks, and answers them all when
 * the value comes back. A write waits in the node until its link is free, and absorbs the writes
 * to its address that arrive meanwhile. */
#include <math.h>

#include <hopstep/bits.h>

#include "algorithms/pram/combiner.h"

/* A packet's header has the home of its address in the high half, and in the low half its sender's
 * entry. A write's has a second word, its processor. */
typedef struct arrival {
    hop_word words[2], header[2];
    hop_port port;
    uint16_t type;
} arrival;

static void answer(hop_node *node, const pram_rules *rules, pram_node *self, asker to,
                   hop_word value)
{
    if (to.port == HOP_NO_PORT) {
        processor_frame(rules, self, to.handle)[0] = value;
        return;
    }
    const hop_word header = to.handle;
    hop_send(node, to.port,
             &(hop_message){.words = &value, .count = 1, .type = MESSAGE_VALUE, .header = &header});
}

static void pass_read(hop_node *node, const pram_rules *rules, pram_node *self, uint64_t address,
                      hop_id home, asker from)
{
    if (home == hop_node_id(node)) {
        answer(node, rules, self, from, module_read(rules, self, (request){address, 0, 0}));
        return;
    }
    combiner *const table = self->work;
    const uint64_t cell = cell_at_address(&rules->shape, address);
    index_slot *const slot = combiner_look_up(table, cell);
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
    slot->first_entry = combiner_add(table, (entry){.from = from, .cell = cell % HOP_PRAM_MOST});
    const hop_word header = home << 32 | slot->first_entry;
    hop_send(
        node, hop_node_route(node, home),
        &(hop_message){.words = &address, .count = 1, .type = MESSAGE_READ, .header = &header});
}

static void pass_value(hop_node *node, const pram_rules *rules, pram_node *self, uint32_t number,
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
    if (line->length++ == 0)
        line->first = number;
    else
        combiner_entry(table, line->last)->next = number;
    line->last = number;
    if (!line->has_timer)
        hop_set_timer(node, 0, port);
    line->has_timer = true;
}

static void pass_write(hop_node *node, const pram_rules *rules, pram_node *self, request write,
                       hop_id home)
{
    if (home == hop_node_id(node)) {
        module_write(rules, self, write);
        return;
    }
    combiner *const table = self->work;
    const uint64_t cell = cell_at_address(&rules->shape, write.address);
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

static hop_time steps_to_send(hop_node *node, const pram_rules *rules, hop_port port)
{
    if (!rules->slow_sending)
        return 1;
    return hop_max(
        hop_run_model(rules->run).overhead,
        hop_run_link_occupancy(rules->run, hop_node_id(node), port, 2 * sizeof(hop_word)));
}

static void release_write(hop_node *node, const pram_rules *rules, combiner *table, hop_port port)
{
    write_line *const line = &table->lines[port];
    line->has_timer = false;
    if (line->length == 0)
        return;
    entry *const held = combiner_entry(table, line->first);
    const hop_message message = {
        .words = (hop_word[]){held->cell * rules->shape.spacing, held->value},
        .count = 2,
        .type = MESSAGE_WRITE,
        .header = (hop_word[]){(hop_word)held->home << 32, held->processor},
    };
    hop_send(node, port, &message);
    held->done = true;
    line->first = held->next;
    if (--line->length > 0)
        __builtin_prefetch(combiner_entry(table, line->first));
    const hop_time busy = steps_to_send(node, rules, port);
    if (line->length > 0 || busy > 1) {
        line->has_timer = true;
        hop_set_timer(node, busy, port);
    }
    table->most_held = (uint32_t)hop_max(table->most_held, line->length);
}

static void start(hop_node *node, void *state)
{
    const pram_rules *const rules = hop_node_user(node);
    pram_node *const self = state;
    combiner_clear(self->work);
    request access;
    for (uint32_t slot = 0; slot < self->processors; slot++) {
        if (!processor_issue(rules, self, slot, &access))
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
    const combiner *const table = ((pram_node *)state)->work;
    const hop_word *const words = packet->words, header = packet->header[0];
    if (packet->type == MESSAGE_VALUE)
        __builtin_prefetch(combiner_entry(table, (uint32_t)header));
    else if (header >> 32 == hop_node_id(node))
        module_prefetch(state, words[0]);
    else
        combiner_prefetch(table, cell_at_address(&rules->shape, words[0]));
    hop_vector *const arrivals = &table->pool->arrivals;
    if (arrivals->count == 0)
        hop_set_timer(node, 0, HOP_NO_PORT);
    arrival *const added = hop_vector_extend(table->pool->scope, arrivals, 1, sizeof *added);
    if (added)
        *added = (arrival){{words[0], words[packet->count - 1]},
                           {header, packet->header[packet->type == MESSAGE_WRITE]},
                           packet->port,
                           packet->type};
}

static void pass_on(hop_node *node, const pram_rules *rules, pram_node *self, const arrival *packet)
{
    const hop_word *const words = packet->words;
    const hop_id home = packet->header[0] >> 32;
    const uint32_t sender = (uint32_t)packet->header[0];
    if (packet->type == MESSAGE_READ)
        pass_read(node, rules, self, words[0], home, (asker){packet->port, sender});
    else if (packet->type == MESSAGE_VALUE)
        pass_value(node, rules, self, sender, words[0]);
    else
        pass_write(node, rules, self, (request){words[0], words[1], packet->header[1]}, home);
}

static void on_timer(hop_node *node, void *state, uint64_t port)
{
    const pram_rules *const rules = hop_node_user(node);
    combiner *const table = ((pram_node *)state)->work;
    hop_vector *const arrivals = &table->pool->arrivals;
    for (size_t i = 0; i < arrivals->count; i++)
        pass_on(node, rules, state, (const arrival *)arrivals->items + i);
    arrivals->count = 0;
    if (port != HOP_NO_PORT)
        release_write(node, rules, table, (hop_port)port);
}

/* A route that changes can bring a read back to a node that awaits its answer. */
static bool combines(const pram_rules *rules, access_kind kind)
{
    return pram_allows_concurrent(rules->shape.model, kind) &&
           !hop_run_model(rules->run).has_outages;
}

static hop_status serve_alone(pram_machine *machine)
{
    request access;
    for (size_t i = 0, count = hop_run_local_nodes(machine->run); i < count; i++) {
        pram_node *const self = &machine->states[i];
        for (uint32_t slot = 0; slot < self->processors; slot++)
            if (processor_issue(&machine->rules, self, slot, &access))
                messages_request(machine, hop_run_local_node(machine->run, i), access, slot);
    }
    return messages_serve(machine, messages_fill_frame);
}

static hop_status serve(pram_machine *machine)
{
    if (!combines(&machine->rules, machine->rules.kind))
        return serve_alone(machine);
    ((combiner_pool *)machine->work)->entries.count = 0;
    hop_program program = pram_program(machine);
    program.start = start;
    program.receive = receive;
    program.timer = on_timer;
    const hop_time began = hop_run_now(machine->run);
    HOP_TRY(hop_run_program(machine->run, &program));
    pram_charge(machine, PART_ACCESS, began);
    return HOP_OK;
}

static hop_status setup(pram_machine *machine)
{
    if (combines(&machine->rules, READING))
        return combiners_open(machine);
    if (pram_allows_concurrent(machine->rules.shape.model, READING))
        hop_warn(hop_run_scope(machine->run),
                 "with timed failures, --method hashing combines no accesses");
    return HOP_OK;
}

/* As for random addresses. An access leaves an entry in each node that it passes, over half the
 * diameter, but only one for a cell crosses a link. */
static void expect_memory(hop_run *run, const pram_rules *rules)
{
    enum { WRITE_WORDS = 4 }; /* header, address and value */
    const double processors = (double)rules->shape.processors, cells = (double)rules->shape.cells;
    if (!combines(rules, READING)) {
        messages_expect_memory(run, processors);
        return;
    }
    const hop_facts facts = hop_topology_facts(rules->topology);
    const double nodes = (double)facts.nodes, links = 2 * (double)facts.edges;
    const double hops =
        facts.diameter == HOP_UNKNOWN ? log2(nodes) / 2 : (double)facts.diameter / 2;
    const double passes = fmin(processors * hops, nodes * cells);
    const bool holds_writes = pram_allows_concurrent(rules->shape.model, WRITING);
    hop_run_expect_memory(run,
                          fmax(passes, processors) * sizeof(entry) +
                              nodes * combiner_bytes(passes / nodes) +
                              (holds_writes ? links * sizeof(write_line) : 0),
                          0);
    /* One packet leaves a node for each cell that its processors use. */
    hop_run_expect_packets(run, fmin(processors, (double)rules->hosts * cells), WRITE_WORDS, true);
}

static hop_status report(const pram_machine *machine)
{
    hop_run *const run = machine->run;
    hop_result_count(run, "read_steps.access", machine->part_steps[READING][PART_ACCESS]);
    hop_result_count(run, "write_steps.access", machine->part_steps[WRITING][PART_ACCESS]);
    if (!combines(&machine->rules, WRITING))
        return HOP_OK;
    uint64_t most = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        most = hop_max(most, ((const combiner *)machine->states[i].work)->most_held);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    hop_result_count(run, "max_held_writes", most);
    return HOP_OK;
}

const simulation hashing_simulation = {
    .expect_memory = expect_memory, .setup = setup, .serve = serve, .report = report};
