/* The data and the states of Maekawa's protocol. */
#ifndef ALGORITHMS_MUTEX_PROTOCOLS_MAEKAWA_H
#define ALGORITHMS_MUTEX_PROTOCOLS_MAEKAWA_H

#include <hopstep/vector.h>

#include "algorithms/mutex/protocols/quorums.h"
#include "algorithms/mutex/protocols/timestamps.h"

enum { REQUEST, GRANT, RELEASE, FAIL, INQUIRE, YIELD };

/* A requester's note of an arbiter, in one byte. */
enum { NOT_GRANTED, GRANTED, GRANTED_AND_INQUIRED };

typedef struct quorum_rules {
    quorums sets; /* first, so that these rules can stand for them */
    bool textbook;
} quorum_rules;

typedef struct quorum_node {
    requester own;
    bool failed, inquired_of; /* it has had a FAIL; it has INQUIREs that it has not answered */

    /* As an arbiter. */
    bool held, inquired;
    claim holder;
    hop_vector queue; /* a heap of claims */
} quorum_node;

#endif
