#include "graph/tiles.h"

#include <hopstep/bits.h>

/* Each border between two parts is the middle of one bisection. */
typedef struct bisector {
    hop_id at; /* the first coordinate of the later parts */
    unsigned axis;
    uint32_t halves[2]; /* the borders at which those are bisected; 0 for a single part */
} bisector;

struct tiling {
    const hop_topology *grid;
    uint32_t root;
    bisector borders[]; /* by the part after the border */
};

static hop_id length_of(hop_id_range range)
{
    return range.end - range.first;
}

static void whole_box(const hop_topology *grid, hop_id_range *box)
{
    for (unsigned axis = 0; axis < grid->side_count; axis++)
        box[axis] = (hop_id_range){0, grid->sides[axis]};
}

/* Cuts across the longest side. Returns the border. */
static uint32_t divide(tiling *self, const partition_request *request, hop_id_range *box,
                       uint32_t first, uint32_t end)
{
    if (end - first == 1)
        return 0;
    unsigned longest = 0;
    for (unsigned axis = 1; axis < self->grid->side_count; axis++)
        longest = length_of(box[axis]) > length_of(box[longest]) ? axis : longest;
    const hop_id_range whole = box[longest];
    const uint32_t middle = partition_border(request, first, end), parts = end - first;
    const unsigned __int128 scaled = (unsigned __int128)length_of(whole) * (middle - first);
    bisector *const cut = &self->borders[middle];
    *cut = (bisector){whole.first + (hop_id)((scaled + parts / 2) / parts), .axis = longest};
    box[longest] = (hop_id_range){whole.first, cut->at};
    cut->halves[0] = divide(self, request, box, first, middle);
    box[longest] = (hop_id_range){cut->at, whole.end};
    cut->halves[1] = divide(self, request, box, middle, end);
    box[longest] = whole;
    return middle;
}

tiling *tiles_cut(hop_scope *scope, const hop_topology *grid, const partition_request *request)
{
    tiling *const self = hop_alloc(scope, 1, sizeof *self + request->parts * sizeof(bisector));
    if (!self)
        return NULL;
    hop_id_range box[MOST_SIDES] = {0};
    whole_box(grid, box);
    self->grid = grid;
    self->root = divide(self, request, box, 0, request->parts);
    return self;
}

/* The first coordinate is not reduced, so the node N lies just past the grid. */
static void find_coordinates(const hop_topology *grid, hop_id node, hop_id *point)
{
    for (unsigned axis = grid->side_count; axis-- > 1; node /= grid->sides[axis])
        point[axis] = node % grid->sides[axis];
    point[0] = node;
}

int tiles_part(const tiling *tiles, hop_id node)
{
    hop_id point[MOST_SIDES];
    find_coordinates(tiles->grid, node, point);
    uint32_t part = 0;
    for (uint32_t border = tiles->root; border;) {
        const bisector *const cut = &tiles->borders[border];
        const bool later = point[cut->axis] >= cut->at;
        part = later ? border : part;
        border = cut->halves[later];
    }
    return (int)part;
}

hop_id tiles_part_below(const tiling *tiles, int part, hop_id node)
{
    hop_id point[MOST_SIDES], count = 0;
    hop_id_range box[MOST_SIDES];
    find_coordinates(tiles->grid, node, point);
    whole_box(tiles->grid, box);
    for (uint32_t border = tiles->root; border;) {
        const bisector *const cut = &tiles->borders[border];
        const bool later = (uint32_t)part >= border;
        *(later ? &box[cut->axis].first : &box[cut->axis].end) = cut->at;
        border = cut->halves[later];
    }
    bool inside = true; /* on all axes so far */
    for (unsigned axis = 0; axis < tiles->grid->side_count; axis++) {
        const hop_id nearest = hop_min(hop_max(point[axis], box[axis].first), box[axis].end);
        count = count * length_of(box[axis]) + (inside ? nearest - box[axis].first : 0);
        inside &= point[axis] >= box[axis].first && point[axis] < box[axis].end;
    }
    return count;
}
