/* Breadth-first search and components, beyond the public calls. Nothing here is collective. */
#ifndef GRAPH_SEARCH_H
#define GRAPH_SEARCH_H

#include "graph/adjacency.h"

/* As hop_search_from, but stops once it has reached `target`. */
void search_until(hop_search *bfs, uint32_t source, uint32_t target);

/* A component is known by its lowest node. */
typedef struct components {
    uint32_t count;
    uint32_t largest, largest_size; /* the first of the largest */
    uint32_t *lowest;               /* for each node */
} components;

hop_status components_find(hop_scope *scope, const hop_topology *topology, components *parts);

#endif
