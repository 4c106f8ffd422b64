/* The memory of the executor of node programs, for the `plan` stage. */
#ifndef ENGINE_FOOTPRINT_H
#define ENGINE_FOOTPRINT_H

#include <hopstep/algorithm.h>

/* A phase at its busiest, on all ranks together, as it would be in the plain model. */
typedef struct phase_size {
    double moving, queued; /* packets that cross links in one step, and that wait meanwhile */
    double words;          /* of a packet, with its header */
    double timers;         /* that are set and not yet due */
    double crossing;       /* packets that change ranks in a step, if more than the cut's share */
    /* Shares of the nodes, each in one range of ids, whose memory is never touched. */
    double never_waiting, never_sending, never_reached;
    bool routed, prioritized; /* as in hop_program */
    bool scattered;           /* the packets move as routed ones do, by the program's own choices */
    bool one_step;            /* nothing is sent after the start */
} phase_size;

/* Declares the phase's memory, with what the run's options add to it. Of several phases, the
 * largest counts. */
void expect_phase(hop_run *run, phase_size size);

/* How many of so many routed packets, spread over the network, meet another on a link and wait.
 * On a dense network none does, and the engine then needs no memory for each link. */
double meeting_packets(const hop_topology *topology, double moving);

/* And how many of them change ranks in one step, at most. */
double crossing_packets(const hop_run *run, double moving);

/* What so many timers take until they are due. */
double timer_bytes(double timers);

#endif
