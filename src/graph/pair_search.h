/* A shortest path between two nodes, by breadth-first searches from both until they meet. Where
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
    hop_port *first_ports; /* for each entry of the source's `order` */
} pair_search;

enum { PAIR_SEARCH_BYTES_PER_NODE = 5 * sizeof(uint32_t) };

typedef struct shortest_path {
    uint32_t length; /* HOP_UNREACHED if there is none */
    hop_port port;   /* the source's lowest on any such path; HOP_NO_PORT without one */
} shortest_path;

hop_status pair_search_open(hop_scope *scope, const hop_adjacency *graph, pair_search *self);
void pair_search_close(hop_scope *scope, pair_search *self);

shortest_path pair_search_find(pair_search *self, uint32_t source, uint32_t target);

#endif
