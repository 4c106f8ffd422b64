/* The node program of every hop_method. A terminal goes on to a channel's next round as soon as it
 * has the message of this one. */
#include <inttypes.h>
#include <math.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/methods/rounds.h"
#include "algorithms/collectives/trees/paths.h"
#include "algorithms/collectives/values.h"

/* A message that has come before its round. */
typedef struct early_message {
    struct early_message *next;
    uint64_t round;
    hop_word words[];
} early_message;

typedef struct channel_state {
    uint64_t round; /* whose message is awaited; all the rounds once it has ended */
    uint64_t rests; /* after that */
    hop_id from;
    early_message *earliest, *latest;
} channel_state;

typedef struct terminal {
    uint64_t unfinished;
    channel_state channels[];
} terminal;

typedef struct player {
    rounds_plan plan;
    hop_vector packed;    /* a message whose pieces are not adjacent */
    double played, total; /* this rank's rounds */
} player;

#define FAIL(node, self, round, what)                                                        \
    hop_node_fail(node, "in round %" PRIu64 " of the method %s it " what, (uint64_t)(round), \
                  (self)->described->name)

static void send(hop_node *node, const collective *self, const transfer *sent, uint64_t round)
{
    hop_vector *const packed = &((player *)self->plan)->packed;
    const hop_word *words = rounds_place(self, hop_node_index(node), sent);
    if (!words) {
        if (!hop_vector_reserve(self->scope, packed, sent->words + 1, sizeof(hop_word)))
            return;
        rounds_pack(self, hop_node_index(node), sent, packed->items);
        words = packed->items;
    }
    const hop_word header = sent->channel << 32 | round;
    hop_message message = slice_message(words, (slice){0, sent->words, sent->bytes});
    message.header = &header;
    hop_send_to(node, rounds_node(self, sent->round.to), &message);
}

/* The sender's description says what the message holds. */
static void take(const hop_node *node, const collective *self, const channel_state *own,
                 uint64_t channel, const hop_word *words)
{
    const transfer arrived = {rounds_ask(self, own->from, channel, own->round), .channel = channel};
    rounds_unpack(self, hop_node_index(node), &arrived, words);
}

static void end_round(const collective *self, channel_state *own)
{
    player *const all = self->plan;
    const uint64_t left = all->plan.call.rounds - own->round,
                   passed = hop_min(own->rests, left - 1) + 1;
    own->round += passed;
    all->played += (double)passed;
}

/* Plays a channel's rounds until one lacks its message. */
static void play(hop_node *node, const collective *self, terminal *me, uint64_t channel)
{
    const player *const all = self->plan;
    channel_state *const own = &me->channels[channel];
    const hop_id number = all->plan.spaces[hop_node_index(node)].number;
    hop_run_progress(self->run, all->played, all->total);
    for (; own->round < all->plan.call.rounds; end_round(self, own)) {
        const hop_round next = rounds_ask(self, number, channel, own->round);
        if (!rounds_is_sound(self, &next)) {
            FAIL(node, self, own->round, "names a terminal or a piece that does not exist");
            return;
        }
        if (next.to != HOP_NO_NODE) {
            const transfer sent = rounds_transfer(self, &next, channel);
            send(node, self, &sent, own->round);
        }
        own->from = next.from;
        own->rests = next.rests;
        early_message *const early = own->earliest;
        if (next.from == HOP_NO_NODE)
            continue;
        if (!early || early->round != own->round)
            return;
        take(node, self, own, channel, early->words);
        own->earliest = early->next;
        hop_free(self->scope, early);
    }
    if (own->earliest)
        FAIL(node, self, own->earliest->round, "rests, but gets a message");
    if (--me->unfinished == 0) {
        hop_set_waiting(node, false);
        rounds_end(self, hop_node_index(node));
    }
}

static void start(hop_node *node, void *state)
{
    const collective *const self = hop_node_user(node);
    const rounds_plan *const plan = self->plan;
    terminal *const me = state;
    if (!is_member(self, hop_node_id(node)))
        return;
    rounds_begin(self, hop_node_index(node));
    hop_set_waiting(node, true);
    me->unfinished = plan->channels;
    for (uint64_t channel = 0; channel < plan->channels; channel++) {
        me->channels[channel] = (channel_state){0};
        play(node, self, me, channel);
    }
}

