#include "algorithms/routing/delivery_check.h"

#include <inttypes.h>

#include <hopstep/graph.h>

void delivery_check_plan(hop_run *run)
{
    const hop_facts facts = hop_topology_facts(hop_run_topology(run));
    if (!facts.connected)
        hop_run_expect_memory(run, 0, (double)facts.nodes * sizeof(uint32_t));
}

hop_status delivery_check_setup(hop_run *run, delivery_check *self)
{
    const hop_topology *const topology = hop_run_topology(run);
    *self = (delivery_check){0};
    if (hop_topology_facts(topology).connected)
        return HOP_OK;
    return hop_topology_components(hop_run_scope(run), topology, &self->component);
}

static void set_add(packet_set *set, hop_id node, hop_word word)
{
    set->count++;
    set->sum += hop_hash(node, word);
}

void delivery_check_sent(delivery_check *self, const hop_parcel *parcel)
{
    if (parcel->to == HOP_NO_NODE)
        self->to_failed_nodes++;
    else if (delivery_check_reaches(self, parcel))
        set_add(&self->deliverable, parcel->to, parcel->word);
    else
        set_add(&self->cut_off, parcel->to, parcel->word);
}

void delivery_check_ended(hop_run *run, delivery_check *self, const hop_outcome *end)
{
    if (end->at != end->to) {
        set_add(&self->given_up, end->to, end->words[0]);
        self->dropped += end->dropped;
        return;
    }
    set_add(&self->delivered, end->at, end->words[0]);
    hop_run_digest(run, end->at, end->words[0]);
}

static void judge(hop_run *run, const delivery_check *all)
{
    const uint64_t sent = all->deliverable.count + all->cut_off.count;
    const uint64_t ended = all->delivered.count + all->given_up.count;
    if (ended != sent)
        hop_run_reject(run, "%" PRIu64 " packets were sent, but %" PRIu64 " left the network", sent,
                       ended);
    else if (all->delivered.count > all->deliverable.count ||
             all->delivered.count + all->dropped < all->deliverable.count)
        hop_run_reject(run,
                       "%" PRIu64 " packets should have reached their nodes, but %" PRIu64 " did",
                       all->deliverable.count, all->delivered.count);
    else if (all->delivered.sum + all->given_up.sum != all->deliverable.sum + all->cut_off.sum)
        hop_run_reject(run, "a packet was changed on its way, or reached another's node");
}

hop_status delivery_check_close(hop_run *run, delivery_check *self)
{
    const size_t words = offsetof(delivery_check, component) / sizeof(uint64_t);
    HOP_TRY(hop_run_reduce(run, HOP_SUM, (uint64_t *)self, words));
    judge(run, self);

    const uint64_t undeliverable = self->cut_off.count + self->to_failed_nodes;
    hop_result_count(run, "delivered", self->delivered.count);
    hop_result_count(run, "undeliverable", undeliverable);
    if (undeliverable > 0)
        hop_warn(hop_run_scope(run),
                 "%" PRIu64 " of %" PRIu64 " packets are undeliverable: %" PRIu64
                 " for failed nodes, and %" PRIu64
                 " for nodes that are unreachable from their sources",
                 undeliverable, undeliverable + self->deliverable.count, self->to_failed_nodes,
                 self->cut_off.count);
    return HOP_OK;
}
