#include "algorithms/interleavings.h"

#include <string.h>

#include <hopstep/bits.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "unit.h"

enum { MOST_MESSAGES = 39, MOST_CLAIMS = 6, NOTE_BYTES = 24, TABLE_BITS = 20 };

/* States are kept in bytes, so that equal ones are equal memory. */
typedef struct small_claim {
    uint8_t stamp, node, told;
} small_claim;

typedef struct small_peer {
    uint8_t accesses, clock, phase, failed, inquired_of, stamp, missing, held, inquired, queued;
    small_claim holder, queue[MOST_CLAIMS];
    uint8_t notes[NOTE_BYTES];
} small_peer;

typedef struct small_message {
    uint8_t from, to, type, stamp;
} small_message;

typedef struct world {
    uint8_t message_count;
    small_message messages[MOST_MESSAGES]; /* by sender and receiver, and then in the order sent */
    small_peer peers[MOST_EXPLORED_NODES];
} world;

typedef struct explorer {
    hop_peer peer; /* first, so that its callbacks find the rest */
    world *changing;
    const scenario *given;
    size_t world_size;
    uint64_t *seen; /* a hash table of the states' hashes; a collision has a chance below 10^-6 */
    findings found;
} explorer;

/* Check's assertions write to a file even when they hold, which is too slow here. */
static void require(bool holds, const char *what)
{
    if (!holds)
        ck_abort_msg("too many %s", what);
}

static unsigned channel_of(small_message mail)
{
    return mail.from * (unsigned)MOST_EXPLORED_NODES + mail.to;
}

static void post(hop_peer *peer, hop_id to, const hop_message *message)
{
    world *const now = ((const explorer *)peer)->changing;
    const small_message mail = {(uint8_t)peer->node, (uint8_t)to, (uint8_t)message->type,
                                (uint8_t)message->words[0]};
    require(now->message_count < MOST_MESSAGES, "messages");
    size_t at = now->message_count++;
    for (; at > 0 && channel_of(now->messages[at - 1]) > channel_of(mail); at--)
        now->messages[at] = now->messages[at - 1];
    now->messages[at] = mail;
}

static void post_to_all(hop_peer *peer, const hop_message *message)
{
    const quorums *const sets = &((const explorer *)peer)->given->sets;
    for (size_t slot = 0; slot < (sets->slots ? sets->slots : sets->nodes); slot++) {
        const hop_id member = sets->slots ? quorum_member(sets, peer->node, slot) : slot;
        if (member != HOP_NO_NODE)
            post(peer, member, message);
    }
}

static void enter(hop_peer *peer)
{
    require(peer->phase == HOP_PEER_WAITING, "entries");
    peer->phase = HOP_PEER_INSIDE;
}

static claim widen(small_claim small)
{
    return (claim){small.stamp, small.node, small.told};
}

static small_claim narrow(claim wide)
{
    return (small_claim){(uint8_t)wide.stamp, (uint8_t)wide.node, wide.told};
}

static quorum_node unpack(const small_peer *small, claim *queue)
{
    for (size_t i = 0; i < small->queued; i++)
        queue[i] = widen(small->queue[i]);
    return (quorum_node){.own = {small->clock, small->stamp, small->missing},
                         .failed = small->failed,
                         .inquired_of = small->inquired_of,
                         .held = small->held,
                         .inquired = small->inquired,
                         .holder = widen(small->holder),
                         .queue = {queue, small->queued, MOST_CLAIMS + 1}};
}

/* The queue is sorted, which leaves it a heap. */
static void pack(const quorum_node *wide, small_peer *small)
{
    require(wide->queue.count <= MOST_CLAIMS && wide->own.clock <= UINT8_MAX, "claims or ticks");
    *small = (small_peer){.accesses = small->accesses,
                          .clock = (uint8_t)wide->own.clock,
                          .failed = wide->failed,
                          .inquired_of = wide->inquired_of,
                          .stamp = (uint8_t)wide->own.stamp,
                          .missing = (uint8_t)wide->own.missing,
                          .held = wide->held,
                          .inquired = wide->inquired,
                          .holder = narrow(wide->holder)};
    for (const claim *next = wide->queue.items; small->queued < wide->queue.count; next++) {
        size_t at = small->queued++;
        for (; at > 0 && claim_precedes(*next, widen(small->queue[at - 1])); at--)
            small->queue[at] = small->queue[at - 1];
        small->queue[at] = narrow(*next);
    }
}

