/* Flow control as engine/flits/flits.h words it, in one process and without regard to speed: every
 * flit is stored, and every router is visited in every step. It shares no code with the engine. */
#ifndef TESTS_ENGINE_PLAIN_FLITS_H
#define TESTS_ENGINE_PLAIN_FLITS_H

#include "topology/timing.h"

typedef struct plain_packet {
    hop_time birth; /* ascending for each source */
    hop_id from, to;
    hop_id stop; /* Valiant's, or HOP_NO_NODE */

    /* Filled in. */
    hop_time arrival;
    uint64_t missing_credits; /* summed over the ports that it was routed to */

    /* On its way. */
    bool second_leg;
    unsigned hops, globals, wraps;
    hop_port last_port;
} plain_packet;

typedef enum plain_classes { PLAIN_ONE, PLAIN_TORUS, PLAIN_DRAGONFLY, PLAIN_HOPS } plain_classes;

typedef struct plain_settings {
    const hop_topology *topology; /* with a routing rule */
    const link_timing *timing;
    unsigned buffer, vcs, router_delay, flits;
    bool cut_through, classless, valiant;
    plain_classes rule;
    unsigned classes; /* of one leg */
} plain_settings;

typedef struct plain_result {
    uint64_t crossings, fullest;
    const char *deadlock; /* the cycle, as " (0,1,0) (0,2,0)", or NULL */
    hop_time last_move;
} plain_result;

/* Asserts in every step that no buffer overflows and that each lane's credits are conserved. */
plain_result plain_flits(const plain_settings *settings, plain_packet *packets, size_t count);

#endif
