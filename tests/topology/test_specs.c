/* Worked examples of the numberings and the rules, and what users may write. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/bits.h>

#include "topology/faults.h"
#include "topology/node_sets.h"
#include "topology/spec.h"
#include "topology/verify.h"
#include "topology/vlsi.h"
#include "unit.h"

static const char *joined(const hop_id *nodes, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = nodes[i] == HOP_NO_NODE
                   ? hop_format(test_scope, "%s%s-", text, i ? " " : "")
                   : hop_format(test_scope, "%s%s%" PRIu64, text, i ? " " : "", nodes[i]);
    return text;
}

static const struct {
    const char *spec;
    hop_id node;
    const char *label, *ports;
} neighbourhoods[] = {
    {"hypercube:3", 2, "010", "3 0 6"},
    {"butterfly:3", 9, "(1,001)", "17 19 1 5"},
    {"wrapped-butterfly:3", 17, "(2,001)", "1 0 9 11"},
    {"benes:2", 9, "(2,01)", "13 12 5 4"},
    {"ccc:3", 1, "(0,001)", "9 17 5"},
    {"shuffle-exchange:4", 5, "0101", "4 10 -"},
    {"debruijn:3", 2, "010", "4 5 1 -"},
    {"mesh:3x4", 7, "(1,3)", "11 3 - 6"},
    {"torus:2x4", 7, "(1,3)", "3 - 4 6"},
    {"tree:3", 2, "2", "0 5 6"},
    {"double-rooted-tree:3", 1, "1", "0 3 -"},
    {"crossbar:3", 4, "out1", "0 1 2"},
    {"mot:4", 5, "(1,1)", "20 32 -"},
    {"bsn-mot:3", 14, "(0,(1,2),(2,3))", "127 11 - - 12 - -"},
    {"otis:mesh:2x2", 5, "((0,1),(0,1))", "- 7 - - 4"},
    {"omult:4", 4, "(0,0,5)", "1 10 31"},
    {"mmt:3", 3, "(0,0,1,0)", "0 - - - 4 5 11 -"},
    {"fattree:4", 24, "s2.0", "16 17 32 34"},
    {"dragonfly:1", 7, "r0.1", "1 6 10"},
};

START_TEST(nodes_and_ports_are_numbered_as_documented)
{
    hop_topology graph = *test_topology(neighbourhoods[_i].spec);
    hop_id ports[8];
    const hop_id node = neighbourhoods[_i].node;
    for (hop_port port = 0; port < topology_ports(&graph, node); port++)
        ports[port] = topology_neighbor(&graph, node, port);
    ck_assert_str_eq(joined(ports, topology_ports(&graph, node)), neighbourhoods[_i].ports);
    ck_assert_int_eq(topology_use_labels(test_scope, &graph), HOP_OK);
    const hop_name name = hop_topology_name(&graph, node);
    ck_assert_str_eq(name.text, neighbourhoods[_i].label);
}
END_TEST

static const char *const routes[][2] = {
    {"hypercube:10", "709 965 837 853 849"},
    {"shuffle-exchange:8", "153 152 49 48 96 192 129 128 1 0"},
    {"shuffle-exchange:3", "2 3 6 7"},
    {"debruijn:4", "3 6 13"},
    {"mct:6", "6 0 12 30 31 34"},
    {"bsn-mot:3", "4 1 7 6 8 153 159 161 80"},
    {"torus:4x4", "0 4 8 9 10"},
    {"torus:4x4", "5 1 13 12 15"},
};

START_TEST(worked_routes_are_taken)
{
    const hop_topology *const graph = test_topology(routes[_i][0]);
    const hop_id to = strtoull(strrchr(routes[_i][1], ' '), NULL, 10);
    hop_id path[HOP_LONGEST_WHOLE_ROUTE] = {strtoull(routes[_i][1], NULL, 10)};
    size_t last = 0;
    for (; path[last] != to && last + 1 < HOP_COUNT_OF(path); last++)
        path[last + 1] =
            topology_neighbor(graph, path[last], graph->family->route(graph->data, path[last], to));
    ck_assert_str_eq(joined(path, last + 1), routes[_i][1]);
    if (graph->extras->whole_route) {
        const size_t count = graph->extras->whole_route(graph->data, path[0], to, path);
        ck_assert_str_eq(joined(path, count), routes[_i][1]);
    }
}
END_TEST

static const char *const symmetric[] = {"ring:16", "torus:8x8", "fattree:4x2", "fattree:4"};

/* Under traffic between all pairs, all links of the last two nodes carry the same. */
START_TEST(rules_spread_the_load_evenly)
{
    const hop_topology *const graph = test_topology(symmetric[_i]);
    const hop_id terminals = topology_terminal_count(graph);
    uint64_t loads[64][4] = {{0}};
    for (hop_id pair = 0; pair < terminals * terminals; pair++)
        for (hop_id at = pair / terminals, to = pair % terminals; at != to;) {
            const hop_port port = graph->family->route(graph->data, at, to);
            loads[at][port]++;
            at = topology_neighbor(graph, at, port);
        }
    const hop_id last = graph->nodes - 1;
    for (hop_id node = last - 1; node <= last; node++)
        for (hop_port port = 0; port < graph->ports; port++)
            ck_assert_uint_eq(loads[node][port], loads[last][0]);
}
END_TEST

