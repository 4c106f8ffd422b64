/* The memory of the executor of node programs, on all ranks together: for hop_run_expect_memory.
 * A packet's `words` include its header. */
#ifndef ENGINE_FOOTPRINT_H
#define ENGINE_FOOTPRINT_H

#include <hopstep/algorithm.h>

/* For a phase in which at most `moving` packets cross links in one step and `queued` wait. */
double phase_bytes(const hop_run *run, double moving, double queued, double words);

/* The same for a phase in which each packet goes straight to its end where it can. On a complete
 * graph that has one step, which fills only one of the two inboxes. */
double direct_phase_bytes(const hop_run *run, double moving, double queued, double words);

/* As phase_bytes, on the host of --on. */
double host_phase_bytes(const hop_run *run, double moving, double queued, double words);

/* Whether the run's options take every packet through a queue. */
bool queues_every_packet(const hop_run *run);

/* The part of phase_bytes that is a queue for each link, from the first packet that enters one. */
double link_queues_bytes(const hop_topology *topology);

/* What to add for so many packets that are known to change ranks in one step. */
double crossing_bytes(const hop_run *run, double crossing, double moving, double words);

/* How many of so many routed packets, spread over the network, meet another on a link and wait.
 * On a dense network none does, and the engine then needs no memory for each link. */
double meeting_packets(const hop_topology *topology, double moving);

/* What so many timers take until they are due. */
double timer_bytes(double timers);

#endif
