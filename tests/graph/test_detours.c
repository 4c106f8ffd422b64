/* Distances and ports round faults, against one plain search for each target. */
#include <hopstep/bits.h>

#include "graph/detours.h"
#include "topology/faults.h"
#include "unit.h"

static const char *const families[] = {
    "line:7",    "ring:12",     "hypercube:5", "complete:6", "mesh:6x5",
    "torus:7x6", "butterfly:3", "ccc:4",       "tree:4",     "wrapped-butterfly:3",
    "mot:4",     "benes:2",     "fattree:4",   "mesh:2x3x4", "bsn:ring:3",
    "mct:3",
};

static uint64_t count_wrong_routes(const hop_topology *faulty)
{
    hop_adjacency graph;
    hop_search plain;
    assert_ok(hop_adjacency_build(test_scope, faulty, &graph));
    assert_ok(hop_search_open(test_scope, &graph, &plain));
    detours *const round = detours_open(test_scope, faulty);
    ck_assert_ptr_nonnull(round);
    hop_port *const ports = hop_alloc(test_scope, faulty->ports, sizeof *ports);
    uint64_t wrong = 0;
    for (uint32_t to = 0; to < graph.nodes; to++) {
        hop_search_from(&plain, to);
        for (uint32_t from = 0; from < graph.nodes; from++) {
            const hop_port count = detours_ports(round, from, to, false, ports);
            hop_port found = 0;
            for (uint32_t link = graph.first[from]; link < graph.first[from + 1]; link++)
                if (plain.distance[graph.neighbors[link]] < plain.distance[from])
                    wrong += ports[found++] != graph.ports[link];
            wrong += found != count || detours_distance(round, from, to) != plain.distance[from];
        }
    }
    return wrong;
}

/* From one fault to a network in pieces. */
START_TEST(detours_are_the_shortest_paths)
{
    const hop_topology *const intact = test_topology(families[_i]);
    for (unsigned seed = 0; seed < 12; seed++) {
        const unsigned nodes = (unsigned)intact->nodes * (seed % 3) / 12;
        const char *const links[] = {"random:1", "random:15%", "random:30%", "random:45%"};
        hop_topology *faulty = NULL;
        assert_ok(topology_with_faults(test_scope, intact,
                                       nodes ? hop_format(test_scope, "random:%u", nodes) : NULL,
                                       links[seed % 4], seed, &faulty));
        ck_assert(detours_apply(faulty));
        ck_assert_uint_eq(count_wrong_routes(faulty), 0);
    }
}
END_TEST

START_TEST(a_rule_that_is_not_shortest_has_no_detours)
{
    hop_topology *faulty = NULL;
    assert_ok(topology_with_faults(test_scope, test_topology("debruijn:4"), "3", NULL, 1, &faulty));
    ck_assert(!detours_apply(faulty));
    ck_assert(!detours_apply(test_topology("hypercube:4")));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, detours_are_the_shortest_paths, 0, HOP_COUNT_OF(families));
    tcase_add_test(tests, a_rule_that_is_not_shortest_has_no_detours);
}

HOP_BUILTIN const test_suite detours_suite = {.name = "detours", .add_tests = add_tests};
