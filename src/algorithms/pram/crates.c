/* Packets that travel alone, as the crates of engine/freight.h: exclusive accesses, which cannot be
 * combined, and all that the sorting method routes. A request's header has its processor in the
 * high half, and a tag of the sender's in the low. */
#include "algorithms/pram/machine.h"

void crates_post(pram_machine *machine, crate load)
{
    vector_append(hop_run_scope(machine->run), &machine->outgoing, &load, sizeof load);
}

static void prefetch_cell(void *machine, const void *home, const crate *load)
{
    (void)machine;
    module_prefetch(home, load->words[0]);
}

static void prefetch_frame(void *machine, const void *host, const crate *load)
{
    __builtin_prefetch(site_frame(&((pram_machine *)machine)->rules, host, (uint32_t)load->header));
}

hop_status crates_ship(pram_machine *machine, step_part part, uint16_t type, crate_handler *arrive)
{
    const hop_program nodes = pram_program(machine);
    const freight batch = {
        .crates = &machine->outgoing,
        .count = nodes.max_words,
        .type = type,
        .nodes = &nodes,
        .user = machine,
        .arrive = arrive,
        .announce = type == MESSAGE_READ || type == MESSAGE_WRITE ? prefetch_cell
                    : arrive == crates_fill_frame                 ? prefetch_frame
                                                                  : NULL,
    };
    const hop_time start = run_now(machine->run);
    HOP_TRY(freight_run(machine->run, &batch));
    pram_charge(machine, part, start);
    return HOP_OK;
}

void crates_request(pram_machine *machine, hop_id from, request access, uint32_t tag)
{
    crates_post(machine, (crate){.from = (uint32_t)from,
                                 .to = (uint32_t)address_home(&machine->rules, access.address),
                                 .header = (hop_word)access.processor << 32 | tag,
                                 .words = {access.address, access.value}});
}

static void serve_request(void *user, void *home, const crate *load)
{
    pram_machine *const machine = user;
    const request access = {load->words[0], load->words[1], (uint32_t)(load->header >> 32)};
    if (machine->rules.kind == WRITING)
        module_write(&machine->rules, home, access);
    else
        crates_post(machine, (crate){load->to,
                                     load->from,
                                     load->header,
                                     {module_read(&machine->rules, home, access)}});
}

hop_status crates_serve(pram_machine *machine, crate_handler *take_value)
{
    if (machine->rules.kind == WRITING)
        return crates_ship(machine, PART_ACCESS, MESSAGE_WRITE, serve_request);
    HOP_TRY(crates_ship(machine, PART_ACCESS, MESSAGE_READ, serve_request));
    return crates_ship(machine, PART_ACCESS, MESSAGE_VALUE, take_value);
}

void crates_fill_frame(void *machine, void *host, const crate *load)
{
    site_frame(&((pram_machine *)machine)->rules, host, (uint32_t)load->header)[0] = load->words[0];
}
