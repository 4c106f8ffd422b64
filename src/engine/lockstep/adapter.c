/* A lockstep program as a node program. Where every move takes one step, a column makes its next
 * move as soon as it has finished the last. Where moves are routed or links are slow, each move
 * is run to its last arrival. */
#include <string.h>

#include <hopstep/bits.h>

#include "engine/lockstep/executors.h"
#include "engine/program.h"
#include "engine/trace.h"

enum { WHOLE_STATE, FOR_PARTNER };

typedef struct node_move {
    hop_column_map from, to;
    size_t first_from, count_from, first_to, count_to; /* this rank's nodes on those rows */
    const hop_operation *operation;
    bool relocates;
} node_move;

typedef struct adapter {
    const lockstep *program;
    const network *net;
    const hop_normal *normal;
    unsigned dimension;
    size_t state_words, sent_words, slots;
    bool routed, port_is_bit;
    bool sends_word;              /* a bare one, to a neighbour */
    const node_move *first, *end; /* the moves of this run of the executor */
    hop_time start;
    bool chained;
    /* By a node's place among this rank's nodes of its row. One array serves all rows, since a
     * state is sent before the next one arrives. */
    hop_word *states, *partners;
    uint8_t *arrived; /* a bit for each type of packet */
    /* The states at the start of a move. They are a copy where a node may be down, and start late.
     */
    hop_word *departing;
} adapter;

static hop_id column_on(const adapter *self, hop_column_map where, hop_id node)
{
    return self->routed ? columns_at(self->program->columns, node)
                        : hop_rotate_right(node - where.base, where.rotation, self->dimension);
}

static hop_id node_of(const adapter *self, hop_column_map where, hop_id column)
{
    return self->routed ? columns_home(self->program->columns, column)
                        : where.base + hop_rotate_left(column, where.rotation, self->dimension);
}

/* `first` is the index of this rank's first node on the row. */
static size_t slot_of(const adapter *self, const hop_node *node, size_t first)
{
    return columns_slot(self->program->columns, node->index - first);
}

static void send_to_node(const adapter *self, hop_node *node, hop_id to, const hop_message *message)
{
    if (self->routed)
        hop_send_to(node, to, message);
    else
        hop_send(node, hop_topology_port_to(self->net->topology, node->id, to), message);
}

/* A row that the columns leave has no states from the next step on. */
static void trace_column(const adapter *self, const hop_node *node, const node_move *move,
                         const hop_word *state)
{
    state_describer *const describe = (state_describer *)self->normal->describe;
    if (!describe)
        return;
    trace_state(self->net, describe, self->normal->user, node->id, node->time, state);
    if (move != self->end && move->to.base != move->from.base)
        trace_state(self->net, describe, NULL, node->id, node->time + 1, NULL);
}

static void describe_payload(const void *user, const hop_message *message, char *text, size_t size)
{
    const adapter *const self = user;
    if (self->normal->describe && message->count == self->state_words)
        self->normal->describe(self->normal->user, message->words, text, size);
}

/* Sends the state on to its next node, if that is another. */
static bool relocate(const adapter *self, hop_node *node, const node_move *move, hop_id column,
                     const hop_word *state)
{
    const hop_id to = node_of(self, move->to, column);
    if (to != node->id)
        send_to_node(self, node, to,
                     &(hop_message){state, (uint32_t)self->state_words, .type = WHOLE_STATE,
                                    .bytes = self->normal->bytes});
    return to != node->id;
}

static HOP_ALWAYS_INLINE void set_out(const adapter *self, hop_node *node, const node_move *move,
                                      hop_id column, const hop_word *state)
{
    if (self->net->trace)
        trace_column(self, node, move, state);
    if (move == self->end)
        return;
    const hop_operation *const operation = move->operation;
    const bool leaves = move->relocates && relocate(self, node, move, column, state);
    if (operation && takes_part(operation, column)) {
        const hop_message message = {state, (uint32_t)self->sent_words, .type = FOR_PARTNER,
                                     .bytes = self->normal->bytes};
        if (self->port_is_bit)
            hop_send(node, operation->bit, &message);
        else
            send_to_node(self, node,
                         node_of(self, move->to, column ^ hop_power_of_2(operation->bit)),
                         &message);
    } else if (!leaves && self->chained) {
        hop_set_timer(node, 1, 0); /* no packet will wake it for the next move */
    }
}

