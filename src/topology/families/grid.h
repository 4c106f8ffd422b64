/* Nodes that are the points of a grid, as those of a mesh and of HyperX are. */
#ifndef TOPOLOGY_FAMILIES_GRID_H
#define TOPOLOGY_FAMILIES_GRID_H

#include "topology/topology.h"

typedef struct grid {
    bool wraps;
    unsigned count;
    hop_id sides[MOST_SIDES], strides[MOST_SIDES];
} grid;

/* Gives the shape a grid with these sides, the slowest coordinate first. */
hop_status grid_create(const hop_spec *spec, const hop_id *sides, unsigned count, bool wraps,
                       hop_shape *shape);

static inline hop_id grid_coordinate(const grid *self, hop_id node, unsigned axis)
{
    const hop_id above = axis + 1 < self->count ? node / self->strides[axis] : node;
    return axis > 0 ? above % self->sides[axis] : above;
}

void grid_position(const void *data, hop_id node, double xy[2]);
void grid_label(const void *data, hop_id node, char *text, size_t size);

#endif
