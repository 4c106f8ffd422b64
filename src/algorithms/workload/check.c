#include "algorithms/workload/check.h"

#include <inttypes.h>
#include <stdlib.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/ranks.h>

typedef struct checker {
    hop_run *run;
    const schedule *work;
    const event_log *log;
    uint32_t
        *messages;    /* for each operation: those that arrived of a send, or that a receive took */
    bool has_outages; /* which may put off the end of a calc or a send */
} checker;

static void require(const checker *self, bool holds, size_t index, const char *flaw)
{
    const operation *const op = operation_at(self->work, index);
    if (!holds)
        hop_run_reject(self->run, "rank %" PRIu32 " at %s:%" PRIu64 " %s", op->rank,
                       self->work->source, op->line, flaw);
}

static void check_dependencies(const checker *self)
{
    const dependency *const all = self->work->dependencies.items;
    for (size_t i = 0; i < self->work->dependencies.count; i++) {
        const interval awaited = self->log->intervals[all[i].awaited];
        require(self,
                self->log->intervals[all[i].waiter].start >=
                    (all[i].on_start ? awaited.start : awaited.end),
                all[i].waiter, "started before what it requires");
    }
}

static void check_matches(const checker *self)
{
    const arrival *const all = self->log->arrivals.items;
    for (size_t i = 0; i < self->log->arrivals.count; i++) {
        const arrival *const message = &all[i];
        if (message->receive == NO_INDEX)
            continue;
        const operation *const op = operation_at(self->work, message->receive);
        const interval times = self->log->intervals[message->receive];
        self->messages[message->receive]++;
        require(self,
                op->kind == RECEIVE && op->rank == message->to &&
                    (op->peer == ANY || op->peer == message->from) &&
                    (op->tag == ANY || op->tag == message->tag),
                message->receive, "took a message that was not for it");
        require(self,
                times.end == hop_max(times.start, message->time) && times.end == message->received,
                message->receive, "did not end when it had its message");
    }
}

static void check_arrival(const checker *self, const arrival *message, delivery *deliveries)
{
    const uint32_t *const first =
        &self->work->first[hop_run_local_index(self->run, message->source)];
    if (message->send >= first[1] - first[0]) {
        hop_run_reject(self->run, "rank %" PRIu32 " got a message that nobody sent", message->to);
        return;
    }
    const size_t index = first[0] + message->send;
    const operation *const op = operation_at(self->work, index);
    const interval times = self->log->intervals[index];
    self->messages[index]++;
    require(self,
            op->kind == SEND && op->rank == message->from && op->peer == message->to &&
                self->work->node_of[op->peer] == message->node && op->tag == message->tag &&
                op->amount == message->bytes,
            index, "sent another message than arrived");
    require(self,
            message->time >=
                (message->node == message->source || self->has_outages ? times.start : times.end),
            index, "sent a message that arrived before it had left");
    deliveries[index] = (delivery){message->time, message->received};
}

typedef struct busy_time {
    uint64_t processor; /* with its rank */
    interval times;
    size_t index;
} busy_time;

static int compare_busy_times(const void *left, const void *right)
{
    const busy_time *const a = left, *const b = right;
    return a->processor != b->processor ? hop_compare_words(&a->processor, &b->processor)
                                        : hop_compare_words(&a->times.start, &b->times.start);
}

static hop_status check_operations(const checker *self)
{
    hop_vector busy = {0};
    for (size_t i = 0; i < self->work->operations.count; i++) {
        const operation *const op = operation_at(self->work, i);
        const interval times = self->log->intervals[i];
        require(self,
                op->not_before <= times.start && times.start <= times.end &&
                    times.end != HOP_UNKNOWN,
                i, "started too early, or did not end");
        require(self, self->messages[i] == (op->kind != CALC), i,
                self->messages[i] ? "has a message that arrived more than once"
                                  : "has a message that never arrived");
        const hop_time length = times.end - times.start;
        require(self,
                op->kind != CALC ||
                    (self->has_outages ? length >= op->amount : length == op->amount),
                i, "computed for another time");
        if (op->kind == CALC && op->amount > 0)
            HOP_TRY(hop_vector_append(hop_run_scope(self->run), &busy,
                                      &(busy_time){(uint64_t)op->rank << 32 | op->peer, times, i},
                                      sizeof(busy_time)));
    }
    const busy_time *const all = busy.items;
    if (busy.count > 0)
        qsort(busy.items, busy.count, sizeof *all, compare_busy_times);
    for (size_t i = 1; i < busy.count; i++)
        require(self,
                all[i].processor != all[i - 1].processor ||
                    all[i].times.start >= all[i - 1].times.end,
                all[i].index, "computed on a processor that was busy");
    hop_vector_free(hop_run_scope(self->run), &busy);
    return HOP_OK;
}

hop_status log_check(hop_run *run, const schedule *work, const event_log *log,
                     delivery **deliveries)
{
    hop_scope *const scope = hop_run_scope(run);
    const checker self = {run, work, log,
                          hop_alloc(scope, work->operations.count, sizeof *self.messages),
                          .has_outages = hop_run_model(run).has_outages};
    *deliveries = hop_alloc(scope, work->operations.count, sizeof **deliveries);
    HOP_TRY(hop_scope_status(scope));
    check_dependencies(&self);
    check_matches(&self);
    void *returned = NULL;
    size_t count = 0;
    HOP_TRY(hop_run_deal(run, log->arrivals.items, log->arrivals.count, sizeof(arrival), &returned,
                         &count));
    for (size_t i = 0; i < count; i++)
        check_arrival(&self, (const arrival *)returned + i, *deliveries);
    hop_free(scope, returned);
    HOP_TRY(check_operations(&self));
    hop_free(scope, self.messages);
    return HOP_OK;
}
