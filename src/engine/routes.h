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

/* The first makes the routes and distances those of the parts that are up in this step. The second
 * restores the topology's own. routes_prepare must follow either. */
hop_status routes_avoid_outages(network *net);
hop_status routes_forget_outages(network *net);

static inline bool routes_have_outages(const network *net)
{
    return net->routes.topology != net->topology;
}

#endif
