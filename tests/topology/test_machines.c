/* The families of real machines against known values, and terminals under faults. */
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/graph.h>

#include "topology/node_sets.h"
#include "topology/spec.h"
#include "unit.h"

static const struct {
    const char *spec;
    uint64_t nodes, edges, max_degree, diameter;
    double mean_distance;
} known[] = {
    {"hyperx:3x4x5", 60, 270, 9, 3, 2.254237},  {"slimfly:5", 50, 175, 7, 2, 1.857143},
    {"slimfly:7", 98, 539, 11, 2, 1.886598},    {"slimfly:13", 338, 3211, 19, 2, 1.943620},
    {"slimfly:16", 512, 6144, 24, 2, 1.953033}, {"slimfly:27", 1458, 29889, 41, 2, 1.971860},
    {"kautz:2x3", 12, 21, 4, 3, 1.909091},      {"kautz:3x4", 108, 318, 6, 4, 3.026999},
    {"star:5", 120, 240, 4, 6, 3.714286},       {"mot:2x2x2", 20, 24, 3, 6, 3.221053},
    {"mot:4x4x4", 208, 288, 3, 12, 7.076923},
};

START_TEST(a_search_finds_the_known_values)
{
    const hop_topology *const graph = test_topology(known[_i].spec);
    hop_adjacency arrays;
    ck_assert_int_eq(hop_adjacency_build(test_scope, graph, &arrays), HOP_OK);
    const uint16_t *const distances = hop_search_all_pairs(test_scope, &arrays);
    uint64_t sum = 0, diameter = 0;
    for (size_t pair = 0; pair < graph->nodes * graph->nodes; pair++) {
        sum += distances[pair];
        diameter = hop_max(diameter, distances[pair]);
    }
    ck_assert_uint_eq(arrays.nodes, known[_i].nodes);
    ck_assert_uint_eq(arrays.links, 2 * known[_i].edges);
    ck_assert_uint_eq(arrays.max_degree, known[_i].max_degree);
    ck_assert_uint_eq(diameter, known[_i].diameter);
    ck_assert_double_eq_tol((double)sum / (double)(graph->nodes * (graph->nodes - 1)),
                            known[_i].mean_distance, 1e-6);
}
END_TEST

/* The options come in pairs, up to a NULL. */
static const hop_topology *load(const char *spec, const char *const *settings)
{
    hop_options *const options = hop_alloc(test_scope, 1, sizeof *options);
    const hop_topology *graph = NULL;
    options->scope = test_scope;
    options_declare(options, topology_options);
    for (; *settings; settings += 2)
        options_set(options, settings[0], settings[1]);
    topology_load(&(topology_loader){.scope = test_scope, .options = options}, spec, &graph);
    ck_assert_msg(test_scope->status == HOP_OK, "%s", test_scope->message);
    return graph;
}
#define LOAD(spec, ...) load(spec, (const char *const[]){__VA_ARGS__, NULL})

START_TEST(terminals_taper_or_wrap)
{
    ck_assert_uint_eq(hop_topology_facts(LOAD("fattree:8", "terminals", "12")).terminals, 32 * 12);
    ck_assert_uint_eq(hop_topology_facts(LOAD("fattree:8", "terminals", "12")).switches, 80);
    ck_assert_uint_eq(hop_topology_facts(LOAD("dragonfly:2", "terminals", "5")).terminals, 36 * 5);
    const hop_facts nested = hop_topology_facts(LOAD("otis:fattree:2", "terminals", "2"));
    ck_assert(nested.switches == 7 * 7 && nested.terminals == 2 * 7 * 7);
    const hop_topology *const all = LOAD("ring:4", "terminals", "2", "among", "all");
    ck_assert(hop_topology_facts(all).terminals == 12 && hop_topology_facts(all).switches == 4);
    ck_assert(hop_topology_is_terminal(all, 8) && hop_topology_is_switch(all, 8));
}
END_TEST

static const struct {
    const char *draw;
    uint64_t lost;
} draws[] = {{"random:3", 3}, {"random:10%", 26}, {"random:50%", 128}, {"random:100%", 256}};

START_TEST(random_faults_spare_the_terminals)
{
    const hop_topology *graph = LOAD("fattree:8", "fail-links", draws[_i].draw);
    ck_assert_uint_eq(graph->intact->edges - graph->edges, draws[_i].lost);
    uint64_t links = 0, of_terminals = 0;
    for (hop_id node = 0; node < graph->nodes; node++) {
        links += hop_topology_degree(graph, node);
        of_terminals += node < 128 ? hop_topology_degree(graph, node) : 0;
    }
    ck_assert(links == 2 * graph->edges && of_terminals == 128);

    graph = LOAD("fattree:8", "fail-nodes", "random:25%", "fail-links", "random:100%");
    ck_assert(hop_topology_facts(graph).terminals == 128 &&
              hop_topology_facts(graph).switches == 60);
    for (edge_walk edge = {.topology = graph}; edge_walk_next(&edge);)
        ck_assert_uint_lt(edge.from, 128);
}
END_TEST

START_TEST(sets_of_participants_have_only_terminals)
{
    const hop_topology *const graph = test_topology("fattree:4");
    static const char *const texts[] = {"all", "random:16", "random:100%", "0-35"};
    hop_node_set set;
    for (size_t i = 0; i < HOP_COUNT_OF(texts); i++) {
        ck_assert_int_eq(topology_parse_set(test_scope, graph, "--to", texts[i], SET_OF_TERMINALS,
                                            hop_stream_for(1, "set"), &set),
                         HOP_OK);
        ck_assert(set.count == 16 && node_set_member(&set, 15) == 15);
    }
    ck_assert_int_eq(topology_parse_set(test_scope, graph, "--to", "3,16", SET_OF_TERMINALS,
                                        hop_stream_for(1, "set"), &set),
                     HOP_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(test_scope->message, "16 is a switch"));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_search_finds_the_known_values, 0, HOP_COUNT_OF(known));
    tcase_add_test(tests, terminals_taper_or_wrap);
    tcase_add_loop_test(tests, random_faults_spare_the_terminals, 0, HOP_COUNT_OF(draws));
    tcase_add_test(tests, sets_of_participants_have_only_terminals);
}

HOP_BUILTIN const test_suite machines_suite = {.name = "machines", .add_tests = add_tests};
