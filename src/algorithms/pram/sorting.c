/* The simulation by sorting. The columns sort all requests by address, so that the first for
 * each address can lead. Only leaders go to memory: a scan gives the value that a leader has read
 * to its followers, or brings it their writes.
 *
 * A column's block is `slack` keys, each a cell and a processor, and then as many values. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/normal.h>

#include "algorithms/pram/machine.h"
#include "algorithms/pram/scan.h"
#include "algorithms/sorting/sample_sorter.h"
#include "algorithms/sorting/schedule.h"

#define IDLE_KEY ((hop_word)INT64_MAX)

typedef struct sorter {
    hop_columns *blocks, *carries;
    hop_normal sort;
    sample_sorter *by_samples;   /* in its place, or NULL */
    struct column_work *columns; /* for this rank's columns */
} sorter;

/* The part of a column that its home node works on. */
typedef struct column_work {
    hop_id column, node;
    pram_node *host;
    hop_word *keys, *values;
    keyed *total, *inflow; /* of the scan */
    hop_word key_before;   /* the last of the column before; 0 in column 0 */
} column_work;

static hop_word key_of(const pram_rules *rules, request access)
{
    return (access.address / rules->shape.spacing + 1) << rules->processor_bits | access.processor;
}

static uint64_t processor_in(const pram_rules *rules, hop_word key)
{
    return key & (hop_power_of_2(rules->processor_bits) - 1);
}

static request request_of(const pram_rules *rules, keyed item)
{
    return (request){((item.key >> rules->processor_bits) - 1) * rules->shape.spacing, item.value,
                     processor_in(rules, item.key)};
}

static bool same_cell(const pram_rules *rules, hop_word key, hop_word other)
{
    return (key ^ other) >> rules->processor_bits == 0;
}

static keyed item_at(const column_work *own, size_t i)
{
    return (keyed){own->keys[i], own->values[i]};
}

/* The requests come first in a sorted block. */
static bool has_request(const pram_rules *rules, const column_work *own, size_t i)
{
    return i < rules->slack && own->keys[i] != IDLE_KEY;
}

static bool leads(const pram_rules *rules, const column_work *own, size_t i)
{
    return !same_cell(rules, own->keys[i], i ? own->keys[i - 1] : own->key_before);
}

static void issue(pram_machine *machine, column_work *own)
{
    const pram_rules *const rules = &machine->rules;
    pram_node *const self = own->host;
    /* Until they are sorted, the values stay with their processors, in the frames. */
    for (uint32_t slot = 0; slot < rules->slack; slot++) {
        request access;
        own->keys[slot] = IDLE_KEY;
        if (slot < self->processors && processor_issue(rules, self, slot, &access)) {
            own->keys[slot] = key_of(rules, access);
            processor_frame(rules, self, slot)[0] = access.value;
        }
    }
    qsort(own->keys, rules->slack, sizeof *own->keys, hop_compare_words);
    memset(own->values, 0, rules->slack * sizeof *own->values);
    for (size_t i = 0; has_request(rules, own, i); i++)
        own->values[i] =
            processor_frame(rules, self, processor_in(rules, own->keys[i]) / rules->hosts)[0];
    *own->total = *own->inflow = (keyed){0};
}

/* Leaves the lesser or the greater half of two sorted blocks in the first, without a buffer. */
static void split_blocks(hop_word *own, const hop_word *other, size_t size, bool lesser,
                         bool with_values)
{
    /* Blocks are read from the end that is kept, and written from the other end. */
    const ptrdiff_t end = lesser ? 0 : (ptrdiff_t)size - 1, inwards = lesser ? 1 : -1;
    const hop_word flip = lesser ? 0 : UINT64_MAX;
    ptrdiff_t mine = 0, theirs = 0;
    while (mine + theirs < (ptrdiff_t)size) {
        const bool keep =
            (own[end + inwards * mine] ^ flip) <= (other[end + inwards * theirs] ^ flip);
        mine += keep;
        theirs += !keep;
    }
    while (theirs > 0) {
        const hop_word *const ours = mine ? &own[end + inwards * (mine - 1)] : NULL;
        const hop_word *from = &other[end + inwards * (theirs - 1)];
        hop_word *const to = &own[end + inwards * (mine + theirs - 1)];
        if (ours && (*ours ^ flip) > (*from ^ flip)) {
            from = ours;
            mine--;
        } else {
            theirs--;
        }
        to[0] = from[0];
        if (with_values)
            to[size] = from[size];
    }
}

static size_t sent_words(const pram_rules *rules)
{
    return rules->kind == READING ? rules->slack : 2 * rules->slack;
}

