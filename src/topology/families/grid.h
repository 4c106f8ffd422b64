/* Products of lines, or of rings: what the line, the ring, the mesh and the torus share. */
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

hop_id grid_neighbor(const void *data, hop_id node, hop_port port);
hop_port grid_return_port(const void *data, hop_id node, hop_port port);
hop_port grid_route(const void *data, hop_id at, hop_id to);
uint64_t grid_distance(const void *data, hop_id one, hop_id other);
void grid_formulas(const void *data, hop_formulas *known);
void grid_refine(const void *data, hop_family *family, hop_family_extras *extras);
void grid_describe(const void *data, hop_facts *facts);
void grid_position(const void *data, hop_id node, double xy[2]);
void grid_label(const void *data, hop_id node, char *text, size_t size);

#define GRID_CALLBACKS \
    .neighbor = grid_neighbor, .return_port = grid_return_port, .route = grid_route
#define GRID_EXTRAS                                                        \
    .connected = true, .shortest_routes = true, .formulas = grid_formulas, \
    .distance = grid_distance, .refine = grid_refine, .describe = grid_describe

#endif
