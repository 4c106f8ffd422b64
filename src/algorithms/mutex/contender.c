/* A node's life: request, wait, hold the critical section, release, think, and again. */
#include "algorithms/mutex/contender.h"

#include <stdio.h>

#include <hopstep/bits.h>

#include "algorithms/mutex/hops.h"

hop_name contest_name(const contest *rules, hop_id peer)
{
    return hop_topology_name(rules->topology, contest_node_of(rules, peer));
}

size_t contest_quorum_size(const contest *rules, hop_id peer)
{
    size_t size = 0;
    for (size_t slot = 0; slot < rules->shape.quorums.slots; slot++)
        size += contest_member(rules, peer, slot) != HOP_NO_NODE;
    return size;
}

static void change_phase(turn *self, hop_peer_phase phase)
{
    hops_change_phase(self, phase);
    self->peer.phase = self->own->phase = phase;
    hop_set_waiting(self->node, phase == HOP_PEER_WAITING);
}

static void enter(hop_peer *peer)
{
    turn *const self = (turn *)peer;
    if (self->own->phase != HOP_PEER_WAITING) {
        hop_node_fail(self->node, "it enters the critical section without waiting for it");
        return;
    }
    change_phase(self, HOP_PEER_INSIDE);
    self->own->access->entered = hop_node_time(self->node);
    hop_set_timer(self->node, self->rules->hold, 0);
}

static hop_id next_hop(hop_peer *peer, hop_id to)
{
    const turn *const self = (const turn *)peer;
    const hop_port port = self->rules->has_switches ? HOP_NO_PORT : hop_node_route(self->node, to);
    return port == HOP_NO_PORT ? HOP_NO_NODE
                               : hop_topology_neighbor(self->rules->topology, peer->node, port);
}

hop_peer contender_peer(const contest *rules, contender *own, hop_id peer)
{
    return (hop_peer){.node = peer,
                      .phase = own->phase,
                      .data = rules->data,
                      .state = own->sent + rules->types,
                      .notes = own->notes,
                      .scope = hop_run_scope(rules->run),
                      .send = delivery_send,
                      .send_all = delivery_send_all,
                      .enter = enter,
                      .next_hop = next_hop};
}

static HOP_ALWAYS_INLINE turn begin_turn(hop_node *node, contender *own)
{
    const contest *const rules = hop_node_user(node);
    return (turn){contender_peer(rules, own, contest_peer_at(rules, hop_node_id(node))), node,
                  rules, own, NULL};
}

static void await_access(hop_node *node, const contender *own, hop_time pause)
{
    const hop_time now = hop_node_time(node);
    if (own->access != own->end)
        hop_set_timer(node, hop_max(now + pause, own->access->requested) - now, 0);
}

static void start(hop_node *node, void *state)
{
    turn self = begin_turn(node, state);
    if (self.rules->protocol->start && self.peer.node != HOP_NO_NODE)
        self.rules->protocol->start(&self.peer);
    await_access(node, state, 0);
}

static void timer(hop_node *node, void *state, uint64_t tag)
{
    (void)tag;
    contender *const own = state;
    turn self = begin_turn(node, own);
    if (own->phase == HOP_PEER_IDLE) {
        own->access->requested = hop_node_time(node);
        change_phase(&self, HOP_PEER_WAITING);
        self.rules->protocol->request(&self.peer);
    } else {
        own->access++->left = hop_node_time(node);
        access_count *const progress = self.rules->progress;
        hop_run_progress(self.rules->run, (double)++progress->done, (double)progress->total);
        change_phase(&self, HOP_PEER_IDLE);
        self.rules->protocol->release(&self.peer);
        await_access(node, own, self.rules->think);
    }
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    turn self = begin_turn(node, state);
    delivery_receive(&self, packet);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    static const char *const phases[] = {"idle", "waiting", "INSIDE"};
    const contest *const rules = user;
    const contender *const own = state;
    const hop_id holder = rules->protocol->lock_holder
                              ? rules->protocol->lock_holder(own->sent + rules->types)
                              : HOP_NO_NODE;
    if (holder != HOP_NO_NODE)
        snprintf(text, size, "%s, lock: %s", phases[own->phase], contest_name(rules, holder).text);
    else
        snprintf(text, size, "%s", phases[own->phase]);
}

hop_program contest_program(const contest *rules, void *states)
{
    const hop_protocol *const protocol = rules->protocol;
    return (hop_program){
        .size = sizeof(hop_program),
        .user = rules,
        .states = states,
        .state_size = contender_size(rules),
        .max_words = rules->shape.max_words,
        .header_words = rules->multicasts || contest_relays(rules) ? 1 + rules->mask_words : 0,
        .routed = true,
        .start = start,
        .receive = receive,
        .timer = timer,
        .explain_deadlock =
            protocol->lock_holder && protocol->missing_lock ? explain_quorum_deadlock : NULL,
        .type_names = protocol->type_names,
        .describe = describe,
    };
}
