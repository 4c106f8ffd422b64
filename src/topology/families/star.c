/* The star graph of Akers and Krishnamurthy. A permutation's id has the digit d(i) at the weight
 * i!, where d(i) counts the larger symbols before position i. So those with the same ending, which
 * form a smaller star graph, have consecutive ids. */
#include <hopstep/bits.h>

#include "topology/families/plane.h"
#include "topology/families/sizes.h"

enum { MOST_SYMBOLS = 19 };

static hop_status create(const hop_spec *spec, hop_shape *shape)
{
    HOP_TRY(spec_create_side(spec, 1, MOST_SYMBOLS, shape));
    shape->ports = (hop_port)side_of(shape->data) - 1;
    shape->nodes = 1;
    for (hop_id factor = 2; factor <= side_of(shape->data); factor++)
        shape->nodes *= factor;
    shape->edges = count_regular_edges(shape->nodes, shape->ports);
    return HOP_OK;
}

static void spell(hop_id count, hop_id node, hop_id *symbols)
{
    for (hop_id i = 0; i < count; node /= ++i) {
        symbols[i] = i - node % (i + 1);
        for (hop_id before = 0; before < i; before++)
            symbols[before] += symbols[before] >= symbols[i];
    }
}

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    hop_id symbols[MOST_SYMBOLS] = {0};
    spell(side_of(data), node, symbols);
    const hop_id first = symbols[0];
    symbols[0] = symbols[port + 1];
    symbols[port + 1] = first;
    hop_id id = 0;
    for (hop_id i = side_of(data); i-- > 0;) {
        id *= i + 1;
        for (hop_id before = 0; before < i; before++)
            id += symbols[before] > symbols[i];
    }
    return id;
}

/* Sends the first symbol to its place. If it is there, fetches the first that is not. */
static hop_port route(const void *data, hop_id at, hop_id to)
{
    hop_id symbols[MOST_SYMBOLS] = {0}, goal[MOST_SYMBOLS] = {0};
    spell(side_of(data), at, symbols);
    spell(side_of(data), to, goal);
    hop_port place = 1;
    while (symbols[0] == goal[0] ? symbols[place] == goal[place] : symbols[0] != goal[place])
        place++;
    return place - 1;
}

static void known_measures(const void *data, hop_formulas *known)
{
    const hop_id count = side_of(data);
    known->min_degree = known->max_degree = count - 1;
    known->vertex_connectivity = known->edge_connectivity = count - 1;
    known->diameter = 3 * (count - 1) / 2;
    double nodes = 1, mean = (double)count + 2 / (double)count - 4;
    for (hop_id i = 1; i <= count; i++) {
        nodes *= (double)i;
        mean += 1 / (double)i;
    }
    known->mean_distance = count > 1 ? mean * nodes / (nodes - 1) : 0;
}

/* star:3 is a hexagon, and star:N a circle of N pictures of star:N-1. */
static void position(const void *data, hop_id node, double xy[2])
{
    static const uint8_t corners[] = {0, 1, 3, 2, 4, 5};
    circle_position(corners[node % 6], 6, 1.2, xy);
    node /= 6;
    double width = 2.4;
    for (hop_id count = 4; count <= side_of(data); node /= count++) {
        double centre[2];
        circle_position(node % count, count, width + 1.4, centre);
        xy[0] += centre[0];
        xy[1] += centre[1];
        width += 2 * hypot(centre[0], centre[1]);
    }
}

static void label(const void *data, hop_id node, char *text, size_t size)
{
    hop_id symbols[MOST_SYMBOLS];
    spell(side_of(data), node, symbols);
    word_label(symbols, (unsigned)side_of(data), side_of(data), text, size);
}

static const hop_family_extras extras = {
    .connected = true,
    .shortest_routes = true,
    .same_return_port = true,
    .formulas = known_measures,
};

HOP_BUILTIN const hop_family star_family = {
    .size = sizeof(hop_family),
    .name = "star",
    .parameters = "N",
    .summary = "the N! permutations of N symbols, joined by swapping the first with another",
    .numbering = "By the last symbol, descending, then by the one before; node 0 is the identity. "
                 "Port p swaps the first symbol with that at position p+1.",
    .example = "star:4",
    .create = create,
    .neighbor = neighbor,
    .route = route,
    .position = position,
    .label = label,
    .extras = &extras,
};
