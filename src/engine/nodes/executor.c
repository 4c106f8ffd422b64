/* A phase of a node program: its buffers, its steps, and how the ranks find its end. */
#include "engine/nodes/executor.h"

#include <inttypes.h>

#include "base/bits.h"
#include "engine/nodes/carrier.h"
#include "engine/routes.h"
#include "engine/run.h"

/* The ranks run a window of steps before they compare notes. It doubles while they stay busy. */
enum { FIRST_WINDOW = 4 };

enum { FEW_AWAKE = 128 }; /* nodes, whose order in memory does not matter */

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

static void lay_out_packets(executor *self)
{
    const hop_program *const program = &self->program;
    self->header_at = program->routed ? ADDRESS_PRIORITY + (size_t)program->prioritized : 0;
    self->payload_at = self->header_at + program->header_words;
    const size_t body_words = max_u64(self->payload_at + program->max_words, 1); /* or a tag */
    self->packet_size = sizeof(envelope) + body_words * sizeof(hop_word);
    self->packet_words = self->packet_size / sizeof(hop_word);
    self->pool = (cell_pool){.scope = self->net->scope,
                             .cell_size = sizeof(cell) + self->packet_size,
                             .prioritized = program->prioritized};
}

static shortcut shortcut_for(const executor *self)
{
    const hop_topology *const topology = self->net->topology;
    const placement *const where = &self->net->placement;
    if (self->always_queues || topology->two_level || topology->family->ports || where->owners)
        return (shortcut){0};
    return (shortcut){topology->ports,
                      topology->extras->same_return_port,
                      topology->family->neighbor,
                      topology->data,
                      where->first,
                      where->width};
}

static inbox allocate_inbox(hop_scope *scope, size_t nodes)
{
    /* The awake list is written one entry past its end. */
    return (inbox){.latest = hop_alloc(scope, nodes, sizeof(uint32_t)),
                   .awake = hop_alloc(scope, nodes + 1, sizeof(uint32_t))};
}

static hop_status allocate_buffers(executor *self)
{
    const network *const net = self->net;
    hop_scope *const scope = net->scope;
    const size_t nodes = net->placement.local_count;
    if (nodes >= UINT32_MAX)
        return hop_fail(scope, HOP_NO_RESOURCE,
                        "a node program plays fewer than 2^32 nodes on a rank; use more ranks");
    self->current = allocate_inbox(scope, nodes);
    self->next = allocate_inbox(scope, nodes);
    self->port_turns = hop_alloc(scope, net->topology->ports, sizeof *self->port_turns);
    self->own_packet = hop_alloc(scope, 1, self->packet_size);
    if (net->model.jitter > 0)
        self->last_arrivals = hop_alloc(scope, net->local_links, sizeof *self->last_arrivals);
    return scope->status;
}

