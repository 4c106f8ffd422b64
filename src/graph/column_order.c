/* Two orders of the terminals are tried. Recursive bisection finds the subcubes, boxes or groups of
 * a direct network. It fails on a fat tree, where cutting off terminals costs no more than cutting
 * between pods, so the other order always goes on to the nearest terminal. In both, each block of
 * 2^k columns is then turned to face its partner block. */
#include "graph/column_order.h"

#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "graph/partition.h"

enum { MOST_BITS = 32, UNRANKED = UINT32_MAX };

typedef struct arranger {
    hop_scope *scope;
    const hop_topology *topology;
    hop_adjacency graph;
    unsigned dimension;
    uint32_t terminal_count;
    uint32_t *order;          /* of the terminals; the first 2^D are the homes */
    uint32_t *marks;          /* for each node: its place among those that a search looks for */
    uint32_t *depths, *queue; /* of a search; the depths are HOP_UNREACHED between two */
    uint32_t *rows;           /* the distances from a block's corners to its partner block */
} arranger;

/* Searches until it has met `wanted` marked nodes or scanned `budget` links. Each one met gets its
 * distance in `row`, unless that is NULL. Returns the last node reached, and its depth. */
static uint32_t search_marked(const arranger *self, uint32_t source, uint32_t wanted,
                              uint64_t budget, uint32_t *row, uint32_t *depth)
{
    const hop_adjacency *const graph = &self->graph;
    uint32_t *const depths = self->depths, *const queue = self->queue, tail = 0;
    depths[queue[tail++] = source] = 0;
    for (uint32_t head = 0; head < tail && wanted > 0 && budget > 0; head++) {
        const uint32_t node = queue[head];
        budget -= hop_min(budget, hop_adjacency_degree(graph, node));
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1] && wanted; link++) {
            const uint32_t next = graph->neighbors[link];
            if (depths[next] != HOP_UNREACHED)
                continue;
            depths[queue[tail++] = next] = depths[node] + 1;
            wanted -= self->marks[next] != UNRANKED;
            if (row && self->marks[next] != UNRANKED)
                row[self->marks[next]] = depths[next];
        }
    }
    *depth = depths[queue[tail - 1]];
    for (uint32_t i = 0; i < tail; i++)
        depths[queue[i]] = HOP_UNREACHED;
    return queue[tail - 1];
}

/* Enough to cover the surroundings of so many terminals, and a small graph whole. */
static uint64_t search_budget(const arranger *self, uint32_t terminals)
{
    return (1 << 13) + 32 * (uint64_t)terminals * self->graph.links / self->terminal_count;
}

static hop_status order_by_nearness(arranger *self)
{
    for (uint32_t i = 0; i < self->terminal_count; i++)
        self->marks[topology_terminal(self->topology, i)] = 0;
    for (uint32_t i = 0, lowest = 0, next = 0, depth; i < self->terminal_count; i++) {
        if (i > 0)
            next = search_marked(self, next, 1, 16 * search_budget(self, 1), NULL, &depth);
        while (self->marks[next] == UNRANKED)
            next = lowest++;
        self->marks[self->order[i] = next] = UNRANKED;
    }
    return HOP_OK;
}

static bool is_in_fabric(const arranger *self, uint32_t node)
{
    return topology_switch_count(self->topology) == 0 ||
           hop_topology_is_switch(self->topology, node);
}

/* The graph among the switches, or all of it if there are none. `index` gets their new numbers. */
static hop_status induce_fabric(const arranger *self, uint32_t *index, hop_adjacency *fabric)
{
    const hop_adjacency *const graph = &self->graph;
    *fabric = (hop_adjacency){.max_degree = graph->max_degree,
                              .first = hop_alloc(self->scope, graph->nodes + 1, sizeof(uint32_t)),
                              .neighbors = hop_alloc(self->scope, graph->links, sizeof(uint32_t))};
    HOP_TRY(self->scope->status);
    for (uint32_t node = 0; node < graph->nodes; node++)
        index[node] = is_in_fabric(self, node) ? fabric->nodes++ : UNRANKED;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        if (index[node] == UNRANKED)
            continue;
        for (uint32_t link = graph->first[node]; link < graph->first[node + 1]; link++)
            if (index[graph->neighbors[link]] != UNRANKED)
                fabric->neighbors[fabric->links++] = index[graph->neighbors[link]];
        fabric->first[index[node] + 1] = fabric->links;
    }
    return HOP_OK;
}

/* A terminal goes with its first switch. */
static uint64_t sort_key(const arranger *self, const uint32_t *index, const uint32_t *places,
                         uint32_t node)
{
    uint32_t own = index[node];
    for (uint32_t link = self->graph.first[node];
         own == UNRANKED && link < self->graph.first[node + 1]; link++)
        own = index[self->graph.neighbors[link]];
    return (uint64_t)(own == UNRANKED ? own : places[own]) << 32 | node;
}