START_TEST(wires_of_the_mesh_of_trees_have_their_lengths)
{
    const uint64_t longest[][2] = {{2, 3}, {4, 7}, {8, 17}, {64, 225}, {1024, 5633}};
    for (size_t i = 0; i < HOP_COUNT_OF(longest); i++) {
        const hop_topology *const graph =
            test_topology(hop_format(test_scope, "mot:%" PRIu64, longest[i][0]));
        const hop_id root = graph->side * graph->side, child = topology_neighbor(graph, root, 1);
        ck_assert_uint_eq(vlsi_wire_length(graph, root, 1), longest[i][1]);
        ck_assert_uint_eq(vlsi_wire_length(graph, child, 0), longest[i][1]);
    }
}
END_TEST

/* `option` and `value` may be NULL. */
static hop_status load(const char *spec, const char *option, const char *value,
                       const hop_topology **graph)
{
    hop_options *const options = hop_alloc(test_scope, 1, sizeof *options);
    options->scope = test_scope;
    HOP_TRY(options_declare(options, topology_options));
    if (option)
        HOP_TRY(options_set(options, option, value));
    return topology_load(&(topology_loader){.scope = test_scope, .options = options}, spec, graph);
}

static const char *const mistakes[][4] = {
    {"hypercub:3", NULL, NULL, "did you mean hypercube?"},
    {"hypercube", NULL, NULL, "needs a size: hypercube:D, as in hypercube:4"},
    {"hypercube:-1", NULL, NULL, "from 0 to 57"},
    {"bsn:mehs:3x3", NULL, NULL, "did you mean mesh?"},
    {"bsn:line:1", NULL, NULL, "at least two nodes"},
    {"bsn:bsn:bsn:bsn:bsn:bsn:bsn:bsn:bsn:line:2", NULL, NULL, "nested"},
    {"mesh:4x", NULL, NULL, "joined by x"},
    {"mesh:4x0", NULL, NULL, "from 1"},
    {"mesh:4,4", NULL, NULL, "as in mesh:4x4"},
    {"mot:6", NULL, NULL, "power of 2"},
    {"fattree:5", NULL, NULL, "even"},
    {"dragonfly:2x2", NULL, NULL, "PxAxH"},
    {"random-regular:5x3", NULL, NULL, "N or D even"},
    {"random-regular:100000000x4", NULL, NULL, "at most"},
    {"random-regular:65536x256", NULL, NULL, "at most"},
    {"ring:8", "topology-seed", "2", "does not apply"},
    {"ring:8", "link-class", "kind", "unless the topology is a graph file"},
    {"ring:8", "fail-nodes", "8", "its nodes are 0 to 7"},
    {"ring:8", "fail-nodes", "1,,2", "no node ''"},
    {"ring:8", "fail-nodes", "5-2", "backwards"},
    {"ring:8", "fail-nodes", "5-8", "no node '8'"},
    {"ring:8", "fail-nodes", "0b2", "no node '0b2'"},
    {"ring:8", "fail-nodes", "all", "leaves no node"},
    {"ring:8", "fail-nodes", "random:9", "from 0 to 8"},
    {"hypercube:40", "fail-nodes", "0-99999999", "at most"},
    {"complete:2000000000", "fail-nodes", "0-99", "more than"},
    {"fattree:2", "fail-nodes", "0,1", "no terminal"},
    {"ring:8", "fail-links", "3", "such as 3:7"},
    {"ring:8", "fail-links", "3:5", "no link 3:5"},
    {"crossbar:2000000000", "fail-links", "0:1", "no link 0:1"},
    {"ring:8", "fail-links", "random:9", "from 0 to 8"},
};

