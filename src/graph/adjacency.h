/* A whole topology as arrays, held by every rank that asks: for plans, checks and measures. */
#ifndef GRAPH_ADJACENCY_H
#define GRAPH_ADJACENCY_H

#include "topology/topology.h"

enum { ADJACENCY_MOST_NODES = 1 << 26, ADJACENCY_MOST_EDGES = 1 << 28 };

#define NO_LINK UINT32_MAX

/* The links that leave node v are first[v]..first[v+1]-1, by ascending port; empty ports are
 * left out. */
typedef struct adjacency {
    uint32_t nodes, links;
    uint32_t min_degree, max_degree;
    uint32_t *first;
    uint32_t *neighbors; /* for each link */
    hop_port *ports;     /* for each link */
} adjacency;

bool adjacency_fits(const hop_topology *topology);

/* Fails with HOP_NO_RESOURCE past the limits above, before any work. */
hop_status adjacency_require_fit(hop_scope *scope, const hop_topology *topology);

/* What adjacency_build will allocate. */
double adjacency_bytes(const hop_topology *topology);

/* Not collective. It checks the limits itself. */
hop_status adjacency_build(hop_scope *scope, const hop_topology *topology, adjacency *graph);
void adjacency_free(hop_scope *scope, adjacency *graph);

static inline uint32_t adjacency_degree(const adjacency *graph, uint32_t node)
{
    return graph->first[node + 1] - graph->first[node];
}

/* The link from one node to another, or NO_LINK. */
uint32_t adjacency_link(const adjacency *graph, uint32_t from, uint32_t to);

/* For each link the other link of its edge, in the scope's memory; NULL after a failure. */
uint32_t *adjacency_reverse_links(hop_scope *scope, const adjacency *graph);

#endif
