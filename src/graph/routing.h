/* The next port and the distance from one node to another, on any topology. They come from the
 * family's rule and formula, from its detours round faults, from tables, or from a search for each
 * question. All give the same answers, so the choice is only one of work and memory. Nothing here
 * is collective. */
#ifndef GRAPH_ROUTING_H
#define GRAPH_ROUTING_H

#include "graph/delay_tables.h"
#include "graph/detours.h"
#include "graph/pair_search.h"
#include "graph/route_tables.h"

/* This rank's nodes. */
typedef struct local_nodes {
    size_t count;
    const void *owner;
    hop_id (*node)(const void *owner, size_t index);
} local_nodes;

/* What a run will ask. */
typedef struct routing_demand {
    double packets, targets;     /* that are counted */
    bool uncounted;              /* and others besides, to any node */
    const char *needs_distances; /* who asks for them at every hop, or NULL */
} routing_demand;

typedef enum routing_source {
    UNPLANNED, /* ports are planned when they are first needed; distances take searches */
    BY_FAMILY,
    BY_DETOURS,
    BY_TABLES,
    BY_SEARCHES,
    BY_DELAYS /* the only one for the ports of a backbone whose links differ */
} routing_source;

/* Start with the scope, the topology, the number of ranks and the timing, and add to the demand. */
typedef struct routing {
    hop_scope *scope;
    const hop_topology *topology;
    int ranks;
    const link_timing *timing; /* NULL for links that are all alike */
    routing_demand demand;

    routing_source ports, distances;
    bool ready;
    detours *detours;
    route_tables *port_tables;
    uint16_t **distance_rows; /* for each node; NULL but for this rank's and their neighbours */
    backbone backbone;
    delay_tables *delay_tables;
    pair_search search;
    uint64_t searches;  /* so far */
    hop_port *quickest; /* room for the ports of a node */
} routing;

typedef struct routing_bytes {
    double divided, replicated; /* among the ranks, and on each */
} routing_bytes;

/* Chooses the sources for the demand, or refuses it, and gives the memory that they will take. */
hop_status routing_plan(routing *self, routing_bytes *bytes);

/* Builds what has been planned. `nodes` are this rank's. */
hop_status routing_prepare(routing *self, const local_nodes *nodes);

/* In place of both, for a few questions at any nodes. It takes no notice of the family's rule. */
hop_status routing_prepare_searches(routing *self);

/* Frees that, and keeps the demand: after a change of the topology, plan and prepare again. */
void routing_close(routing *self);

/* The route from one of those nodes towards another, for a packet from `source`. Without a rule it
 * is, of the ports on quickest paths, the intact family's own, or else one chosen by a hash of the
 * three nodes. HOP_NO_PORT if no path leads there. */
hop_port routing_port(routing *self, hop_id at, hop_id source, hop_id to);

/* Whether the tables outgrow the cache. The second then starts to fetch a route that is due soon.
 */
bool routing_gains_by_prefetch(const routing *self);
void routing_prefetch(const routing *self, hop_id at, hop_id to);

/* Without a rule: puts all those ports in `quickest`, ascending, and returns their number. */
hop_port routing_quickest_ports(routing *self, hop_id at, hop_id to);

/* In hops, between any two nodes; HOP_UNKNOWN without a path, and after recording a failure. */
uint64_t routing_distance(routing *self, hop_id from, hop_id to);

#endif
