/* A whole topology as arrays, and searches in it: for plans, bounds and checks, which every rank
 * computes for itself. No call is collective. Those with a status, or that return memory, fail for
 * lack of memory or past the limits of an adjacency: HOP_NO_RESOURCE, or NULL. The scope owns it
 * all. */
#ifndef HOPSTEP_GRAPH_H
#define HOPSTEP_GRAPH_H

#include <hopstep/topology.h>
#include <hopstep/vector.h>

#define HOP_NO_LINK UINT32_MAX
#define HOP_UNREACHED UINT32_MAX

/* The links that leave node v are first[v]..first[v+1]-1, by ascending port; empty ports are
 * left out. */
typedef struct hop_adjacency {
    uint32_t nodes, links;
    uint32_t min_degree, max_degree;
    uint32_t *first;
    uint32_t *neighbors; /* for each link */
    hop_port *ports;     /* for each link */
} hop_adjacency;

/* Whether it is within the limits, 2^26 nodes and 2^28 edges, and what it would take. */
HOP_API bool hop_adjacency_fits(const hop_topology *topology);
HOP_API double hop_adjacency_bytes(const hop_topology *topology);

HOP_API hop_status hop_adjacency_build(hop_scope *scope, const hop_topology *topology,
                                       hop_adjacency *graph);
HOP_API void hop_adjacency_free(hop_scope *scope, hop_adjacency *graph);

static inline uint32_t hop_adjacency_degree(const hop_adjacency *graph, uint32_t node)
{
    return graph->first[node + 1] - graph->first[node];
}

/* The link from one node to another, or HOP_NO_LINK. */
HOP_API uint32_t hop_adjacency_link(const hop_adjacency *graph, uint32_t from, uint32_t to);

/* For each link, the other link of its edge. */
HOP_API uint32_t *hop_adjacency_reverse_links(hop_scope *scope, const hop_adjacency *graph);

/* The last breadth-first search in a graph, which must outlive it. It takes 8 bytes a node. */
typedef struct hop_search {
    const hop_adjacency *graph;
    uint32_t *distance; /* for each node, or HOP_UNREACHED */
    uint32_t *order;    /* the nodes reached, nearest first */
    uint32_t reached;
} hop_search;

HOP_API hop_status hop_search_open(hop_scope *scope, const hop_adjacency *graph, hop_search *bfs);
HOP_API void hop_search_close(hop_scope *scope, hop_search *bfs);

/* Searches the source's component, and returns the largest distance in it. */
HOP_API uint32_t hop_search_from(hop_search *bfs, uint32_t source);

/* The lowest link of a node that leads one step nearer to the source; HOP_NO_LINK at the source and
 * at a node that was not reached. */
HOP_API uint32_t hop_search_link_back(const hop_search *bfs, uint32_t node);

/* All distances in a graph of fewer than 2^16 nodes, a row for each; UINT16_MAX without a path. */
HOP_API uint16_t *hop_search_all_pairs(hop_scope *scope, const hop_adjacency *graph);

/* For each node, the lowest node of its component. */
HOP_API hop_status hop_topology_components(hop_scope *scope, const hop_topology *topology,
                                           uint32_t **lowest);

/* Fails with HOP_BAD_INPUT, "WHO needs a connected network, but ...", unless it is one. A family
 * that is always connected passes at once, at any size. */
HOP_API hop_status hop_topology_require_connected(hop_scope *scope, const hop_topology *topology,
                                                  const char *who);

/* As many paths between two different nodes as can be without a common edge, shortest first. The
 * empty vector `paths` gets a vector of hop_id for each, with both ends. It also fails if the
 * search takes too much work. */
HOP_API hop_status hop_topology_disjoint_paths(hop_scope *scope, const hop_topology *topology,
                                               hop_id from, hop_id to, hop_vector *paths);

/* The edges of a good cut into floor(N/2) and ceil(N/2) nodes; the best cut may have fewer. It is
 * the same on every machine. */
HOP_API hop_status hop_topology_bisect(hop_scope *scope, const hop_topology *topology,
                                       const hop_adjacency *graph, uint64_t *edges);

#endif