static hop_status order_by_bisection(arranger *self)
{
    hop_scope *const scope = self->scope;
    const uint32_t count = self->terminal_count;
    uint32_t *const index = self->queue;
    hop_adjacency fabric;
    HOP_TRY(induce_fabric(self, index, &fabric));
    uint32_t *const places = hop_alloc(scope, fabric.nodes, sizeof *places);
    uint8_t *const borders = hop_alloc(scope, fabric.nodes + 1, sizeof *borders);
    uint64_t *const keys = hop_alloc(scope, count, sizeof *keys);
    HOP_TRY(scope->status);
    /* The cuts are to fall where the columns' high bits change. */
    for (uint64_t i = 1; i < count; i++) {
        uint8_t *const border = &borders[hop_ceil_div(i * fabric.nodes, count)];
        *border = (uint8_t)hop_max(*border, hop_lowest_bit(i));
    }
    const partition_request request = {fabric.nodes, borders,
                                       .growths = fabric.links < 1 << 18 ? 8 : 1};
    HOP_TRY(partition_graph(scope, &fabric, &request, places));
    for (uint32_t i = 0; i < count; i++)
        keys[i] = sort_key(self, index, places, (uint32_t)topology_terminal(self->topology, i));
    qsort(keys, count, sizeof *keys, hop_compare_words);
    for (uint32_t i = 0; i < count; i++)
        self->order[i] = (uint32_t)keys[i];
    HOP_FREE_ALL(scope, places, borders, keys);
    hop_adjacency_free(scope, &fabric);
    return HOP_OK;
}

/* A block of 2^bits columns. Its corners are column 0 and the columns with one bit set, and the
 * complement of each. */
typedef struct block {
    uint32_t *homes;
    unsigned bits;
    uint32_t lengths[MOST_BITS]; /* the longest distance seen across each bit */
} block;

/* Corner `bits` is column 0. */
static uint32_t *row_of(const arranger *self, unsigned bits, unsigned corner, bool complement)
{
    return self->rows + ((2 * (size_t)corner + complement) << bits);
}

static void measure_corners(const arranger *self, const block *low, const block *high)
{
    const uint32_t size = UINT32_C(1) << low->bits;
    for (uint32_t i = 0; i < size; i++)
        self->marks[high->homes[i]] = i;
    for (unsigned i = 0; i < 2 * (low->bits + 1); i++) {
        const uint32_t column = ((UINT32_C(1) << i / 2) ^ (i % 2 ? UINT32_MAX : 0)) & (size - 1);
        uint32_t *const row = row_of(self, low->bits, i / 2, i % 2), depth;
        memset(row, 0, size * sizeof *row);
        search_marked(self, low->homes[column], size, search_budget(self, size), row, &depth);
        for (uint32_t j = 0; j < size; j++)
            row[j] = row[j] ? row[j] : depth + 1;
    }
    for (uint32_t i = 0; i < size; i++)
        self->marks[high->homes[i]] = UNRANKED;
}

/* A symmetry of a block: column x goes to `origin`, with bit[b] flipped for each bit b of x. */
typedef struct turn {
    uint32_t origin, length;
    uint8_t bit[MOST_BITS];
    double cost;
} turn;

/* Squares make a block of a mesh prefer a shift to a reflection, whose far corners are far. */
static double corner_cost(const arranger *self, unsigned bits, unsigned corner, uint32_t column,
                          uint32_t *length)
{
    const uint32_t one = row_of(self, bits, corner, false)[column];
    const uint32_t other = row_of(self, bits, corner, true)[~column & ((UINT32_C(1) << bits) - 1)];
    *length = (uint32_t)hop_max(*length, hop_max(one, other));
    return (double)one * one + (double)other * other;
}

/* Only bits of the same length may trade places, so that none grows longer. */
static turn best_turn_at(const arranger *self, const block *high, uint32_t origin)
{
    const unsigned bits = high->bits;
    turn made = {.origin = origin};
    made.cost = corner_cost(self, bits, bits, origin, &made.length);
    for (uint32_t bit = 0, taken = 0, unused = 0; bit < bits; taken |= 1U << made.bit[bit++]) {
        double least = -1;
        for (uint8_t other = 0; other < bits; other++) {
            if (taken >> other & 1 || high->lengths[other] != high->lengths[bit])
                continue;
            const double cost = corner_cost(self, bits, bit, origin ^ 1U << other, &unused);
            if (least < 0 || cost < least)
                least = cost, made.bit[bit] = other;
        }
        made.cost += corner_cost(self, bits, bit, origin ^ 1U << made.bit[bit], &made.length);
    }
    return made;
}