START_TEST(mistakes_are_explained)
{
    const hop_topology *graph = NULL;
    ck_assert_int_eq(load(mistakes[_i][0], mistakes[_i][1], mistakes[_i][2], &graph),
                     HOP_BAD_INPUT);
    ck_assert_msg(strstr(test_scope->message, mistakes[_i][3]), "%s", test_scope->message);
}
END_TEST

static const char *members(const hop_topology *graph, const char *text)
{
    hop_node_set set;
    const hop_status status = topology_parse_set(test_scope, graph, "--set", text, SET_OF_TERMINALS,
                                                 hop_stream_for(1, "set"), &set);
    ck_assert_msg(status == HOP_OK, "%s", test_scope->message);
    return joined(set.members, set.count);
}

START_TEST(sets_take_ids_binary_and_labels)
{
    const hop_topology *graph = test_topology("Hypercube:4");
    ck_assert_str_eq(members(graph, "11-13, 0b10,0 ,12,0010"), "0 2 10 11 12 13");
    ck_assert_str_eq(members(graph, "random:16"), members(graph, "0-15"));
    ck_assert_int_eq(load("hypercube:4", "labels", "native", &graph), HOP_OK);
    ck_assert_str_eq(members(graph, "0010-0011,10"), "2 3 10");
    ck_assert_int_eq(load("hypercube:20", "labels", "native", &graph), HOP_OK);
    ck_assert_str_eq(members(graph, "00000000000000000011,11"), "3 11");
    ck_assert_int_eq(load("otis:mesh:2X2", "labels", "native", &graph), HOP_OK);
    ck_assert_str_eq(members(graph, "((0,1),(1,0)),0"), "0 6");
}
END_TEST

START_TEST(survivors_keep_their_names_and_ports)
{
    const hop_topology *graph = NULL;
    ck_assert_int_eq(load("hypercube:40", "fail-nodes", "1,4-5", &graph), HOP_OK);
    ck_assert_uint_eq(graph->nodes, hop_power_of_2(40) - 3);
    ck_assert_uint_eq(graph->intact->edges - graph->edges, 3 * 40 - 2);
    ck_assert_str_eq(members(graph, "0-6"), "0 1 2 3");
    const hop_name name = hop_topology_name(graph, 3);
    ck_assert_str_eq(name.text, "6");
    ck_assert(topology_neighbor(graph, 0, 0) == HOP_NO_NODE && topology_neighbor(graph, 0, 1) == 1);
    ck_assert(!hop_topology_is(graph, "hypercube") && !graph->family->route &&
              !graph->extras->normal);
    ck_assert_uint_eq(topology_formulas(graph).diameter, HOP_UNKNOWN);
    hop_id node = 0;
    ck_assert_int_eq(hop_topology_parse_node(test_scope, graph, "--root", "4", &node),
                     HOP_BAD_INPUT);
    ck_assert_str_eq(test_scope->message, "--root: node 4 has failed (--fail-nodes)");
}
END_TEST

START_TEST(a_fault_costs_little_among_billions_of_hosts)
{
    const hop_topology *graph = NULL;
    ck_assert_int_eq(load("fattree:256x5", "fail-nodes", "7", &graph), HOP_OK);
    ck_assert_uint_eq(topology_terminal_count(graph), hop_power_of_2(36) - 1);
    ck_assert_uint_eq(hop_topology_intact_id(graph, topology_terminal(graph, 7)), 8);
}
END_TEST

static const char *const fragile[] = {"torus:6x5", "fattree:4", "bsn-mot:2", "complete:9",
                                      "debruijn:7"};

START_TEST(faults_remove_exactly_what_is_asked)
{
    const hop_topology *const intact = test_topology(fragile[_i]);
    for (unsigned seed = 0; seed < 8; seed++) {
        hop_topology *fewer = NULL, *graph = NULL;
        const char *const nodes = hop_format(test_scope, "random:%u", seed % 4);
        ck_assert(topology_with_faults(test_scope, intact, nodes, NULL, seed, &fewer) == HOP_OK);
        uint64_t may_fail = 0;
        for (edge_walk edge = {.topology = fewer}; edge_walk_next(&edge);)
            may_fail += !topology_is_terminal_link(fewer, edge.from, edge.to);
        const uint64_t lost = seed == 7 ? may_fail : 2 * seed;
        const char *const links = hop_format(test_scope, "random:%" PRIu64, lost);
        ck_assert(topology_with_faults(test_scope, intact, nodes, links, seed, &graph) == HOP_OK);
        ck_assert(graph->nodes == intact->nodes - seed % 4 && graph->edges == fewer->edges - lost);
        ck_assert_msg(topology_verify(test_scope, graph) == HOP_OK, "%s", test_scope->message);
        for (hop_id node = 0; node < graph->nodes; node++) {
            const hop_id id = hop_topology_intact_id(graph, node);
            ck_assert(hop_topology_surviving_id(graph, id) == node &&
                      hop_topology_is_terminal(graph, node) ==
                          hop_topology_is_terminal(intact, id));
        }
    }
}
END_TEST

