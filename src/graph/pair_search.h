/* Shortest paths between two nodes, by breadth-first searches from both until they meet. Where
 * balls grow exponentially, each reaches about sqrt(N) nodes. Nothing here is collective. */
#ifndef GRAPH_PAIR_SEARCH_H
#define GRAPH_PAIR_SEARCH_H

#include "graph/search.h"

/* The nodes within some distance of a centre. Those from order[rim] on are the farthest. */
typedef struct ball {
    hop_search nodes;
    uint32_t rim;
    uint64_t work; /* links and nodes scanned since the target was set */
} ball;

/* The target's ball is kept while the target stays, so any number of sources together cost about
 * as much as two whole searches. */
typedef struct pair_search {
    ball source, target;
    uint32_t *on_paths; /* room for the nodes of the source's ball that are on shortest paths */
} pair_search;

enum { PAIR_SEARCH_BYTES_PER_NODE = 5 * sizeof(uint32_t) };

hop_status pair_search_open(hop_scope *scope, const hop_adjacency *graph, pair_search *self);
void pair_search_close(hop_scope *scope, pair_search *self);

/* HOP_UNREACHED without a path. */
uint32_t pair_search_distance(pair_search *self, uint32_t source, uint32_t target);

/* Lists the source's ports on shortest paths to another node, ascending; returns their number. */
hop_port pair_search_ports(pair_search *self, uint32_t source, uint32_t target, hop_port *ports);

#endif
