/* The run's network as the options describe it, and with --on the host that carries it. */
#ifndef RUN_NETWORKS_H
#define RUN_NETWORKS_H

#include "run/driver.h"
#include "topology/spec.h"

/* With it rank 0 reads a graph file, and gives it to the others. */
topology_loader loader_for(const comm *ranks);

/* Collective. The first checks the options and declares the memory; the second places the nodes
 * and connects the ranks. */
hop_status networks_plan(const run_request *request, hop_run *run);
hop_status networks_open(const run_request *request, hop_run *run);

/* Once the algorithm has declared its memory: adds that of the routes, and of the host. */
hop_status networks_finish_plan(const run_request *request, hop_run *run);

/* The network whose links carry the packets, and whose cost is reported. */
network *physical_network(hop_run *run);

/* Whether either network has faults during the run. */
bool has_faults(hop_run *run);

#endif