START_TEST(an_empty_port_leads_to_no_neighbour)
{
    ck_assert_uint_eq(hop_topology_port_to(test_topology("line:3"), 0, HOP_NO_NODE), HOP_NO_PORT);
}
END_TEST

static uint64_t triangles(const hop_topology *graph)
{
    uint64_t corners = 0;
    for (hop_id node = 0; node < graph->nodes; node++)
        for (hop_port one = 0; one < graph->ports; one++)
            for (hop_port other = 0; other < one; other++)
                corners +=
                    hop_topology_port_to(graph, topology_neighbor(graph, node, one),
                                         topology_neighbor(graph, node, other)) != HOP_NO_PORT;
    return corners / 3;
}

/* A random D-regular graph has (D-1)^3/6 triangles on average: 21 here. The start has 6000. */
START_TEST(random_regular_graphs_forget_their_start)
{
    const hop_topology *one = test_topology("random-regular:2000x6"), *other = NULL;
    ck_assert(triangles(one) > 5 && triangles(one) < 45);
    ck_assert_int_eq(load("random-regular:2000x6", "topology-seed", "1", &other), HOP_OK);
    ck_assert_uint_eq(topology_neighbor(one, 7, 3), topology_neighbor(other, 7, 3));
    ck_assert_int_eq(load("random-regular:2000x6", "topology-seed", "2", &other), HOP_OK);
    ck_assert_uint_ne(topology_neighbor(one, 7, 3), topology_neighbor(other, 7, 3));
}
END_TEST

static void label_in_latin_1(const void *data, hop_id node, char *text, size_t size)
{
    (void)data;
    snprintf(text, size, "%s", node == 2 ? "Z\xFCrich" : "Bern");
}

static void label_by_parity(const void *data, hop_id node, char *text, size_t size)
{
    (void)data;
    snprintf(text, size, "%s", node % 2 ? "odd" : "even");
}

static void position_nowhere(const void *data, hop_id node, double xy[2])
{
    (void)data;
    xy[1] = node == 1 ? NAN : 0;
}

START_TEST(unusable_labels_and_positions_are_refused)
{
    static const char *const messages[] = {
        "ring:3: node 2 has a label that is not UTF-8", "ring:3: node 1 has no finite position",
        "--labels native: nodes 0 and 2 of ring:3 both have the label 'even'"};
    hop_topology graph = *test_topology("ring:3");
    hop_family family = *graph.family;
    graph.family = &family;
    family.label = _i == 0 ? label_in_latin_1 : label_by_parity;
    family.position = _i == 1 ? position_nowhere : NULL;
    if (topology_verify(test_scope, &graph) == HOP_OK)
        topology_use_labels(test_scope, &graph);
    ck_assert_int_eq(test_scope->status, HOP_BAD_INPUT);
    ck_assert_str_eq(test_scope->message, messages[_i]);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nodes_and_ports_are_numbered_as_documented, 0,
                        HOP_COUNT_OF(neighbourhoods));
    tcase_add_loop_test(tests, worked_routes_are_taken, 0, HOP_COUNT_OF(routes));
    tcase_add_loop_test(tests, rules_spread_the_load_evenly, 0, HOP_COUNT_OF(symmetric));
    tcase_add_test(tests, wires_of_the_mesh_of_trees_have_their_lengths);
    tcase_add_loop_test(tests, mistakes_are_explained, 0, HOP_COUNT_OF(mistakes));
    tcase_add_test(tests, sets_take_ids_binary_and_labels);
    tcase_add_loop_test(tests, unusable_labels_and_positions_are_refused, 0, 3);
    tcase_add_test(tests, survivors_keep_their_names_and_ports);
    tcase_add_test(tests, a_fault_costs_little_among_billions_of_hosts);
    tcase_add_loop_test(tests, faults_remove_exactly_what_is_asked, 0, HOP_COUNT_OF(fragile));
    tcase_add_test(tests, an_empty_port_leads_to_no_neighbour);
    tcase_add_test(tests, random_regular_graphs_forget_their_start);
}

HOP_BUILTIN const test_suite specs_suite = {.name = "specs", .add_tests = add_tests};
