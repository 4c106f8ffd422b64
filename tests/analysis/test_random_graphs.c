/* The searches against brute force, on seeded random graphs. */
#include <hopstep/bits.h>

#include "analysis/bisection_proof.h"
#include "analysis/connectivity.h"
#include "analysis/distances.h"
#include "analysis/fault_diameter.h"
#include "analysis/wide_diameter.h"
#include "graph/cut.h"
#include "graph/paths.h"
#include "unit.h"

enum { LARGEST = 11, GRAPHS = 400, FAR = 99 };

/* Sets of nodes are bits. */
typedef struct sample {
    unsigned nodes, all, neighbors[LARGEST];
    hop_topology *topology;
    hop_adjacency graph;
} sample;

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    return ((const sample *)data)->neighbors[node] >> port & 1 ? port : HOP_NO_NODE;
}

static const hop_family family = {.size = sizeof family, .name = "sample", .neighbor = neighbor};

/* Some graphs are two dense halves with few edges between, so that no node's degree is the cut. */
static void draw(unsigned seed, unsigned largest, sample *self)
{
    const hop_stream stream = hop_stream_for(seed, "graph");
    *self = (sample){.nodes = 3 + hop_random_below(stream, 0, 0, largest - 2)};
    self->all = hop_power_of_2(self->nodes) - 1;
    const uint64_t percent = 25 + hop_random_below(stream, 0, 1, 75);
    for (unsigned a = 1; a < self->nodes; a++)
        for (unsigned b = 0; b < a; b++)
            if (hop_random_below(stream, a, b, 100) < (seed % 2 && (a ^ b) & 1 ? 12 : percent)) {
                self->neighbors[a] |= 1U << b;
                self->neighbors[b] |= 1U << a;
            }
    const hop_shape shape = {self, self->nodes, HOP_UNKNOWN, self->nodes};
    assert_ok(topology_create(test_scope, &family, &shape, "sample", &self->topology));
    assert_ok(hop_adjacency_build(test_scope, self->topology, &self->graph));
}

static unsigned distance_within(const sample *self, unsigned allowed, unsigned from, unsigned to)
{
    unsigned reached = 1U << from, steps = 0;
    for (; !(reached >> to & 1) && steps < self->nodes; steps++)
        for (unsigned rest = reached; rest; rest &= rest - 1)
            reached |= self->neighbors[hop_lowest_bit(rest)] & allowed;
    return reached >> to & 1 ? steps : FAR;
}

static unsigned diameter_within(const sample *self, unsigned allowed)
{
    unsigned longest = 0;
    for (unsigned a = allowed; a; a &= a - 1)
        for (unsigned b = a & (a - 1); b; b &= b - 1)
            longest = hop_max(longest,
                              distance_within(self, allowed, hop_lowest_bit(a), hop_lowest_bit(b)));
    return longest;
}

static unsigned edges_leaving(const sample *self, unsigned set)
{
    unsigned edges = 0;
    for (unsigned rest = set; rest; rest &= rest - 1)
        edges += hop_count_ones(self->neighbors[hop_lowest_bit(rest)] & ~set);
    return edges;
}

static unsigned fewest_parting_nodes(const sample *self)
{
    unsigned fewest = self->nodes - 1;
    for (unsigned lost = 0; lost < self->all; lost++)
        if (hop_count_ones(lost) < fewest && diameter_within(self, self->all & ~lost) == FAR)
            fewest = hop_count_ones(lost);
    return fewest;
}

static void assert_exactly(interval found, uint64_t expected)
{
    ck_assert_uint_eq(found.lower, expected);
    ck_assert_uint_eq(found.upper, expected);
}

