#include "engine/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

#include "engine/network.h"
#include "topology/names.h"

/* A window doubles while the ranks stay busy. */
enum { FIRST_ROUNDS = 4, MOST_ROUNDS = 1 << 10, LONGEST_ROUND = 1 << 12, LONGEST_WINDOW = 1 << 16 };

enum { LONG_STEP = 1 << 12 }; /* in packets; such a step reports the progress itself */

/* One phase, on one rank. */
typedef struct phase {
    network *net;
    const stepper *steps;
    size_t figures;      /* so many of a step's are in use */
    hop_time first, end; /* of the window */
    hop_time next;       /* the step that the executor has asked for */
    hop_time last_played;
    bool is_alone;                 /* the only rank */
    size_t first_noted, end_noted; /* the window's figures are 0 outside these */
    uint64_t packets;              /* of the tally, before this step */
} phase;

bool failure_note(first_failure *failure, uint64_t key, uint64_t second_key)
{
    if (failure->found &&
        (key != failure->keys[0] ? key > failure->keys[0] : second_key >= failure->keys[1]))
        return false;
    *failure = (first_failure){.found = true, .keys = {key, second_key}};
    return true;
}

hop_status failure_share(const comm *ranks, first_failure *failure)
{
    const uint64_t keys[] = {failure->keys[0], failure->keys[1], (uint64_t)ranks->rank};
    bool first = failure->found;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < HOP_COUNT_OF(keys); i++) {
        lowest = first ? keys[i] : UINT64_MAX;
        HOP_TRY(comm_reduce(ranks, HOP_MIN, &lowest, 1));
        if (lowest == UINT64_MAX)
            return HOP_OK;
        first = first && keys[i] == lowest;
    }
    return comm_broadcast(ranks, (int)lowest, failure, sizeof *failure);
}

hop_status failure_report(const comm *ranks, const first_failure *failure)
{
    first_failure first = *failure;
    HOP_TRY(failure_share(ranks, &first));
    if (!first.found)
        return HOP_OK;
    hop_fail(ranks->scope, HOP_FAILED, "%s", first.message);
    return comm_agree(ranks);
}

void clock_fail(network *net, hop_id node, const char *format, ...)
{
    first_failure *const failure = &net->clock.failure;
    if (!failure_note(failure, net->now, node))
        return;
    const int opening = snprintf(failure->message, MESSAGE_SIZE, "node %s, step %" PRIu64 ": ",
                                 hop_topology_name(net->topology, node).text, net->now);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message + opening, (size_t)(MESSAGE_SIZE - opening), format, arguments);
    va_end(arguments);
}

bool clock_lets_repeat(network *net, hop_id node, uint64_t events, uint64_t most, const char *doing)
{
    const first_failure *const failure = &net->clock.failure;
    if (events >= most)
        clock_fail(net, node, "it keeps %s, so the step never ends", doing);
    return net->scope->status == HOP_OK && (!failure->found || node < failure->keys[1]);
}

static hop_status fail_at_max_steps(const phase *self)
{
    const network *const net = self->net;
    const uint64_t index = self->steps->lowest_busy(self->steps->executor);
    hop_id busy = index == HOP_UNKNOWN ? HOP_NO_NODE : placement_node(&net->placement, index);
    HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &busy, 1));
    return hop_fail(net->scope, HOP_FAILED,
                    "the run is not over after --max-steps %" PRIu64
                    ": node %s, for one, still has a packet or a timer",
                    net->max_steps, hop_topology_name(net->topology, busy).text);
}

static hop_status reach_limit(const phase *self)
{
    network *const net = self->net;
    if (self->figures <= PLAYED)
        return fail_at_max_steps(self);
    hop_time hop = net->clock.longest_hop + net->model.overhead;
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, &hop, 1));
    const uint64_t left = net->patience - hop_min(net->clock.played_steps, net->patience);
    const hop_time limit =
        hop_max(hop_min(hop, LAST_STEP / net->patience) * net->patience, net->now - 1 + left);
    if (limit < net->now)
        return fail_at_max_steps(self);
    net->max_steps = limit;
    return HOP_OK;
}

static size_t figures_in_use(const network *net)
{
    if (net->patience > 0 && (!model_is_plain(&net->model) || net->model.timing.physical))
        return STEP_FIGURES;
    return net->topology->two_level ? PLAYED : CLASS_ENTERED;
}

