/* Messages that travel alone, as a routed program: accesses that cannot be combined,
 * and all that the sorting method routes. */
#include <math.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/routed.h>
#include <hopstep/routes.h>

#include "algorithms/pram/machine.h"

/* On its way, a message's nodes and its header are the packet's header. */
enum { HEADER_WORDS = offsetof(pram_message, words) / sizeof(hop_word) };

/* A posted message's place in the order in which its node sends. */
typedef struct departure {
    hop_word header; /* first, for hop_compare_words */
    const pram_message *message;
} departure;

/* One phase. */
typedef struct sending {
    pram_machine *machine;
    hop_program nodes;
    message_handler *arrive;
    message_handler *prefetch; /* optional: fetches what `arrive` will need */

    hop_vector posted;
    uint32_t *by_sender; /* numbers in that */
    size_t *ends;        /* for each node, of its part of those */
    hop_vector leaving;  /* of departure: those of the node that is sending */
    size_t left;
} sending;

void messages_post(pram_machine *machine, pram_message message)
{
    hop_vector_append(hop_run_scope(machine->run), &machine->outgoing, &message, sizeof message);
}

/* A counting sort. */
static hop_status order_by_sender(sending *self)
{
    hop_run *const run = self->machine->run;
    hop_scope *const scope = hop_run_scope(run);
    const pram_message *const posted = self->posted.items;
    const size_t nodes = hop_run_local_nodes(run), count = self->posted.count;
    self->by_sender = hop_alloc(scope, count, sizeof *self->by_sender);
    size_t *const ends = self->ends = hop_alloc(scope, nodes + 1, sizeof *ends);
    if (!self->by_sender || !ends)
        return HOP_NO_RESOURCE;
    for (size_t i = 0; i < count; i++)
        ends[hop_run_local_index(run, posted[i].from) + 1]++;
    for (size_t index = 0; index < nodes; index++)
        ends[index + 1] += ends[index];
    for (size_t i = 0; i < count; i++)
        self->by_sender[ends[hop_run_local_index(run, posted[i].from)]++] = (uint32_t)i;
    return HOP_OK;
}

static void sort_by_header(departure *list, size_t count)
{
    enum { SHORT = 32 };
    if (count > SHORT) {
        qsort(list, count, sizeof *list, hop_compare_words);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const departure moved = list[i];
        size_t at = i;
        for (; at > 0 && list[at - 1].header > moved.header; at--)
            list[at] = list[at - 1];
        list[at] = moved;
    }
}

/* All messages are due at once, so a node sends its own before the next node is asked. */
static hop_time first_due(void *user, size_t index)
{
    sending *const self = user;
    const size_t first = index > 0 ? self->ends[index - 1] : 0, count = self->ends[index] - first;
    self->leaving.count = self->left = 0;
    departure *const list = count > 0 ? hop_vector_extend(hop_run_scope(self->machine->run),
                                                          &self->leaving, count, sizeof *list)
                                      : NULL;
    if (!list)
        return HOP_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        const pram_message *const message =
            (const pram_message *)self->posted.items + self->by_sender[first + i];
        list[i] = (departure){message->header, message};
    }
    sort_by_header(list, count);
    return 0;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *words)
{
    (void)index;
    sending *const self = user;
    const pram_message *const message = ((departure *)self->leaving.items)[self->left++].message;
    *to = message->to;
    memcpy(words, message, offsetof(pram_message, words[1]));
    if (self->nodes.max_words > 1)
        words[HEADER_WORDS + 1] = message->words[1];
    return self->left < self->leaving.count ? 0 : HOP_UNKNOWN;
}

/* A message's node, and what that refers to, are each a miss of the cache. So each is fetched for a
 * whole group before any is used. */
static void deliver_group(const sending *self, const hop_outcome *outcomes, size_t count,
                          pram_message *messages, pram_node **states)
{
    pram_machine *const machine = self->machine;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(states[i] =
                               &machine->states[hop_run_local_index(machine->run, outcomes[i].at)]);
    for (size_t i = 0; i < count; i++) {
        memcpy(&messages[i], outcomes[i].words, offsetof(pram_message, words[1]));
        messages[i].words[1] = self->nodes.max_words > 1 ? outcomes[i].words[HEADER_WORDS + 1] : 0;
        if (self->prefetch)
            self->prefetch(machine, states[i], &messages[i]);
    }
    for (size_t i = 0; i < count; i++)
        self->arrive(machine, states[i], &messages[i]);
}

