/* A phase of a node program: its buffers, and its steps as the clock asks for them. */
#include "engine/nodes/executor.h"

#include "engine/nodes/host.h"
#include "engine/nodes/inspect.h"
#include "engine/nodes/losses.h"
#include "engine/nodes/reliable.h"
#include "engine/routes.h"
#include "engine/run.h"

static void ignore_start(hop_node *node, void *state)
{
    (void)node, (void)state;
}

static void ignore_packet(hop_node *node, void *state, const hop_packet *packet)
{
    (void)node, (void)state, (void)packet;
}

static void ignore_timer(hop_node *node, void *state, uint64_t tag)
{
    (void)node, (void)state, (void)tag;
}

/* Fills the gaps of the caller's program, so that the turns need not test for them. */
static hop_program completed(hop_program program, void *some_address)
{
    program.start = program.start ? program.start : ignore_start;
    program.receive = program.receive ? program.receive : ignore_packet;
    program.timer = program.timer ? program.timer : ignore_timer;
    program.states = program.states ? program.states : some_address;
    return program;
}

static shortcut shortcut_for(const network *net, const hop_program *program)
{
    const hop_topology *const topology = net->topology;
    const bool serves = !program->prioritized && !program->sent && links_are_alike(net) &&
                        !net->trace && !net->host && !topology->family->ports &&
                        !net->placement.owners;
    const bool has_bare_words =
        program->max_words > 0 && !program->header_words && !program->routed;
    return (shortcut){.ports = serves ? topology->ports : 0,
                      .word_ports = serves && has_bare_words ? topology->ports : 0,
                      .same_return_port = topology->extras->same_return_port,
                      .neighbor = topology->family->neighbor,
                      .data = topology->data,
                      .first = net->placement.first,
                      .width = net->placement.width};
}

static inbox allocate_inbox(hop_scope *scope, size_t nodes)
{
    /* The awake list is written one entry past its end. */
    return (inbox){.latest = hop_alloc(scope, nodes, sizeof(uint32_t)),
                   .awake = hop_alloc(scope, nodes + 1, sizeof(uint32_t))};
}

static size_t word_if(executor *self, bool needed)
{
    return needed ? self->header_at++ : NO_WORD;
}

static void lay_out_packets(executor *self)
{
    const hop_program *const program = &self->program;
    const fault_model *const faults = &self->net->model.faults;
    self->header_at = program->routed ? ADDRESS_PRIORITY : 0;
    self->priority_at = word_if(self, program->prioritized && (program->routed || self->timed));
    self->tail_at =
        word_if(self, self->net->model.cut_through && (program->routed || self->relays));
    self->sent_tag_at = word_if(self, program->sent);
    self->number_at = word_if(self, self->net->trace);
    self->link_sequence_at = word_if(self, reliable_on_links(faults));
    self->sequence_at = word_if(self, reliable_end_to_end(faults));
    self->header_at += reliable_end_to_end(faults) ? MESSAGE_WORDS - 1 : 0;
    self->payload_at = self->header_at + program->header_words;
}

