#include "graph/constructions.h"

#include <string.h>

#include <hopstep/bits.h>

static bool is_cube(const hop_topology *topology)
{
    return hop_topology_is(topology, "hypercube");
}

/* The D of a family whose partition follows its 2^D columns. */
static unsigned column_bits(const hop_topology *topology)
{
    return hop_floor_log2(topology->extras->period(topology->data));
}

static bool wraps(const hop_topology *grid)
{
    return hop_topology_is(grid, "ring") || hop_topology_is(grid, "torus");
}

static bool identity_applies(const hop_topology *guest, const hop_topology *host)
{
    if (is_cube(guest) && is_cube(host))
        return true;
    return guest->nodes == host->nodes && guest->edges == host->edges && !guest->intact &&
           strcmp(guest->spec, host->spec) == 0;
}

/* A larger cube is folded into subcubes. */
static hop_id identity(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    return node / hop_ceil_div(guest->nodes, host->nodes);
}

static unsigned bits_of_sides(const hop_topology *grid)
{
    unsigned bits = 0;
    for (unsigned axis = 0; axis < grid->side_count; axis++)
        bits += hop_ceil_log2(grid->sides[axis]);
    return bits;
}

static bool gray_code_applies(const hop_topology *guest, const hop_topology *host)
{
    return guest->side_count > 0 && is_cube(host) &&
           bits_of_sides(guest) <= hop_floor_log2(host->nodes);
}

/* The index-th node of a path in a cube. A ring takes the two ends of the code, which mirror each
 * other. */
static hop_id gray_place(hop_id index, hop_id length, unsigned bits, bool is_ring)
{
    if (is_ring && index >= hop_ceil_div(length, 2))
        index += hop_power_of_2(bits) - length;
    return index ^ index >> 1;
}

/* Each axis has its own bits, and the slowest has the spare ones too. */
static hop_id gray_code(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    hop_id place = 0;
    unsigned shift = 0;
    for (unsigned axis = guest->side_count; axis-- > 0;) {
        const hop_id side = guest->sides[axis];
        const unsigned bits = axis > 0 ? hop_ceil_log2(side) : hop_floor_log2(host->nodes) - shift;
        place |= gray_place(node % side, side, bits, wraps(guest)) << shift;
        shift += bits;
        node /= side;
    }
    return place;
}

static unsigned tree_levels(const hop_topology *tree)
{
    return hop_ceil_log2(tree->nodes + hop_topology_is(tree, "tree"));
}

static bool in_order_applies(const hop_topology *guest, const hop_topology *host)
{
    return hop_topology_is(guest, "tree") && is_cube(host) && guest->nodes < host->nodes;
}

static hop_id in_order(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    (void)host;
    const unsigned level = hop_floor_log2(node + 1);
    const hop_id along = node + 1 - hop_power_of_2(level);
    return ((2 * along + 1) << (tree_levels(guest) - 1 - level)) - 1;
}

/* A tree of heap labels, from 1, is its root and two subtrees. */
static bool is_in_right_subtree(hop_id label)
{
    return label >> (hop_floor_log2(label) - 1) & 1;
}

static hop_id label_in_subtree(hop_id label)
{
    const hop_id top = hop_power_of_2(hop_floor_log2(label) - 1);
    return top | (label & (top - 1));
}

/* Takes the lower half of the (n+1)-cube to the upper half, with the bits n-1 and n-2 swapped. */
static hop_id lift(hop_id node, unsigned n)
{
    const hop_id differ = (node >> (n - 1) ^ node >> (n - 2)) & 1;
    return hop_power_of_2(n) | (node ^ (3 * differ) << (n - 2));
}

/* The n-cube, n > 1, is spanned by two adjacent roots, 0 and 2^(n-1), each above a complete tree
 * of n-1 levels. Returns the node with this heap label in the first or the second tree. */
