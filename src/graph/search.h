/* Breadth-first search and components. Nothing here is collective. */
#ifndef GRAPH_SEARCH_H
#define GRAPH_SEARCH_H

#include "graph/adjacency.h"

#define UNREACHED UINT32_MAX

/* The last search from one source. It takes 8 bytes a node. */
typedef struct search {
    const adjacency *graph;
    uint32_t *distance; /* for each node, or UNREACHED */
    uint32_t *order;    /* the nodes reached, nearest first */
    uint32_t reached;
} search;

hop_status search_open(hop_scope *scope, const adjacency *graph, search *bfs);
void search_close(hop_scope *scope, search *bfs);

/* Searches the source's component, and returns the largest distance in it. */
uint32_t search_from(search *bfs, uint32_t source);

/* The same, but stops once it has reached `target`. */
void search_until(search *bfs, uint32_t source, uint32_t target);

/* The lowest link of a node that leads one step nearer to the source; NO_LINK at the source and
 * at a node that was not reached. */
uint32_t search_link_back(const search *bfs, uint32_t node);

/* All distances in a graph of fewer than 2^16 nodes, a row for each; UINT16_MAX without a path.
 * NULL after a failure. */
uint16_t *search_all_pairs(hop_scope *scope, const adjacency *graph);

/* Components are numbered in the order of their lowest nodes. */
typedef struct components {
    uint32_t count;
    uint32_t largest, largest_size; /* the first of the largest */
    uint32_t *of_node;
} components;

hop_status components_find(hop_scope *scope, const adjacency *graph, components *parts);

/* Union-find: a parent for each node, or NULL after a failure. A tree's root is its lowest node.
 * Joining says whether the two were apart. */
uint32_t *forest_create(hop_scope *scope, hop_id nodes);
uint32_t forest_root(uint32_t *parent, uint32_t node);
bool forest_join(uint32_t *parent, uint32_t one, uint32_t other);

/* For each node the lowest of its component, without the memory of an adjacency but within its
 * limits. */
hop_status topology_find_components(hop_scope *scope, const hop_topology *topology,
                                    uint32_t **lowest);

/* Refuses a disconnected topology: "WHO needs a connected network, but ...". A family that is
 * always connected passes at once; any other must be within the adjacency's limits. */
hop_status topology_require_connected(hop_scope *scope, const hop_topology *topology,
                                      const char *who);

#endif
