/* Recursive bisection of a mesh or torus into boxes. */
#include <hopstep/bits.h>

#include "graph/partition.h"

typedef struct tiling {
    const hop_topology *grid;
    const partition_request *request;
    uint32_t *part_of;
    hop_id_range box[MOST_SIDES]; /* the one that is being cut */
} tiling;

static hop_id length_of(hop_id_range range)
{
    return range.end - range.first;
}

/* `prefix` is the node's id as far as the axes before this one give it. */
static void paint(const tiling *self, unsigned axis, hop_id prefix, uint32_t part)
{
    if (axis == self->grid->side_count) {
        self->part_of[prefix] = part;
        return;
    }
    for (hop_id at = self->box[axis].first; at < self->box[axis].end; at++)
        paint(self, axis + 1, prefix * self->grid->sides[axis] + at, part);
}

static hop_id divide(tiling *self, uint32_t first, uint32_t end)
{
    hop_id volume = 1;
    hop_id_range *longest = self->box;
    for (unsigned axis = 0; axis < self->grid->side_count; axis++) {
        volume *= length_of(self->box[axis]);
        longest = length_of(self->box[axis]) > length_of(*longest) ? &self->box[axis] : longest;
    }
    if (end - first == 1) {
        if (self->part_of)
            paint(self, 0, 0, first);
        return volume;
    }
    const hop_id_range whole = *longest;
    const uint32_t middle = partition_border(self->request, first, end);
    const hop_id cut =
        whole.first + (length_of(whole) * (middle - first) + (end - first) / 2) / (end - first);
    *longest = (hop_id_range){whole.first, cut};
    const hop_id largest = divide(self, first, middle);
    *longest = (hop_id_range){cut, whole.end};
    const hop_id other = divide(self, middle, end);
    *longest = whole;
    return hop_max(largest, other);
}

hop_id tiles_cut(const hop_topology *grid, const partition_request *request, uint32_t *part_of)
{
    tiling self = {.grid = grid, .request = request, .part_of = part_of};
    for (unsigned axis = 0; axis < grid->side_count; axis++)
        self.box[axis].end = grid->sides[axis];
    return divide(&self, 0, request->parts);
}
