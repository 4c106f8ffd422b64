/* Divides clients, some nodes of a network, among a few others that serve them. A client goes to
 * the nearest server that has not yet a quarter more than its share, and of several to the one that
 * has the fewest. Nothing here is collective. */
#ifndef GRAPH_CATCHMENTS_H
#define GRAPH_CATCHMENTS_H

#include "topology/topology.h"

/* There is nothing to choose if one node serves, or all terminals do. */
static inline bool catchments_need_search(const hop_topology *topology, const hop_node_set *servers)
{
    return servers->count > 1 && servers->count < topology_terminal_count(topology);
}

/* Gives the memory that it takes, or refuses: "WHO ...". */
hop_status catchments_plan(hop_scope *scope, const hop_topology *topology,
                           const hop_node_set *servers, const char *who, double *bytes);

/* Gives each client its server, in new memory. */
hop_status catchments_divide(hop_scope *scope, const hop_topology *topology,
                             const hop_node_set *servers, const hop_node_set *clients,
                             hop_id **chosen);

#endif
