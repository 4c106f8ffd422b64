/* Lamport's protocol. Every node hears of every request and release. A node enters when no request
 * before its own is open, and every other node has sent it something later than its request. */
#include <hopstep/bits.h>

#include "algorithms/mutex/protocols/timestamps.h"

enum { REQUEST, RELEASE, REPLY };

/* Of another node. */
typedef struct note {
    uint64_t request : 63; /* the stamp of its open request, or 0 */
    uint64_t heard : 1;
} note;

static bool is_ahead(const hop_peer *peer, hop_id other)
{
    const uint64_t stamp = ((const note *)peer->notes)[other].request;
    return stamp && claim_precedes((claim){stamp, (uint32_t)other, false}, own_claim(peer));
}

static void request(hop_peer *peer)
{
    requester *const self = peer->state;
    const hop_id nodes = *(const hop_id *)peer->data;
    self->stamp = ++self->clock;
    size_t missing = nodes - 1;
    for (hop_id other = 0; other < nodes; other++) {
        ((note *)peer->notes)[other].heard = false;
        missing += is_ahead(peer, other);
    }
    await_answers(peer, missing);
    send_stamp_to_all(peer, REQUEST, self->stamp);
}

static size_t missing_of(const hop_peer *peer, hop_id other)
{
    return (size_t)is_ahead(peer, other) + !((const note *)peer->notes)[other].heard;
}

static bool receive(hop_peer *peer, const hop_packet *packet)
{
    requester *const self = peer->state;
    const claim heard = claim_in(packet);
    if (heard.node == peer->node)
        return true;
    self->clock = hop_max(self->clock, heard.stamp) + 1;
    if (packet->type == REQUEST)
        send_stamp(peer, heard.node, REPLY, self->clock);
    if (!peer->notes)
        return true;
    note *const sender = (note *)peer->notes + heard.node;
    const size_t before = missing_of(peer, heard.node);
    if (packet->type != REPLY)
        sender->request = (packet->type == REQUEST ? heard.stamp : 0) & INT64_MAX;
    if (claim_precedes(own_claim(peer), heard))
        sender->heard = true;
    if (peer->phase == HOP_PEER_WAITING)
        await_answers(peer, self->missing + missing_of(peer, heard.node) - before);
    return true;
}

static void release(hop_peer *peer)
{
    send_stamp_to_all(peer, RELEASE, ++((requester *)peer->state)->clock);
}

HOP_BUILTIN const hop_protocol lamport_protocol = {
    .size = sizeof(hop_protocol),
    .name = "lamport",
    .summary = "tell every node of each request and release: 3(N-1) messages an access",
    .type_names = (const char *const[]){"REQUEST", "RELEASE", "REPLY", NULL},
    .answer_types = 1 << REPLY,
    .answering = HOP_ANSWERS_CERTAIN,
    .data_size = sizeof(hop_id),
    .user = &(const size_t){sizeof(note)},
    .plan = plan_to_ask_everyone,
    .request = request,
    .release = release,
    .receive = receive,
};
