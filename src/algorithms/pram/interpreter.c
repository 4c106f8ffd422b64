/* The plain sequential PRAM against which every simulation is checked. It shares with the
 * simulations only the lottery of crcw-arbitrary. */
#include <inttypes.h>
#include <string.h>

#include "algorithms/pram/machine.h"

/* The last access to a cell; for writes, the winner so far. */
typedef struct mark {
    uint32_t turn, processor;
} mark;

typedef struct interpreter {
    const pram_rules *rules;
    hop_word *cells;
    mark *marks;
    hop_word *fetched, *registers; /* of each processor */
    uint64_t step;
    uint32_t turn;
    bool halted, broke_rules;
} interpreter;

double interpreter_bytes(const hop_pram_shape *shape)
{
    return (double)shape->cells * (sizeof(hop_word) + sizeof(mark)) +
           (double)shape->processors * (1 + (double)shape->registers) * sizeof(hop_word);
}

static hop_processor processor_at(const interpreter *self, uint64_t id)
{
    return (hop_processor){id, self->step, self->registers + id * self->rules->shape.registers};
}

static hop_word load(interpreter *self, uint64_t address)
{
    const hop_pram_shape *const shape = &self->rules->shape;
    const uint64_t cell = address / shape->spacing;
    if (shape->model == HOP_EREW) {
        self->broke_rules |= self->marks[cell].turn == self->turn;
        self->marks[cell].turn = self->turn;
    }
    return self->cells[cell];
}

/* Processors come in ascending order. */
static void store(interpreter *self, uint32_t processor, hop_store write)
{
    const pram_rules *const rules = self->rules;
    const uint64_t cell = write.address / rules->shape.spacing;
    if (self->marks[cell].turn == self->turn) {
        switch (rules->shape.model) {
        case HOP_EREW:
        case HOP_CREW:
            self->broke_rules = true;
            return;
        case HOP_CRCW_COMMON:
            self->broke_rules |= write.value != self->cells[cell];
            return;
        case HOP_CRCW_PRIORITY:
            return;
        case HOP_CRCW_SUM:
            self->cells[cell] += write.value;
            return;
        case HOP_CRCW_ARBITRARY:
            if (pram_ticket(rules, self->step, write.address, self->marks[cell].processor) <
                pram_ticket(rules, self->step, write.address, processor))
                return;
        }
    }
    self->cells[cell] = write.value;
    self->marks[cell] = (mark){self->turn, processor};
}

static bool is_access(interpreter *self, uint64_t address)
{
    const bool valid = is_cell_address(&self->rules->shape, address);
    self->broke_rules |= !valid && address != HOP_PRAM_IDLE;
    return valid;
}

static void interpret_step(interpreter *self)
{
    const pram_rules *const rules = self->rules;
    self->turn++;
    for (uint64_t id = 0; id < rules->shape.processors; id++) {
        const hop_processor processor = processor_at(self, id);
        const uint64_t address = rules->program->read(rules->data, &processor);
        self->fetched[id] = is_access(self, address) ? load(self, address) : 0;
    }
    self->turn++;
    for (uint64_t id = 0; id < rules->shape.processors; id++) {
        const hop_processor processor = processor_at(self, id);
        const hop_store write = rules->program->compute(rules->data, &processor, self->fetched[id]);
        if (write.address == HOP_PRAM_HALT)
            self->halted = true;
        else if (is_access(self, write.address))
            store(self, (uint32_t)id, write);
    }
    self->step++;
}

static void compare_registers(hop_run *run, const interpreter *self, const pram_node *host)
{
    const pram_rules *const rules = self->rules;
    for (uint32_t slot = 0; slot < host->processors; slot++) {
        const hop_processor due = processor_at(self, host->first_processor + slot * rules->hosts);
        if (memcmp(processor_frame(rules, host, slot) + 1, due.registers,
                   rules->shape.registers * sizeof(hop_word)) != 0)
            hop_run_reject(run,
                           "processor %" PRIu64 " ends with other registers than on the "
                           "sequential PRAM",
                           due.id);
    }
}

static void compare(hop_run *run, const interpreter *self, const pram_machine *machine)
{
    const hop_pram_shape *const shape = &self->rules->shape;
    if (self->broke_rules)
        hop_run_reject(run, "the sequential PRAM meets a forbidden access in step %" PRIu64,
                       self->step - 1);
    if (self->step != machine->rules.step)
        hop_run_reject(run,
                       "the program took %" PRIu64 " steps, but %" PRIu64 " on the sequential PRAM",
                       machine->rules.step, self->step);
    for (uint64_t cell = 0; cell < shape->cells; cell++)
        if (machine->cells[cell] != self->cells[cell])
            hop_run_reject(
                run,
                "address %" PRIu64 " holds %" PRId64 ", but %" PRId64 " on the sequential PRAM",
                cell * shape->spacing, (int64_t)machine->cells[cell], (int64_t)self->cells[cell]);
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        compare_registers(run, self, &machine->states[i]);
}

hop_status interpreter_check(hop_run *run, const pram_machine *machine)
{
    hop_scope *const scope = hop_run_scope(run);
    const pram_rules *const rules = &machine->rules;
    const hop_pram_shape *const shape = &rules->shape;
    interpreter self = {
        .rules = rules,
        .cells = hop_alloc(scope, shape->cells, sizeof(hop_word)),
        .marks = hop_alloc(scope, shape->cells, sizeof(mark)),
        .fetched = hop_alloc(scope, shape->processors, (1 + shape->registers) * sizeof(hop_word)),
    };
    if (!self.cells || !self.marks || !self.fetched)
        return HOP_NO_RESOURCE;
    self.registers = self.fetched + shape->processors;
    for (uint64_t cell = 0; cell < shape->cells; cell++)
        self.cells[cell] = rules->program->initial(rules->data, cell);
    while (self.step < shape->steps && !self.halted && !self.broke_rules)
        interpret_step(&self);
    compare(run, &self, machine);
    HOP_FREE_ALL(scope, self.cells, self.marks, self.fetched);
    return HOP_OK;
}
