/* Times any algorithm. Its `run` stage may use up its data, so each of its turns has a set-up and
 * a check of its own. With a rank for each node a turn is traced, and the ranks then send each
 * other messages of the traced lengths, step by step. Otherwise the turn itself is timed. */
#include <string.h>

#include <hopstep/bits.h>

#include "measure/direct.h"
#include "measure/messages.h"
#include "measure/session.h"

enum { MOST_IDLE_PERMUTATIONS = 64 }; /* in a row; two nodes keep their packets in every other */

typedef struct algorithm_timer {
    session *bench;
    link_kind kind;
    record first; /* of the turn with the user's own seed */
    double *samples;
    uint64_t taken, turns, idle_turns;
    bool has_moved;           /* a packet, in any turn */
    double flow_rates, flows; /* this rank's sum of bytes a second, and its terms */
} algorithm_timer;

static bool is_route(const session *bench)
{
    return strcmp(bench->request->algorithm->name, "route") == 0;
}

/* Then every sample is of another permutation. */
static bool draws_permutations(const session *bench)
{
    const hop_options *const options = bench->request->options;
    return is_route(bench) && option_is(options, "pattern", "random") &&
           !hop_option_given(options, "input");
}

typedef struct clocked_list {
    message_list list; /* first, for messages_spoil */
    double start;
} clocked_list;

static hop_status exchange_clocked(void *user)
{
    clocked_list *const self = user;
    self->start = seconds_now();
    return messages_exchange(&self->list);
}

/* One sample, unless no packet has to move. */
static hop_status time_permutation(algorithm_timer *self, clocked_list *flows)
{
    const session *const bench = self->bench;
    const bool moves = bench->run.run.network.cost.packets > 0;
    self->idle_turns = moves ? 0 : self->idle_turns + 1;
    if (!moves && self->idle_turns < MOST_IDLE_PERMUTATIONS)
        return HOP_OK;
    const trial once = {.warmup = self->taken == 0 ? bench->size.warmup : 0, .iterations = 1};
    const timed_operation operation = {flows, messages_spoil, exchange_clocked, .repeats = 1};
    flows->list.notes_arrival = true;
    HOP_TRY(take_samples(bench->ranks, &once, &operation, &self->samples[self->taken++]));
    if (flows->list.arrival > 0) {
        const uint64_t packets = hop_option_count(&bench->options, "packets-per-node");
        self->flow_rates +=
            (double)packets * (double)bench->size.bytes / (flows->list.arrival - flows->start);
        self->flows++;
    }
    return HOP_OK;
}

static hop_status time_messages(algorithm_timer *self)
{
    session *const bench = self->bench;
    clocked_list messages = {0};
    uint64_t unused = 0;
    HOP_TRY(direct_trace_messages(&bench->run, &messages.list));
    if (draws_permutations(bench)) {
        HOP_TRY(time_permutation(self, &messages));
        bench->seed_offset++;
    } else {
        const timed_operation operation = {&messages.list, messages_spoil, messages_exchange,
                                           .repeats = 1};
        HOP_TRY(take_samples(bench->ranks, &bench->size, &operation, self->samples));
        self->taken = bench->size.iterations;
    }
    return messages_check(&messages.list, &unused);
}

static hop_status time_emulator(algorithm_timer *self)
{
    HOP_TRY(driver_execute(&self->bench->run));
    if (self->turns >= hop_max(self->bench->size.warmup, 1))
        self->samples[self->taken++] = self->bench->run.seconds.run;
    return HOP_OK;
}

static hop_status take_turn(const comm *ranks, void *user)
{
    algorithm_timer *const self = user;
    session *const bench = self->bench;
    if (self->turns > 0)
        ranks->scope->listener.warn = NULL; /* the first has said it all */
    HOP_TRY(session_set_up(ranks, bench));
    HOP_TRY(session_link_kind(bench, &self->kind));
    HOP_TRY(self->kind == EMULATED ? time_emulator(self) : time_messages(self));
    HOP_TRY(driver_finish(&bench->run));
    self->has_moved |= bench->run.run.network.cost.packets > 0;
    if (self->turns++ == 0)
        self->first.root = json_keep(self->first.scope, json_incref(bench->run.run.record.root));
    return driver_verdict(&bench->run);
}

static hop_status take_turns(const comm *ranks, void *user)
{
    algorithm_timer *const self = user;
    const uint64_t wanted = self->bench->size.iterations;
    HOP_TRY(scope_cache_blocks(ranks->scope));
    while (self->taken < wanted) {
        HOP_TRY(in_own_scope(ranks, take_turn, self));
        HOP_TRY(hop_progress(ranks->scope, "iteration", (double)self->taken, (double)wanted));
    }
    self->bench->seed_offset = 0;
    return HOP_OK;
}

hop_status session_time_algorithm(const comm *ranks, void *user)
{
    session *const bench = user;
    algorithm_timer self = {bench, .first.scope = ranks->scope};
    json_t *figures = NULL;
    record out;
    self.samples = hop_alloc(ranks->scope, bench->size.iterations, sizeof *self.samples);
    HOP_TRY(in_own_scope(ranks, take_turns, &self));
    double flows[] = {self.flow_rates, self.flows};
    HOP_TRY(comm_reduce_reals(ranks, HOP_SUM, flows, HOP_COUNT_OF(flows)));
    HOP_TRY(figures_of(ranks, &bench->size, self.samples, &figures));
    HOP_TRY(trial_record(bench, &self.first, figures, &out));
    record_timed(&out, self.kind, NONBLOCKING_CALLS);
    record_flag(&out, "machine.stepwise", false);
    /* Others send any number of messages, and the emulator only counts a message's bytes. */
    if (self.kind == EMULATED || !is_route(bench) || !self.has_moved)
        json_object_del(figures, "bytes_per_second");
    if (flows[1] > 0)
        record_real(&out, "time.effective_bisection_bytes_per_second", flows[0] / flows[1]);
    else if (draws_permutations(bench) && self.kind == EMULATED)
        hop_warn(ranks->scope, "these are the emulator's times; the effective bisection bandwidth "
                               "needs one rank for each node");
    HOP_TRY(comm_agree(ranks));
    return bench->emit(bench->user, &out);
}
