/* Drives a protocol's own state machine through every order of requests, deliveries and exits. */
#ifndef TESTS_ALGORITHMS_INTERLEAVINGS_H
#define TESTS_ALGORITHMS_INTERLEAVINGS_H

#include "algorithms/mutex/protocols/maekawa.h"

enum { MOST_EXPLORED_NODES = 8 };

typedef struct scenario {
    const hop_protocol *protocol;
    quorums sets; /* with `slots` 0, the protocol asks all of the `nodes` */
    uint8_t accesses[MOST_EXPLORED_NODES]; /* of each node; at most three nodes have any */
    bool overtaking;                       /* messages between two nodes arrive in any order */
    bool textbook;
    bool until_flaw; /* stops at the first */
} scenario;

typedef struct findings {
    uint64_t states, endings;
    uint64_t deadlocks, overlaps, refused_messages; /* the flaws */
} findings;

findings explore(const scenario *given);

#endif
