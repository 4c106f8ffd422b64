/* Routes and distances. A topology's route is its family's rule. Without one it takes a port on a
 * quickest path, by the links' delays: the family's own if faults have left that among them, and
 * else one chosen by a hash of the node, the packet's source and its destination. hop_send_to,
 * hop_node_route and hop_junction_route take it. The engine uses tables or searches, whichever
 * suits what `plan` declares; the answers are the same. No call is collective, and a lack of memory
 * fails the run's scope. */
#ifndef HOPSTEP_ROUTES_H
#define HOPSTEP_ROUTES_H

#include <hopstep/algorithm.h>

typedef enum hop_rule {
    HOP_NO_RULE,       /* graph files, random graphs, and networks with faults */
    HOP_SHORTEST_RULE, /* known to take shortest paths */
    HOP_OTHER_RULE
} hop_rule;

HOP_API hop_rule hop_topology_rule(const hop_topology *topology);

/* The port that the rule takes at any node; HOP_NO_PORT without a rule, and at `to` itself. */
HOP_API hop_port hop_topology_rule_port(const hop_topology *topology, hop_id at, hop_id to);

/* For `plan`: the run will route so many packets more, to at most so many different nodes. Both are
 * INFINITY if it does not count them. */
HOP_API void hop_run_expect_routes(hop_run *run, double packets, double targets);

/* For `plan`: the run will ask for distances at every hop, from this rank's nodes and their
 * neighbours. If that needs too large a table, the run is refused: "WHO needs a table ...". The
 * text must last. */
HOP_API void hop_run_expect_distances(hop_run *run, const char *who);

/* The hops on a shortest path, from `setup` on; HOP_UNKNOWN if there is none or a node does not
 * exist. Any that was not declared may take a search, which is shorter if `to` stays the same. */
HOP_API uint64_t hop_run_distance(hop_run *run, hop_id from, hop_id to);

/* Under HOP_NO_RULE, from `setup` on: the ports of one of this rank's nodes that lie on quickest
 * paths to another, ascending. Returns their number. The list lasts until a route is asked for. */
HOP_API hop_port hop_run_quickest_ports(hop_run *run, hop_id at, hop_id to, const hop_port **ports);

/* The hops of the rule's route, which need no table and no search; without a rule, the distance. */
HOP_API uint64_t hop_run_route_length(hop_run *run, hop_id from, hop_id to);

#endif