static void combine_requests(void *user, const hop_operation *operation, hop_id column,
                             hop_word *state, const hop_word *received)
{
    const pram_rules *const rules = user;
    if (operation->kind == SORT_SWAP)
        memcpy(state, received, sent_words(rules) * sizeof *state);
    else
        split_blocks(state, received, rules->slack, sort_keeps_lesser(operation, column),
                     rules->kind == WRITING);
}

static void describe_block(const void *user, const hop_word *state, char *text, size_t size)
{
    const request first = request_of(user, (keyed){state[0], 0});
    if (state[0] == IDLE_KEY)
        snprintf(text, size, "idle");
    else
        snprintf(text, size, "P%" PRIu64 ":M[%" PRIu64 "]", first.processor, first.address);
}

static keyed join_writes(const void *user, keyed nearer, keyed farther)
{
    if (!same_cell(user, nearer.key, farther.key))
        return nearer;
    const request both = pram_combine(user, request_of(user, nearer), request_of(user, farther));
    return (keyed){key_of(user, both), both.value};
}

/* Joins the writes to one cell that begin at `*next`, and moves past them. */
static keyed join_run(const pram_rules *rules, const column_work *own, size_t *next)
{
    keyed all = item_at(own, (*next)++);
    for (; has_request(rules, own, *next) && same_cell(rules, all.key, own->keys[*next]); ++*next)
        all = join_writes(rules, all, item_at(own, *next));
    return all;
}

/* Accesses that the model forbids are now neighbours. */
static void elect(const pram_rules *rules, column_work *own, keyed before)
{
    own->key_before = before.key;
    for (size_t i = 0; has_request(rules, own, i); before = item_at(own, i++))
        if (!leads(rules, own, i))
            pram_judge(rules, request_of(rules, before), request_of(rules, item_at(own, i)));
    if (rules->kind == WRITING && has_request(rules, own, 0))
        *own->total = join_run(rules, own, &(size_t){0});
}

static void tell_next_column(pram_machine *machine, column_work *own)
{
    const pram_rules *const rules = &machine->rules;
    if (own->column == 0)
        elect(rules, own, (keyed){0});
    /* After an idle key all are idle, and nobody needs to be told. */
    if (!has_request(rules, own, rules->slack - 1) || own->column + 1 == rules->hosts)
        return;
    const keyed last = item_at(own, rules->slack - 1);
    messages_post(machine,
                  (pram_message){.from = (uint32_t)own->node,
                                 .to = (uint32_t)hop_column_home(rules->topology, own->column + 1),
                                 .words = {last.key, rules->kind == WRITING ? last.value : 0}});
}

static void hear_last_key(void *machine, void *host, const pram_message *message)
{
    elect(&((pram_machine *)machine)->rules, ((pram_node *)host)->work,
          (keyed){message->words[0], message->words[1]});
}

static void post_reads(pram_machine *machine, column_work *own)
{
    const pram_rules *const rules = &machine->rules;
    for (uint32_t i = 0; has_request(rules, own, i); i++)
        if (leads(rules, own, i))
            messages_request(machine, own->node, request_of(rules, item_at(own, i)), i);
}

static void post_writes(pram_machine *machine, column_work *own)
{
    const pram_rules *const rules = &machine->rules;
    for (size_t next = 0; has_request(rules, own, next);) {
        const bool leader = leads(rules, own, next);
        const keyed all = join_writes(rules, join_run(rules, own, &next), *own->inflow);
        if (leader)
            messages_request(machine, own->node, request_of(rules, all), 0);
    }
}

static void take_value(void *machine, void *host, const pram_message *message)
{
    const column_work *const own = ((pram_node *)host)->work;
    const uint32_t leader = message_tag(&((pram_machine *)machine)->rules, message);
    own->values[leader] = message->words[0];
    if (own->keys[leader] > own->total->key)
        *own->total = item_at(own, leader);
}

static void post_values(pram_machine *machine, column_work *own)
{
    const pram_rules *const rules = &machine->rules;
    hop_word value = own->inflow->value;
    for (size_t i = 0; has_request(rules, own, i); i++) {
        const hop_id processor = processor_in(rules, own->keys[i]);
        if (leads(rules, own, i))
            value = own->values[i];
        messages_post(
            machine, (pram_message){
                         .from = (uint32_t)own->node,
                         .to = (uint32_t)hop_column_home(rules->topology, processor % rules->hosts),
                         .header = message_header(rules, processor, processor / rules->hosts),
                         .words = {value}});
    }
}

/* The columns' states may move with each normal program. */
static void find_states(const pram_rules *rules, const sorter *self)
{
    hop_word *const blocks = hop_columns_states(self->blocks);
    keyed *const carries = (keyed *)hop_columns_states(self->carries);
    for (size_t i = 0; i < hop_columns_local(self->blocks); i++) {
        column_work *const own = &self->columns[i];
        own->keys = blocks + 2 * rules->slack * i;
        own->values = own->keys + rules->slack;
        own->total = &carries[2 * i];
        own->inflow = &carries[2 * i + 1];
    }
}

