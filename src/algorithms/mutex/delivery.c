/* Carries a protocol's messages, alone or as multicasts. A multicast follows the routes to its
 * receivers, and is copied where they part. If one node alone ever requests, the answers go back
 * the same way and are merged: each node that a copy passes keeps a fork, which waits for its
 * branches.
 *
 * The first word of a header has two halves, high and low. In a copy they are the multicast's
 * sender and the fork that sent this copy; in a merged answer, the count of answers and the fork
 * that it is for, with the bit IS_ANSWER. */
#include <inttypes.h>
#include <string.h>

#include <hopstep/bits.h>

#include "algorithms/mutex/contender.h"
#include "algorithms/mutex/hops.h"

#define IS_ANSWER (UINT32_C(1) << 31)

typedef struct fork_state {
    hop_port port; /* back; HOP_NO_PORT at the requester */
    uint32_t parent, open, answers;
    uint16_t type;
    hop_word least; /* of the answers' words */
} fork_state;

/* One copy of a multicast at a node. */
typedef struct copy {
    hop_id sender;
    hop_message message;
    uint32_t fork;
    hop_word *slots; /* those that it still serves */
} copy;

static size_t slot_of(const contest *rules, hop_id node, hop_id member)
{
    const hop_quorums *const sets = &rules->shape.quorums;
    return sets->member           ? sets->slot(rules->data, node, member)
           : member < sets->slots ? member
                                  : HOP_NO_SLOT;
}

static void hand_over(turn *self, hop_id from, const hop_message *message)
{
    const hop_protocol *const protocol = self->rules->protocol;
    const hop_packet packet = {.words = message->words,
                               .count = message->count,
                               .type = message->type,
                               .port = HOP_NO_PORT,
                               .source = from};
    if (!protocol->receive(&self->peer, &packet))
        hop_node_fail(self->node, "it gets a %s from node %s, which the protocol rules out",
                      protocol->type_names[packet.type], contest_name(self->rules, from).text);
}

static hop_message message_in(const hop_packet *packet)
{
    return (hop_message){.words = packet->words, .count = packet->count, .type = packet->type};
}

static bool has_known_type(const turn *self, const hop_message *message)
{
    if (message->type >= self->rules->types)
        hop_node_fail(self->node, "it sends a message of type %u, which has no name in type_names",
                      message->type);
    return message->type < self->rules->types;
}

static void merge(fork_state *into, uint16_t type, hop_word word, uint32_t answers)
{
    into->type = type;
    into->least = hop_min(into->least, word);
    into->answers += answers;
}

static void send_alone(const turn *self, hop_id to, const hop_message *message)
{
    const contest *const rules = self->rules;
    if (to >= rules->shape.peers) {
        hop_node_fail(self->node, "it sends to %s %" PRIu64 ", which does not exist",
                      rules->has_switches ? "terminal" : "node", to);
        return;
    }
    hop_message sent = *message;
    rules->scratch[0] = hops_send(self, to, message->type);
    sent.header = contest_relays(rules) ? rules->scratch : NULL;
    hop_send_to(self->node, contest_node_of(rules, to), &sent);
}

void delivery_send(hop_peer *peer, hop_id to, const hop_message *message)
{
    const turn *const self = (const turn *)peer;
    if (!has_known_type(self, message))
        return;
    self->own->sent[message->type] += to != peer->node;
    if (self->merging && message->count == 1)
        merge(self->merging, message->type, message->words[0], 1);
    else
        send_alone(self, to, message);
}

/* Once its last branch has answered, a fork answers for all. */
static void close_if_complete(turn *self, const fork_state *fork)
{
    if (fork->open > 0)
        return;
    const contest *const rules = self->rules;
    const hop_id node = self->peer.node;
    const fork_state done = *fork;
    hop_message answer = {.words = &done.least, .count = 1, .type = done.type};
    if (--self->own->open_forks == 0)
        self->own->forks.count = 0;
    if (done.port != HOP_NO_PORT) {
        rules->scratch[0] = (hop_word)done.answers << 32 | IS_ANSWER | done.parent;
        answer.header = rules->scratch;
        hop_send(self->node, done.port, &answer);
    } else if (done.answers + (slot_of(rules, node, node) != HOP_NO_SLOT) ==
               contest_quorum_size(rules, node)) {
        for (size_t slot = 0; slot < rules->shape.quorums.slots; slot++) {
            const hop_id member = contest_member(rules, node, slot);
            if (member != node && member != HOP_NO_NODE)
                hand_over(self, member, &answer);
        }
    }
}

static void send_copy(const turn *self, const copy *sent, hop_port port, hop_word *header)
{
    hop_message message = sent->message;
    header[0] = sent->sender << 32 | sent->fork;
    message.header = header;
    hop_send(self->node, port, &message);
}

/* Routes fix the highest bit first, so a member's children differ from it below its lowest. */
static uint32_t branch_by_bits(const turn *self, const copy *sent)
{
    const hop_id node = self->peer.node, nodes = hop_topology_nodes(self->rules->topology);
    uint32_t branches = 0;
    for (hop_port bit = hop_lowest_bit((node ^ sent->sender) | nodes); bit-- > 0;) {
        if (slot_of(self->rules, sent->sender, node ^ hop_power_of_2(bit)) == HOP_NO_SLOT)
            continue;
        send_copy(self, sent, bit, self->rules->scratch);
        branches++;
    }
    return branches;
}

