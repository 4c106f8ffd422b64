/* Carries letters, alone or as multicasts. A packet's word is its letter's stamp. The first word of
 * a header has two halves, high and low: in a multicast the sender and the fork that sent this
 * copy, and in a merged answer the count of letters and the fork that it is for. */
#include <string.h>

#include "algorithms/mutex/contender.h"
#include "base/bits.h"
#include "engine/program.h"
#include "topology/names.h"

const char *const letter_names[] = {"REQUEST", "GRANT", "RELEASE", "FAIL",
                                    "INQUIRE", "YIELD", "REPLY",   NULL};

/* A copy of a lone requester's request that has passed a node, and the answers to it so far. */
typedef struct fork_state {
    hop_port port; /* back; HOP_NO_PORT at the requester */
    uint32_t parent, open, answers;
    letter_type type;
    uint64_t stamp; /* the lowest */
} fork_state;

/* One copy of a multicast at a node. */
typedef struct copy {
    letter mail;
    uint32_t fork;
    hop_word *slots; /* those that it still serves */
} copy;

static void read_letter(const postman *self, letter mail)
{
    if (!self->rules->protocol->receive(&self->own->peer, &self->box, mail))
        hop_node_fail(self->node, "it gets a %s from node %s, which the protocol rules out",
                      letter_names[mail.type],
                      topology_name(self->rules->topology, mail.from).text);
}

static void send_alone(hop_node *node, hop_id to, letter_type type, uint64_t stamp)
{
    hop_send_to(node, to, &(hop_message){.words = &stamp, .count = 1, .type = (uint16_t)type});
}

static fork_state *fork_at(const postman *self, uint32_t number)
{
    return (fork_state *)self->own->forks.items + number;
}

static void merge(fork_state *into, letter_type type, uint64_t stamp, uint32_t answers)
{
    into->type = type;
    into->stamp = min_u64(into->stamp, stamp);
    into->answers += answers;
}

static void send_one(const postbox *box, hop_id to, letter_type type, uint64_t stamp)
{
    const postman *const self = (const postman *)box;
    self->own->sent[type] += to != box->node;
    if (self->merging)
        merge(self->merging, type, stamp, 1);
    else
        send_alone(self->node, to, type, stamp);
}

/* Once its last branch has answered, a fork answers for all. */
static void close_if_complete(const postman *self, const fork_state *done)
{
    const quorums *const sets = &self->rules->sets;
    const hop_id node = self->box.node;
    if (done->open > 0)
        return;
    if (done->port != HOP_NO_PORT) {
        self->rules->scratch[0] = (hop_word)done->answers << 32 | done->parent;
        hop_send(
            self->node, done->port,
            &(hop_message){&done->stamp, 1, (uint16_t)done->type, .header = self->rules->scratch});
    } else if (done->answers == quorum_size(sets, node) - 1) {
        for (size_t slot = 0; slot < sets->slots; slot++) {
            const hop_id member = quorum_member(sets, node, slot);
            if (member != node && member != HOP_NO_NODE)
                read_letter(self, (letter){done->type, member, done->stamp});
        }
    }
}

static void send_copy(const postman *self, const copy *sent, hop_port port, hop_word *header)
{
    header[0] = sent->mail.from << 32 | sent->fork;
    hop_send(self->node, port,
             &(hop_message){&sent->mail.stamp, 1, (uint16_t)sent->mail.type, .header = header});
}

/* Routes fix the highest bit first, so a member's children differ from it below its lowest. */
static uint32_t branch_by_bits(const postman *self, const copy *sent)
{
    const quorums *const sets = &self->rules->sets;
    const hop_id node = self->box.node;
    uint32_t branches = 0;
    for (hop_port bit = lowest_bit((node ^ sent->mail.from) | sets->nodes); bit-- > 0;) {
        if (quorum_slot(sets, sent->mail.from, node ^ power_of_2(bit)) == NO_SLOT)
            continue;
        send_copy(self, sent, bit, self->rules->scratch);
        branches++;
    }
    return branches;
}

