/* What the cube-like families share: 2^D columns, in one or several rows. */
#ifndef TOPOLOGY_FAMILIES_CUBE_H
#define TOPOLOGY_FAMILIES_CUBE_H

#include <hopstep/bits.h>

#include "topology/topology.h"

typedef struct cube {
    unsigned bits; /* D */
    hop_id width;  /* 2^D */
} cube;

/* Reads D, and gives the shape a cube and one row of nodes. */
hop_status cube_create(const hop_spec *spec, unsigned least, unsigned most, hop_shape *shape);

unsigned cube_dimension(const void *data);
hop_id cube_width(const void *data);

/* "011", and "(2,011)" for a node of row 2. */
void cube_label(const void *data, hop_id node, char *text, size_t size);
void cube_row_label(const void *data, hop_id node, char *text, size_t size);

/* Rows from the top down, columns from the left. */
void cube_row_position(const void *data, hop_id node, double xy[2]);

/* Row r holds column x on the node hop_rotate_left(x, r). */
hop_column_map cube_rotated_map(const void *data, unsigned row);

static inline unsigned cube_row(const cube *self, hop_id node)
{
    return (unsigned)(node >> self->bits);
}

static inline hop_id cube_column(const cube *self, hop_id node)
{
    return node & (self->width - 1);
}

/* The bit that belongs to a level: the highest to level 0. */
static inline hop_id cube_level_bit(const cube *self, unsigned level)
{
    return self->width >> (level + 1);
}

typedef struct cycle_walk {
    unsigned length;
    bool goes_on; /* it starts towards the next row */
} cycle_walk;

/* Where the rows form a cycle: a shortest way round it from `at` to `to`. It must pass the level of
 * each bit in which the columns differ. A level is a row itself (`span` 0) or the edges from it to
 * the next (`span` 1). */
cycle_walk cube_cycle_walk(const cube *self, hop_id at, hop_id to, unsigned span);

#endif