/* The move whose packets arrive now. */
static HOP_ALWAYS_INLINE const node_move *arriving_move(const adapter *self, const hop_node *node)
{
    return self->chained ? self->first + (hop_node_time(node) - self->start - 1) : self->first;
}

static void start(hop_node *node, void *unused)
{
    (void)unused;
    const adapter *const self = hop_node_user(node);
    const node_move *const move = self->first;
    const size_t slot = slot_of(self, node, move->first_from);
    if (!self->routed || slot < self->program->columns->count)
        set_out(self, node, move, column_on(self, move->from, node->id),
                self->departing + slot * self->state_words);
}

static HOP_NEVER_INLINE void go_on(hop_node *node, void *unused, uint64_t tag)
{
    (void)unused, (void)tag;
    const adapter *const self = hop_node_user(node);
    const node_move *const move = arriving_move(self, node);
    set_out(self, node, move + 1, column_on(self, move->to, node->id),
            self->states + slot_of(self, node, move->first_to) * self->state_words);
}

static unsigned awaited_types(const adapter *self, const node_move *move, hop_id column)
{
    const unsigned moves = node_of(self, move->from, column) != node_of(self, move->to, column);
    const unsigned combines = move->operation && takes_part(move->operation, column);
    return moves << WHOLE_STATE | combines << FOR_PARTNER;
}

/* Stores one of the packets of a column that changes its node; true when it has them all. */
static bool assemble(const adapter *self, const node_move *move, hop_id column, size_t slot,
                     const hop_packet *packet)
{
    hop_word *const to = packet->type == WHOLE_STATE ? self->states + slot * self->state_words
                                                     : self->partners + slot * self->sent_words;
    memcpy(to, packet->words, packet->count * sizeof *to);
    self->arrived[slot] |= (uint8_t)(1U << packet->type);
    if (self->arrived[slot] != awaited_types(self, move, column))
        return false;
    if (!self->net->has_faults) /* or else require_arrivals does */
        self->arrived[slot] = 0;
    return true;
}

static void receive(hop_node *node, void *unused, const hop_packet *packet)
{
    (void)unused;
    const adapter *const self = hop_node_user(node);
    const node_move *const move = arriving_move(self, node);
    const size_t slot = slot_of(self, node, move->first_to);
    const hop_id column = column_on(self, move->to, node->id);
    hop_word *const state = self->states + slot * self->state_words;
    const hop_normal *const normal = self->normal;
    if (!move->relocates)
        normal->combine(normal->user, move->operation, column, state, packet->words);
    else if (!assemble(self, move, column, slot, packet))
        return;
    else if (move->operation && takes_part(move->operation, column))
        normal->combine(normal->user, move->operation, column, state,
                        self->partners + slot * self->sent_words);
    set_out(self, node, move + 1, column, state);
}

/* The same, with less to ask, for columns that never leave the nodes of their own numbers. */

static HOP_ALWAYS_INLINE void send_in_place(const adapter *self, hop_node *node,
                                            const node_move *move, const hop_word *state)
{
    const hop_operation *const operation = move->operation;
    if (!takes_part(operation, node->id)) {
        if (self->chained)
            hop_set_timer(node, 1, 0);
    } else if (self->sends_word) {
        hop_send_word(node, operation->bit, *state, FOR_PARTNER);
    } else {
        const hop_message message = {state, (uint32_t)self->sent_words, .type = FOR_PARTNER,
                                     .bytes = self->normal->bytes};
        if (self->routed)
            hop_send_to(node, node->id ^ hop_power_of_2(operation->bit), &message);
        else
            hop_send(node, operation->bit, &message);
    }
}

static void start_in_place(hop_node *node, void *state)
{
    const adapter *const self = hop_node_user(node);
    send_in_place(self, node, self->first, state);
}

static void receive_in_place(hop_node *node, void *state, const hop_packet *packet)
{
    const adapter *const self = hop_node_user(node);
    const node_move *const move = arriving_move(self, node);
    self->normal->combine(self->normal->user, move->operation, node->id, state, packet->words);
    if (move + 1 < self->end)
        send_in_place(self, node, move + 1, state);
}

