/* The textbook's paths, cuts and embeddings, and the heuristic. */
#include <stdio.h>

#include <hopstep/bits.h>

#include "analysis/bisection.h"
#include "graph/cut.h"
#include "graph/embedding.h"
#include "graph/paths.h"
#include "unit.h"

static void assert_nodes(const hop_id *nodes, size_t count, const char *expected)
{
    char text[256] = "";
    for (size_t i = 0, used = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - used, i ? " %d" : "%d", (int)nodes[i]);
    ck_assert_str_eq(text, expected);
}

START_TEST(worked_paths)
{
    static const struct {
        const char *spec;
        hop_id from, to;
        const char *path;
    } cases[] = {
        {"hypercube:10", 709, 849, "709 965 837 853 849"},
        {"shuffle-exchange:8", 153, 0, "153 152 49 48 96 192 129 128 1 0"},
        {"shuffle-exchange:3", 2, 7, "2 3 6 7"},
        {"mct:6", 6, 34, "6 0 12 30 31 34"},
        {"bsn-mot:3", 4, 80, "4 1 7 6 8 153 159 161 80"},
        {"butterfly:3", 0, 31, "0 12 22 31"},
        {"debruijn:4", 0, 15, "0 1 3 7 15"},
        {"ring:9", 4, 4, "4"},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        pathfinder finder;
        assert_ok(pathfinder_open(test_scope, test_topology(cases[i].spec), NULL, false, &finder));
        assert_ok(pathfinder_find(&finder, cases[i].from, cases[i].to));
        assert_nodes(finder.path.items, finder.path.count, cases[i].path);
    }
}

START_TEST(a_cube_has_as_many_disjoint_paths_as_bits)
{
    enum { BITS = 7, FROM = 37 };
    const hop_topology *const cube = test_topology("hypercube:7");
    for (hop_id differing = 1; differing < cube->nodes; differing++) {
        hop_vector found;
        const char *method = NULL;
        bool used[1 << BITS] = {0};
        assert_ok(paths_disjoint(test_scope, cube, FROM, FROM ^ differing, DISJOINT_NODES, &found,
                                 &method));
        ck_assert_uint_eq(found.count, BITS);
        for (unsigned i = 0, distance = hop_count_ones(differing); i < BITS; i++) {
            const hop_vector *const path = (hop_vector *)found.items + i;
            const hop_id *const nodes = path->items;
            ck_assert_uint_eq(path->count - 1, i < distance ? distance : distance + 2);
            ck_assert(nodes[0] == FROM && nodes[path->count - 1] == (FROM ^ differing));
            for (size_t hop = 1; hop < path->count; hop++) {
                ck_assert(hop_is_power_of_2(nodes[hop] ^ nodes[hop - 1]) && !used[nodes[hop]]);
                used[nodes[hop]] = hop + 1 < path->count;
            }
        }
    }
}

START_TEST(cuts_in_the_complex_plane)
{
    static const uint64_t cuts[] = {1, 4, 7, 12, 23, 36, 67, 116, 215, 372, 715, 1260, 2387};
    for (unsigned i = 0; i < HOP_COUNT_OF(cuts); i++) {
        hop_adjacency graph;
        const char *const spec = hop_format(test_scope, "shuffle-exchange:%u", i + 2);
        assert_ok(hop_adjacency_build(test_scope, test_topology(spec), &graph));
        uint8_t *const side = hop_alloc(test_scope, graph.nodes, 1);
        cut_in_complex_plane(graph.nodes, side);
        uint32_t ones = 0;
        for (uint32_t node = 0; node < graph.nodes; node++)
            ones += side[node];
        ck_assert_uint_eq(ones, graph.nodes / 2);
        ck_assert_uint_eq(cut_edges(&graph, side), cuts[i]);
    }
}

/* Checks that no host has more guests than it must. */
static embedding embed(const char *guest, const char *host, const char *method)
{
    embedding placed = {test_topology(guest), test_topology(host), true, method, NULL};
    assert_ok(embedding_find(test_scope, &placed));
    uint32_t *const guests = hop_alloc(test_scope, placed.host->nodes, sizeof *guests);
    bool even = true;
    for (hop_id node = 0; even && node < placed.guest->nodes; node++)
        even = placed.map[node] < placed.host->nodes &&
               ++guests[placed.map[node]] <= hop_ceil_div(placed.guest->nodes, placed.host->nodes);
    ck_assert_msg(even, "%s crowds %s", guest, host);
    return placed;
}