hop_status clock_open(network *net)
{
    phase_clock *const clock = &net->clock;
    clock->round =
        net->exchange.most_links > 0 ? hop_min(links_least_cut_delay(net), LONGEST_ROUND) : 1;
    HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &clock->round, 1));
    clock->longest_window = hop_min(clock->round * MOST_ROUNDS, LONGEST_WINDOW);
    /* A program may yet bring in a physical unit. */
    for (size_t i = 0; i < (net->patience > 0 ? STEP_FIGURES : figures_in_use(net)); i++)
        clock->figures[i] = hop_alloc(net->scope, clock->longest_window, sizeof(uint64_t));
    return net->scope->status;
}

/* A rank finishes the step in which a node has failed, since a lower one may fail in it too. After
 * that it only takes part in the exchanges. */
static bool may_play(const network *net)
{
    const first_failure *const failure = &net->clock.failure;
    return net->scope->status == HOP_OK && (!failure->found || failure->keys[0] == net->now);
}

static HOP_ALWAYS_INLINE void note_step(phase *self, uint64_t packets)
{
    network *const net = self->net;
    tally *const counted = &net->tally;
    /* A single rank has none to line its steps up with, so it leaves the idle ones out. */
    const size_t step = self->is_alone ? self->end_noted : net->now - self->first;
    self->first_noted = hop_min(self->first_noted, step);
    self->end_noted = step + 1;
    net->clock.figures[LARGEST_PACKET][step] = counted->step[LARGEST_PACKET];
    for (size_t i = CLASS_ENTERED; i < self->figures; i++)
        net->clock.figures[i][step] = i == PLAYED || counted->step[i];
    memset(counted->step, 0, sizeof counted->step);
    if (packets >= LONG_STEP)
        network_progress(net, net->now, 0, 0);
}

/* Plays the steps before `end` in which this rank has something to do. */
static HOP_ALWAYS_INLINE void play_until(phase *self, hop_time end)
{
    network *const net = self->net;
    while (self->next < end) {
        net->now = self->next;
        if (!may_play(net))
            break;
        self->last_played = net->now;
        self->next = self->steps->play(self->steps->executor);
        if (net->tally.packets > self->packets || net->tally.step[LARGEST_PACKET] > 0) {
            net->tally.last_arrival = hop_max(net->tally.last_arrival, net->now + 1);
            note_step(self, net->tally.packets - self->packets);
        } else if (self->figures > PLAYED) {
            note_step(self, 0);
        }
        self->packets = net->tally.packets;
    }
    net->now = end;
}

static void receive(phase *self)
{
    const stepper *const steps = self->steps;
    network *const net = self->net;
    /* A step must not lie in two windows. */
    if (net->exchange.under_way && steps->overlap && self->next == net->now &&
        net->now < self->end && may_play(net))
        steps->overlap(steps->executor);
    exchange_finish(&net->exchange);
    if (may_play(net))
        self->next = hop_min(self->next, steps->receive(steps->executor));
}

static hop_status play_window(phase *self)
{
    const stepper *const steps = self->steps;
    network *const net = self->net;
    const hop_time round = net->clock.round;
    const uint64_t bound =
        steps->receive ? net->exchange.most_links * round * steps->packet_words : 0;
    if (bound == 0 && !steps->carry)
        play_until(self, self->end);
    while (net->now < self->end) {
        play_until(self, hop_min(net->now + round, self->end));
        if (steps->carry)
            HOP_TRY(steps->carry(steps->executor));
        if (steps->carry || exchange_begin(&net->exchange, bound))
            receive(self);
    }
    return HOP_OK;
}

/* What the ranks tell each other after a window. Each learns the greatest of every word. */
typedef struct notes {
    uint64_t soonest; /* the complement of the next step with work */
    uint64_t has_failed, longest_outbox;
    uint64_t first_noted, end_noted;                  /* the first is a complement too */
    uint64_t least[STEP_FIGURES], most[STEP_FIGURES]; /* of a figure, over the window */
} notes;

