#include <math.h>

#include "topology/families/cube.h"
#include "topology/families/plane.h"

enum { MOST_DIMENSIONS = 62 };
enum { EXCHANGE, SHUFFLE, UNSHUFFLE, PORTS };

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(cube_create(spec, 1, MOST_DIMENSIONS, shape));
    const cube *const self = shape->data;
    shape->edges = self->width / 2 * 3 + self->bits % 2 - 3;
    shape->ports = PORTS;
    return HOP_OK;
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    if (port == EXCHANGE)
        return node ^ 1;
    const unsigned bits = ((const cube *)data)->bits;
    const hop_id shuffled = hop_rotate_left(node, 1, bits);
    if (port == SHUFFLE)
        return shuffled != node ? shuffled : HOP_NO_NODE;
    const hop_id unshuffled = hop_rotate_right(node, 1, bits);
    return unshuffled != shuffled ? unshuffled : HOP_NO_NODE;
}

static hop_port return_port(const void *data, hop_id node, hop_port port)
{
    if (port != SHUFFLE)
        return port == EXCHANGE ? EXCHANGE : SHUFFLE;
    const unsigned bits = ((const cube *)data)->bits;
    return hop_rotate_left(node, 1, bits) == hop_rotate_right(node, 1, bits) ? SHUFFLE : UNSHUFFLE;
}

/* The target's bits enter at bit 0, the highest first. A packet has no counter, so it resumes
 * after the most bits that are already there. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    hop_id mask = ((const cube *)data)->width - 1;
    for (; ((at ^ to) & mask) > 1; mask >>= 1)
        to >>= 1;
    return (at ^ to) & 1 ? EXCHANGE : SHUFFLE;
}

static size_t whole_route(const void *data, hop_id from, hop_id to, hop_id *path)
{
    const unsigned bits = cube_dimension(data);
    size_t last = 0;
    path[0] = from;
    for (unsigned bit = bits; bit-- > 0 && path[last] != to;) {
        const hop_id shuffled = hop_rotate_left(path[last], 1, bits);
        if (bit < bits - 1 && shuffled != path[last])
            path[++last] = shuffled;
        const hop_id at = path[last];
        if (at != to && (at ^ to >> bit) & 1)
            path[++last] = at ^ 1;
    }
    return last + 1;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const unsigned bits = cube_dimension(data);
    known->min_degree = known->vertex_connectivity = known->edge_connectivity = 1;
    known->max_degree = hop_min(bits, 3);
    known->diameter = 2 * bits - 1;
}

/* In the complex plane, bit k is worth the k-th power of a D-th root of unity: an exchange is a
 * step along the real axis, and a shuffle is a turn. Some nodes coincide. */
static void position(const void *data, hop_id node, double xy[2])
{
    const cube *const self = data;
    const double scale = 1.4 + sqrt((double)self->width) / 2.5;
    xy[0] = xy[1] = 0;
    for (; node; node &= node - 1) {
        const double angle = FULL_TURN * hop_lowest_bit(node) / self->bits;
        xy[0] += scale * cos(angle);
        xy[1] -= scale * sin(angle);
    }
}

static const hop_normal_host host = {.style = HOP_CROSS_ON_ROW,
                                     .cyclic = true,
                                     .dimension = cube_dimension,
                                     .map = cube_rotated_map};

static const hop_family_extras extras = {
    .connected = true,
    .formulas = known_measures,
    .normal = &host,
    .whole_route = whole_route,
};

HOP_BUILTIN const hop_family shuffle_exchange_family = {
    .size = sizeof(hop_family),
    .name = "shuffle-exchange",
    .parameters = "D",
    .summary = "2^D nodes; x is joined to x with bit 0 flipped, and to x rotated by one bit",
    .numbering = "Ports: 0 exchange, 1 shuffle (rotate left), 2 unshuffle.",
    .example = "shuffle-exchange:3",
    .create = create,
    .neighbor = neighbor,
    .return_port = return_port,
    .route = route,
    .position = position,
    .label = cube_label,
    .extras = &extras,
};
