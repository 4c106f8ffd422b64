/* Disjoint paths as flows of unit capacity. Nothing here is collective. */
#ifndef GRAPH_FLOW_H
#define GRAPH_FLOW_H

#include <hopstep/vector.h>

#include "graph/adjacency.h"

typedef enum disjointness { DISJOINT_NODES, DISJOINT_EDGES } disjointness;

/* Paths from one source to any of the sinks. */
typedef struct flow {
    hop_scope *scope;
    const hop_adjacency *graph;
    disjointness kind;
    bool cheapest;     /* keep the total length least, at the price of whole searches */
    bool shared_sinks; /* node-disjoint paths may end at the same sink */
    bool *is_sink;     /* for each node; the caller sets and clears these */
    uint64_t work;     /* links scanned so far */

    uint32_t source;
    uint32_t *reverse;
    bool *carries;   /* for each link */
    bool *occupied;  /* for each node: a node-disjoint path passes or ends there */
    hop_vector used; /* of uint32_t: links that have carried something since the start */
    struct visit *visits;
    uint32_t *queue;
    uint32_t stamp;
} flow;

/* What a flow needs beside the adjacency. */
double flow_bytes(const hop_topology *topology);

hop_status flow_open(hop_scope *scope, const hop_adjacency *graph, disjointness kind, flow *paths);
void flow_close(flow *paths);

/* Forgets the paths, and finds up to `most` from a source that is no sink. It stops early once
 * `work` has passed `budget`, and after a failure of the scope. */
uint32_t flow_from(flow *paths, uint32_t source, uint32_t most, uint64_t budget);

/* Removes one of the paths, and appends its nodes to an empty vector of hop_id. */
hop_status flow_take_path(flow *paths, hop_vector *nodes);

#endif
