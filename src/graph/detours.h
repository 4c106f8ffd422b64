/* Exact distances in a family with faults, whose rule takes shortest paths. They are those of the
 * intact network, but for the few nodes whose shortest paths to a target have all failed. Those are
 * listed when the target is first asked for. Nothing here is collective. */
#ifndef GRAPH_DETOURS_H
#define GRAPH_DETOURS_H

#include "graph/search.h"

typedef struct detours detours;

/* Work is in about the time of one link of a plain search. */
typedef struct detours_cost {
    double work, bytes; /* of one target's list */
    double base_bytes;  /* without any list */
    double route_work;  /* of one packet's hops */
} detours_cost;

bool detours_apply(const hop_topology *topology);

/* The means of a sample. The work is infinite where detours do not apply or one list takes too
 * long, and after recording a failure. */
detours_cost detours_try(hop_scope *scope, const hop_topology *topology);

/* In the scope's memory; NULL after recording a failure. */
detours *detours_open(hop_scope *scope, const hop_topology *topology);
void detours_close(detours *self);

/* HOP_UNREACHED without a path. A lack of memory fails the scope, here and below. */
uint32_t detours_distance(detours *self, hop_id from, hop_id to);

/* Lists the ports on shortest paths, ascending, and returns their number. With `prefers_rule`, the
 * port of the family's rule is listed alone if it is among them. */
hop_port detours_ports(detours *self, hop_id from, hop_id to, bool prefers_rule, hop_port *ports);

#endif
