/* Whom a node must ask. Any two nodes' sets intersect. Unless they are listed in a file, a node
 * is in its own, and a is in b's if b is in a's. */
#ifndef ALGORITHMS_MUTEX_PROTOCOLS_QUORUMS_H
#define ALGORITHMS_MUTEX_PROTOCOLS_QUORUMS_H

#include <hopstep/protocol.h>

typedef enum quorum_kind { QUORUM_BAE, QUORUM_GUPTA, QUORUM_GRID, QUORUM_LISTED } quorum_kind;

/* A node's set has the slots 0..slots-1, of which a grid and a list leave some empty. */
typedef struct quorums {
    quorum_kind kind;
    hop_id nodes;
    size_t slots;
    hop_id width;    /* of the grid */
    hop_id *offsets; /* on a hypercube, ascending: the members are the node XOR these */
    hop_id *members; /* of a list: each node's, ascending, from its start to the next node's */
    size_t *starts;
} quorums;

/* Sizes only. Bae's and Gupta's need a power of two. */
quorums quorums_plan(quorum_kind kind, hop_id nodes);
hop_status quorums_build(hop_scope *scope, quorums *sets);

/* quorum_file.c. Collective. Refuses sets that do not intersect. */
hop_status quorums_read(hop_run *run, const char *path, hop_id nodes, quorums *sets);

/* For hop_quorums; `data` points to the sets. */
hop_id quorum_member(const void *data, hop_id node, size_t slot);
size_t quorum_slot(const void *data, hop_id node, hop_id member);

/* With the node itself, if it is a member. */
size_t quorum_size(const quorums *sets, hop_id node);

/* blocking.c. Collective. Gives the result `pair_blocking_delay`, within a limit of work. */
hop_status report_blocking_delay(hop_run *run, const void *data);
double blocking_delay_bytes(const hop_topology *topology, const quorums *sets);

#endif
