/* From a file's edges, which may repeat and have directions, to the links of a simple graph. */
#ifndef TOPOLOGY_FORMATS_CABLES_H
#define TOPOLOGY_FORMATS_CABLES_H

#include "topology/formats/stored.h"

/* Fills `first`, `links` and `speeds`, and says in one line what the graph does not keep of the
 * file. `place` has each node's index in the graph. The draft's edges are used up. */
hop_status cables_merge(graph_draft *draft, const uint32_t *place, stored_graph *graph);

#endif
