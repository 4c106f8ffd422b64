/* A processor's turn, and the rules of the six models. */
#include "algorithms/pram/machine.h"

#include <inttypes.h>

#include <hopstep/bits.h>

const char *const pram_model_names[] = {"erew",           "crew",          "crcw-common",
                                        "crcw-arbitrary", "crcw-priority", "crcw-sum"};

static const char *const verbs[] = {[READING] = "read", [WRITING] = "write"};

bool processor_issue(const pram_rules *rules, pram_node *self, uint32_t slot, request *made)
{
    hop_word *const frame = processor_frame(rules, self, slot);
    const hop_processor processor = {self->first_processor + slot * rules->hosts, rules->step,
                                     frame + 1};
    hop_store access = {0};
    if (rules->kind == READING) {
        frame[0] = 0;
        access.address = rules->program->read(rules->data, &processor);
    } else {
        access = rules->program->compute(rules->data, &processor, frame[0]);
        const bool halts = access.address == HOP_PRAM_HALT;
        hop_id *const vote = halts ? &self->votes.halts : &self->votes.goes_on;
        *vote = hop_min(*vote, processor.id);
        if (halts)
            return false;
    }
    if (access.address == HOP_PRAM_IDLE)
        return false;
    if (!is_cell_address(&rules->shape, access.address)) {
        hop_run_note_failure(
            rules->run, 0, processor.id,
            "in PRAM step %" PRIu64 ", processor %" PRIu64 " tries to %s address %" PRIu64
            ", which none of the %" PRIu64 " cells has",
            rules->step, processor.id, verbs[rules->kind], access.address, rules->shape.cells);
        return false;
    }
    *made = (request){access.address, access.value, processor.id};
    return true;
}

bool pram_wins_lottery(const pram_rules *rules, uint64_t step, uint64_t address, uint64_t one,
                       uint64_t other)
{
    const uint32_t ticket = (uint32_t)hop_hash(rules->lottery + address, step << 32 ^ one);
    const uint32_t rival = (uint32_t)hop_hash(rules->lottery + address, step << 32 ^ other);
    return ticket != rival ? ticket < rival : one < other;
}

void pram_judge(const pram_rules *rules, request one, request other)
{
    const hop_pram_model model = rules->shape.model;
    const bool disagree =
        model == HOP_CRCW_COMMON && rules->kind == WRITING && one.value != other.value;
    if (pram_allows_concurrent(model, rules->kind) && !disagree)
        return;
    const uint64_t lower = hop_min(one.processor, other.processor);
    const uint64_t higher = hop_max(one.processor, other.processor);
    /* A processor is the higher of two only once, so that names the pair. */
    hop_run_note_failure(rules->run, one.address + 1, higher,
                         "in PRAM step %" PRIu64 ", processors %" PRIu64 " and %" PRIu64
                         " %s%s address %" PRIu64 ", which --pram-model %s forbids",
                         rules->step, lower, higher, verbs[rules->kind],
                         disagree ? " different values to" : "", one.address,
                         pram_model_names[model]);
}

request pram_combine(const pram_rules *rules, request one, request other)
{
    if (rules->shape.model == HOP_CRCW_ARBITRARY)
        return pram_wins_lottery(rules, rules->step, one.address, one.processor, other.processor)
                   ? one
                   : other;
    request lower = one.processor < other.processor ? one : other;
    if (rules->shape.model == HOP_CRCW_SUM)
        lower.value = one.value + other.value;
    return lower;
}

hop_program pram_program(const pram_machine *machine)
{
    static const char *const type_names[] = {"READ", "VALUE", "WRITE", "KEY", NULL};
    return (hop_program){
        .size = sizeof(hop_program),
        .user = &machine->rules,
        .states = machine->states,
        .state_size = sizeof(pram_node),
        .max_words = machine->rules.kind == READING ? 1 : 2,
        .header_words = machine->rules.kind == READING ? 1 : 2,
        .routed = true,
        .type_names = type_names,
        .describe = module_describe,
    };
}

void pram_charge(pram_machine *machine, step_part part, hop_time start)
{
    machine->part_steps[machine->rules.kind][part] += hop_run_now(machine->run) - start;
}
