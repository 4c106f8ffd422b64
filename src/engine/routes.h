/* A network's routes and distances: graph/routing.h for this rank's nodes, and for the stages of a
 * run. Nothing here is collective. */
#ifndef ENGINE_ROUTES_H
#define ENGINE_ROUTES_H

#include <hopstep/routes.h>

#include "engine/network.h"

/* After the `plan` stage, for the run's own network or its host: chooses the way, and declares the
 * memory. */
hop_status routes_plan(hop_run *run, network *net);

/* Makes routing_port ready on the network's `routes`, unless it is. The time counts as set-up. */
hop_status routes_prepare(network *net);

#endif
