#include "algorithms/mutex/hops.h"

#include <hopstep/bits.h>
#include <hopstep/routes.h>

bool has_cheap_distances(const hop_topology *topology)
{
    const hop_facts facts = hop_topology_facts(topology);
    return facts.nodes <= 4096 && (double)facts.nodes * (double)facts.edges <= 0x1p29;
}

bool hops_plan(hop_run *run, const contest *rules)
{
    if (!rules->protocol->answer_types)
        return false;
    if (hop_topology_rule(rules->topology) != HOP_NO_RULE)
        return true;
    if (rules->multicasts || !has_cheap_distances(rules->topology))
        return false;
    hop_run_expect_distances(run, "result.max_hops_per_access");
    return true;
}

static void charge(const turn *self, uint64_t hops)
{
    self->own->hops += hops;
    self->own->most_hops = hop_max(self->own->most_hops, self->own->hops);
}

static uint64_t route_length(const contest *rules, hop_id from, hop_id to)
{
    return hop_run_route_length(rules->run, contest_node_of(rules, from),
                                contest_node_of(rules, to));
}

static bool is_answer(const contest *rules, uint16_t type)
{
    return type < 64 && rules->protocol->answer_types >> type & 1;
}

static bool pays_for_answer(const contest *rules, uint16_t type)
{
    return type == ANSWERED_TYPE && rules->protocol->answering == HOP_ANSWERS_CERTAIN;
}

hop_word hops_send(const turn *self, hop_id to, uint16_t type)
{
    const contest *const rules = self->rules;
    if (!rules->counts_hops)
        return 0;
    if (!is_answer(rules, type)) {
        charge(self, route_length(rules, self->peer.node, to));
        if (pays_for_answer(rules, type))
            charge(self, route_length(rules, to, self->peer.node));
        return 0;
    }
    const hop_word taken = contest_relays(rules) ? self->own->hops : 0;
    self->own->hops -= taken;
    return taken;
}

void hops_receive(const turn *self, hop_id from, const hop_packet *packet)
{
    const contest *const rules = self->rules;
    if (rules->counts_hops && is_answer(rules, packet->type) &&
        rules->protocol->answering != HOP_ANSWERS_CERTAIN)
        charge(self, route_length(rules, from, self->peer.node) +
                         (contest_relays(rules) ? packet->header[0] : 0));
}

/* Moves the targets whose routes leave by a port to the front, and counts them. */
static size_t pick_targets(const hop_topology *topology, hop_id at, hop_port port, hop_id *targets,
                           size_t count)
{
    size_t picked = 0;
    for (size_t i = 0; i < count; i++) {
        const hop_id target = targets[i];
        if (hop_topology_rule_port(topology, at, target) == port) {
            targets[i] = targets[picked];
            targets[picked++] = target;
        }
    }
    return picked;
}

/* The links of the routes to some nodes, which share them until they part. It recurses into the
 * smaller half, and so only log(count) deep. */
static uint64_t tree_size(const hop_topology *topology, hop_id at, hop_id *targets, size_t count)
{
    uint64_t links = 0;
    while (count > 0) {
        const hop_port port = hop_topology_rule_port(topology, at, targets[0]);
        const size_t picked = pick_targets(topology, at, port, targets, count);
        const hop_id next = port == HOP_NO_PORT ? at : hop_topology_neighbor(topology, at, port);
        if (next != at && 2 * picked > count) {
            links += 1 + tree_size(topology, at, targets + picked, count - picked);
            at = next;
            count = picked;
            continue;
        }
        if (next != at)
            links += 1 + tree_size(topology, next, targets, picked);
        targets += picked;
        count -= picked;
    }
    return links;
}

static void measure_multicast(const turn *self)
{
    const contest *const rules = self->rules;
    const hop_id sender = self->peer.node;
    hop_id *const targets =
        hop_alloc(self->peer.scope, rules->shape.quorums.slots, sizeof *targets);
    size_t count = 0;
    for (size_t slot = 0; targets && slot < rules->shape.quorums.slots; slot++) {
        const hop_id member = contest_member(rules, sender, slot);
        if (member != sender && member < rules->shape.peers)
            targets[count++] = contest_node_of(rules, member);
    }
    self->own->multicast_hops =
        rules->mask_words ? tree_size(rules->topology, hop_node_id(self->node), targets, count)
                          : count;
    hop_free(self->peer.scope, targets);
}

void hops_multicast(const turn *self, uint16_t type)
{
    const contest *const rules = self->rules;
    if (!rules->counts_hops)
        return;
    if (self->own->multicast_hops == 0)
        measure_multicast(self);
    const bool returns_merged = rules->merges && type == ANSWERED_TYPE;
    charge(self, (returns_merged ? 2 : 1) * self->own->multicast_hops);
    if (returns_merged || !pays_for_answer(rules, type))
        return;
    for (size_t slot = 0; slot < rules->shape.quorums.slots; slot++) {
        const hop_id member = contest_member(rules, self->peer.node, slot);
        if (member < rules->shape.peers)
            charge(self, route_length(rules, member, self->peer.node));
    }
}

void hops_change_phase(const turn *self, hop_peer_phase phase)
{
    if (phase != (contest_relays(self->rules) ? HOP_PEER_INSIDE : HOP_PEER_WAITING))
        return;
    self->own->earlier_hops += self->own->hops;
    self->own->hops = 0;
}

hop_status hops_report(hop_run *run, const contest *rules, void *states)
{
    uint64_t total = 0, most = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const contender *const own = contender_at(rules, states, i);
        total += own->earlier_hops + own->hops;
        most = hop_max(most, own->most_hops);
    }
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &total, 1));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    const hop_cost cost = hop_run_cost(run);
    if (rules->counts_hops && total == cost.packets - cost.reliable_packets)
        hop_result_count(run, "max_hops_per_access", most);
    return HOP_OK;
}