hop_status executor_open(network *net, hop_run *run, const hop_program *program,
                         packet_relay *relay, executor **opened)
{
    const size_t nodes = net->placement.local_count;
    if (nodes >= UINT32_MAX)
        return hop_fail(net->scope, HOP_NO_RESOURCE,
                        "a node program plays fewer than 2^32 nodes on a rank; use more ranks");
    executor *const self = *opened = hop_alloc(net->scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (executor){
        .node = {.user = program->user},
        .net = net,
        .run = run,
        .program = completed(*program, self),
        .shortcut = shortcut_for(net, program),
        .queue_mask = net->model.one_port ? 0 : HOP_NO_PORT,
        .only_counts = links_are_alike(net),
        .timed = !model_has_unit_delays(&net->model) || program->sent || net->trace,
        .relays = relay != NULL,
        .may_be_down = net->model.faults.down.count > 0 && !relay,
        .relay = net->has_faults ? NULL : relay,
        .port_turns = hop_alloc(net->scope, net->topology->ports, sizeof(uint64_t)),
        .turn_has_tail = net->trace != NULL,
        .pool = {.scope = net->scope,
                 .prioritized = program->prioritized || reliable_on_links(&net->model.faults)},
        .channels = {.scope = net->scope},
    };
    self->program.routed |= reliable_end_to_end(&net->model.faults);
    lay_out_packets(self);
    if (self->timed)
        timed_open(self);
    self->word_ports = self->shortcut.word_ports;
    self->current = allocate_inbox(net->scope, nodes);
    self->next = allocate_inbox(net->scope, nodes);
    HOP_TRY(net->scope->status);
    if (self->program.routed)
        HOP_TRY(routes_prepare(net));
    return net->host ? host_begin(self) : comm_agree(net->ranks);
}

void executor_close(executor *self)
{
    hop_scope *const scope = self->net->scope;
    if (self->net->host)
        host_end(self);
    if (self->past_outages.scope)
        routing_close(&self->past_outages);
    pool_close(&self->pool);
    calendar_free(scope, &self->calendar);
    HOP_FREE_ALL(scope, self->current.words.items, self->current.latest, self->current.awake,
                 self->next.words.items, self->next.latest, self->next.awake, self->port_turns,
                 self->arrivals.items, self->own_timers.items, self->own_packets.items,
                 self->own_packet.items, self->queues, self->busy_queues.items, self->waiting,
                 self->links, self->nodes, self->channels.slots, self);
}

/* The first step with work, where `step` is that of the current inbox. */
static hop_time next_busy_step(const executor *self, hop_time step)
{
    if (self->current.awake_count > 0 || self->busy_queues.count > 0)
        return step;
    return calendar_next(&self->calendar);
}

static HOP_ALWAYS_INLINE void deliver_in_turns(executor *self, const uint64_t *spared)
{
    self->net->turn.callback = "receive";
    turns_deliver(self, spared);
    self->net->turn.callback = NULL;
}

static hop_time play(void *user)
{
    executor *const self = user;
    self->node.time = self->net->now;
    if (self->starting > 0) {
        turns_start(self, self->first_starting, self->starting);
        self->starting = 0;
    }
    if (calendar_next(&self->calendar) == self->node.time)
        timed_release_due(self);
    deliver_in_turns(self, NULL);
    if (self->busy_queues.count > 0 && self->net->scope->status == HOP_OK)
        (self->timed ? timed_serve_queues : sending_serve_queues)(self);
    if (self->is_dense && self->quick_words > 0)
        turns_list_awake(&self->next, self->net->placement.local_count);
    links_count(&self->net->tally, self->quick_words, 1);
    self->turns += self->quick_words;
    self->quick_words = 0;
    self->is_dense = false;
    const inbox emptied = self->current;
    self->current = self->next;
    self->next = emptied;
    self->next.words.count = self->next.ordered = 0;
    return next_busy_step(self, self->net->now + 1);
}

static hop_time play_with_faults(void *user)
{
    executor *const self = user;
    losses_follow_outages(self);
    play(self);
    reliable_drop_void(self);
    return next_busy_step(self, self->net->now + 1);
}

/* A node without a link to another rank need not wait for that rank's packets. */
static void play_interior(void *user)
{
    executor *const self = user;
    const uint64_t *const border = network_border(self->net);
    if (!border || self->net->has_faults)
        return;
    self->node.time = self->net->now;
    timed_release_due(self);
    deliver_in_turns(self, border);
}

static void play_and_note(void *user)
{
    executor *const self = user;
    self->next_step = self->net->has_faults ? play_with_faults(self) : play(self);
}

static hop_time play_watched(void *user)
{
    executor *const self = user;
    self->has_crashed = self->has_crashed || !watch_turns(self->net, play_and_note, self);
    return self->has_crashed ? HOP_UNKNOWN : self->next_step;
}

static void play_interior_watched(void *user)
{
    executor *const self = user;
    self->has_crashed = !watch_turns(self->net, play_interior, self);
}

static hop_time receive(void *user)
{
    executor *const self = user;
    const exchange *const x = &self->net->exchange;
    for (int peer = 0; peer < x->peer_count; peer++) {
        const hop_word *const words = x->received[peer].items;
        for (size_t at = 0; at < x->received[peer].count;) {
            const hop_time arrival = self->timed ? words[at++] : self->net->now;
            const envelope *const packet = (const envelope *)(words + at);
            sending_accept(self, packet, arrival);
            at += words_of(self, packet);
        }
    }
    return next_busy_step(self, self->net->now);
}

static uint64_t lowest_busy(const void *user)
{
    const executor *const self = user;
    const busy_queue *const busy_queues = self->busy_queues.items;
    uint64_t index = calendar_lowest_index(&self->calendar, reliable_is_void, self);
    for (size_t i = 0; i < self->current.awake_count; i++)
        index = hop_min(index, self->current.awake[i]);
    for (size_t i = 0; i < self->busy_queues.count; i++)
        index = hop_min(index, busy_queues[i].index);
    return index;
}

hop_status executor_run(executor *self, size_t first, size_t count)
{
    self->first_starting = first;
    self->starting = count;
    self->net->turn.node = &self->node;
    const bool watched = self->net->is_watched;
    const size_t copies = self->net->model.faults.duplicate > 0 ? 2 : 1;
    HOP_TRY(clock_run(
        self->net,
        &(stepper){.executor = self,
                   .play = watched                 ? play_watched
                           : self->net->has_faults ? play_with_faults
                                                   : play,
                   .receive = receive,
                   .packet_words =
                       copies * (self->timed + packet_words(self, self->program.max_words, true)),
                   .overlap = watched ? play_interior_watched : play_interior,
                   .carry = self->net->host ? host_carry : NULL,
                   .lowest_busy = lowest_busy}));
    if (self->net->has_faults) /* which a rank that was idle has missed */
        losses_follow_outages(self);
    return self->net->has_faults ? comm_agree(self->net->ranks) : HOP_OK;
}

hop_status executor_run_phase(hop_run *run, const hop_program *program, packet_relay *relay)
{
    network *const net = &run->network;
    HOP_TRY(run_require(run, NEEDS_CLOCK));
    if (program->size != sizeof *program)
        return hop_fail(net->scope, HOP_FAILED, "a hop_program's size must be sizeof(hop_program)");
    if (program->state_size > 0 && !program->states)
        return hop_fail(net->scope, HOP_FAILED, "a hop_program has a state_size but no states");
    if (program->by_clock)
        HOP_TRY(hop_run_require_plain_model(run, run->algorithm->name));
    executor *self = NULL;
    HOP_TRY(executor_open(net, run, program, relay, &self));
    const size_t starting = program->start || net->trace ? net->placement.local_count : 0;
    if (net->rehearsal)
        isolation_check(self, starting);
    if (net->has_fences)
        HOP_TRY(fences_attach(self));
    HOP_TRY(executor_run(self, 0, starting));
    HOP_TRY(deadlock_check(self));
    executor_close(self);
    net->cost.phases++;
    return HOP_OK;
}

hop_status hop_run_program(hop_run *run, const hop_program *program)
{
    return executor_run_phase(run, program, NULL);
}
