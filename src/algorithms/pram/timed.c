/* The timed schedule of data distribution. In round i = 1..D, column j sends what it knows to
 * j + 2^(D-i), along the carry chain of that addition. It does so at the time 3r + 4s, where r and
 * s count the ones and zeros among the top i-1 bits of j. Then no two packets want one link, and
 * each arrives before its receiver's next round.
 *
 * On the butterfly a column acts on row i in round i. A packet climbs a row with each bit of the
 * chain, and descends to row i+1; that doubles its way, and so the times. A chain that runs past
 * the top bit leads to the next tier. */
#include <hopstep/bits.h>

#include "algorithms/pram/distribute.h"

enum { MOST_TIERS = 64 };

/* A node as the schedule sees it. */
typedef struct position {
    hop_node *node;
    const tiering *tiers;
    bool stacked; /* on a butterfly */
    unsigned row;
    hop_id column;
} position;

/* How far a packet has come along its carry chain. */
typedef struct chain_header {
    unsigned round, bit; /* the next bit to flip */
} chain_header;

static position position_of(hop_node *node)
{
    const tiering *const tiers = hop_node_user(node);
    const hop_id id = hop_node_id(node);
    return (position){node, tiers, tiers->count > 1, (unsigned)(id >> tiers->dimension),
                      id & (tiers->columns - 1)};
}

hop_id timed_first_node(const tiering *tiers, hop_id column)
{
    return tiers->count > 1 ? tiers->columns + column : column;
}

static hop_time departure(const position *at, unsigned round)
{
    const unsigned ones = hop_count_ones(at->column >> (at->tiers->dimension - round + 1));
    return (at->stacked ? 2 : 1) * (hop_time)(3 * ones + 4 * (round - 1 - ones));
}

static void send_on(const position *at, hop_id to, hop_message message, chain_header way)
{
    message.header = &(hop_word){(hop_word)way.round << 32 | way.bit};
    const hop_id from = hop_node_id(at->node);
    const hop_port port = at->stacked ? hop_topology_port_to(hop_node_topology(at->node), from, to)
                                      : hop_lowest_bit(from ^ to);
    hop_send(at->node, port, &message);
}

static void descend(const position *at, hop_message message, chain_header way)
{
    message.type = MESSAGE_OFFER;
    send_on(at, hop_node_id(at->node) + at->tiers->columns, message, way);
}

static void flip_bit(const position *at, hop_message message, chain_header way)
{
    const bool carries = at->column >> way.bit & 1 && way.bit + 1 < at->tiers->dimension;
    const hop_id across = hop_node_id(at->node) ^ hop_power_of_2(way.bit);
    message.type = carries ? MESSAGE_CARRY : MESSAGE_OFFER;
    way.bit++;
    send_on(at, at->stacked ? across - at->tiers->columns : across, message, way);
}

/* Sets a timer for the node's next round, if it has one. */
static void await_round(const position *at, follower *self, unsigned first)
{
    const unsigned last = at->stacked ? at->row : at->tiers->dimension;
    const hop_time now = hop_node_time(at->node) - at->tiers->start;
    unsigned round = (unsigned)hop_max(first, at->row);
    while (round <= last && departure(at, round) < now)
        round++;
    self->waits = true;
    if (round <= last)
        hop_set_timer(at->node, departure(at, round) - now, round);
}

static void start(hop_node *node, void *state)
{
    const position at = position_of(node);
    follower *const self = state;
    for (size_t tier = 0; tier < at.tiers->count && !self->waits; tier++)
        if (self->best[tier].key)
            await_round(&at, self, 1);
}

static void act(hop_node *node, void *state, uint64_t round)
{
    const position at = position_of(node);
    const unsigned dimension = at.tiers->dimension;
    follower *const self = state;
    keyed known[MOST_TIERS];
    hop_message message = {.words = &known[0].key};
    for (size_t tier = 0; tier < at.tiers->count; tier++) {
        known[message.count / 2] = self->best[tier];
        message.count += self->best[tier].key ? 2 : 0;
    }
    const chain_header way = {(unsigned)round, dimension - (unsigned)round};
    if (at.stacked || at.column + hop_power_of_2(way.bit) < at.tiers->columns)
        flip_bit(&at, message, way);
    if (at.stacked && round < dimension)
        descend(&at, message, way);
    await_round(&at, self, way.round + 1);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const position at = position_of(node);
    const chain_header way = {(unsigned)(packet->header[0] >> 32), (unsigned)packet->header[0]};
    const hop_message message = {.words = packet->words, .count = packet->count};
    if (packet->type == MESSAGE_CARRY) {
        flip_bit(&at, message, way);
    } else if (at.stacked && at.row <= way.round && at.row < at.tiers->dimension) {
        descend(&at, message, way);
    } else {
        for (uint32_t i = 0; i < packet->count; i += 2)
            follower_offer(at.tiers, at.column, state,
                           (keyed){packet->words[i], packet->words[i + 1]});
        start(node, state);
    }
}

hop_program timed_program(const tiering *tiers)
{
    return (hop_program){.max_words = 2 * (uint32_t)tiers->count,
                         .header_words = 1,
                         .by_clock = true,
                         .start = start,
                         .receive = receive,
                         .timer = act};
}
