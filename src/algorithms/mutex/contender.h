/* A protocol as a node program: what its parts share. */
#ifndef ALGORITHMS_MUTEX_CONTENDER_H
#define ALGORITHMS_MUTEX_CONTENDER_H

#include <hopstep/mutex.h>
#include <hopstep/node.h>

#include "algorithms/mutex/protocol.h"

/* What every node knows. */
typedef struct contest {
    const hop_topology *topology;
    const protocol *protocol;
    quorums sets;
    hop_time hold, think;
    bool multicasts, merges;
    /* Of a multicast's header: a bit for each slot that this copy serves. 0 on a hypercube if the
     * routes stay within the set, since the node then tells which. */
    uint32_t mask_words;
    hop_word *scratch; /* two headers, for a node during its turn */
} contest;

/* A node's state. */
typedef struct contender {
    peer peer;
    /* Its accesses that are not over. Until one begins, `requested` is its earliest step. */
    hop_access *access, *end;
    uint64_t sent[LETTER_TYPES]; /* to other nodes */
    vector forks;                /* of the lone requester's last request */
    uint64_t forks_stamp;
} contender;

/* contender.c */

/* The node program, for this rank's nodes. */
hop_program contest_program(const contest *rules, contender *states);

/* delivery.c: carries letters. Multicast or not, each takes the topology's route from its sender
 * to its receiver, and so the letters of a pair keep their order. */

typedef struct postman {
    postbox box; /* first, so that its callbacks find the rest */
    hop_node *node;
    const contest *rules;
    contender *own;
    struct fork_state *merging; /* takes the answer to the request that is being read */
} postman;

extern const char *const letter_names[];

postman postman_for(hop_node *node, contender *own);

/* Passes a packet on if it must, and gives the protocol the letters in it for this node. */
void postman_receive(postman *self, const hop_packet *packet);

/* What the nodes keep to merge the answers to a lone requester. */
double merging_bytes(const contest *rules);

/* deadlock.c: names a cycle of nodes that wait for each other's arbiters. */
hop_status explain_quorum_deadlock(hop_run *run, const hop_program *program);

#endif
