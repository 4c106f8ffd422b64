/* The plain PRAM against which every simulation is checked. It knows no network: each rank has a
 * share of the processors and of the cells. With the simulations it has in common only the lottery
 * of crcw-arbitrary. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/pram/machine.h"

/* One processor's access to a cell, or what several come to. */
typedef struct use {
    uint64_t cell, processor;
    hop_word value;
} use;

typedef struct interpreter {
    const pram_machine *machine;
    const pram_rules *rules;
    hop_share cells, processors;
    uint64_t *users;               /* of each cell in this half step: the winner so far + 1, or 0 */
    hop_vector used;               /* where those are not 0 */
    hop_word *fetched, *registers; /* of each processor */
    uint64_t step;
    access_kind kind;
    uint64_t halted, broke_rules;
    uint64_t first_unlike; /* the lowest processor whose registers differ from the machine's */
    size_t node;           /* whose processors are being compared, and the next of them */
    uint32_t slot;
} interpreter;

double interpreter_bytes(const hop_pram_shape *shape)
{
    return ((double)shape->cells * 2 + (double)shape->processors * (2 + (double)shape->registers)) *
           sizeof(hop_word);
}

static hop_processor processor_at(const interpreter *self, size_t index)
{
    return (hop_processor){self->processors.first + index, self->step,
                           self->registers + index * self->rules->shape.registers};
}

/* HOP_PRAM_IDLE for no cell. */
static uint64_t cell_of(interpreter *self, uint64_t address)
{
    const bool valid = is_cell_address(&self->rules->shape, address);
    self->broke_rules |= !valid && address != HOP_PRAM_IDLE;
    return valid ? cell_at_address(&self->rules->shape, address) : HOP_PRAM_IDLE;
}

static bool make_read(void *user, size_t index, void *item)
{
    const interpreter *const self = user;
    *(use *)item = (use){self->fetched[index], self->processors.first + index, 0};
    return self->fetched[index] != HOP_PRAM_IDLE;
}

static bool make_write(void *user, size_t index, void *item)
{
    interpreter *const self = user;
    const hop_processor processor = processor_at(self, index);
    const hop_store write =
        self->rules->program->compute(self->rules->data, &processor, self->fetched[index]);
    self->halted |= write.address == HOP_PRAM_HALT;
    if (write.address == HOP_PRAM_HALT)
        return false;
    *(use *)item = (use){cell_of(self, write.address), processor.id, write.value};
    return ((use *)item)->cell != HOP_PRAM_IDLE;
}

static void meet(void *user, void *into, const void *item)
{
    interpreter *const self = user;
    use *const kept = into;
    const use *const other = item;
    switch (self->rules->shape.model) {
    case HOP_EREW:
    case HOP_CREW:
        self->broke_rules = true;
        break;
    case HOP_CRCW_COMMON:
        self->broke_rules |= other->value != kept->value;
        break;
    case HOP_CRCW_SUM:
        kept->value += other->value;
        break;
    case HOP_CRCW_PRIORITY:
        *kept = other->processor < kept->processor ? *other : *kept;
        break;
    case HOP_CRCW_ARBITRARY:
        if (pram_wins_lottery(self->rules, self->step, kept->cell * self->rules->shape.spacing,
                              other->processor, kept->processor))
            *kept = *other;
    }
}

static void reach_cell(void *user, const void *item)
{
    interpreter *const self = user;
    use all = *(const use *)item;
    const size_t index = all.cell - self->cells.first;
    if (self->users[index])
        meet(self, &all, &(use){all.cell, self->users[index] - 1, self->cells.words[index]});
    else
        hop_vector_append(hop_run_scope(self->machine->run), &self->used, &index, sizeof index);
    self->users[index] = all.processor + 1;
    if (self->kind == WRITING)
        self->cells.words[index] = all.value;
}

static hop_status use_cells(hop_run *run, interpreter *self, access_kind kind)
{
    self->kind = kind;
    const hop_updates uses = {.count = self->processors.count,
                              .item_size = sizeof(use),
                              .user = self,
                              .make = kind == READING ? make_read : make_write,
                              .apply = reach_cell,
                              .merge = meet};
    HOP_TRY(hop_share_update(run, &self->cells, &uses));
    while (self->used.count > 0)
        self->users[((const size_t *)self->used.items)[--self->used.count]] = 0;
    return HOP_OK;
}