/* By round. Most come in that order. */
static void keep(const collective *self, channel_state *own, uint64_t round,
                 const hop_packet *packet)
{
    const size_t size = packet->count * sizeof(hop_word);
    early_message *const early = hop_alloc(self->scope, 1, sizeof *early + size);
    if (!early)
        return;
    early->round = round;
    memcpy(early->words, packet->words, size);
    early_message **place =
        own->earliest && own->latest->round < round ? &own->latest->next : &own->earliest;
    while (*place && (*place)->round < round)
        place = &(*place)->next;
    early->next = *place;
    *place = early;
    if (!early->next)
        own->latest = early;
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const collective *const self = hop_node_user(node);
    const uint64_t channel = packet->header[0] >> 32, round = (uint32_t)packet->header[0];
    terminal *const me = state;
    channel_state *const own = &me->channels[channel];
    const hop_id awaited =
        round == own->round
            ? own->from
            : rounds_ask(self, rounds_number(self, hop_node_id(node)), channel, round).from;
    if (round < own->round || awaited != rounds_number(self, packet->source)) {
        FAIL(node, self, round, "gets a message that it does not wait for");
    } else if (round > own->round) {
        keep(self, own, round, packet);
    } else {
        take(node, self, own, channel, packet->words);
        end_round(self, own);
        play(node, self, me, channel);
    }
}

static size_t state_size(const rounds_plan *plan)
{
    return sizeof(terminal) + plan->channels * sizeof(channel_state);
}

/* In a terminal's first messages, in values. */
static double longest_message(const collective *self, hop_id number)
{
    enum { LOOKED_AT = 128 };
    const rounds_plan *const plan = self->plan;
    uint64_t pieces = 1;
    for (uint64_t round = 0; round < hop_min(plan->call.rounds, LOOKED_AT); round++) {
        const hop_round next = rounds_ask(self, number, 0, round);
        if (next.to != HOP_NO_NODE && rounds_is_sound(self, &next))
            pieces = hop_max(pieces, next.count);
    }
    return (double)pieces / (double)self->parts;
}

static hop_status refuse_long_messages(const collective *self)
{
    const hop_id terminals = self->facts.terminals;
    const double longest =
        fmax(longest_message(self, 0),
             longest_message(self,
                             hop_min(hop_power_of_2(hop_ceil_log2(terminals)) / 2, terminals - 1)));
    if (longest * (double)self->bytes > (double)COLLECTIVE_MOST_BYTES)
        return hop_fail(self->scope, HOP_BAD_INPUT,
                        "the method %s would send %.0f values in one message, which has at most "
                        "2^40 bytes; use --segments",
                        self->described->name, ceil(longest));
    if ((has_pieces(self->kind) ? (double)terminals : 1) * self->words > UINT32_MAX)
        return hop_fail(
            self->scope, HOP_NO_RESOURCE,
            "a message of the method %s might pass 2^32 words; --bytes carries a sample",
            self->described->name);
    return HOP_OK;
}

/* The last terminal's messages are the usual ones. Those near a root are longer, but few. */
static hop_status plan(const collective *self)
{
    const rounds_plan *const shape = self->plan;
    const double senders = (double)self->facts.terminals / (is_rooted(self->kind) ? 2 : 1);
    const double words = ceil(longest_message(self, self->facts.terminals - 1) * self->words);
    HOP_TRY(refuse_long_messages(self));
    rounds_expect_memory(self);
    hop_run_expect_memory(self->run, (double)self->facts.nodes * (double)state_size(shape), 0);
    hop_run_expect_packets(self->run, senders * (double)shape->channels, words + 2, true);
    return paths_plan(self); /* for the bound */
}

static hop_status setup(collective *self)
{
    player *const all = self->plan;
    self->schedule = self->described->name;
    HOP_TRY(rounds_allocate(self));
    for (size_t index = 0; index < hop_run_local_nodes(self->run); index++)
        if (all->plan.spaces[index].words)
            all->total += (double)all->plan.channels * (double)all->plan.call.rounds;
    HOP_TRY(collective_use_program(self, (hop_program){.state_size = state_size(&all->plan),
                                                       .header_words = 1,
                                                       .routed = true,
                                                       .start = start,
                                                       .receive = receive}));
    if (has_pieces(self->kind))
        self->program.max_words *= (uint32_t)self->facts.terminals;
    return HOP_OK;
}

const collective_method rounds_method = {
    .plan_size = sizeof(player), .cut = rounds_cut, .plan = plan, .setup = setup};
