/* Routes without a rule: that they are the quickest, and how they spread. */
#include <hopstep/bits.h>

#include "graph/routing.h"
#include "topology/faults.h"
#include "unit.h"

static hop_id every_node(const void *owner, size_t index)
{
    (void)owner;
    return index;
}

static const hop_topology *with_faults(const char *spec, const char *nodes, const char *links)
{
    hop_topology *faulty = NULL;
    assert_ok(topology_with_faults(test_scope, test_topology(spec), nodes, links, 1, &faulty));
    return faulty;
}

static void prepare(routing *routes, const hop_topology *topology, routing_source source)
{
    *routes = (routing){test_scope, topology, 1, .ports = source, .distances = source};
    assert_ok(routing_prepare(routes, &(local_nodes){topology->nodes, NULL, every_node}));
}

/* The load that uniform traffic between the terminals can reach. */
static double highest_load(const hop_topology *topology)
{
    routing routes;
    prepare(&routes, topology, BY_TABLES);
    const hop_id terminals = hop_topology_facts(topology).terminals;
    uint64_t *const pairs = hop_alloc(test_scope, topology->nodes * topology->ports, sizeof *pairs);
    uint64_t most = 0;
    for (hop_id from = 0; from < terminals; from++)
        for (hop_id to = 0; to < terminals; to++)
            for (hop_id at = from; at != to;) {
                const hop_port port = routing_port(&routes, at, from, to);
                most = hop_max(most, ++pairs[at * topology->ports + port]);
                at = topology_neighbor(topology, at, port);
            }
    return (double)(terminals - 1) / (double)most;
}

static const hop_topology *without_rule(const char *spec)
{
    hop_topology *const topology = hop_alloc(test_scope, 1, sizeof *topology);
    hop_family *const family = hop_alloc(test_scope, 1, sizeof *family);
    *topology = *test_topology(spec);
    *family = *topology->family;
    family->route = NULL;
    topology->family = family;
    return topology;
}

/* The best routes reach 1, 0.77 and 0.66. */
START_TEST(uniform_traffic_is_spread)
{
    ck_assert_double_gt(highest_load(without_rule("fattree:8")), 0.8);
    ck_assert_double_gt(highest_load(with_faults("fattree:8", NULL, "128:160")), 0.65);
    ck_assert_double_gt(highest_load(without_rule("torus:12x12")), 0.52);
}
END_TEST

static const char *const families[] = {"fattree:4", "torus:5x6", "hypercube:5", "ccc:3"};

START_TEST(all_sources_agree_and_keep_the_port_of_the_family)
{
    const hop_topology *const faulty = with_faults(families[_i], "random:2", "random:4");
    const hop_topology *const intact = faulty->intact;
    routing tables, detoured, searched;
    prepare(&tables, faulty, BY_TABLES);
    prepare(&detoured, faulty, BY_DETOURS);
    prepare(&searched, faulty, BY_SEARCHES);
    uint64_t wrong = 0;
    for (hop_id pair = 0; pair < faulty->nodes * faulty->nodes; pair++) {
        const hop_id at = pair % faulty->nodes, to = pair / faulty->nodes, source = pair % 7;
        if (at == to)
            continue;
        const hop_port port = routing_port(&tables, at, source, to);
        wrong += routing_port(&detoured, at, source, to) != port ||
                 routing_port(&searched, at, source, to) != port;
        const hop_port own = intact->family->route(intact->data, hop_topology_intact_id(faulty, at),
                                                   hop_topology_intact_id(faulty, to));
        const hop_id next = topology_neighbor(faulty, at, own);
        wrong += next != HOP_NO_NODE && port != own &&
                 routing_distance(&tables, next, to) < routing_distance(&tables, at, to);
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

enum { MOST_NODES_TIMED = 128, NO_TIME = 1 << 30 };
typedef hop_time time_table[MOST_NODES_TIMED][MOST_NODES_TIMED];

static void floyd_warshall(const hop_topology *topology, const link_timing *timing,
                           time_table times)
{
    const hop_id nodes = topology->nodes;
    ck_assert_uint_le(nodes, MOST_NODES_TIMED);
    for (hop_id one = 0; one < nodes; one++)
        for (hop_id other = 0; other < nodes; other++) {
            const hop_port port = hop_topology_port_to(topology, one, other);
            times[one][other] = one == other          ? 0
                                : port == HOP_NO_PORT ? NO_TIME
                                                      : timing_delay(timing, one, port);
        }
    for (hop_id via = 0; via < nodes; via++)
        for (hop_id one = 0; one < nodes; one++)
            for (hop_id other = 0; other < nodes; other++)
                times[one][other] = hop_min(times[one][other], times[one][via] + times[via][other]);
}

static const char *const two_level[] = {"dragonfly:2", "bsn:ring:5", "otis:mesh:3x3"};

START_TEST(all_ports_on_quickest_paths_are_found)
{
    const hop_topology *const topology = with_faults(two_level[_i], NULL, "random:30");
    const link_timing timing = {topology,
                                .options[INTER_LINK].delay = {2 + (unsigned)_i, HOP_STEPS},
                                .slow = true, .delays_differ = true};
    static time_table times;
    floyd_warshall(topology, &timing, times);
    routing routes = {test_scope, topology, 1, .timing = &timing};
    assert_ok(routing_prepare_searches(&routes));
    uint64_t wrong = 0;
    for (hop_id pair = 0; pair < topology->nodes * topology->nodes; pair++) {
        const hop_id at = pair % topology->nodes, to = pair / topology->nodes;
        const hop_port count = at == to ? 0 : routing_quickest_ports(&routes, at, to);
        hop_port found = 0;
        for (hop_port port = 0; port < topology_ports(topology, at); port++) {
            const hop_id next = topology_neighbor(topology, at, port);
            if (next != HOP_NO_NODE &&
                timing_delay(&timing, at, port) + times[next][to] == times[at][to])
                wrong += routes.quickest[found++] != port;
        }
        wrong += found != count;
    }
    ck_assert_uint_eq(wrong, 0);
    routing_close(&routes);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, uniform_traffic_is_spread);
    tcase_add_loop_test(tests, all_sources_agree_and_keep_the_port_of_the_family, 0,
                        HOP_COUNT_OF(families));
    tcase_add_loop_test(tests, all_ports_on_quickest_paths_are_found, 0, HOP_COUNT_OF(two_level));
}

HOP_BUILTIN const test_suite balance_suite = {.name = "balance", .add_tests = add_tests};
