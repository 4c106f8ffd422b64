/* What the protocols with Lamport's logical clocks share. A message is one timestamp. */
#ifndef ALGORITHMS_MUTEX_PROTOCOLS_TIMESTAMPS_H
#define ALGORITHMS_MUTEX_PROTOCOLS_TIMESTAMPS_H

#include <hopstep/protocol.h>

/* A request. The lower stamp goes first, and then the lower node. */
typedef struct claim {
    uint64_t stamp;
    uint32_t node;
    bool told; /* in an arbiter's queue: it knows that it must wait */
} claim;

static inline bool claim_precedes(claim one, claim other)
{
    return one.stamp != other.stamp ? one.stamp < other.stamp : one.node < other.node;
}

/* A node's state, or its first part. */
typedef struct requester {
    uint64_t clock;
    uint64_t stamp; /* of its last request */
    size_t missing; /* it enters when this reaches 0 */
} requester;

static inline claim own_claim(const hop_peer *peer)
{
    return (claim){.stamp = ((const requester *)peer->state)->stamp, .node = (uint32_t)peer->node};
}

static inline claim claim_in(const hop_packet *packet)
{
    return (claim){.stamp = packet->words[0], .node = (uint32_t)packet->source};
}

static inline void await_answers(hop_peer *peer, size_t missing)
{
    ((requester *)peer->state)->missing = missing;
    if (missing == 0)
        peer->enter(peer);
}

static inline void send_stamp(hop_peer *peer, hop_id to, uint16_t type, uint64_t stamp)
{
    peer->send(peer, to, &(hop_message){.words = &stamp, .count = 1, .type = type});
}

static inline void send_stamp_to_all(hop_peer *peer, uint16_t type, uint64_t stamp)
{
    peer->send_all(peer, &(hop_message){.words = &stamp, .count = 1, .type = type});
}

/* The `plan` of a protocol that asks every node. Its `data` is the number of nodes, and its `user`
 * the size of a requester's note on each. */
static inline hop_status plan_to_ask_everyone(hop_run *run, void *data, hop_protocol_shape *shape)
{
    (void)run;
    const hop_id nodes = *(hop_id *)data = shape->peers;
    shape->state_size = sizeof(requester);
    shape->notes_size = nodes * *(const size_t *)shape->user;
    shape->quorums = (hop_quorums){.slots = nodes, .holds_its_routes = true};
    shape->answers_merge = true;
    return HOP_OK;
}

#endif