static notes take_notes(const phase *self)
{
    const network *const net = self->net;
    notes mine = {~self->next,
                  net->clock.failure.found,
                  net->exchange.longest_outbox,
                  ~self->first_noted,
                  self->end_noted,
                  {0},
                  {0}};
    for (size_t i = 0; i < self->figures; i++) {
        const bool is_full = self->first_noted == 0 && self->end_noted == self->end - self->first;
        uint64_t least = is_full ? UINT64_MAX : 0, most = 0;
        for (size_t step = self->first_noted; step < self->end_noted; step++) {
            least = hop_min(least, net->clock.figures[i][step]);
            most = hop_max(most, net->clock.figures[i][step]);
        }
        mine.least[i] = least;
        mine.most[i] = most;
    }
    return mine;
}

/* Adds up each step's maximum over the ranks. Reducing a long window takes as long as dozens of
 * idle steps, and is not needed where one rank has the greatest figure of all in every step. */
static hop_status count_window(const phase *self, const notes *all)
{
    network *const net = self->net;
    for (size_t i = 0; all->end_noted > 0 && i < self->figures; i++) {
        const size_t first = ~all->first_noted, count = all->end_noted - first;
        uint64_t *const by_step = net->clock.figures[i] + first;
        uint64_t *const total = i == LARGEST_PACKET ? &net->cost.critical_words
                                : i == PLAYED       ? &net->clock.played_steps
                                                    : &net->cost.class_steps[i - CLASS_ENTERED];
        if (all->least[i] == all->most[i]) {
            *total += count * all->most[i];
        } else {
            HOP_TRY(comm_reduce(net->ranks, HOP_MAX, by_step, count));
            for (size_t step = 0; step < count; step++)
                *total += by_step[step];
        }
        memset(by_step, 0, count * sizeof *by_step);
    }
    return HOP_OK;
}

/* Moves `now` to the next step in which any rank has something to do. */
static hop_status compare_notes(const phase *self)
{
    network *const net = self->net;
    notes all = take_notes(self);
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, (uint64_t *)&all, sizeof all / sizeof(uint64_t)));
    if (all.has_failed)
        return failure_report(net->ranks, &net->clock.failure);
    if (self->steps->receive)
        exchange_expect(&net->exchange, all.longest_outbox);
    net->now = ~all.soonest;
    return count_window(self, &all);
}

static hop_status count_phase(const phase *self)
{
    network *const net = self->net;
    const tally *const mine = &net->tally;
    uint64_t sums[] = {mine->packets, mine->words,
                       net->faults.acknowledgements + net->faults.resent};
    uint64_t maxima[] = {mine->max_queue, mine->last_arrival, self->last_played};
    HOP_TRY(comm_reduce(net->ranks, HOP_SUM, sums, HOP_COUNT_OF(sums)));
    HOP_TRY(comm_reduce(net->ranks, HOP_MAX, maxima, HOP_COUNT_OF(maxima)));
    net->cost.packets += sums[0];
    net->cost.words += sums[1];
    net->cost.reliable_packets = sums[2]; /* the log spans all phases */
    net->cost.max_queue = hop_max(net->cost.max_queue, maxima[0]);
    net->cost.steps = hop_max(net->cost.steps, maxima[1]);
    net->now = hop_max(maxima[1], maxima[2]);
    return HOP_OK;
}

hop_status clock_run(network *net, const stepper *steps)
{
    phase self = {.net = net,
                  .steps = steps,
                  .figures = figures_in_use(net),
                  .next = net->now,
                  .is_alone = net->ranks->size == 1};
    net->tally = (tally){0};
    hop_time window = 0;
    while (net->now != HOP_UNKNOWN) {
        if (net->now > net->max_steps)
            HOP_TRY(reach_limit(&self));
        const bool idles_for_free = self.is_alone && !steps->carry;
        window = window > 0 && (net->now < self.end + net->clock.round || idles_for_free)
                     ? 2 * window
                     : FIRST_ROUNDS * net->clock.round;
        window = hop_min(window, net->clock.longest_window);
        self.first = net->now;
        self.first_noted = SIZE_MAX;
        self.end_noted = 0;
        self.end = hop_min(net->now + window - 1, net->max_steps) + 1;
        HOP_TRY(play_window(&self));
        HOP_TRY(compare_notes(&self));
        network_progress(net, self.end, 0, 0);
    }
    return count_phase(&self);
}
