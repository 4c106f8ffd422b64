/* Nodes that wait, and the deadlock that they are in if nothing else is left. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "engine/nodes/executor.h"
#include "engine/run.h"
#include "topology/names.h"

void hop_set_waiting(hop_node *node, bool waiting)
{
    executor *const self = executor_of(node);
    if (!self->waiting && waiting)
        self->waiting = hop_alloc(self->net->scope, self->net->placement.local_count, sizeof(bool));
    if (!self->waiting)
        return;
    self->waiting_count += (uint64_t)(waiting - self->waiting[node->index]);
    self->waiting[node->index] = waiting;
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
    for (uint64_t named = 0; named < hop_min(waiting, MOST_NAMED); named++) {
        hop_id node = next_waiting(self, from);
        HOP_TRY(comm_reduce(net->ranks, HOP_MIN, &node, 1));
        text_append(names, sizeof names, "%s%.48s", named > 0 ? ", " : "",
                    hop_topology_name(net->topology, node).text);
        from = node + 1;
    }
    return hop_fail(net->scope, HOP_FAILED,
                    "deadlock at step %" PRIu64 ": nothing can move, and %" PRIu64 " %s: %s%s",
                    net->now, waiting, waiting == 1 ? "node waits" : "nodes wait", names,
                    waiting > MOST_NAMED ? ", ..." : "");
}

static void pass_over_crashed_nodes(executor *self)
{
    const network *const net = self->net;
    for (size_t i = 0; self->waiting && i < net->placement.local_count; i++)
        if (self->waiting[i] &&
            hop_run_has_crashed(self->run, placement_node(&net->placement, i))) {
            self->waiting[i] = false;
            self->waiting_count--;
        }
}

hop_status deadlock_check(executor *self)
{
    if (self->net->has_faults)
        pass_over_crashed_nodes(self);
    uint64_t waiting = self->waiting_count;
    HOP_TRY(comm_reduce(self->net->ranks, HOP_SUM, &waiting, 1));
    if (waiting == 0)
        return HOP_OK;
    if (self->program.explain_deadlock) {
        self->run->stage = IN_OTHER_STAGES;
        HOP_TRY(self->program.explain_deadlock(self->run, &self->program));
    }
    return name_waiting_nodes(self, waiting);
}