static embedding_quality quality_of(const char *guest, const char *host, const char *method)
{
    const embedding placed = embed(guest, host, method);
    embedding_quality quality;
    assert_ok(embedding_measure(test_scope, &placed, &quality));
    return quality;
}

START_TEST(worked_maps)
{
    static const char *const cases[][4] = {
        {"line:8", "hypercube:3", NULL, "0 1 3 2 6 7 5 4"},
        {"ring:10", "hypercube:4", NULL, "0 1 3 2 6 14 10 11 9 8"},
        {"torus:4x4", "hypercube:4", NULL, "0 1 3 2 4 5 7 6 12 13 15 14 8 9 11 10"},
        {"tree:3", "hypercube:3", NULL, "3 1 5 0 2 4 6"},
        {"tree:2", "hypercube:3", NULL, "2 3 6"},
        {"tree:3", "hypercube:4", NULL, "4 5 12 7 1 13 14"},
        {"tree:3", "hypercube:3", "double-rooted", "0 2 5 3 6 7 1"},
        {"double-rooted-tree:4", "hypercube:4", NULL, "0 8 4 10 5 12 11 2 7 1 13 14 15 9 3 6"},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        const embedding placed = embed(cases[i][0], cases[i][1], cases[i][2]);
        assert_nodes(placed.map, placed.guest->nodes, cases[i][3]);
    }
}

#define SPEC(...) hop_format(test_scope, __VA_ARGS__)

START_TEST(trees_and_rings_of_every_size)
{
    for (int n = 2; n <= 12; n++) {
        const char *const cube = SPEC("hypercube:%d", n), *const tree = SPEC("tree:%d", n);
        ck_assert_uint_eq(quality_of(SPEC("double-rooted-tree:%d", n), cube, NULL).dilation, 1);
        ck_assert_uint_eq(quality_of(tree, SPEC("hypercube:%d", n + 1), NULL).dilation, 1);
        const embedding_quality in_order = quality_of(tree, cube, NULL);
        ck_assert(in_order.dilation == 2 && in_order.stretched_edges == hop_power_of_2(n - 1) - 1);
        const embedding_quality rooted = quality_of(tree, cube, "double-rooted");
        ck_assert(rooted.dilation == 2 && rooted.stretched_edges == 1);
    }
    for (int nodes = 3; nodes <= 32; nodes++) {
        const embedding_quality ring = quality_of(SPEC("ring:%d", nodes), "hypercube:5", NULL);
        ck_assert_uint_eq(ring.total_length, nodes + nodes % 2);
    }
}

START_TEST(other_constructions)
{
    static const struct {
        const char *guest, *host;
        uint64_t dilation, congestion;
    } cases[] = {
        {"mesh:4x8x2", "hypercube:6", 1, 1},
        {"mesh:3x5", "hypercube:7", 1, 1},
        {"torus:6x10", "hypercube:7", 1, 1},
        {"wrapped-butterfly:3", "ccc:3", 2, 2},
        {"wrapped-butterfly:6", "ccc:6", 2, 2},
        {"butterfly:3", "ccc:4", 2, 2},
        {"butterfly:2", "ccc:5", 2, 2},
        {"line:60", "mesh:3x4x5", 1, 1},
        {"ring:9", "line:9", 2, 2},
        {"ring:20", "torus:4x5", 1, 1},
        {"ring:12", "mesh:2x6", 1, 1},
        {"ring:15", "mesh:3x5", 2, 2},
        {"torus:5x6", "mesh:5x7", 2, 2},
        {"torus:5x6", "torus:5x6", 1, 1},
        {"hypercube:3", "hypercube:5", 1, 1},
        {"hypercube:5", "hypercube:3", 1, 4},
        {"tree:1", "hypercube:1", 0, 0},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        const embedding_quality found = quality_of(cases[i].guest, cases[i].host, NULL);
        ck_assert_msg(found.dilation == cases[i].dilation &&
                          found.congestion == cases[i].congestion,
                      "%s in %s: dilation %d, congestion %d", cases[i].guest, cases[i].host,
                      (int)found.dilation, (int)found.congestion);
    }
}

