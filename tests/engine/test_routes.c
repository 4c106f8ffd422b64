/* Ports and distances on graphs without a rule: each of their sources against one plain search for
 * each target. */
#include "engine/fixture.h"
#include "scratch.h"

static const char *const graphs[] = {
    "line:1",    "line:2", "ring:9",     "hypercube:7",          "complete:70",
    "fattree:4", "tree:6", "mesh:17x19", "random-regular:800x3", "ccc:4 placement=cyclic",
};

static hop_id local_node(const void *run, size_t index)
{
    return hop_run_local_node(run, index);
}

static bool lists_nearer_ports(routing *routes, const hop_search *plain, uint32_t from, uint32_t to)
{
    const hop_adjacency *const graph = plain->graph;
    const hop_port count = routing_quickest_ports(routes, from, to);
    hop_port found = 0;
    for (uint32_t link = graph->first[from]; link < graph->first[from + 1]; link++)
        if (plain->distance[graph->neighbors[link]] < plain->distance[from] &&
            routes->quickest[found++] != graph->ports[link])
            return false;
    return found == count;
}

static uint64_t count_wrong_answers(hop_run *run, routing *routes, hop_search *plain)
{
    uint64_t wrong = 0;
    for (uint32_t to = 0; to < plain->graph->nodes; to++) {
        hop_search_from(plain, to);
        for (size_t index = 0; index < hop_run_local_nodes(run); index++) {
            const uint32_t from = (uint32_t)hop_run_local_node(run, index);
            const uint32_t length = plain->distance[from];
            const uint64_t distance = length == HOP_UNREACHED ? HOP_UNKNOWN : length;
            if ((from + to) % 16 == 0) /* a search then has to start afresh */
                wrong += routing_distance(routes, to, from) != distance;
            wrong += routing_distance(routes, from, to) != distance;
            wrong += from != to && !lists_nearer_ports(routes, plain, from, to);
        }
    }
    return wrong;
}

static hop_status count_wrong_routes(hop_run *run, void *wrong)
{
    hop_scope *const scope = hop_run_scope(run);
    hop_topology topology = *hop_run_topology(run);
    hop_family without_rule = *topology.family;
    without_rule.route = NULL;
    topology.family = &without_rule;
    hop_adjacency graph;
    hop_search plain;
    HOP_TRY(hop_adjacency_build(scope, &topology, &graph));
    HOP_TRY(hop_search_open(scope, &graph, &plain));
    for (routing_source source = BY_TABLES; source <= BY_SEARCHES; source++) {
        routing routes = {scope, &topology, 1, .ports = source, .distances = source};
        HOP_TRY(
            routing_prepare(&routes, &(local_nodes){hop_run_local_nodes(run), run, local_node}));
        *(uint64_t *)wrong += count_wrong_answers(run, &routes, &plain);
        routing_close(&routes);
    }
    return HOP_OK;
}

START_TEST(all_ports_on_shortest_paths_are_found)
{
    uint64_t wrong = 0;
    run_phases(graphs[_i], count_wrong_routes, &wrong);
    assert_all(test_scope->status == HOP_OK && wrong == 0);
}
END_TEST

START_TEST(no_port_leads_to_another_component)
{
    const char *const path = scratch_file("parts.edges", "0 1\n1 2\n2 3\n3 0\n4 5\n5 6\n7 8\n"
                                                         "9 10\n9 11\n9 12\n12 13\n12 14\n2 15\n");
    uint64_t wrong = 0;
    run_phases(path, count_wrong_routes, &wrong);
    assert_all(test_scope->status == HOP_OK && wrong == 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, all_ports_on_shortest_paths_are_found, 0, HOP_COUNT_OF(graphs));
    tcase_add_test(tests, no_port_leads_to_another_component);
}

HOP_BUILTIN const test_suite routes_suite = {
    .name = "routes", .parallel = true, .add_tests = add_tests};