/* Also takes the columns to their last row, and makes room for the most that a rank holds. */
static hop_status plan_moves(adapter *self, node_move *moves)
{
    const lockstep *const program = self->program;
    hop_columns *const columns = program->columns;
    hop_scope *const scope = self->net->scope;
    size_t slots = columns->count;
    bool crosses_on_the_way = false;
    for (size_t i = 0; i < program->move_count; i++) {
        const lockstep_move move = program->moves[i];
        moves[i] = (node_move){columns->map,
                               move.to,
                               columns->first,
                               columns->order ? self->net->placement.local_count : columns->count,
                               .operation = move.operation,
                               !same_map(columns->map, move.to)};
        columns_set_map(columns, move.to);
        moves[i].first_to = columns->first;
        moves[i].count_to = columns->count;
        slots = hop_max(slots, columns->count);
        crosses_on_the_way |= moves[i].relocates && move.operation;
    }
    self->states = hop_resize(scope, columns->states, slots, self->state_words * sizeof(hop_word));
    self->partners =
        hop_alloc(scope, crosses_on_the_way ? slots : 0, program->sent_words * sizeof(hop_word));
    self->arrived = hop_alloc(scope, slots, sizeof *self->arrived);
    self->departing = self->net->has_faults
                          ? hop_alloc(scope, slots, self->state_words * sizeof(hop_word))
                          : self->states;
    self->slots = slots;
    columns->states = self->states;
    return scope->status;
}

/* Collective. A column that has not come whole to its next node cannot go on: what lies in its
 * place is another's state. */
static hop_status require_arrivals(const adapter *self, const node_move *move)
{
    network *const net = self->program->columns->network;
    for (size_t slot = 0; slot < move->count_to; slot++) {
        const hop_id node = placement_node(&net->placement, move->first_to + slot);
        if (self->arrived[slot] != awaited_types(self, move, column_on(self, move->to, node)))
            clock_fail(net, node, "it waits for a packet of its column, and nothing can move");
        self->arrived[slot] = 0;
    }
    return failure_report(net->ranks, &net->clock.failure);
}

static hop_status run_moves(adapter *self, executor *nodes, const node_move *moves)
{
    const size_t count = self->program->move_count, together = self->chained ? count : 1;
    for (size_t done = 0; done < count; done += together) {
        self->first = moves + done;
        self->end = self->first + together;
        self->start = self->net->now;
        if (self->departing != self->states)
            memcpy(self->departing, self->states,
                   self->slots * self->state_words * sizeof(hop_word));
        HOP_TRY(executor_run(nodes, self->first->first_from, self->first->count_from));
        if (self->net->has_faults && self->first->relocates)
            HOP_TRY(require_arrivals(self, self->first));
    }
    return HOP_OK;
}

hop_status lockstep_adapt(const lockstep *program)
{
    static const char *const type_names[] = {"MOVE", "COMBINE", NULL};
    network *const net = program->columns->network;
    const hop_normal_host *const host = net->topology->extras->normal;
    adapter self = {
        .program = program,
        .net = net,
        .normal = program->normal,
        .dimension = program->columns->dimension,
        .state_words = program->columns->state_words,
        .sent_words = program->sent_words,
        .routed = !host,
        .sends_word = host && program->sent_words == 1 && program->normal->bytes == 0,
        .port_is_bit = host && host->style == HOP_CROSS_ANY_BIT,
        .chained = host && model_is_plain(&net->model),
    };
    node_move *const moves = hop_alloc(net->scope, program->move_count, sizeof *moves);
    if (!moves)
        return HOP_NO_RESOURCE;
    HOP_TRY(plan_moves(&self, moves));
    const bool in_place =
        (self.routed || self.port_is_bit) && !net->trace && !program->columns->order;
    const hop_program adapted = {
        .size = sizeof adapted,
        .user = &self,
        .states = self.states,
        .state_size = in_place ? self.state_words * sizeof(hop_word) : 0,
        .max_words = (uint32_t)self.state_words,
        .routed = self.routed,
        .start = in_place ? start_in_place : start,
        .receive = in_place ? receive_in_place : receive,
        .timer = go_on,
        .type_names = type_names,
        .describe_payload = describe_payload,
    };
    executor *nodes = NULL;
    HOP_TRY(executor_open(net, program->run, &adapted, NULL, &nodes));
    HOP_TRY(run_moves(&self, nodes, moves));
    executor_close(nodes);
    HOP_FREE_ALL(net->scope, self.arrived, self.partners, moves,
                 net->has_faults ? self.departing : NULL);
    return HOP_OK;
}