static hop_status run_on_columns(pram_machine *machine, step_part part)
{
    hop_run *const run = machine->run;
    const pram_rules *const rules = &machine->rules;
    sorter *const self = machine->work;
    const hop_time start = hop_run_now(run);
    if (part == PART_SORT && self->by_samples) {
        HOP_TRY(sample_sorter_run(self->by_samples, 2 * rules->slack, rules->kind == WRITING));
    } else if (part == PART_SORT) {
        self->sort.sent_words = sent_words(rules);
        HOP_TRY(hop_run_normal(run, self->blocks, &self->sort));
    } else if (rules->kind == READING) {
        HOP_TRY(scan_columns(run, self->carries, (column_scan){.width = 1}));
    } else {
        const column_scan scan = {
            .width = 1, .downwards = true, .join = join_writes, .user = rules};
        HOP_TRY(scan_columns(run, self->carries, scan));
    }
    pram_charge(machine, part, start);
    find_states(rules, self);
    return HOP_OK;
}

static void at_each_column(pram_machine *machine,
                           void (*work)(pram_machine *machine, column_work *own))
{
    const sorter *const self = machine->work;
    for (size_t i = 0, count = hop_columns_local(self->blocks); i < count; i++)
        work(machine, &self->columns[i]);
}

static hop_status serve(pram_machine *machine)
{
    at_each_column(machine, issue);
    HOP_TRY(run_on_columns(machine, PART_SORT));
    at_each_column(machine, tell_next_column);
    HOP_TRY(messages_send(machine, PART_ELECT, MESSAGE_KEY, hear_last_key));
    if (machine->rules.kind == WRITING) {
        HOP_TRY(run_on_columns(machine, PART_SCAN));
        at_each_column(machine, post_writes);
        return messages_serve(machine, NULL);
    }
    at_each_column(machine, post_reads);
    HOP_TRY(messages_serve(machine, take_value));
    HOP_TRY(run_on_columns(machine, PART_SCAN));
    at_each_column(machine, post_values);
    return messages_send(machine, PART_DELIVER, MESSAGE_VALUE, messages_fill_frame);
}

static hop_status setup(pram_machine *machine)
{
    hop_run *const run = machine->run;
    hop_scope *const scope = hop_run_scope(run);
    pram_rules *const rules = &machine->rules;
    sorter *const self = machine->work = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->sort = (hop_normal){.size = sizeof self->sort,
                              .user = rules,
                              .combine = combine_requests,
                              .describe = describe_block};
    HOP_TRY(sort_schedule(scope, SORT_BUTTERFLY, hop_floor_log2(rules->hosts), &self->sort));
    self->blocks = hop_columns_create(run, 2 * rules->slack);
    self->carries = hop_columns_create(run, scan_state_words(1));
    if (!self->blocks || !self->carries)
        return HOP_NO_RESOURCE;
    self->columns = hop_alloc(scope, hop_columns_local(self->blocks), sizeof *self->columns);
    if (!self->columns)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < hop_columns_local(self->blocks); i++) {
        column_work *const own = &self->columns[i];
        own->column = hop_columns_id(self->blocks, i);
        own->node = hop_column_home(rules->topology, own->column);
        own->host = &machine->states[column_host(run, self->blocks, i)];
        own->host->work = own;
    }
    find_states(rules, self);
    if (rules->method == PRAM_SAMPLE_SORTING)
        return sample_sorter_create(run, self->blocks, rules->slack, 0, &self->by_samples);
    return HOP_OK;
}

static void expect_memory(hop_run *run, const pram_rules *rules)
{
    messages_expect_memory(run, (double)rules->shape.processors);
    hop_columns_expect_memory(run, 2 * rules->slack);
    hop_columns_expect_memory(run, scan_state_words(1));
    hop_run_expect_memory(run, (double)rules->hosts * sizeof(column_work), 0);
    if (rules->method == PRAM_SAMPLE_SORTING)
        sample_sorter_expect_memory(run, rules->slack, 0, true);
}

static hop_status report(const pram_machine *machine)
{
    static const char *const names[2][PART_COUNT] = {
        {"read_steps.sort", "read_steps.elect", "read_steps.access", "read_steps.distribute",
         "read_steps.deliver"},
        {"write_steps.sort", "write_steps.elect", "write_steps.access", "write_steps.combine"}};
    for (access_kind kind = READING; kind <= WRITING; kind++)
        for (step_part part = 0; part < PART_COUNT && names[kind][part]; part++)
            hop_result_count(machine->run, names[kind][part], machine->part_steps[kind][part]);
    return HOP_OK;
}

const simulation sorting_simulation = {
    .expect_memory = expect_memory, .setup = setup, .serve = serve, .report = report};
