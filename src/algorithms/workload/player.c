#include "algorithms/workload/player.h"

#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>

#include "algorithms/workload/mailboxes.h"

/* A timer's tag is an operation's index times TIMER_KINDS, plus one of these. */
enum { RELEASE, CALC_STARTS, CALC_ENDS, TIMER_KINDS };

typedef struct node_state {
    uint32_t next, end; /* the operations whose time has not come */
    uint32_t unfinished;
} node_state;

typedef struct rank_state {
    uint32_t transfers, calcs; /* that have started and not ended */
    hop_time since;
} rank_state;

/* A node touches only the entries of its own operations, ranks and mailboxes. */
struct player {
    hop_run *run;
    const schedule *work;
    event_log *log;
    node_state *nodes;
    rank_state *ranks;
    uint32_t *unmet;        /* for each operation: its dependencies, and one until its time */
    uint32_t *first_waiter; /* for each operation and one more */
    uint32_t *waiters;      /* twice an operation's index, plus 1 if it waits for the start */
    mailboxes boxes;
    uint32_t *ready; /* a queue, which each operation enters once */
    size_t ready_first, ready_end, ended;
};

static player *player_of(const hop_node *node)
{
    return *(player *const *)hop_node_user(node);
}

static void meet(player *self, uint32_t index)
{
    if (--self->unmet[index] == 0)
        self->ready[self->ready_end++] = index;
}

/* Notes an operation's start or its end, and tells those that wait for it. */
static void note(player *self, const hop_node *node, uint32_t index, bool starts)
{
    const operation *const op = operation_at(self->work, index);
    const hop_time now = hop_node_time(node);
    rank_state *const rank = &self->ranks[op->rank];
    if (rank->transfers > 0 && rank->calcs == 0)
        self->log->waited[op->rank] += now - rank->since;
    rank->since = now;
    *(op->kind == CALC ? &rank->calcs : &rank->transfers) += starts ? 1 : UINT32_MAX;
    *(starts ? &self->log->intervals[index].start : &self->log->intervals[index].end) = now;
    self->nodes[hop_node_index(node)].unfinished -= !starts;
    self->ended += !starts;
    for (uint32_t i = self->first_waiter[index]; i < self->first_waiter[index + 1]; i++)
        if (self->waiters[i] % 2 == starts)
            meet(self, self->waiters[i] / 2);
}

static void begin_send(player *self, hop_node *node, uint32_t index)
{
    const operation *const op = operation_at(self->work, index);
    const hop_word envelope[ENVELOPE_WORDS] = {(hop_word)op->rank << 32 | op->peer, op->tag,
                                               index - self->work->first[hop_node_index(node)]};
    note(self, node, index, true);
    hop_send_to(node, self->work->node_of[op->peer],
                &(hop_message){.header = envelope, .bytes = op->amount, .sent_tag = index + 1});
}

static void match(player *self, const hop_node *node, arrival *message, uint32_t receive)
{
    message->receive = receive;
    message->received = hop_node_time(node);
    note(self, node, receive, false);
}

static void begin_receive(player *self, const hop_node *node, uint32_t index)
{
    mailbox *const box = mailbox_of(&self->boxes, operation_at(self->work, index));
    note(self, node, index, true);
    while (box->first && box->holds_messages) {
        arrival *const message =
            (arrival *)self->log->arrivals.items + mailbox_pop(&self->boxes, box);
        if (message->receive == NO_INDEX) { /* or else it has left through another mailbox */
            match(self, node, message, index);
            return;
        }
    }
    box->holds_messages = false;
    mailbox_push(&self->boxes, box, index);
}

static void compute(player *self, hop_node *node, uint32_t index)
{
    const hop_time length = operation_at(self->work, index)->amount, now = hop_node_time(node);
    mailbox *const processor = mailbox_of(&self->boxes, operation_at(self->work, index));
    if (processor->computes_until > now) { /* after a repair, all that was due starts at once */
        hop_set_timer(node, processor->computes_until - now,
                      (uint64_t)index * TIMER_KINDS + CALC_STARTS);
        return;
    }
    processor->computes_until = now + length;
    note(self, node, index, true);
    if (length > 0)
        hop_set_timer(node, length, (uint64_t)index * TIMER_KINDS + CALC_ENDS);
    else
        note(self, node, index, false);
}

static void begin_calc(player *self, hop_node *node, uint32_t index)
{
    const operation *const op = operation_at(self->work, index);
    mailbox *const processor = mailbox_of(&self->boxes, op);
    const hop_time now = hop_node_time(node), start = hop_max(now, processor->busy_until);
    processor->busy_until = hop_min(start + op->amount, UINT64_C(1) << 62);
    if (start > now)
        hop_set_timer(node, start - now, (uint64_t)index * TIMER_KINDS + CALC_STARTS);
    else
        compute(self, node, index);
}