static hop_status interpret_step(hop_run *run, interpreter *self)
{
    const pram_rules *const rules = self->rules;
    for (size_t index = 0; index < self->processors.count; index++) {
        const hop_processor processor = processor_at(self, index);
        self->fetched[index] = cell_of(self, rules->program->read(rules->data, &processor));
    }
    if (rules->shape.model == HOP_EREW)
        HOP_TRY(use_cells(run, self, READING));
    HOP_TRY(hop_share_fetch(run, &self->cells, self->fetched, self->processors.count));
    HOP_TRY(use_cells(run, self, WRITING));
    uint64_t endings[] = {self->halted, self->broke_rules};
    HOP_TRY(hop_run_reduce(run, HOP_MAX, endings, HOP_COUNT_OF(endings)));
    self->halted = endings[0];
    self->broke_rules = endings[1];
    self->step++;
    return HOP_OK;
}

/* An item is a processor of the machine, and its registers. */
static bool give_registers(void *user, size_t number, void *item)
{
    (void)number;
    interpreter *const self = user;
    const pram_rules *const rules = self->rules;
    for (; self->slot == self->machine->states[self->node].processors; self->node++)
        self->slot = 0;
    const pram_node *const host = &self->machine->states[self->node];
    memcpy(item, processor_frame(rules, host, self->slot),
           (1 + rules->shape.registers) * sizeof(hop_word));
    *(hop_word *)item = host->first_processor + self->slot++ * rules->hosts;
    return true;
}

static void match_registers(void *user, const void *item)
{
    interpreter *const self = user;
    const hop_word *const words = item;
    const hop_processor due = processor_at(self, words[0] - self->processors.first);
    if (memcmp(words + 1, due.registers, self->rules->shape.registers * sizeof *words) != 0)
        self->first_unlike = hop_min(self->first_unlike, due.id);
}

static hop_status compare_registers(hop_run *run, interpreter *self)
{
    hop_updates frames = {.item_size = (1 + self->rules->shape.registers) * sizeof(hop_word),
                          .user = self,
                          .make = give_registers,
                          .apply = match_registers};
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        frames.count += self->machine->states[i].processors;
    self->first_unlike = UINT64_MAX;
    HOP_TRY(hop_share_update(run, &self->processors, &frames));
    return hop_run_reduce(run, HOP_MIN, &self->first_unlike, 1);
}

/* Whatever the ranks, the same difference is reported. */
static hop_status compare(hop_run *run, interpreter *self, bool *alike)
{
    const hop_share *const answer = &self->machine->answer;
    if (self->broke_rules)
        hop_run_reject(run, "the plain PRAM meets a forbidden access in step %" PRIu64,
                       self->step - 1);
    if (self->step != self->rules->step)
        hop_run_reject(run, "the program took %" PRIu64 " steps, but %" PRIu64 " on the plain PRAM",
                       self->rules->step, self->step);
    HOP_TRY(compare_registers(run, self));
    if (self->first_unlike != UINT64_MAX)
        hop_run_reject(run,
                       "processor %" PRIu64 " ends with other registers than on the plain PRAM",
                       self->first_unlike);
    size_t index = 0;
    while (index < answer->count && answer->words[index] == self->cells.words[index])
        index++;
    uint64_t differs = index < answer->count;
    if (differs)
        hop_run_reject(run,
                       "address %" PRIu64 " holds %" PRId64 ", but %" PRId64 " on the plain PRAM",
                       (answer->first + index) * self->rules->shape.spacing,
                       (int64_t)answer->words[index], (int64_t)self->cells.words[index]);
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &differs, 1));
    *alike = !differs;
    return HOP_OK;
}

hop_status interpreter_check(hop_run *run, const pram_machine *machine, bool *alike)
{
    hop_scope *const scope = hop_run_scope(run);
    const pram_rules *const rules = &machine->rules;
    const hop_pram_shape *const shape = &rules->shape;
    interpreter self = {.machine = machine,
                        .rules = rules,
                        .cells = hop_share_of(run, shape->cells),
                        .processors = hop_share_of(run, shape->processors)};
    self.cells.words = hop_alloc(scope, self.cells.count, sizeof(hop_word));
    self.users = hop_alloc(scope, self.cells.count, sizeof *self.users);
    self.fetched =
        hop_alloc(scope, self.processors.count, (1 + shape->registers) * sizeof(hop_word));
    if (!self.cells.words || !self.users || !self.fetched)
        return HOP_NO_RESOURCE;
    self.registers = self.fetched + self.processors.count;
    for (size_t i = 0; i < self.cells.count; i++)
        self.cells.words[i] = rules->program->initial(rules->data, self.cells.first + i);
    while (self.step < shape->steps && !self.halted && !self.broke_rules) {
        HOP_TRY(interpret_step(run, &self));
        HOP_TRY(hop_progress(scope, "checking", (double)self.step, (double)rules->step));
    }
    HOP_TRY(compare(run, &self, alike));
    HOP_FREE_ALL(scope, self.cells.words, self.users, self.used.items, self.fetched);
    return HOP_OK;
}
