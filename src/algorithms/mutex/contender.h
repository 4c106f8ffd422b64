/* A protocol as a node program: what its parts share. */
#ifndef ALGORITHMS_MUTEX_CONTENDER_H
#define ALGORITHMS_MUTEX_CONTENDER_H

#include <hopstep/mutex.h>
#include <hopstep/names.h>
#include <hopstep/protocol.h>
#include <hopstep/vector.h>

/* This rank's accesses, for the display of progress alone. */
typedef struct access_count {
    size_t done, total;
} access_count;

enum { ANSWERED_TYPE = 0 }; /* of the messages to which answers may be merged, or certain */

/* What every node knows. */
typedef struct contest {
    hop_run *run; /* only for progress, and the lengths of routes */
    const hop_topology *topology;
    const hop_protocol *protocol;
    void *data; /* the protocol's */
    hop_protocol_shape shape;
    size_t types; /* of messages */
    hop_time hold, think;
    bool has_switches, multicasts, merges, counts_hops;
    /* Of a multicast's header: a bit for each slot that this copy serves. 0 on a hypercube if the
     * routes stay within the quorum, since the node then tells which. */
    uint32_t mask_words;
    hop_word *scratch; /* two headers, for a node during its turn */
    access_count *progress;
} contest;

/* A node's state. The protocol's own state follows it. */
typedef struct contender {
    hop_peer_phase phase;
    uint32_t open_forks;
    hop_vector forks; /* where the answers to a multicast merge */
    void *notes;
    /* Its accesses that are not over. Until one begins, `requested` is its earliest step. */
    hop_access *access, *end;
    uint64_t hops, earlier_hops, most_hops; /* for its latest access, those before, and the worst */
    uint64_t multicast_hops;                /* of each of its multicasts, from the first on */
    uint64_t sent[];                        /* to other nodes, by type */
} contender;

static inline size_t contender_size(const contest *rules)
{
    const size_t words = rules->types + (rules->shape.state_size + 7) / 8;
    return sizeof(contender) + words * sizeof(uint64_t);
}

/* Of this rank's node `index`. */
static inline contender *contender_at(const contest *rules, void *states, size_t index)
{
    return (contender *)((char *)states + index * contender_size(rules));
}

/* A peer's node in the network, or HOP_NO_NODE; and the reverse, which is that for a switch. */
static inline hop_id contest_node_of(const contest *rules, hop_id peer)
{
    return rules->has_switches ? hop_topology_terminal(rules->topology, peer) : peer;
}

static inline hop_id contest_peer_at(const contest *rules, hop_id node)
{
    return rules->has_switches ? hop_topology_terminal_index(rules->topology, node) : node;
}

static inline bool contest_relays(const contest *rules)
{
    return rules->protocol->answering == HOP_ANSWERS_RELAYED;
}

hop_name contest_name(const contest *rules, hop_id peer);

static inline hop_id contest_member(const contest *rules, hop_id peer, size_t slot)
{
    const hop_quorums *const sets = &rules->shape.quorums;
    return sets->member ? sets->member(rules->data, peer, slot) : slot;
}

/* A node during one callback. */
typedef struct turn {
    hop_peer peer; /* first, so that its calls find the rest */
    hop_node *node;
    const contest *rules;
    contender *own;
    struct fork_state *merging; /* takes the answer to the request that is being read */
} turn;

/* contender.c */

/* The node program, for this rank's nodes. */
hop_program contest_program(const contest *rules, void *states);

/* A node as the protocol sees it. Its calls work only within a turn. */
hop_peer contender_peer(const contest *rules, contender *own, hop_id peer);

/* The members of a node's quorum, with itself. */
size_t contest_quorum_size(const contest *rules, hop_id peer);

/* delivery.c: the calls of a peer. Multicast or not, each message takes the topology's route from
 * its sender to its receiver, and so those of a pair keep their order. */

void delivery_send(hop_peer *peer, hop_id to, const hop_message *message);
void delivery_send_all(hop_peer *peer, const hop_message *message);

/* Passes a packet on if it must, and gives the protocol the messages in it for this node. */
void delivery_receive(turn *self, const hop_packet *packet);

/* deadlock.c: names a cycle of nodes that wait for each other's arbiters. */
hop_status explain_quorum_deadlock(hop_run *run, const hop_program *program);

#endif
