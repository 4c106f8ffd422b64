/* The limits of an adjacency. */
#ifndef GRAPH_ADJACENCY_H
#define GRAPH_ADJACENCY_H

#include <hopstep/graph.h>

#include "topology/topology.h"

enum { ADJACENCY_MOST_NODES = 1 << 26, ADJACENCY_MOST_EDGES = 1 << 28 };

/* Fails with HOP_NO_RESOURCE past those limits, before any work. */
hop_status adjacency_require_fit(hop_scope *scope, const hop_topology *topology);

#endif