static hop_id spanning_tree_node(unsigned n, bool second, hop_id label)
{
    if (n == 2)
        return second ? 3 : 1;
    const bool right = label > 1 && is_in_right_subtree(label);
    const hop_id node = label == 1 ? hop_power_of_2(n - 2)
                                   : spanning_tree_node(n - 1, !right, label_in_subtree(label));
    return second != right ? lift(node, n - 1) : node;
}

static bool double_rooted_applies(const hop_topology *guest, const hop_topology *host)
{
    return (hop_topology_is(guest, "tree") || hop_topology_is(guest, "double-rooted-tree")) &&
           is_cube(host) && guest->nodes <= host->nodes;
}

static bool next_cube_applies(const hop_topology *guest, const hop_topology *host)
{
    return in_order_applies(guest, host) && tree_levels(guest) < hop_floor_log2(host->nodes);
}

/* A tree in the next cube is the first of the two. In its own cube it does without the second
 * root, so that one edge has the length 2. */
static hop_id double_rooted(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    const unsigned n = tree_levels(guest);
    if (next_cube_applies(guest, host))
        return spanning_tree_node(n + 1, false, node + 1);
    if (node == 0)
        return 0;
    const hop_id label = node + hop_topology_is(guest, "tree");
    if (label == 1)
        return hop_power_of_2(n - 1);
    return spanning_tree_node(n, is_in_right_subtree(label), label_in_subtree(label));
}

/* Butterflies and CCC: node row * 2^D + column, and the level below row r flips bit D-1-r. */
static bool has_levels(const hop_topology *topology)
{
    return hop_topology_is(topology, "butterfly") ||
           hop_topology_is(topology, "wrapped-butterfly") || hop_topology_is(topology, "ccc");
}

static bool rows_wrap(const hop_topology *topology)
{
    return hop_topology_is(topology, "wrapped-butterfly") || hop_topology_is(topology, "ccc");
}

static bool columns_in_cube_apply(const hop_topology *guest, const hop_topology *host)
{
    return (has_levels(guest) || hop_topology_is(guest, "benes")) && is_cube(host);
}

/* Where a row lies in a cube's `spare` bits beyond those of the columns: on a path, or for rows
 * that wrap on a cycle, which runs of rows share if it is short. */
static hop_id place_of_row(const hop_topology *guest, unsigned spare, hop_id row)
{
    const hop_id rows = guest->nodes >> column_bits(guest);
    const hop_id length = hop_min(rows, hop_power_of_2(spare));
    return gray_place(row % rows * length / rows, length, spare, rows_wrap(guest));
}

/* A column lies on one node, and neighbouring columns share it in a smaller cube. In a larger one
 * a butterfly's column is displaced by the step of each level whose bit it has; a cross edge then
 * undoes its level's step, and flips the column's bit alone. */
static hop_id columns_in_cube(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    const unsigned bits = column_bits(guest), dimension = hop_floor_log2(host->nodes);
    const hop_id column = node % hop_power_of_2(bits);
    if (dimension <= bits)
        return column >> (bits - dimension);
    const unsigned spare = dimension - bits;
    const bool displaced = has_levels(guest) && !hop_topology_is(guest, "ccc");
    hop_id place = place_of_row(guest, spare, node >> bits);
    for (unsigned level = 0; displaced && level < bits; level++)
        if (column >> (bits - 1 - level) & 1)
            place ^= place_of_row(guest, spare, level) ^ place_of_row(guest, spare, level + 1);
    return column << spare | place;
}

/* Rows that wrap need a host whose rows do, in a cycle that is not much longer. */
static bool columns_apply(const hop_topology *guest, const hop_topology *host)
{
    return has_levels(guest) && has_levels(host) &&
           (!rows_wrap(guest) || (rows_wrap(host) && column_bits(host) <= column_bits(guest) + 1));
}

/* Each level goes to one of the host's. In a host with fewer, the other levels lie within a node
 * and their bits are dropped. In a CCC a cross edge is a step across the cube and one along the
 * cycle. In a butterfly, a CCC's columns of odd parity lie one row further, so that its cube edges
 * are cross edges. */