/* Ends each callback. */
static void begin_ready(player *self, hop_node *node, const node_state *state)
{
    while (self->ready_first < self->ready_end) {
        const uint32_t index = self->ready[self->ready_first++];
        const operation_kind kind = operation_at(self->work, index)->kind;
        if (kind == SEND)
            begin_send(self, node, index);
        else if (kind == RECEIVE)
            begin_receive(self, node, index);
        else
            begin_calc(self, node, index);
    }
    hop_set_waiting(node, state->unfinished > 0);
    hop_run_progress(self->run, (double)self->ended, (double)self->work->operations.count);
}

/* One timer at a time serves all operations that have a time. */
static void release(hop_node *node, void *own)
{
    player *const self = player_of(node);
    node_state *const state = own;
    const hop_time now = hop_node_time(node);
    for (; state->next < state->end && operation_at(self->work, state->next)->not_before <= now;
         state->next++)
        meet(self, state->next);
    if (state->next < state->end)
        hop_set_timer(node, operation_at(self->work, state->next)->not_before - now, RELEASE);
    begin_ready(self, node, state);
}

static void timer(hop_node *node, void *state, uint64_t tag)
{
    player *const self = player_of(node);
    if (tag % TIMER_KINDS == RELEASE)
        release(node, state);
    else if (tag % TIMER_KINDS == CALC_STARTS)
        compute(self, node, (uint32_t)(tag / TIMER_KINDS));
    else
        note(self, node, (uint32_t)(tag / TIMER_KINDS), false);
    begin_ready(self, node, state);
}

static void sent(hop_node *node, void *state, uint64_t tag)
{
    note(player_of(node), node, (uint32_t)(tag - 1), false);
    begin_ready(player_of(node), node, state);
}

static void deliver(player *self, const hop_node *node, arrival *message)
{
    mailbox *boxes[MOST_MAILBOXES_OF_MESSAGE], *earliest = NULL;
    const size_t count =
        mailboxes_for(&self->boxes, message->from, message->to, message->tag, boxes);
    for (size_t i = 0; i < count; i++)
        if (boxes[i]->first && !boxes[i]->holds_messages &&
            (!earliest || boxes[i]->first < earliest->first))
            earliest = boxes[i];
    if (earliest)
        match(self, node, message, mailbox_pop(&self->boxes, earliest));
    for (size_t i = 0; i < count && !earliest; i++) {
        boxes[i]->holds_messages = true;
        mailbox_push(&self->boxes, boxes[i], (uint32_t)(self->log->arrivals.count - 1));
    }
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    player *const self = player_of(node);
    arrival *const message =
        hop_vector_extend(hop_node_scope(node), &self->log->arrivals, 1, sizeof *message);
    if (!message)
        return;
    *message = (arrival){.source = packet->source,
                         .from = (uint32_t)(packet->header[0] >> 32),
                         .to = (uint32_t)packet->header[0],
                         .send = (uint32_t)packet->header[2],
                         .receive = NO_INDEX,
                         .tag = packet->header[1],
                         .bytes = packet->bytes,
                         .node = hop_node_id(node),
                         .time = hop_node_time(node),
                         .received = self->work->has_receives ? HOP_UNKNOWN : hop_node_time(node)};
    deliver(self, node, message);
    begin_ready(self, node, state);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    (void)user;
    const uint32_t operations = ((const node_state *)state)->unfinished;
    if (operations > 0)
        snprintf(text, size, "%" PRIu32 " to do", operations);
}

/* A send that a deadlock holds up. */
typedef struct held_send {
    hop_id node;
    uint32_t from, to;
    uint64_t tag;
} held_send;

/* Counts them in the mailboxes that they fit. */
static hop_status mark_held_sends(hop_run *run, player *self)
{
    hop_vector sends = {0};
    for (size_t i = 0; i < self->work->operations.count; i++) {
        const operation *const op = operation_at(self->work, i);
        if (op->kind == SEND && self->log->intervals[i].start == HOP_UNKNOWN)
            HOP_TRY(hop_vector_append(
                hop_run_scope(run), &sends,
                &(held_send){self->work->node_of[op->peer], op->rank, (uint32_t)op->peer, op->tag},
                sizeof(held_send)));
    }
    void *mine = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_deal(run, sends.items, sends.count, sizeof(held_send), &mine, &count));
    for (const held_send *send = mine; count-- > 0; send++) {
        mailbox *boxes[MOST_MAILBOXES_OF_MESSAGE];
        for (size_t i = mailboxes_for(&self->boxes, send->from, send->to, send->tag, boxes);
             i-- > 0;)
            boxes[i]->held_sends++;
    }
    return HOP_OK;
}

