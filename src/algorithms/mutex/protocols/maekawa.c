/* Maekawa's protocol, for any sets that intersect. An arbiter grants one request at a time. When a
 * better one comes it asks the holder to yield, which the holder does once some arbiter has told
 * it that it must wait. */
#include "algorithms/mutex/protocols/maekawa.h"

#include <string.h>

#include <hopstep/bits.h>

static void enqueue(hop_peer *peer, claim added)
{
    quorum_node *const self = peer->state;
    if (!hop_vector_extend(peer->scope, &self->queue, 1, sizeof added))
        return;
    claim *const heap = self->queue.items;
    size_t at = self->queue.count - 1;
    for (; at > 0 && claim_precedes(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static claim dequeue(quorum_node *self)
{
    claim *const heap = self->queue.items;
    const size_t count = --self->queue.count;
    const claim best = heap[0], moved = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && claim_precedes(heap[child + 1], heap[child]);
        if (!claim_precedes(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return best;
}

static void grant(hop_peer *peer, claim winner)
{
    quorum_node *const self = peer->state;
    self->held = true;
    self->holder = (claim){winner.stamp, winner.node, false};
    send_stamp(peer, winner.node, GRANT, 0);
}

static void tell_to_wait(hop_peer *peer, claim *loser)
{
    if (!loser->told)
        send_stamp(peer, loser->node, FAIL, 0);
    loser->told = true;
}

/* A request that was first in the queue has had no FAIL. Unless it gets one when it is displaced,
 * it never yields its other grants, and the run can deadlock. */
static void arbitrate(hop_peer *peer, claim asked)
{
    quorum_node *const self = peer->state;
    self->own.clock = hop_max(self->own.clock, asked.stamp);
    if (!self->held) {
        grant(peer, asked);
        return;
    }
    claim *const first = self->queue.count > 0 ? self->queue.items : NULL;
    if (claim_precedes(asked, self->holder) && (!first || claim_precedes(asked, *first))) {
        if (first && !((const quorum_rules *)peer->data)->textbook)
            tell_to_wait(peer, first);
        if (!self->inquired)
            send_stamp(peer, self->holder.node, INQUIRE, 0);
        self->inquired = true;
    } else {
        tell_to_wait(peer, &asked);
    }
    enqueue(peer, asked);
}

static bool take_back(hop_peer *peer, const hop_packet *packet)
{
    quorum_node *const self = peer->state;
    if (!self->held || self->holder.node != packet->source)
        return false;
    if (packet->type == YIELD)
        enqueue(peer, (claim){self->holder.stamp, self->holder.node, .told = true});
    self->held = self->inquired = false;
    self->holder = (claim){0};
    if (self->queue.count > 0)
        grant(peer, dequeue(self));
    return true;
}

static void yield(hop_peer *peer, size_t slot)
{
    ((uint8_t *)peer->notes)[slot] = NOT_GRANTED;
    ((quorum_node *)peer->state)->own.missing++;
    send_stamp(peer, quorum_member(peer->data, peer->node, slot), YIELD, 0);
}

static void give_up(hop_peer *peer)
{
    quorum_node *const self = peer->state;
    const quorums *const sets = peer->data;
    self->failed = true;
    for (size_t slot = 0; self->inquired_of && slot < sets->slots; slot++)
        if (((uint8_t *)peer->notes)[slot] == GRANTED_AND_INQUIRED)
            yield(peer, slot);
    self->inquired_of = false;
}

static bool hear_arbiter(hop_peer *peer, const hop_packet *packet)
{
    quorum_node *const self = peer->state;
    /* An INQUIRE may cross the RELEASE that answers it, and so arrive at any time. */
    if (peer->phase != HOP_PEER_WAITING)
        return packet->type == INQUIRE;
    if (packet->type == FAIL) {
        give_up(peer);
        return true;
    }
    const size_t slot = quorum_slot(peer->data, peer->node, packet->source);
    uint8_t *const note = (uint8_t *)peer->notes + slot;
    if (packet->type == GRANT) {
        if (*note != NOT_GRANTED)
            return false;
        *note = GRANTED;
        await_answers(peer, self->own.missing - 1);
    } else if (*note == GRANTED && self->failed) {
        yield(peer, slot);
    } else if (*note == GRANTED) {
        *note = GRANTED_AND_INQUIRED;
        self->inquired_of = true;
    }
    return true;
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    if (packet->type == REQUEST) {
        arbitrate(peer, claim_in(packet));
        return true;
    }
    return packet->type == YIELD || packet->type == RELEASE ? take_back(peer, packet)
                                                            : hear_arbiter(peer, packet);
}

static void request(hop_peer *peer)
{
    requester *const self = peer->state;
    self->stamp = ++self->clock;
    await_answers(peer, quorum_size(peer->data, peer->node));
    send_stamp_to_all(peer, REQUEST, self->stamp);
}

static void release(hop_peer *peer)
{
    quorum_node *const self = peer->state;
    self->failed = self->inquired_of = false;
    memset(peer->notes, NOT_GRANTED, ((const quorums *)peer->data)->slots);
    send_stamp_to_all(peer, RELEASE, 0);
}

static hop_id lock_holder(const void *state)
{
    const quorum_node *const self = state;
    return self->held ? self->holder.node : HOP_NO_NODE;
}

static hop_id missing_lock(const hop_peer *peer)
{
    const quorums *const sets = peer->data;
    for (size_t slot = 0; slot < sets->slots; slot++) {
        const hop_id arbiter = quorum_member(sets, peer->node, slot);
        if (arbiter != HOP_NO_NODE && ((const uint8_t *)peer->notes)[slot] == NOT_GRANTED)
            return arbiter;
    }
    return HOP_NO_NODE;
}

static hop_status plan(hop_run *run, void *data, hop_protocol_shape *shape)
{
    quorum_rules *const rules = data;
    const hop_options *const options = hop_run_options(run);
    const hop_topology *const topology = hop_run_topology(run);
    const quorum_kind kind = *(const quorum_kind *)shape->user;
    if (kind != QUORUM_GRID && !hop_topology_is(topology, "hypercube"))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "--protocol %s needs a hypercube without faults or --terminals; maekawa "
                        "and the others run on %s",
                        hop_option_text(options, "protocol"), hop_topology_facts(topology).spec);
    rules->sets = quorums_plan(kind, shape->peers);
    if (hop_option_given(options, "quorums"))
        HOP_TRY(quorums_read(run, hop_option_text(options, "quorums"), shape->peers, &rules->sets));
    rules->textbook = hop_option_choice(options, "variant") == 1;
    shape->state_size = sizeof(quorum_node);
    shape->notes_size = rules->sets.slots * sizeof(uint8_t);
    shape->quorums = (hop_quorums){.slots = rules->sets.slots,
                                   .member = quorum_member,
                                   .slot = quorum_slot,
                                   .holds_its_routes = kind != QUORUM_GRID};
    shape->answers_merge = true;
    hop_run_expect_memory(run, 0, blocking_delay_bytes(topology, &rules->sets));
    return HOP_OK;
}

static hop_status setup(hop_run *run, void *sets)
{
    return quorums_build(hop_run_scope(run), sets);
}

static const char *const type_names[] = {"REQUEST", "GRANT", "RELEASE", "FAIL",
                                         "INQUIRE", "YIELD", NULL};

#define WITH_QUORUMS(kind)                                                                   \
    .size = sizeof(hop_protocol), .type_names = type_names,                                  \
    .answer_types = 1 << GRANT | 1 << FAIL | 1 << INQUIRE, .has_variants = true,             \
    .data_size = sizeof(quorum_rules), .user = &(const quorum_kind){kind}, .plan = plan,     \
    .setup = setup, .report = report_blocking_delay, .request = request, .release = release, \
    .receive = receive, .lock_holder = lock_holder, .missing_lock = missing_lock

HOP_BUILTIN const hop_protocol maekawa_protocol = {
    WITH_QUORUMS(QUORUM_GRID),
    .reads_quorums = true,
    .name = "maekawa",
    .summary = "ask a row and a column of the grid of ids: about 2 sqrt(N) arbiters",
};

HOP_BUILTIN const hop_protocol bae_protocol = {
    WITH_QUORUMS(QUORUM_BAE),
    .name = "bae",
    .summary = "on a hypercube, ask two subcubes: about 2 sqrt(N) arbiters",
};

HOP_BUILTIN const hop_protocol gupta_protocol = {
    WITH_QUORUMS(QUORUM_GUPTA),
    .name = "gupta",
    .summary = "on a hypercube, ask half a broadcast tree: C(D+1, ceil(D/2)) arbiters",
};