/* A node reads a message or, without one, requests or leaves. False if it refuses the message. */
static bool happen(explorer *self, world *now, hop_id node, const small_message *mail)
{
    const hop_protocol *const rules = self->given->protocol;
    claim queue[MOST_CLAIMS + 1];
    uint64_t notes[NOTE_BYTES / sizeof(uint64_t)];
    small_peer *const small = &now->peers[node];
    quorum_node wide = unpack(small, queue); /* the other protocols' states are its first part */
    memcpy(notes, small->notes, NOTE_BYTES);
    hop_peer *const peer = &self->peer;
    peer->node = node;
    peer->phase = small->phase;
    peer->state = &wide;
    peer->notes = notes;
    self->changing = now;
    bool accepted = true;
    if (mail) {
        accepted = rules->receive(peer, &(hop_packet){.words = &(hop_word){mail->stamp},
                                                      .count = 1,
                                                      .type = mail->type,
                                                      .source = mail->from});
    } else if (peer->phase == HOP_PEER_IDLE) {
        small->accesses--;
        peer->phase = HOP_PEER_WAITING;
        rules->request(peer);
    } else {
        peer->phase = HOP_PEER_IDLE;
        rules->release(peer);
    }
    /* Only its own requests read a quorum node's clock. */
    if (self->given->sets.slots > 0 && small->accesses == 0)
        wide.own.clock = wide.own.stamp = 0;
    pack(&wide, small);
    small->phase = (uint8_t)peer->phase;
    memcpy(small->notes, notes, NOTE_BYTES);
    return accepted;
}

static bool is_new(explorer *self, const world *now)
{
    const uint64_t hash = XXH3_64bits(now, self->world_size) | 1;
    uint64_t slot = hash >> (64 - TABLE_BITS);
    for (; self->seen[slot]; slot = (slot + 1) % hop_power_of_2(TABLE_BITS))
        if (self->seen[slot] == hash)
            return false;
    require(++self->found.states < hop_power_of_2(TABLE_BITS) / 4 * 3, "states");
    self->seen[slot] = hash;
    return true;
}

static void visit(explorer *self, const world *now);

static void deliver(explorer *self, const world *now, size_t number)
{
    world next;
    memcpy(&next, now, self->world_size);
    memmove(&next.messages[number], &now->messages[number + 1],
            (--next.message_count - number) * sizeof(small_message));
    next.messages[next.message_count] = (small_message){0};
    if (happen(self, &next, now->messages[number].to, &now->messages[number]))
        visit(self, &next);
    else
        self->found.refused_messages++;
}

static void visit(explorer *self, const world *now)
{
    findings *const found = &self->found;
    if ((self->given->until_flaw && found->deadlocks + found->overlaps + found->refused_messages) ||
        !is_new(self, now))
        return;
    unsigned inside = 0, waiting = 0, events = now->message_count;
    for (hop_id node = 0; node < self->given->sets.nodes; node++) {
        const small_peer *const one = &now->peers[node];
        inside += one->phase == HOP_PEER_INSIDE;
        waiting += one->phase == HOP_PEER_WAITING;
        if (one->phase == HOP_PEER_WAITING || (one->phase == HOP_PEER_IDLE && one->accesses == 0))
            continue;
        world next;
        memcpy(&next, now, self->world_size);
        happen(self, &next, node, NULL);
        visit(self, &next);
        events++;
    }
    for (size_t i = 0; i < now->message_count; i++)
        if (i == 0 || self->given->overtaking ||
            channel_of(now->messages[i - 1]) != channel_of(now->messages[i]))
            deliver(self, now, i);
    found->overlaps += inside > 1;
    found->deadlocks += events == 0 && waiting > 0;
    found->endings += events == 0 && waiting == 0;
}

findings explore(const scenario *given)
{
    const quorums *const sets = &given->sets;
    ck_assert_uint_le(sets->slots ? sets->slots : sets->nodes * sizeof(uint64_t), NOTE_BYTES);
    const quorum_rules rules = {*sets, given->textbook};
    explorer self = {
        .peer = {.data = sets->slots ? (const void *)&rules : &sets->nodes,
                 .scope = test_scope,
                 .send = post,
                 .send_all = post_to_all,
                 .enter = enter},
        .given = given,
        .world_size = offsetof(world, peers) + given->sets.nodes * sizeof(small_peer),
        .seen = hop_alloc(test_scope, hop_power_of_2(TABLE_BITS), sizeof(uint64_t)),
    };
    world start = {0};
    for (hop_id node = 0; node < given->sets.nodes; node++)
        start.peers[node].accesses = given->accesses[node];
    visit(&self, &start);
    hop_free(test_scope, self.seen);
    return self.found;
}
