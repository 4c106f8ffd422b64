/* A file's graph in its final form. */
#ifndef TOPOLOGY_FORMATS_STORED_H
#define TOPOLOGY_FORMATS_STORED_H

#include <hopstep/bits.h>

#include "topology/formats/draft.h"

typedef struct stored_graph {
    name_table names;     /* if all are numbers: ascending, and without slots */
    name_table ids;       /* where labels are the names, the ids that they replace */
    hop_vector first;     /* of uint32_t: node v's links are first[v]..first[v+1]-1 */
    hop_vector links;     /* of uint32_t: 2 * neighbour + class, ascending for each node */
    hop_vector speeds;    /* of hop_link_speed, for each link; or empty */
    hop_vector positions; /* of double, two for each node; or empty */
    hop_vector terminals; /* of bool; or empty */
} stored_graph;

/* The index in `links` of the link from one node to another, which must exist. */
static inline uint32_t stored_link(const stored_graph *graph, uint32_t from, uint32_t to)
{
    const uint32_t *const first = graph->first.items, *const links = graph->links.items;
    /* The neighbours ascend and differ, so a hub's run of consecutive ones leaves little to search.
     */
    const uint32_t last = first[from + 1] - 1, spread = last - first[from];
    uint32_t low = last - (uint32_t)hop_min(links[last] / 2 - to, spread);
    const uint32_t high = first[from] + (uint32_t)hop_min(to - links[first[from]] / 2, spread);
    for (uint32_t count = high - low + 1; count > 1; count -= count / 2)
        low += links[low + count / 2] / 2 <= to ? count / 2 : 0;
    return low;
}

/* Makes one of its vectors, zeroed. NULL after a failure. */
void *stored_array(hop_scope *scope, hop_vector *list, size_t count, size_t size);

/* Numbers the nodes and merges repeated edges. Uses the draft up. */
hop_status stored_graph_build(graph_draft *draft, stored_graph *graph);

/* Gives a place to the nodes whose `positions` are NAN, and scales all for drawing. */
void stored_graph_settle(hop_scope *scope, stored_graph *graph);

#endif
