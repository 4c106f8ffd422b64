/* Routes on graphs without a rule: tables and searches against one plain search for each target. */
#include "base/bits.h"
#include "engine/fixture.h"
#include "engine/route_tables.h"
#include "graph/pair_search.h"
#include "scratch.h"

static const char *const graphs[] = {
    "line:1", "ring:9",     "hypercube:7",          "complete:16",
    "tree:6", "mesh:17x19", "random-regular:800x3", "ccc:4 placement=cyclic",
};

static hop_status count_wrong_routes(hop_run *run, void *wrong)
{
    const network *const net = &run->network;
    adjacency graph;
    search plain;
    pair_search kept, fresh;
    HOP_TRY(adjacency_build(net->scope, net->topology, &graph));
    HOP_TRY(search_open(net->scope, &graph, &plain));
    HOP_TRY(pair_search_open(net->scope, &graph, &kept));
    HOP_TRY(pair_search_open(net->scope, &graph, &fresh));
    const route_tables *const tables = route_tables_build(net, &graph);
    for (uint32_t to = 0; to < graph.nodes; to++) {
        search_from(&plain, to);
        for (size_t index = 0; index < net->placement.local_count; index++) {
            const uint32_t from = (uint32_t)placement_node(&net->placement, index);
            const uint32_t link = search_link_back(&plain, from);
            const hop_port port = link == NO_LINK ? HOP_NO_PORT : graph.ports[link];
            const bool afresh = (from + to) % 16 == 0;
            if (afresh)
                pair_search_find(&fresh, to, from);
            const shortest_path found = pair_search_find(afresh ? &fresh : &kept, from, to);
            *(uint64_t *)wrong += route_tables_port(tables, index, to) != port ||
                                  found.port != port || found.length != plain.distance[from];
        }
    }
    return HOP_OK;
}

START_TEST(the_lowest_port_on_a_shortest_path_is_taken)
{
    uint64_t wrong = 0;
    run_phases(graphs[_i], count_wrong_routes, &wrong);
    assert_all(test_scope->status == HOP_OK && wrong == 0);
}
END_TEST

START_TEST(no_port_leads_to_another_component)
{
    const char *const path = scratch_file("parts.edges", "0 1\n1 2\n2 3\n3 0\n4 5\n5 6\n7 8\n");
    uint64_t wrong = 0;
    run_phases(path, count_wrong_routes, &wrong);
    assert_all(test_scope->status == HOP_OK && wrong == 0);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_lowest_port_on_a_shortest_path_is_taken, 0, COUNT_OF(graphs));
    tcase_add_test(tests, no_port_leads_to_another_component);
}

HOP_BUILTIN const test_suite routes_suite = {
    .name = "routes", .parallel = true, .add_tests = add_tests};
