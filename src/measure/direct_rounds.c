#include "measure/direct_rounds.h"

#include <limits.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/methods/rounds.h"
#include "algorithms/collectives/values.h"
#include "comm/native.h"

/* A message that this rank sends or receives. Those of a batch travel at once. Each segment is a
 * round behind the one before, so that they form a pipeline. */
typedef struct move {
    uint64_t batch;
    transfer content;
    int peer;
    bool receives;
    hop_word *place; /* in the workspace; NULL if it passes through the scratch buffer */
} move;

typedef struct player {
    const comm *ranks;
    const collective *job;
    bool is_terminal;
    hop_vector moves;
    native_message *messages; /* one for each move */
} player;

static const workspace *own_space(const player *self)
{
    return ((const rounds_plan *)self->job->plan)->spaces;
}

static move move_of(const player *self, const hop_round *round, uint64_t channel, hop_id partner)
{
    const collective *const job = self->job;
    move made = {
        .content = rounds_transfer(job, round, channel),
        .peer = placement_locate(&job->run->network.placement, rounds_node(job, partner)).rank};
    made.place = rounds_place(job, 0, &made.content);
    return made;
}

static bool overlap(const move *one, const move *other)
{
    return one->place && other->place && one->place < other->place + other->content.words &&
           other->place < one->place + one->content.words;
}

static hop_status add_round(player *self, uint64_t channel, uint64_t round, uint64_t batch)
{
    const hop_round own = rounds_ask(self->job, own_space(self)->number, channel, round);
    move out = {0};
    if (own.to != HOP_NO_NODE) {
        out = move_of(self, &own, channel, own.to);
        out.batch = batch;
        HOP_TRY(hop_vector_append(self->ranks->scope, &self->moves, &out, sizeof out));
    }
    if (own.from == HOP_NO_NODE)
        return HOP_OK;
    const hop_round theirs = rounds_ask(self->job, own.from, channel, round);
    move in = move_of(self, &theirs, channel, own.from);
    in.batch = batch;
    in.receives = true;
    if (theirs.combines || overlap(&in, &out))
        in.place = NULL;
    return hop_vector_append(self->ranks->scope, &self->moves, &in, sizeof in);
}

/* MPI matches the messages between two ranks by their order, so that is the same at both ends.
 * For why the sends come first, see native_start. */
static int compare_moves(const void *left, const void *right)
{
    const move *const a = left, *const b = right;
    if (a->batch != b->batch)
        return hop_compare_words(&a->batch, &b->batch);
    return a->receives != b->receives ? a->receives - b->receives
                                      : hop_compare_words(&a->content.channel, &b->content.channel);
}

static hop_status list_moves(player *self)
{
    const rounds_plan *const plan = self->job->plan;
    for (uint64_t channel = 0; channel < plan->channels; channel++)
        for (uint64_t round = 0; round < plan->call.rounds; round++)
            HOP_TRY(add_round(self, channel, round, round + channel / plan->call.channels));
    if (self->moves.count > 0)
        qsort(self->moves.items, self->moves.count, sizeof(move), compare_moves);
    return HOP_OK;
}

/* Returns the words of scratch that a batch needs at most. With `scratch` it sets the messages. */
static size_t lay_out(const player *self, hop_word *scratch)
{
    const move *const moves = self->moves.items;
    size_t most = 0;
    for (size_t i = 0, used = 0; i < self->moves.count; i++) {
        const move *const next = &moves[i];
        if (i > 0 && next->batch != next[-1].batch)
            used = 0;
        if (scratch)
            self->messages[i] = (native_message){next->place ? next->place : scratch + used,
                                                 (int)(next->content.words * sizeof(hop_word)),
                                                 next->peer, .receives = next->receives};
        used += next->place ? 0 : next->content.words;
        most = hop_max(most, used);
    }
    return most;
}

static void copy_inputs(void *user)
{
    const player *const self = user;
    if (self->is_terminal)
        rounds_begin(self->job, 0);
}

static void reset(void *user)
{
    const player *const self = user;
    const workspace *const space = own_space(self);
    values_spoil_outputs(&self->job->values, self->job->words);
    if (self->is_terminal && has_pieces(self->job->kind))
        values_spoil_outputs(
            &(value_arrays){.outputs = space->words, .output_count = space->high - space->low},
            self->job->words);
    copy_inputs(user);
}

/* The library's reductions leave their inputs alone too, so that copy is timed. */
static hop_status play(void *user)
{
    const player *const self = user;
    const move *const moves = self->moves.items;
    if (self->job->kind->combines != COMBINES_NONE)
        copy_inputs(user);
    for (size_t first = 0, end = 0; first < self->moves.count; first = end) {
        for (; end < self->moves.count && moves[end].batch == moves[first].batch; end++)
            if (!moves[end].place && !moves[end].receives)
                rounds_pack(self->job, 0, &moves[end].content, self->messages[end].data);
        native_exchange(self->ranks, self->messages + first, end - first);
        for (size_t i = first; i < end; i++)
            if (!moves[i].place && moves[i].receives)
                rounds_unpack(self->job, 0, &moves[i].content, self->messages[i].data);
    }
    return HOP_OK;
}

hop_status direct_rounds_open(const session *bench, timed_operation *operation)
{
    hop_scope *const scope = bench->ranks->scope;
    player *const self = hop_alloc(scope, 1, sizeof *self);
    if (!self)
        return HOP_NO_RESOURCE;
    *self = (player){bench->ranks, .job = bench->run.data};
    self->is_terminal = hop_run_local_nodes(self->job->run) > 0 && own_space(self)->words;
    if (self->is_terminal)
        HOP_TRY(list_moves(self));
    const move *const moves = self->moves.items;
    for (size_t i = 0; i < self->moves.count; i++)
        if (moves[i].content.words > INT_MAX / sizeof(hop_word))
            return hop_fail(scope, HOP_BAD_INPUT, "bench sends messages of under 2 GiB");
    hop_word *const scratch = hop_alloc(scope, lay_out(self, NULL), sizeof *scratch);
    self->messages = hop_alloc(scope, self->moves.count, sizeof *self->messages);
    HOP_TRY(scope->status);
    lay_out(self, scratch);
    /* An alltoall swaps its pieces where they lie, and so uses them up. */
    *operation = (timed_operation){
        self, reset, play, .repeats = 1,
        .prepare = self->job->kind->function == HOP_ALLTOALL ? copy_inputs : NULL};
    return HOP_OK;
}

void direct_rounds_end(const timed_operation *operation)
{
    const player *const self = operation->user;
    if (self->is_terminal)
        rounds_end(self->job, 0);
}
