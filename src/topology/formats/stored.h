/* A file's graph in its final form. */
#ifndef TOPOLOGY_FORMATS_STORED_H
#define TOPOLOGY_FORMATS_STORED_H

#include "topology/formats/draft.h"

typedef struct stored_graph {
    name_table names;     /* if all are numbers: ascending, and without slots */
    name_table ids;       /* where labels are the names, the ids that they replace */
    hop_vector first;     /* of uint32_t: node v's links are first[v]..first[v+1]-1 */
    hop_vector links;     /* of uint32_t: 2 * neighbour + class, ascending for each node */
    hop_vector positions; /* of double, two for each node; or empty */
    hop_vector terminals; /* of bool; or empty */
} stored_graph;

/* Numbers the nodes, drops repeated edges, and says what was dropped. Uses the draft up. */
hop_status stored_graph_build(graph_draft *draft, stored_graph *graph);

/* Gives a place to the nodes whose `positions` are NAN, and scales all for drawing. */
void stored_graph_settle(hop_scope *scope, stored_graph *graph);

#endif
