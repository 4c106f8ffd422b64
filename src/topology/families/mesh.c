/* The mesh and the torus, in any number of dimensions. */
#include "topology/families/grid.h"
#include "topology/families/sizes.h"

#define NUMBERING                                                                                 \
    "The last coordinate counts fastest: r*C + c. Port 2i raises coordinate i, port 2i+1 lowers " \
    "it."

static hop_status create(const hop_spec *spec, bool wraps, hop_shape *shape)
{
    hop_id sides[MOST_SIDES];
    const unsigned count = spec_read_sizes(spec, sides, MOST_SIDES);
    if (count == 0)
        return spec_refuse(spec, "the size must be 1 to %d whole numbers from 1, joined by x",
                           MOST_SIDES);
    return grid_create(spec, sides, count, wraps, shape);
}

static hop_status create_mesh(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, false, shape);
}

static hop_status create_torus(const hop_spec *spec, hop_shape *shape)
{
    return create(spec, true, shape);
}

static const hop_family_extras extras = {GRID_EXTRAS};

HOP_BUILTIN const hop_family mesh_family = {
    .size = sizeof(hop_family),
    .name = "mesh",
    .parameters = "RxC[x...]",
    .summary = "a grid with these sides, in any number of dimensions",
    .numbering = NUMBERING,
    .example = "mesh:4x4",
    .create = create_mesh,
    .position = grid_position,
    .label = grid_label,
    .extras = &extras,
    GRID_CALLBACKS,
};

HOP_BUILTIN const hop_family torus_family = {
    .size = sizeof(hop_family),
    .name = "torus",
    .parameters = "RxC[x...]",
    .summary = "a mesh with these sides, in which every coordinate wraps round",
    .numbering = NUMBERING,
    .example = "torus:4x4",
    .create = create_torus,
    .position = grid_position,
    .label = grid_label,
    .extras = &extras,
    GRID_CALLBACKS,
};
