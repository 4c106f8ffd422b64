/* Ricart and Agrawala's protocol. A node enters when all others have replied, and puts off its own
 * replies to later requests until it leaves. Its note of a node says that it owes one. */
#include <hopstep/bits.h>

#include "algorithms/mutex/protocols/timestamps.h"

enum { REQUEST, REPLY };

static void request(hop_peer *peer)
{
    requester *const self = peer->state;
    self->stamp = ++self->clock;
    await_answers(peer, *(const hop_id *)peer->data - 1);
    send_stamp_to_all(peer, REQUEST, self->stamp);
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    requester *const self = peer->state;
    if (packet->source == peer->node)
        return true;
    if (packet->type == REPLY) {
        if (peer->phase != HOP_PEER_WAITING)
            return false;
        await_answers(peer, self->missing - 1);
        return true;
    }
    self->clock = hop_max(self->clock, packet->words[0]);
    if (peer->phase != HOP_PEER_IDLE && claim_precedes(own_claim(peer), claim_in(packet)))
        ((bool *)peer->notes)[packet->source] = true;
    else
        send_stamp(peer, packet->source, REPLY, 0);
    return true;
}

static void release(hop_peer *peer)
{
    bool *const owed = peer->notes;
    for (hop_id other = 0; other < *(const hop_id *)peer->data; other++) {
        if (owed[other])
            send_stamp(peer, other, REPLY, 0);
        owed[other] = false;
    }
}

HOP_BUILTIN const hop_protocol ricart_agrawala_protocol = {
    .size = sizeof(hop_protocol),
    .name = "ricart-agrawala",
    .summary = "ask every node, which replies once it may: 2(N-1) messages an access",
    .type_names = (const char *const[]){"REQUEST", "REPLY", NULL},
    .answer_types = 1 << REPLY,
    .data_size = sizeof(hop_id),
    .user = &(const size_t){sizeof(bool)},
    .plan = plan_to_ask_everyone,
    .request = request,
    .release = release,
    .receive = receive,
};