START_TEST(distances_are_those_of_brute_force)
{
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        sample self;
        draw(seed, LARGEST, &self);
        unsigned component = 0, pairs = 0, sum = 0;
        for (unsigned node = 0; node < self.nodes; node++)
            component |= (distance_within(&self, self.all, 0, node) < FAR) << node;
        for (unsigned a = component; a; a &= a - 1)
            for (unsigned b = a & (a - 1); b; b &= b - 1, pairs++)
                sum += distance_within(&self, component, hop_lowest_bit(a), hop_lowest_bit(b));
        mean_distance mean;
        assert_ok(distances_mean(test_ranks, &self.graph, 0, NULL, USUAL_BUDGET, &mean));
        ck_assert(mean.exact && mean.value == (pairs ? (double)sum / pairs : 0));
        interval diameter;
        assert_ok(distances_diameter(test_ranks, &self.graph, 0, USUAL_BUDGET, &diameter));
        assert_exactly(diameter, diameter_within(&self, component));
    }
}

START_TEST(connectivity_and_fault_diameter_are_those_of_brute_force)
{
    unsigned below_degree = 0;
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        sample self;
        draw(seed, LARGEST, &self);
        const unsigned parting = fewest_parting_nodes(&self);
        if (parting == 0)
            continue;
        unsigned edges = FAR, worst = 0;
        for (unsigned set = 1; set < self.all; set++)
            edges = hop_min(edges, edges_leaving(&self, set));
        interval found;
        assert_ok(
            connectivity_measure(test_scope, &self.graph, DISJOINT_NODES, USUAL_BUDGET, &found));
        assert_exactly(found, parting);
        assert_ok(
            connectivity_measure(test_scope, &self.graph, DISJOINT_EDGES, USUAL_BUDGET, &found));
        assert_exactly(found, edges);
        below_degree += edges < self.graph.min_degree;
        if (parting == 1)
            continue;
        for (unsigned lost = 0; lost < self.nodes; lost++)
            worst = hop_max(worst, diameter_within(&self, self.all & ~(1U << lost)));
        assert_ok(fault_diameter_measure(test_ranks, &self.graph, USUAL_BUDGET, &found));
        assert_exactly(found, worst);
    }
    ck_assert_uint_gt(below_degree, 3);
}

START_TEST(bisections_are_those_of_brute_force)
{
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        sample self;
        draw(seed, LARGEST, &self);
        unsigned width = FAR, ones = 0;
        for (unsigned set = 0; set < self.all; set++)
            if (hop_count_ones(set) == self.nodes / 2)
                width = hop_min(width, edges_leaving(&self, set));
        bisection best;
        assert_ok(bisection_cut(test_scope, self.topology, &self.graph, &best));
        ck_assert_uint_eq(cut_edges(&self.graph, best.side), best.upper);
        best.upper = FAR; /* so that each proof stands alone */
        if (self.graph.links > 0)
            assert_ok(bisection_congest(test_scope, &self.graph, USUAL_BUDGET, &best));
        ck_assert_uint_le(best.lower, width);
        bisection_search(&self.graph, USUAL_BUDGET, &best);
        assert_exactly((interval){best.lower, best.upper}, width);
        ck_assert_uint_eq(cut_edges(&self.graph, best.side), width);
        for (unsigned node = 0; node < self.nodes; node++)
            ones += best.side[node];
        ck_assert_uint_eq(ones, self.nodes / 2);
    }
}

/* The least longest, or total, length of `count` paths through disjoint parts of `inner`. */
static unsigned best_paths(const sample *self, unsigned inner, unsigned to, unsigned count,
                           bool total)
{
    unsigned best = count == 0 ? 0 : FAR;
    for (unsigned part = inner; count > 0 && part; part = (part - 1) & inner) {
        unsigned length = FAR;
        for (unsigned starts = part & self->neighbors[0]; starts; starts &= starts - 1)
            length = hop_min(
                length, 1 + distance_within(self, part | 1U << to, hop_lowest_bit(starts), to));
        if (length != hop_count_ones(part) + 1)
            continue;
        const unsigned others = best_paths(self, inner & ~part, to, count - 1, total);
        best = hop_min(best, total ? length + others : hop_max(length, others));
    }
    return best;
}