/* Returns the length across the new bit. */
static uint32_t turn_to_face(const arranger *self, const block *low, const block *high)
{
    const uint32_t size = UINT32_C(1) << low->bits;
    measure_corners(self, low, high);
    turn best = best_turn_at(self, high, 0);
    for (uint32_t origin = 1; origin < size; origin++) {
        const turn tried = best_turn_at(self, high, origin);
        best = tried.cost < best.cost ? tried : best;
    }
    uint32_t *const old = memcpy(self->queue, high->homes, size * sizeof *old);
    for (uint32_t column = 0; column < size; column++) {
        uint32_t from = best.origin;
        for (unsigned bit = 0; bit < low->bits; bit++)
            from ^= (column >> bit & 1) << best.bit[bit];
        high->homes[column] = old[from];
    }
    return best.length;
}

static block align(const arranger *self, uint32_t *homes, unsigned bits)
{
    if (bits == 0)
        return (block){.homes = homes};
    block whole = align(self, homes, bits - 1);
    const block high = align(self, homes + hop_power_of_2(bits - 1), bits - 1);
    whole.lengths[bits - 1] = turn_to_face(self, &whole, &high);
    for (unsigned bit = 0; bit + 1 < bits; bit++)
        whole.lengths[bit] = (uint32_t)hop_max(whole.lengths[bit], high.lengths[bit]);
    whole.bits = bits;
    return whole;
}

/* Keeps the order in which a bitonic sort would be quicker, if no packet had to wait. */
static hop_status choose_homes(arranger *self, uint32_t *homes)
{
    static hop_status (*const orders[])(arranger *) = {order_by_nearness, order_by_bisection};
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < HOP_COUNT_OF(orders); i++) {
        HOP_TRY(orders[i](self));
        const block whole = align(self, self->order, self->dimension);
        uint64_t steps = 0;
        for (unsigned bit = 0; bit < self->dimension; bit++)
            steps += (uint64_t)(self->dimension - bit) * whole.lengths[bit];
        if (steps < least)
            memcpy(homes, self->order, hop_power_of_2(self->dimension) * sizeof *homes);
        least = hop_min(least, steps);
    }
    return HOP_OK;
}

static hop_status arrange(hop_scope *scope, const hop_topology *topology, unsigned dimension,
                          uint32_t *homes)
{
    const size_t nodes = topology->nodes;
    arranger self = {scope, topology, .dimension = dimension,
                     .terminal_count = (uint32_t)topology_terminal_count(topology)};
    HOP_TRY(hop_adjacency_build(scope, topology, &self.graph));
    self.order = hop_alloc(scope, self.terminal_count, sizeof *self.order);
    self.marks = hop_alloc(scope, nodes, sizeof *self.marks);
    self.depths = hop_alloc(scope, nodes, sizeof *self.depths);
    self.queue = hop_alloc(scope, nodes, sizeof *self.queue);
    self.rows = hop_alloc(scope, (size_t)dimension << dimension, sizeof *self.rows);
    HOP_TRY(scope->status);
    memset(self.marks, 0xff, nodes * sizeof *self.marks);
    memset(self.depths, 0xff, nodes * sizeof *self.depths);
    HOP_TRY(choose_homes(&self, homes));
    HOP_FREE_ALL(scope, self.order, self.marks, self.depths, self.queue, self.rows);
    hop_adjacency_free(scope, &self.graph);
    return HOP_OK;
}

static bool needs_table(const hop_topology *topology, bool by_structure)
{
    return !topology->extras->normal && (by_structure || topology_participants(topology).members);
}

hop_status column_order_create(hop_scope *scope, const hop_topology *topology, bool by_structure,
                               const column_order **order)
{
    if (!needs_table(topology, by_structure))
        return HOP_OK;
    column_order *const made = hop_alloc(scope, 1, sizeof *made);
    if (!made)
        return HOP_NO_RESOURCE;
    HOP_TRY(adjacency_require_fit(scope, topology));
    const unsigned dimension = hop_floor_log2(topology_terminal_count(topology));
    const uint32_t count = UINT32_C(1) << dimension;
    made->homes = hop_alloc(scope, count, sizeof *made->homes);
    made->columns = hop_alloc(scope, topology->nodes, sizeof *made->columns);
    HOP_TRY(scope->status);
    for (uint32_t column = 0; column < count; column++)
        made->homes[column] = (uint32_t)topology_terminal(topology, column);
    if (by_structure)
        HOP_TRY(arrange(scope, topology, dimension, made->homes));
    memset(made->columns, 0xff, topology->nodes * sizeof *made->columns);
    for (uint32_t column = 0; column < count; column++)
        made->columns[made->homes[column]] = column;
    *order = made;
    return HOP_OK;
}

double column_order_bytes(const hop_topology *topology, bool by_structure)
{
    const double words = (double)topology->nodes * sizeof(uint32_t);
    if (!by_structure)
        return needs_table(topology, false) ? 2 * words : 0;
    return (9 + hop_floor_log2(topology->nodes)) * words + 1.5 * hop_adjacency_bytes(topology) +
           partition_bytes(topology, false);
}