/* Names a cause before any of its consequences. */
static hop_status explain_deadlock(hop_run *run, const hop_program *program)
{
    const char *const causes[] = {
        hop_run_model(run).has_faults ? "no message has come for this receive"
                                      : "no send matches this receive",
        "this operation never starts, since its dependencies form a circle",
        "this receive waits for a send that waits in its turn",
    };
    player *const self = *(player *const *)program->user;
    HOP_TRY(mark_held_sends(run, self));
    for (size_t i = 0; i < self->work->operations.count; i++) {
        const operation *const op = operation_at(self->work, i);
        const bool has_started = self->log->intervals[i].start != HOP_UNKNOWN;
        if (self->log->intervals[i].end != HOP_UNKNOWN ||
            (!has_started && self->ranks[op->rank].transfers > 0))
            continue;
        mailbox *const box = has_started ? mailbox_of(&self->boxes, op) : NULL;
        const size_t cause = !box ? 1 : box->held_sends > 0 ? 2 : 0;
        if (cause == 2)
            box->held_sends--;
        hop_run_note_failure(run, (uint64_t)cause << 62 | op->line, op->rank,
                             "deadlock: rank %" PRIu32 " waits at %s:%" PRIu64 "; %s", op->rank,
                             self->work->source, op->line, causes[cause]);
    }
    return hop_run_report_failure(run);
}

/* Lists each operation's waiters in the order of the dependencies. */
static hop_status link_operations(hop_scope *scope, player *self)
{
    const size_t count = self->work->operations.count;
    const dependency *const dependencies = self->work->dependencies.items;
    if (self->work->dependencies.count > UINT32_MAX)
        return hop_fail(scope, HOP_NO_RESOURCE, "one process holds at most 2^32 dependencies");
    for (size_t i = 0; i < self->work->dependencies.count; i++) {
        self->unmet[dependencies[i].waiter]++;
        self->first_waiter[dependencies[i].awaited]++;
    }
    for (size_t i = 0; i < count; i++) {
        self->unmet[i]++;
        self->first_waiter[i + 1] += self->first_waiter[i];
        self->log->intervals[i] = (interval){HOP_UNKNOWN, HOP_UNKNOWN};
    }
    for (size_t i = self->work->dependencies.count; i-- > 0;)
        self->waiters[--self->first_waiter[dependencies[i].awaited]] =
            2 * dependencies[i].waiter + dependencies[i].on_start;
    return HOP_OK;
}

hop_status player_open(hop_run *run, const schedule *work, event_log *log, player **made)
{
    hop_scope *const scope = hop_run_scope(run);
    const size_t count = work->operations.count;
    player *const self = *made = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *log = (event_log){.intervals = hop_alloc(scope, count, sizeof *log->intervals),
                       .waited = hop_alloc(scope, work->ranks, sizeof *log->waited)};
    *self = (player){.run = run,
                     .work = work,
                     .log = log,
                     .nodes = hop_alloc(scope, hop_run_local_nodes(run), sizeof *self->nodes),
                     .ranks = hop_alloc(scope, work->ranks, sizeof *self->ranks),
                     .unmet = hop_alloc(scope, count, sizeof *self->unmet),
                     .first_waiter = hop_alloc(scope, count + 1, sizeof *self->first_waiter),
                     .waiters = hop_alloc(scope, work->dependencies.count, sizeof *self->waiters),
                     .ready = hop_alloc(scope, count, sizeof *self->ready)};
    HOP_TRY(hop_scope_status(scope));
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        self->nodes[i] =
            (node_state){work->first[i], work->first[i + 1], work->first[i + 1] - work->first[i]};
    HOP_TRY(link_operations(scope, self));
    return mailboxes_open(scope, work, &self->boxes);
}

hop_status player_play(hop_run *run, player *self)
{
    const hop_program program = {.size = sizeof program,
                                 .user = &self,
                                 .states = self->nodes,
                                 .state_size = sizeof *self->nodes,
                                 .header_words = ENVELOPE_WORDS,
                                 .routed = true,
                                 .start = release,
                                 .receive = receive,
                                 .timer = timer,
                                 .sent = sent,
                                 .explain_deadlock = explain_deadlock,
                                 .type_names = (const char *const[]){"message", NULL},
                                 .describe = describe};
    return hop_run_program(run, &program);
}
