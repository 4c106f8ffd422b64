/* A family's layout on a chip: its area, its wires' lengths, and a check that it is one. A network
 * with faults keeps the chip of the intact one. Nothing here is collective. */
#ifndef TOPOLOGY_VLSI_H
#define TOPOLOGY_VLSI_H

#include "base/record.h"
#include "topology/topology.h"

#define MOST_CHECKED_AREA 0x1p26

/* In grid points; 0 without a layout, as under --terminals. */
double vlsi_area(const hop_topology *topology);

/* A new reference: a whole number as long as a double holds those exactly, and else a real. */
json_t *vlsi_area_json(double area);

/* topology_core must have a layout. The wires of added terminals are 1 long. */
uint64_t vlsi_wire_length(const hop_topology *topology, hop_id node, hop_port port);

/* Draws every node and wire of a layout of at most MOST_CHECKED_AREA. Fails with HOP_FAILED, and
 * names a node, if any break the rules of the grid. */
hop_status vlsi_check(hop_scope *scope, const hop_topology *topology);

#endif
