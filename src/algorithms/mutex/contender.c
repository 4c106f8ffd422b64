/* A node's life: request, wait, hold the critical section, release, think, and again. */
#include "algorithms/mutex/contender.h"

#include <stdio.h>

#include "base/bits.h"
#include "topology/names.h"

static void await_access(hop_node *node, const contender *own, hop_time pause)
{
    const hop_time now = hop_node_time(node);
    if (own->access != own->end)
        hop_set_timer(node, max_u64(now + pause, own->access->requested) - now, 0);
}

static void notice_entry(const postman *self)
{
    const contender *const own = self->own;
    if (own->peer.phase != PEER_INSIDE || own->access->entered != HOP_UNKNOWN)
        return;
    own->access->entered = hop_node_time(self->node);
    hop_set_waiting(self->node, false);
    hop_set_timer(self->node, self->rules->hold, 0);
}

static void start(hop_node *node, void *state)
{
    await_access(node, state, 0);
}

static void timer(hop_node *node, void *state, uint64_t tag)
{
    (void)tag;
    contender *const own = state;
    const postman self = postman_for(node, own);
    if (own->peer.phase == PEER_IDLE) {
        own->access->requested = hop_node_time(node);
        hop_set_waiting(node, true);
        self.rules->protocol->request(&own->peer, &self.box);
        notice_entry(&self);
    } else {
        own->access++->left = hop_node_time(node);
        self.rules->protocol->release(&own->peer, &self.box);
        await_access(node, own, self.rules->think);
    }
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    postman self = postman_for(node, state);
    postman_receive(&self, packet);
    notice_entry(&self);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    const contest *const rules = user;
    const peer *const self = &((const contender *)state)->peer;
    static const char *const phases[] = {"idle", "waiting", "INSIDE"};
    if (self->held)
        snprintf(text, size, "%s, lock: %s", phases[self->phase],
                 topology_name(rules->topology, self->holder.node).text);
    else
        snprintf(text, size, "%s", phases[self->phase]);
}

hop_program contest_program(const contest *rules, contender *states)
{
    return (hop_program){
        .size = sizeof(hop_program),
        .user = rules,
        .states = states,
        .state_size = sizeof *states,
        .max_words = 1,
        .header_words = rules->multicasts ? 1 + rules->mask_words : 0,
        .routed = true,
        .start = start,
        .receive = receive,
        .timer = timer,
        .explain_deadlock = rules->sets.kind == QUORUM_EVERYONE ? NULL : explain_quorum_deadlock,
        .type_names = letter_names,
        .describe = describe,
    };
}