START_TEST(columns_in_cubes_of_every_size)
{
    static const char *const families[] = {"butterfly", "wrapped-butterfly", "ccc", "benes"};
    for (int bits = 1; bits <= 7; bits++) {
        for (int cube = 1; cube <= bits + 5; cube++) {
            const char *const guest = SPEC("%s:%d", families[_i], bits);
            const bool odd_cycle = bits % 2 && bits > 1 && cube >= bits + (int)hop_ceil_log2(bits);
            const bool stretched = _i == 3 ? cube > bits : _i > 0 && odd_cycle;
            const embedding_quality found = quality_of(guest, SPEC("hypercube:%d", cube), NULL);
            ck_assert_msg(found.dilation == 1U + stretched, "%s in hypercube:%d: dilation %d",
                          guest, cube, (int)found.dilation);
        }
    }
}

START_TEST(columns_in_butterflies_and_cycles)
{
    static const struct {
        const char *guest, *host;
        uint64_t dilation, load;
    } cases[] = {
        {"butterfly:5", "butterfly:7", 1, 1},
        {"butterfly:6", "butterfly:3", 1, 16},
        {"butterfly:6", "wrapped-butterfly:6", 1, 2},
        {"butterfly:6", "ccc:4", 2, 12},
        {"wrapped-butterfly:6", "wrapped-butterfly:3", 1, 16},
        {"wrapped-butterfly:5", "wrapped-butterfly:6", 2, 1},
        {"wrapped-butterfly:5", "ccc:6", 3, 1},
        {"ccc:5", "wrapped-butterfly:5", 1, 1},
        {"ccc:6", "wrapped-butterfly:3", 1, 16},
        {"ccc:5", "wrapped-butterfly:6", 2, 1},
        {"ccc:6", "ccc:3", 1, 16},
        {"ccc:5", "ccc:6", 2, 1},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        embedding placed = {test_topology(cases[i].guest), test_topology(cases[i].host), true};
        embedding_quality found;
        assert_ok(embedding_find(test_scope, &placed));
        assert_ok(embedding_measure(test_scope, &placed, &found));
        ck_assert_msg(found.dilation == cases[i].dilation && found.load == cases[i].load,
                      "%s in %s: dilation %d, load %d", cases[i].guest, cases[i].host,
                      (int)found.dilation, (int)found.load);
    }
}

/* The exact figures are the least possible. */
START_TEST(the_heuristic_comes_close)
{
    ck_assert_uint_eq(quality_of("ccc:3", "hypercube:5", "heuristic").dilation, 2);
    ck_assert_uint_eq(quality_of("tree:6", "mesh:8x8", NULL).dilation, 2);
    ck_assert_uint_eq(quality_of("mesh:4x4", "line:16", NULL).dilation, 4);
    ck_assert_uint_eq(quality_of("ring:12", "hypercube:4", "heuristic").dilation, 1);
    ck_assert_uint_le(quality_of("ring:50", "mesh:3x4", NULL).dilation, 2);
    ck_assert_uint_eq(quality_of("ccc:3", "hypercube:0", "heuristic").dilation, 0);
}

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, worked_paths);
    tcase_add_test(tests, a_cube_has_as_many_disjoint_paths_as_bits);
    tcase_add_test(tests, cuts_in_the_complex_plane);
    tcase_add_test(tests, worked_maps);
    tcase_add_test(tests, trees_and_rings_of_every_size);
    tcase_add_test(tests, other_constructions);
    tcase_add_loop_test(tests, columns_in_cubes_of_every_size, 0, 4);
    tcase_add_test(tests, columns_in_butterflies_and_cycles);
    tcase_add_test(tests, the_heuristic_comes_close);
}

HOP_BUILTIN const test_suite embeddings_suite = {.name = "embeddings", .add_tests = add_tests};
