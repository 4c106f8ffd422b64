/* The search for the load from which a network's backlog grows without bound. */
#ifndef ALGORITHMS_ROUTING_SATURATION_H
#define ALGORITHMS_ROUTING_SATURATION_H

#include <hopstep/routed.h>

#include "algorithms/routing/sources.h"

/* The steps of the longest trials, for a result within 2%. */
hop_time saturation_usual_steps(const link_times *links, hop_time zero_load_latency);

/* Collective, for the `run` stage. Each trial is a phase of the program, which sends what the
 * sources draw. The load is NAN if no load saturates the network. */
hop_status saturation_search(sources *from, hop_routed *program, hop_time steps,
                             hop_time zero_load_latency, double *load);

/* The steps by which a network at its saturation load is behind, after so many steps of sending. */
double saturation_backlog(const link_times *links, hop_time steps);

#endif
