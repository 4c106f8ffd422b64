/* Paths between two nodes, as vectors of hop_id with both ends. Nothing here is collective. */
#ifndef GRAPH_PATHS_H
#define GRAPH_PATHS_H

#include "graph/flow.h"
#include "graph/routing.h"

enum { PATH_MOST_NODES = 1 << 22 };

/* Finds paths by the family's rule, or where it has none by searching for the routes of a run. */
typedef struct pathfinder {
    hop_scope *scope;
    const hop_topology *topology;
    bool by_rule;
    routing routes;
    hop_vector path; /* the last one; empty if its ends are not connected */
    uint64_t work;   /* nodes visited so far */
} pathfinder;

/* A rule whose paths are not shortest serves only without `shortest`: where it is the textbook's,
 * or the topology is too large to search. */
bool pathfinder_has_rule(const hop_topology *topology, bool shortest);

/* A search finds the quickest paths, or without `timing` those of fewest hops. The pathfinder must
 * not move afterwards. */
hop_status pathfinder_open(hop_scope *scope, const hop_topology *topology,
                           const link_timing *timing, bool shortest, pathfinder *finder);
hop_status pathfinder_find(pathfinder *finder, hop_id from, hop_id to);

/* What paths_disjoint needs. */
double paths_disjoint_bytes(const hop_topology *topology);

/* As many paths between two different nodes as can be disjoint. `paths` gets one vector for each,
 * shortest first. Their total length is least too, unless the method is "max-flow". */
hop_status paths_disjoint(hop_scope *scope, const hop_topology *topology, hop_id from, hop_id to,
                          disjointness kind, hop_vector *paths, const char **method);

#endif
