/* Failed nodes and links. A topology with faults wraps the intact one: its surviving nodes are
 * renumbered from 0 in their old order and keep their names and ports, so nothing that runs on
 * it meets a failed node. Its `intact` is set, and it belongs to no family. */
#ifndef TOPOLOGY_FAULTS_H
#define TOPOLOGY_FAULTS_H

#include <hopstep/bits.h>
#include <hopstep/vector.h>

#include "topology/topology.h"

/* Either list may be NULL. `seed` serves `random:K`. */
hop_status topology_with_faults(hop_scope *scope, const hop_topology *intact, const char *nodes,
                                const char *links, uint64_t seed, hop_topology **faulty);

typedef struct failed_link {
    hop_id low, high;
} failed_link;

static inline failed_link link_between(hop_id one, hop_id other)
{
    return (failed_link){hop_min(one, other), hop_max(one, other)};
}

/* The failed_links that such a list names in a topology, which may have faults already. */
hop_status topology_parse_links(hop_scope *scope, const hop_topology *topology, const char *text,
                                uint64_t seed, hop_vector *links);

/* The topology less some more links, with the same ids. It takes the list over. */
hop_status topology_without_links(hop_scope *scope, const hop_topology *topology, hop_vector links,
                                  const hop_topology **left);

/* The rest is for a topology with faults, and in the ids of the intact one. */

const hop_node_set *topology_failed_nodes(const hop_topology *topology);

/* Whether the link from a surviving node to one of its neighbours is still there. */
bool topology_keeps_link(const hop_topology *topology, hop_id node, hop_id neighbor);

typedef struct lost_link {
    hop_id node; /* which survives */
    hop_port port;
} lost_link;

hop_status topology_list_lost_links(hop_scope *scope, const hop_topology *topology,
                                    hop_vector *lost);

#endif