/* From node 0; an edge between the two is always one of the paths. */
static unsigned best_paths_to(const sample *self, unsigned to, unsigned count, bool total)
{
    const unsigned direct = self->neighbors[0] >> to & 1;
    const unsigned others =
        best_paths(self, self->all & ~1U & ~(1U << to), to, count - direct, total);
    return total ? others + direct : hop_max(others, direct);
}

static void rotate_names(sample *self)
{
    const sample old = *self;
    for (unsigned node = 0; node < self->nodes; node++)
        self->neighbors[node] =
            hop_rotate_right(old.neighbors[(node + 1) % self->nodes], 1, self->nodes);
}

START_TEST(wide_diameters_are_those_of_brute_force)
{
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        sample self;
        draw(seed, 8, &self);
        const unsigned width = fewest_parting_nodes(&self);
        if (width < 2)
            continue;
        interval found = {.lower = 1};
        assert_ok(wide_diameter_measure(test_ranks, &self.graph, width, USUAL_BUDGET, &found));
        unsigned worst = 0;
        for (unsigned from = 0; from < self.nodes; from++, rotate_names(&self))
            for (unsigned to = 1; to < self.nodes - from; to++)
                worst = hop_max(worst, best_paths_to(&self, to, width, false));
        assert_exactly(found, worst);
    }
}

/* Returns their total length. */
static unsigned check_disjoint(const sample *self, const hop_vector *found, disjointness kind)
{
    unsigned used_nodes = 0, used_edges[LARGEST] = {0}, total = 0;
    for (size_t i = 0; i < found->count; i++) {
        const hop_vector *const path = (const hop_vector *)found->items + i;
        const hop_id *const nodes = path->items;
        ck_assert(nodes[0] == 0 && nodes[path->count - 1] == 1);
        for (size_t hop = 1; hop < path->count; hop++, total++) {
            const hop_id low = hop_min(nodes[hop - 1], nodes[hop]);
            const hop_id high = hop_max(nodes[hop - 1], nodes[hop]);
            ck_assert((self->neighbors[low] & ~used_edges[low]) >> high & 1);
            ck_assert(kind == DISJOINT_EDGES || !(used_nodes >> nodes[hop] & 1));
            used_edges[low] |= 1U << high;
            used_nodes |= 1U << nodes[hop] & ~2U;
        }
    }
    return total;
}

START_TEST(disjoint_paths_are_most_and_shortest)
{
    for (unsigned seed = 0; seed < GRAPHS; seed++) {
        sample self;
        draw(seed, 9, &self);
        hop_vector found;
        const char *method = NULL;
        assert_ok(paths_disjoint(test_scope, self.topology, 0, 1, DISJOINT_NODES, &found, &method));
        ck_assert_uint_eq(check_disjoint(&self, &found, DISJOINT_NODES),
                          best_paths_to(&self, 1, found.count, true));
        ck_assert_uint_ge(best_paths_to(&self, 1, found.count + 1, true), FAR);
        assert_ok(paths_disjoint(test_scope, self.topology, 0, 1, DISJOINT_EDGES, &found, &method));
        check_disjoint(&self, &found, DISJOINT_EDGES);
        unsigned cut = FAR;
        for (unsigned set = 1; set < self.all; set += 4)
            cut = hop_min(cut, edges_leaving(&self, set));
        ck_assert_uint_eq(found.count, cut);
    }
}

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, distances_are_those_of_brute_force);
    tcase_add_test(tests, connectivity_and_fault_diameter_are_those_of_brute_force);
    tcase_add_test(tests, bisections_are_those_of_brute_force);
    tcase_add_test(tests, wide_diameters_are_those_of_brute_force);
    tcase_add_test(tests, disjoint_paths_are_most_and_shortest);
}

HOP_BUILTIN const test_suite random_graphs_suite = {.name = "random-graphs",
                                                    .add_tests = add_tests};