static hop_id columns(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    const unsigned bits = column_bits(guest), host_bits = column_bits(host);
    const unsigned kept = (unsigned)hop_min(bits, host_bits);
    hop_id column = 0;
    for (unsigned level = 0; level < bits; level++)
        if ((level + 1) * kept / bits > level * kept / bits)
            column = 2 * column + (node >> (bits - 1 - level) & 1);
    hop_id row = (node >> bits) * kept / bits;
    if (hop_topology_is(guest, "ccc") && !hop_topology_is(host, "ccc"))
        row += hop_count_ones(column) % 2;
    return (row << host_bits | column << (host_bits - kept)) % host->nodes;
}

bool construction_wraps_butterfly(const hop_topology *guest, const hop_topology *host)
{
    return hop_topology_is(guest, "butterfly") && hop_topology_is(host, "ccc") &&
           column_bits(guest) == column_bits(host);
}

static bool grid_applies(const hop_topology *guest, const hop_topology *host)
{
    if (guest->side_count == 1 && host->side_count > 0)
        return guest->nodes <= host->nodes;
    bool fits = guest->side_count > 0 && guest->side_count == host->side_count;
    for (unsigned axis = 0; fits && axis < guest->side_count; axis++)
        fits = guest->sides[axis] <= host->sides[axis];
    return fits;
}

/* Lays a ring on a line: out on the even places, and back on the odd ones. */
static hop_id fold(hop_id index, hop_id side)
{
    return 2 * index < side ? 2 * index : 2 * (side - index) - 1;
}

/* The index-th node of a path through the grid that turns round at each border. */
static hop_id snake(const hop_topology *grid, hop_id index)
{
    hop_id node = 0, stride = 1;
    for (unsigned axis = grid->side_count; axis-- > 0;) {
        const hop_id side = grid->sides[axis], along = index % side;
        index /= side;
        node += stride * (index % 2 ? side - 1 - along : along);
        stride *= side;
    }
    return node;
}

/* As it does when it fills a torus with an even first side. */
static bool snake_closes(const hop_topology *grid, hop_id length)
{
    return grid->extras->distance(grid->data, 0, snake(grid, length - 1)) <= 1;
}

static hop_id in_grid(const hop_topology *guest, const hop_topology *host, hop_id node)
{
    if (guest->side_count < host->side_count) {
        const bool folded = wraps(guest) && !snake_closes(host, guest->nodes);
        return snake(host, folded ? fold(node, guest->nodes) : node);
    }
    hop_id place = 0, stride = 1;
    for (unsigned axis = guest->side_count; axis-- > 0;) {
        const hop_id side = guest->sides[axis], index = node % side;
        const bool folded = wraps(guest) && !(wraps(host) && host->sides[axis] == side);
        place += stride * (folded ? fold(index, side) : index);
        stride *= host->sides[axis];
        node /= side;
    }
    return place;
}

const construction constructions[] = {
    {"identity", "the same topology twice, or two hypercubes", identity_applies, identity},
    {"gray-code", "a line, ring, mesh or torus in a hypercube with enough bits for each side",
     gray_code_applies, gray_code},
    {"double-rooted", "a tree or double-rooted tree in a hypercube", next_cube_applies,
     double_rooted},
    {"in-order", "a tree in a hypercube", in_order_applies, in_order},
    {"double-rooted", NULL, double_rooted_applies, double_rooted},
    {"columns",
     "a butterfly, CCC or Benes network in a hypercube; a butterfly in any butterfly or CCC; or a "
     "wrapped one or a CCC in such a one with at most one more row",
     columns_in_cube_apply, columns_in_cube},
    {"columns", NULL, columns_apply, columns},
    {"grid", "a line or ring in a mesh or torus, or one of these in another that is no narrower",
     grid_applies, in_grid},
    {0},
};
