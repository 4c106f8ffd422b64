#include "algorithms/routing/ledger.h"

#include <inttypes.h>

#include "base/bits.h"
#include "engine/run.h"

void ledger_plan(hop_run *run)
{
    const hop_topology *const topology = hop_run_topology(run);
    if (!topology->extras->connected)
        hop_run_expect_memory(run, 0, (double)topology->nodes * sizeof(uint32_t));
}

hop_status ledger_setup(hop_run *run, ledger *self)
{
    const hop_topology *const topology = hop_run_topology(run);
    *self = (ledger){0};
    if (topology->extras->connected)
        return HOP_OK;
    uint32_t *roots = NULL;
    HOP_TRY(topology_find_components(hop_run_scope(run), topology, &roots));
    self->component = roots;
    return HOP_OK;
}

static void set_add(packet_set *set, hop_id node, hop_word word)
{
    set->count++;
    set->sum += hop_hash(node, word);
}

void ledger_sent(ledger *self, const hop_parcel *parcel)
{
    if (parcel->to == HOP_NO_NODE)
        self->to_failed_nodes++;
    else if (ledger_can_deliver(self, parcel))
        set_add(&self->deliverable, parcel->to, parcel->word);
    else
        set_add(&self->cut_off, parcel->to, parcel->word);
}

void ledger_ended(hop_run *run, ledger *self, const journey_end *end)
{
    if (end->at != end->to) {
        set_add(&self->given_up, end->to, end->word);
        return;
    }
    set_add(&self->delivered, end->at, end->word);
    hop_run_digest(run, end->at, end->word);
}

static void judge(hop_run *run, const ledger *all, bool may_drop)
{
    const uint64_t sent = all->deliverable.count + all->cut_off.count;
    const uint64_t ended = all->delivered.count + all->given_up.count;
    if (ended != sent)
        hop_run_reject(run, "%" PRIu64 " packets were sent, but %" PRIu64 " left the network", sent,
                       ended);
    else if (all->delivered.count > all->deliverable.count ||
             (all->delivered.count < all->deliverable.count && !may_drop))
        hop_run_reject(run,
                       "%" PRIu64 " packets should have reached their nodes, but %" PRIu64 " did",
                       all->deliverable.count, all->delivered.count);
    else if (all->delivered.sum + all->given_up.sum != all->deliverable.sum + all->cut_off.sum)
        hop_run_reject(run, "a packet was changed on its way, or reached another's node");
}

hop_status ledger_close(hop_run *run, ledger *self, bool may_drop)
{
    packet_set *const sets[] = {&self->deliverable, &self->cut_off, &self->delivered,
                                &self->given_up};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        uint64_t both[] = {sets[i]->count, sets[i]->sum};
        HOP_TRY(hop_run_reduce(run, HOP_SUM, both, 2));
        *sets[i] = (packet_set){both[0], both[1]};
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->to_failed_nodes, 1));
    judge(run, self, may_drop);

    const uint64_t undeliverable = self->cut_off.count + self->to_failed_nodes;
    record_count(run_record(run), "result.delivered", self->delivered.count);
    record_count(run_record(run), "result.undeliverable", undeliverable);
    if (undeliverable > 0)
        hop_warn(hop_run_scope(run),
                 "%" PRIu64 " of %" PRIu64 " packets are undeliverable: %" PRIu64
                 " for failed nodes, and %" PRIu64
                 " for nodes that are unreachable from their sources",
                 undeliverable, undeliverable + self->deliverable.count, self->to_failed_nodes,
                 self->cut_off.count);
    return HOP_OK;
}