hop_status executor_open(network *net, hop_run *run, const hop_program *program, executor **opened)
{
    executor *const self = *opened = hop_alloc(net->scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    self->net = net;
    self->run = run;
    self->program = completed(*program, self);
    self->always_queues = program->prioritized || network_always_queues(net);
    self->deliver = turns_deliver;
    self->turn_has_tail = net->trace != NULL;
    self->failure.time = HOP_UNKNOWN;
    self->shortcut = shortcut_for(self);
    lay_out_packets(self);
    HOP_TRY(allocate_buffers(self));
    if (program->routed)
        HOP_TRY(routes_prepare(net));
    return net->carrier ? carrier_begin(self) : comm_agree(net->ranks);
}

void executor_close(executor *self)
{
    hop_scope *const scope = self->net->scope;
    if (self->net->carrier)
        carrier_end(self);
    cell_pool_close(&self->pool);
    calendar_free(scope, &self->calendar);
    FREE_ALL(scope, self->current.words.items, self->current.latest, self->current.awake,
             self->next.words.items, self->next.latest, self->next.awake, self->port_turns,
             self->arrivals.items, self->own_timers.items, self->own_packets.items,
             self->own_packet, self->links, self->busy_queues.items, self->last_arrivals,
             self->waiting, self);
}

/* This rank's part of a step, before packets cross ranks. */
static void play_nodes(executor *self, size_t first, size_t starting)
{
    const inbox arrived = self->next;
    self->next = self->current;
    self->current = arrived;
    const uint64_t packets_before = self->tally.packets;
    if (calendar_next(&self->calendar) == self->now + 1)
        links_release_due(self);
    if (starting > 0)
        turns_start(self, first, starting);
    if (arrived.awake_count > 0) {
        self->tally.last_event = self->now;
        if (arrived.awake_count > FEW_AWAKE)
            turns_order_awake(self);
        self->deliver(self);
        self->current.awake_count = self->current.words.count = 0;
    }
    if (self->busy_queues.count > 0 && self->net->scope->status == HOP_OK)
        links_drain(self);
    if (self->tally.packets > packets_before)
        self->tally.last_arrival = max_u64(self->tally.last_arrival, self->now + 1);
}

/* The next step in which this rank has something to do, or HOP_UNKNOWN. An event leaves the
 * calendar in the step before it is due. */
static hop_time next_busy_step(const executor *self)
{
    if (self->next.awake_count > 0 || self->busy_queues.count > 0)
        return self->now;
    const hop_time due = calendar_next(&self->calendar);
    return due == HOP_UNKNOWN ? due : due - 1;
}

/* Runs up to `steps` steps and counts them. A rank that has failed only exchanges. */
static hop_status run_window(executor *self, size_t steps, size_t first, size_t starting)
{
    network *const net = self->net;
    const uint64_t most_words = net->exchange.most_links * self->packet_words;
    for (; self->window.count < steps && self->now <= net->max_steps; starting = 0) {
        const bool has_work = starting > 0 || next_busy_step(self) == self->now;
        if (has_work && net->scope->status == HOP_OK && self->failure.time == HOP_UNKNOWN)
            play_nodes(self, first, starting);
        if (net->carrier)
            HOP_TRY(carrier_deliver(self));
        else if (most_words > 0 && exchange_boxes(&net->exchange, most_words))
            links_take_in(self);
        step_window_add(&self->window, &self->figures);
        self->now++;
        if (net->placement.ranks == 1 && next_busy_step(self) != self->now)
            break;
        if (self->current.words.capacity > 1 << 16) /* such steps take long */
            scope_progress(net->scope, "step", (double)self->now, 0);
    }
    return network_count_steps(net, &self->window);
}

hop_status executor_run(executor *self, size_t first, size_t count)
{
    network *const net = self->net;
    self->now = net->now;
    self->tally = (tally){0};
    for (size_t window = FIRST_WINDOW;; count = 0) {
        HOP_TRY(run_window(self, window, first, count));
        hop_time earliest[] = {next_busy_step(self), self->failure.time};
        HOP_TRY(comm_reduce(net->ranks, HOP_MIN, earliest, COUNT_OF(earliest)));
        if (earliest[1] != HOP_UNKNOWN)
            return failures_report_node(self, earliest[1]);
        if (earliest[0] == HOP_UNKNOWN)
            return network_count_tally(net, &self->tally);
        if (earliest[0] > net->max_steps)
            return failures_report_max_steps(self);
        window = earliest[0] == self->now ? min_u64(2 * window, LONGEST_WINDOW) : FIRST_WINDOW;
        self->now = earliest[0];
        scope_progress(net->scope, "step", (double)self->now, 0);
    }
}

hop_status hop_run_program(hop_run *run, const hop_program *program)
{
    network *const net = &run->network;
    HOP_TRY(run_require_run_stage(run));
    if (program->size != sizeof *program)
        return hop_fail(net->scope, HOP_FAILED, "a hop_program's size must be sizeof(hop_program)");
    if (program->state_size > 0 && !program->states)
        return hop_fail(net->scope, HOP_FAILED, "a hop_program has a state_size but no states");
    if (program->by_clock)
        HOP_TRY(run_require_plain_model(run, run->algorithm->name));
    executor *self = NULL;
    HOP_TRY(executor_open(net, run, program, &self));
    HOP_TRY(executor_run(self, 0, program->start || net->trace ? net->placement.local_count : 0));
    HOP_TRY(failures_check_deadlock(self));
    executor_close(self);
    net->cost.phases++;
    return HOP_OK;
}