/* The network is connected, so every message arrives. */
static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    enum { GROUP = 64 };
    pram_message messages[GROUP];
    pram_node *states[GROUP];
    for (size_t done = 0; done < count; done += GROUP)
        deliver_group(user, outcomes + done, hop_min(count - done, GROUP), messages, states);
}

static void describe(const void *user, size_t index, char *text, size_t size)
{
    const sending *const self = user;
    self->nodes.describe(self->nodes.user, &self->machine->states[index], text, size);
}

static void prefetch_cell(void *machine, void *home, const pram_message *message)
{
    (void)machine;
    module_prefetch(home, message->words[0]);
}

static void prefetch_frame(void *machine, void *host, const pram_message *message)
{
    const pram_rules *const rules = &((pram_machine *)machine)->rules;
    __builtin_prefetch(processor_frame(rules, host, message_tag(rules, message)));
}

hop_status messages_send(pram_machine *machine, step_part part, uint16_t type,
                         message_handler *arrive)
{
    sending self = {
        .machine = machine,
        .nodes = pram_program(machine),
        .arrive = arrive,
        .prefetch = type == MESSAGE_READ || type == MESSAGE_WRITE ? prefetch_cell
                    : arrive == messages_fill_frame               ? prefetch_frame
                                                                  : NULL,
        .posted = machine->outgoing,
    };
    hop_routed program = {.size = sizeof program,
                          .user = &self,
                          .header_words = HEADER_WORDS,
                          .words = self.nodes.max_words,
                          .first_due = first_due,
                          .take = take,
                          .end = end,
                          .type_name = self.nodes.type_names[type],
                          .describe = describe};
    machine->outgoing = machine->spare; /* for the replies */
    const hop_time start = hop_run_now(machine->run);
    HOP_TRY(order_by_sender(&self));
    HOP_TRY(hop_run_routed(machine->run, &program));
    pram_charge(machine, part, start);
    machine->spare = (hop_vector){self.posted.items, .capacity = self.posted.capacity};
    HOP_FREE_ALL(hop_run_scope(machine->run), self.by_sender, self.ends, self.leaving.items);
    return HOP_OK;
}

void messages_expect_memory(hop_run *run, double messages)
{
    const double nodes = (double)hop_topology_nodes(hop_run_topology(run));
    hop_run_expect_memory(
        run, messages * (2 * sizeof(pram_message) + sizeof(uint32_t)) + nodes * sizeof(size_t), 0);
    hop_run_expect_routes(run, INFINITY, INFINITY);
    hop_routed_expect_packets(run, &(hop_routed){.header_words = HEADER_WORDS, .words = 2},
                              messages);
}

void messages_request(pram_machine *machine, hop_id from, request access, uint32_t tag)
{
    messages_post(machine,
                  (pram_message){.from = (uint32_t)from,
                                 .to = (uint32_t)address_home(&machine->rules, access.address),
                                 .header = message_header(&machine->rules, access.processor, tag),
                                 .words = {access.address, access.value}});
}

static void serve_request(void *user, void *home, const pram_message *message)
{
    pram_machine *const machine = user;
    const request access = {message->words[0], message->words[1],
                            message->header >> (64 - machine->rules.processor_bits)};
    if (machine->rules.kind == WRITING)
        module_write(&machine->rules, home, access);
    else
        messages_post(machine, (pram_message){message->to,
                                              message->from,
                                              message->header,
                                              {module_read(&machine->rules, home, access)}});
}

hop_status messages_serve(pram_machine *machine, message_handler *take_value)
{
    if (machine->rules.kind == WRITING)
        return messages_send(machine, PART_ACCESS, MESSAGE_WRITE, serve_request);
    HOP_TRY(messages_send(machine, PART_ACCESS, MESSAGE_READ, serve_request));
    return messages_send(machine, PART_ACCESS, MESSAGE_VALUE, take_value);
}

void messages_fill_frame(void *machine, void *host, const pram_message *message)
{
    const pram_rules *const rules = &((pram_machine *)machine)->rules;
    processor_frame(rules, host, message_tag(rules, message))[0] = message->words[0];
}