/* Each branch takes the slots whose routes leave by the same port as the first that is left. */
static uint32_t branch_by_routes(const turn *self, const copy *sent)
{
    const contest *const rules = self->rules;
    hop_word *const header = rules->scratch, *const taken = header + 1;
    for (uint32_t branches = 0;; branches++) {
        hop_port port = HOP_NO_PORT;
        for (size_t word = 0; word < rules->mask_words; word++) {
            taken[word] = 0;
            for (hop_word left = sent->slots[word]; left; left &= left - 1) {
                const size_t slot = 64 * word + hop_lowest_bit(left);
                const hop_id member = contest_member(rules, sent->sender, slot);
                const hop_port next =
                    hop_node_route_from(self->node, contest_node_of(rules, sent->sender),
                                        contest_node_of(rules, member));
                port = port == HOP_NO_PORT ? next : port;
                taken[word] |= (hop_word)(next == port) << slot % 64;
            }
            sent->slots[word] &= ~taken[word];
        }
        if (port == HOP_NO_PORT)
            return branches;
        send_copy(self, sent, port, header);
    }
}

/* Sends the copy on. Returns its fork if the answers are merged. */
static fork_state *branch(const turn *self, copy sent, hop_port back, uint32_t parent)
{
    contender *const own = self->own;
    fork_state *added = NULL;
    if (self->rules->merges && sent.message.type == ANSWERED_TYPE) {
        sent.fork = (uint32_t)own->forks.count;
        own->open_forks++;
        added = hop_vector_extend(self->peer.scope, &own->forks, 1, sizeof *added);
    }
    const uint32_t branches =
        self->rules->mask_words ? branch_by_routes(self, &sent) : branch_by_bits(self, &sent);
    if (added)
        *added =
            (fork_state){.port = back, .parent = parent, .open = branches, .least = UINT64_MAX};
    return added;
}

static hop_word *spare_mask(const contest *rules)
{
    return rules->scratch + 1 + rules->mask_words;
}

void delivery_send_all(hop_peer *peer, const hop_message *message)
{
    turn *const self = (turn *)peer;
    const contest *const rules = self->rules;
    const copy sent = {.sender = peer->node, .message = *message, .slots = spare_mask(rules)};
    if (rules->shape.quorums.slots == 0)
        hop_node_fail(self->node, "it sends to its quorum, but the protocol's shape has none");
    if (!has_known_type(self, message))
        return;
    memset(sent.slots, 0, rules->mask_words * sizeof *sent.slots);
    for (size_t slot = 0; slot < rules->shape.quorums.slots; slot++) {
        const hop_id member = contest_member(rules, peer->node, slot);
        if (member == HOP_NO_NODE)
            continue;
        self->own->sent[message->type] += member != peer->node;
        if (member == peer->node || !rules->multicasts || member >= rules->shape.peers)
            send_alone(self, member, message); /* which refuses a stranger */
        else if (slot_of(rules, peer->node, member) != slot)
            hop_node_fail(self->node,
                          "its quorum's .slot is not the reverse of .member in slot %zu", slot);
        else if (rules->mask_words)
            sent.slots[slot / 64] |= hop_power_of_2(slot % 64);
    }
    if (!rules->multicasts)
        return;
    hops_multicast(self, message->type);
    const fork_state *const root = branch(self, sent, HOP_NO_PORT, 0);
    if (root)
        close_if_complete(self, root);
}

/* Whether the copy serves this node, which it then no longer has to. */
static bool take_own_slot(const turn *self, const copy *got)
{
    if (!self->rules->mask_words)
        return true;
    if (self->peer.node == HOP_NO_NODE)
        return false;
    const size_t slot = slot_of(self->rules, got->sender, self->peer.node);
    if (slot == HOP_NO_SLOT || !(got->slots[slot / 64] >> slot % 64 & 1))
        return false;
    got->slots[slot / 64] ^= hop_power_of_2(slot % 64);
    return true;
}

static void receive_copy(turn *self, const hop_packet *packet)
{
    const copy got = {.sender = packet->header[0] >> 32,
                      .message = message_in(packet),
                      .slots = spare_mask(self->rules)};
    memcpy(got.slots, packet->header + 1, self->rules->mask_words * sizeof *got.slots);
    const bool is_for_node = take_own_slot(self, &got);
    self->merging = branch(self, got, packet->port, (uint32_t)packet->header[0]);
    if (is_for_node)
        hand_over(self, got.sender, &got.message);
    if (self->merging)
        close_if_complete(self, self->merging);
}

static void receive_answers(turn *self, const hop_packet *packet)
{
    const hop_word header = packet->header[0];
    fork_state *const answered = (fork_state *)self->own->forks.items + (header & (IS_ANSWER - 1));
    merge(answered, packet->type, packet->words[0], (uint32_t)(header >> 32));
    answered->open--;
    close_if_complete(self, answered);
}

static void receive_alone(turn *self, const hop_packet *packet)
{
    const hop_id from = contest_peer_at(self->rules, packet->source);
    const hop_message message = message_in(packet);
    hops_receive(self, from, packet);
    hand_over(self, from, &message);
}

void delivery_receive(turn *self, const hop_packet *packet)
{
    if (packet->source != HOP_NO_NODE)
        receive_alone(self, packet);
    else if (packet->header[0] & IS_ANSWER)
        receive_answers(self, packet);
    else
        receive_copy(self, packet);
}