/* Each branch takes the slots whose routes leave by the same port as the first that is left. */
static uint32_t branch_by_routes(const postman *self, const copy *sent)
{
    const contest *const rules = self->rules;
    hop_word *const header = rules->scratch, *const taken = header + 1;
    for (uint32_t branches = 0;; branches++) {
        hop_port port = HOP_NO_PORT;
        for (size_t word = 0; word < rules->mask_words; word++) {
            taken[word] = 0;
            for (hop_word left = sent->slots[word]; left; left &= left - 1) {
                const size_t slot = 64 * word + lowest_bit(left);
                const hop_port next =
                    hop_node_route(self->node, quorum_member(&rules->sets, sent->mail.from, slot));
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
static fork_state *branch(const postman *self, copy sent, hop_port back, uint32_t parent)
{
    contender *const own = self->own;
    fork_state *added = NULL;
    if (self->rules->merges && sent.mail.type == REQUEST) {
        if (own->forks_stamp != sent.mail.stamp)
            own->forks.count = 0;
        own->forks_stamp = sent.mail.stamp;
        sent.fork = (uint32_t)own->forks.count;
        added = vector_extend(self->box.scope, &own->forks, 1, sizeof *added);
    }
    const uint32_t branches =
        self->rules->mask_words ? branch_by_routes(self, &sent) : branch_by_bits(self, &sent);
    if (added)
        *added =
            (fork_state){.port = back, .parent = parent, .open = branches, .stamp = UINT64_MAX};
    return added;
}

static hop_word *spare_mask(const contest *rules)
{
    return rules->scratch + 1 + rules->mask_words;
}

static void send_all(const postbox *box, letter_type type, uint64_t stamp)
{
    const postman *const self = (const postman *)box;
    const contest *const rules = self->rules;
    const copy sent = {.mail = {type, box->node, stamp}, .slots = spare_mask(rules)};
    self->own->sent[type] += quorum_size(box->sets, box->node) - 1;
    memset(sent.slots, 0, rules->mask_words * sizeof *sent.slots);
    for (size_t slot = 0; slot < box->sets->slots; slot++) {
        const hop_id member = quorum_member(box->sets, box->node, slot);
        if (member == HOP_NO_NODE)
            continue;
        if (member == box->node || !rules->multicasts)
            send_alone(self->node, member, type, stamp);
        else if (rules->mask_words)
            sent.slots[slot / 64] |= power_of_2(slot % 64);
    }
    if (rules->multicasts)
        branch(self, sent, HOP_NO_PORT, 0);
}

/* Whether the copy serves this node, which it then no longer has to. */
static bool take_own_slot(const postman *self, const copy *got)
{
    if (!self->rules->mask_words)
        return true;
    const size_t slot = quorum_slot(self->box.sets, got->mail.from, self->box.node);
    if (slot == NO_SLOT || !(got->slots[slot / 64] >> slot % 64 & 1))
        return false;
    got->slots[slot / 64] ^= power_of_2(slot % 64);
    return true;
}

static void receive_copy(postman *self, const hop_packet *packet)
{
    const copy got = {.mail = {packet->type, packet->header[0] >> 32, packet->words[0]},
                      .slots = spare_mask(self->rules)};
    memcpy(got.slots, packet->header + 1, self->rules->mask_words * sizeof *got.slots);
    const bool is_for_node = take_own_slot(self, &got);
    self->merging = branch(self, got, packet->port, (uint32_t)packet->header[0]);
    if (is_for_node)
        read_letter(self, got.mail);
    if (self->merging)
        close_if_complete(self, self->merging);
}

void postman_receive(postman *self, const hop_packet *packet)
{
    if (packet->source != HOP_NO_NODE) {
        read_letter(self, (letter){packet->type, packet->source, packet->words[0]});
    } else if (packet->type == REQUEST || packet->type == RELEASE) {
        receive_copy(self, packet);
    } else {
        fork_state *const answered = fork_at(self, (uint32_t)packet->header[0]);
        merge(answered, packet->type, packet->words[0], (uint32_t)(packet->header[0] >> 32));
        answered->open--;
        close_if_complete(self, answered);
    }
}

postman postman_for(hop_node *node, contender *own)
{
    const contest *const rules = hop_node_user(node);
    return (postman){
        .box = {hop_node_id(node), &rules->sets, hop_node_scope(node), send_one, send_all},
        .node = node,
        .rules = rules,
        .own = own};
}

double merging_bytes(const contest *rules)
{
    enum { FIRST_FORKS = 4, BLOCK_OVERHEAD = 96 }; /* of a vector in the scope's memory */
    return (double)rules->sets.slots * (FIRST_FORKS * sizeof(fork_state) + BLOCK_OVERHEAD);
}
