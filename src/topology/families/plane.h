/* Arrangements in the plane that several families use for their positions. */
#ifndef TOPOLOGY_FAMILIES_PLANE_H
#define TOPOLOGY_FAMILIES_PLANE_H

#include <math.h>

#include "topology/topology.h"

#define FULL_TURN (2 * M_PI)

/* Clockwise from the top, around the origin, with neighbours `gap` apart. */
void circle_position(hop_id index, hop_id count, double gap, double xy[2]);

/* The last two coordinates span the plane, the one before recedes, and earlier ones repeat all
 * that to the right and downwards in turn. `sides` NULL means that all are 2. */
void lattice_position(const hop_id *sides, unsigned count, hop_id node, double xy[2]);

#endif
