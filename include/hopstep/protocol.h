/* Protocols for mutual exclusion, for `run mutex --protocol NAME`. A protocol is a state machine
 * that knows nothing of links or time. `mutex` gives it the workload, carries and counts its
 * messages, and checks that no two nodes are ever inside together. Messages of a pair keep their
 * order, unless --reorder or a fault without --reliable breaks it.
 *
 * Only terminals take part, and here a node is its number among them, from 0. In a network without
 * switches that is its id. */
#ifndef HOPSTEP_PROTOCOL_H
#define HOPSTEP_PROTOCOL_H

#include <hopstep/node.h>

#define HOP_NO_SLOT SIZE_MAX

/* The set of nodes that each node asks, as the slots 0..slots-1. */
typedef struct hop_quorums {
    size_t slots; /* 0 if the protocol has no such sets */
    /* The node in a slot, or HOP_NO_NODE for an empty one; and the reverse, or HOP_NO_SLOT. Without
     * the two, slot i holds node i. */
    hop_id (*member)(const void *data, hop_id node, size_t slot);
    size_t (*slot)(const void *data, hop_id node, hop_id member);
    /* On a hypercube, the routes from a node to its members pass only members. A multicast then
     * needs no list of its receivers. */
    bool holds_its_routes;
} hop_quorums;

/* What a protocol needs. It starts zeroed, but for the last three fields. */
typedef struct hop_protocol_shape {
    size_t state_size; /* for each node */
    size_t notes_size; /* more, for each node that ever requests */
    hop_quorums quorums;
    /* Each other member answers a send_all of type 0 at once, with one word, and all with the same
     * type. --delivery tree may then merge the answers, each of which gets the least of the words.
     */
    bool answers_merge;
    hop_id peers;       /* preset to the number of nodes that take part; to be read only */
    uint32_t max_words; /* in a message; preset to 1 */
    const void *user;   /* preset to the protocol's */
} hop_protocol_shape;

typedef enum hop_peer_phase { HOP_PEER_IDLE, HOP_PEER_WAITING, HOP_PEER_INSIDE } hop_peer_phase;

/* The node whose turn it is, valid during one callback. Its calls are members, so that a test can
 * drive a protocol through any order of events without a network. None is collective; a mistake
 * ends the run with a message that names node and step. */
typedef struct hop_peer {
    hop_id node;
    hop_peer_phase phase; /* to be read only */
    const void *data;     /* the protocol's */
    void *state, *notes;  /* zeroed at first; no notes if the node never requests */
    hop_scope *scope;     /* for a state that grows */

    /* A message has a type and words, which are copied. One to the node itself is free. */
    void (*send)(struct hop_peer *peer, hop_id to, const hop_message *message);
    void (*send_all)(struct hop_peer *peer, const hop_message *message); /* to its whole quorum */
    void (*enter)(struct hop_peer *peer);                                /* ends its waiting */
    /* The neighbour on the route to another node; HOP_NO_NODE in a network with switches. */
    hop_id (*next_hop)(struct hop_peer *peer, hop_id to);
} hop_peer;

/* Which access an answer, such as a grant, serves. */
typedef enum hop_answering {
    HOP_ANSWERS_LATEST,  /* its receiver's latest */
    HOP_ANSWERS_CERTAIN, /* the one that asked: each message of type 0 gets one, however late */
    HOP_ANSWERS_RELAYED /* the one where it ends, as do the messages of the nodes that pass it on */
} hop_answering;

typedef struct hop_protocol {
    size_t size;         /* sizeof(hop_protocol) */
    const char *name;    /* for --protocol */
    const char *summary; /* one line */
    /* Of the message types 0, 1, ..., ending with NULL. Each is counted in `result.messages`. */
    const char *const *type_names;
    /* Optional, for `result.max_hops_per_access`: a bit for each type that is an answer. The others
     * serve their sender's latest access. */
    uint64_t answer_types;
    hop_answering answering;
    bool has_variants;  /* it reads --variant, which is otherwise refused */
    bool reads_quorums; /* likewise --quorums */
    size_t data_size;   /* zeroed bytes that all of a rank's nodes read: never nodes' data */
    const void *user;   /* `plan` finds it in the shape */

    /* As an algorithm's stages. `setup` is optional, as is `report`, which adds results. */
    hop_status (*plan)(hop_run *run, void *data, hop_protocol_shape *shape);
    hop_status (*setup)(hop_run *run, void *data);
    hop_status (*report)(hop_run *run, const void *data);

    /* Optional: called for every node in step 0, before any request. */
    void (*start)(hop_peer *peer);
    /* The node has begun to wait, and has left the critical section. */
    void (*request)(hop_peer *peer);
    void (*release)(hop_peer *peer);
    /* The packet has the type, the words and the source. False ends the run, for a message that a
     * correct protocol cannot bring. */
    bool (*receive)(hop_peer *peer, const hop_packet *packet);

    /* Optional, for protocols with arbiters: the node that has this arbiter's lock, and an arbiter
     * whose lock a waiting node lacks; or HOP_NO_NODE. Traces show the first, and with both a
     * deadlock is explained by its cycle. */
    hop_id (*lock_holder)(const void *state);
    hop_id (*missing_lock)(const hop_peer *peer);
} hop_protocol;

#endif
