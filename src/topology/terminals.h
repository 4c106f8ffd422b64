/* --terminals P. The nodes of a topology become switches, and each gets P terminals of one port.
 * Terminal t hangs on switch t / P, and the switches follow the terminals in their old order. A
 * switch's first P ports lead to its terminals, and its old ports follow. */
#ifndef TOPOLOGY_TERMINALS_H
#define TOPOLOGY_TERMINALS_H

#include "topology/topology.h"

enum { MOST_TERMINALS_EACH = 1 << 16 };

/* The result's `fabric` is the given topology. It belongs to no family. */
hop_status topology_with_terminals(hop_scope *scope, const hop_topology *fabric, hop_port each,
                                   hop_topology **topology);

#endif
