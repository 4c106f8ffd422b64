/* Failures of nodes, and deadlocks, reported alike on any number of ranks. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/bits.h"
#include "engine/nodes/executor.h"
#include "engine/run.h"
#include "topology/names.h"

void hop_node_fail(hop_node *node, const char *format, ...)
{
    executor *const self = executor_of(node);
    node_failure *const failure = &self->failure;
    if (failure->time != HOP_UNKNOWN && failure->node <= node->id)
        return;
    failure->time = self->now;
    failure->node = node->id;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
}

hop_status failures_report_node(executor *self, hop_time earliest)
{
    const network *const net = self->net;
    const node_failure *const failure = &self->failure;
    const hop_id mine = failure->time == earliest ? failure->node : HOP_NO_NODE;
    hop_id lowest = mine;
    HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &lowest, 1));
    if (lowest == mine)
        hop_fail(net->scope, HOP_FAILED, "node %s, step %" PRIu64 ": %s",
                 topology_name(net->topology, mine).text, earliest, failure->message);
    return comm_agree(net->ranks);
}

/* This rank's lowest waiting node from `from` on, or HOP_NO_NODE. */
static hop_id next_waiting(const executor *self, hop_id from)
{
    const placement *const where = &self->net->placement;
    for (size_t i = placement_count_below(where, from); self->waiting && i < where->local_count;
         i++)
        if (self->waiting[i])
            return placement_node(where, i);
    return HOP_NO_NODE;
}

static hop_status name_waiting_nodes(const executor *self, uint64_t waiting)
{
    enum { MOST_NAMED = 8 };
    const network *const net = self->net;
    char names[MESSAGE_SIZE / 2] = "";
    hop_id from = 0;
    for (uint64_t named = 0; named < min_u64(waiting, MOST_NAMED); named++) {
        hop_id node = next_waiting(self, from);
        HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &node, 1));
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%.48s", named > 0 ? ", " : "",
                 topology_name(net->topology, node).text);
        from = node + 1;
    }
    return hop_fail(net->scope, HOP_FAILED,
                    "deadlock at step %" PRIu64 ": nothing can move, and %" PRIu64 " %s: %s%s",
                    net->now, waiting, waiting == 1 ? "node waits" : "nodes wait", names,
                    waiting > MOST_NAMED ? ", ..." : "");
}

hop_status failures_check_deadlock(executor *self)
{
    uint64_t waiting = self->waiting_count;
    HOP_TRY(comm_reduce(self->net->ranks, HOP_SUM, &waiting, 1));
    if (waiting == 0)
        return HOP_OK;
    if (self->program.explain_deadlock) {
        self->run->on_links_only = false;
        HOP_TRY(self->program.explain_deadlock(self->run, &self->program));
    }
    return name_waiting_nodes(self, waiting);
}

hop_status failures_report_max_steps(const executor *self)
{
    const network *const net = self->net;
    const event *const events = self->calendar.events.items;
    const busy_queue *const busy_queues = self->busy_queues.items;
    uint64_t index = HOP_UNKNOWN;
    for (size_t i = 0; i < self->next.awake_count; i++)
        index = min_u64(index, self->next.awake[i]);
    for (size_t i = 0; i < self->busy_queues.count; i++)
        index = min_u64(index, busy_queues[i].index);
    for (size_t i = 0; i < self->calendar.events.count; i++)
        if (events[i].time != HOP_UNKNOWN)
            index = min_u64(index, events[i].index);
    return network_fail_still_busy(net, index);
}
