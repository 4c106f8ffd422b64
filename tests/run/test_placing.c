/* Placements for imagined machines, binding, and the limits of control groups. */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <hopstep/bits.h>

#include "comm/binding.h"
#include "comm/memory.h"
#include "graph/part_rule.h"
#include "graph/partitioner.h"
#include "run/driver.h"
#include "run/placing.h"
#include "topology/faults.h"
#include "topology/terminals.h"
#include "unit.h"

typedef struct outcome {
    const char *name;
    bool computed;
    uint64_t cut[SEPARATIONS], total, most, least;
} outcome;

static outcome place(const char *spec, const char *choice, const machine *layout)
{
    hop_options options = {.scope = test_scope};
    assert_ok(options_declare(&options, run_options));
    assert_ok(options_set(&options, "placement", choice));
    comm ranks = *test_ranks;
    ranks.machine = layout;
    network net = {.scope = test_scope, .ranks = &ranks, .topology = test_topology(spec)};
    placing_plan(&options, &net);
    assert_ok(placing_complete(&net));
    outcome found = {net.placement.name, !net.placement.owners, .least = UINT64_MAX};
    uint64_t *const loads = hop_alloc(test_scope, layout->ranks, sizeof *loads);
    for (hop_id node = 0; node < net.topology->nodes; node++) {
        const int here = placement_locate(&net.placement, node).rank;
        loads[here]++;
        for (hop_port port = 0; port < topology_ports(net.topology, node); port++) {
            const hop_id other = topology_neighbor(net.topology, node, port);
            const int there = other < node ? placement_locate(&net.placement, other).rank : here;
            found.cut[machine_separation(layout, here, there)] += here != there;
            found.total += here != there;
        }
    }
    for (int rank = 0; rank < layout->ranks; rank++) {
        found.most = hop_max(found.most, loads[rank]);
        found.least = hop_min(found.least, loads[rank]);
    }
    return found;
}

static const machine *hosts_of_packages(int hosts, int packages, int cores)
{
    machine *const layout = hop_alloc(test_scope, 1, sizeof *layout);
    layout->ranks = hosts * packages * cores;
    site *const sites = hop_alloc(test_scope, layout->ranks, sizeof *sites);
    for (int rank = 0; rank < layout->ranks; rank++)
        sites[rank] = (site){rank / cores / packages, rank / cores % packages};
    layout->sites = sites;
    return layout;
}

START_TEST(families_nest_in_the_machine)
{
    static const struct {
        const char *spec, *name;
        bool computed;
        uint64_t hosts, packages, cores;
    } cases[] = {
        {"torus:64x64", "tiles", false, 128, 128, 256},
        {"mesh:8x8x8", "tiles", false, 64, 64, 192},
        {"mesh:256x4", "block", true, 4, 8, 48},
        {"hypercube:8", "block", true, 128, 128, 256},
        {"butterfly:6", "columns", true, 64, 64, 128},
        {"ccc:6", "columns", true, 32, 32, 64},
        {"bsn-mot:4", "groups", true, 128, 64, 48},
    };
    for (size_t i = 0; i < HOP_COUNT_OF(cases); i++) {
        const outcome found = place(cases[i].spec, "auto", hosts_of_packages(2, 2, 4));
        ck_assert_str_eq(found.name, cases[i].name);
        ck_assert(found.computed == cases[i].computed && found.most == found.least);
        ck_assert_uint_eq(found.cut[APART_BY_HOST], cases[i].hosts);
        ck_assert_uint_eq(found.cut[APART_BY_PACKAGE], cases[i].packages);
        ck_assert_uint_eq(found.cut[APART_BY_CORE], cases[i].cores);
    }
}

/* Halving the ranks would part the middle host. */
START_TEST(hosts_are_cut_first)
{
    const outcome found = place("mesh:60x60", "auto", hosts_of_packages(3, 1, 2));
    ck_assert_uint_eq(found.cut[APART_BY_HOST], 60 + 40);
    ck_assert_uint_eq(found.most, 600);
}

START_TEST(auto_cuts_no_more_than_blocks)
{
    static const char *const specs[] = {
        "torus:30x30", "tree:9",  "mot:16",     "bsn-mot:4",
        "fattree:8",   "benes:6", "debruijn:8", "random-regular:600x3"};
    for (size_t i = 0; i < HOP_COUNT_OF(specs); i++)
        for (int ranks = 2; ranks <= 8; ranks += 3) {
            const machine *const layout = machine_imagine(test_scope, ranks, 4);
            const outcome chosen = place(specs[i], "auto", layout);
            const outcome blocks = place(specs[i], "block", layout);
            ck_assert_msg(chosen.total <= blocks.total && chosen.most <= blocks.most * 3 / 2,
                          "%s on %d: cut %d against %d, load %d against %d", specs[i], ranks,
                          (int)chosen.total, (int)blocks.total, (int)chosen.most, (int)blocks.most);
        }
}

START_TEST(bisection_balances_exactly)
{
    hop_adjacency graph;
    assert_ok(hop_adjacency_build(test_scope, test_topology("mesh:16x16"), &graph));
    static const uint32_t counts[] = {1, 4, 7, 256, 300};
    for (size_t i = 0; i < HOP_COUNT_OF(counts); i++)
        for (int metis = 0; metis <= partitioner_available(); metis++) {
            uint32_t part_of[256], loads[300] = {0}, cut = 0;
            const partition_request request = {.parts = counts[i], .with_metis = metis};
            assert_ok(partition_graph(test_scope, &graph, &request, part_of));
            for (uint32_t node = 0; node < graph.nodes; node++) {
                ck_assert_uint_le(++loads[part_of[node]], hop_ceil_div(256, counts[i]));
                for (uint32_t link = graph.first[node]; link < graph.first[node + 1]; link++)
                    cut += part_of[node] < part_of[graph.neighbors[link]];
            }
            ck_assert(counts[i] != 4 || cut <= 48); /* 32 at best, and 48 in slabs */
        }
}

/* Large enough for METIS to get clusters. Two straight cuts have 400 edges. */
START_TEST(a_large_graph_is_cut_well)
{
    if (!partitioner_available())
        return;
    const outcome found = place("mesh:200x200", "metis", machine_imagine(test_scope, 4, 4));
    ck_assert_uint_eq(found.most, 10000);
    ck_assert_uint_le(found.total, 480);
}

/* Too many edges for an adjacency, which its groups do not need. */
START_TEST(a_dense_family_gets_its_groups)
{
    hop_options options = {.scope = test_scope};
    assert_ok(options_declare(&options, run_options));
    comm ranks = *test_ranks;
    ranks.machine = machine_imagine(test_scope, 2, 2);
    network net = {
        .scope = test_scope, .ranks = &ranks, .topology = test_topology("dragonfly:1x820x1")};
    ck_assert(!hop_adjacency_fits(net.topology));
    placing_plan(&options, &net);
    assert_ok(placing_complete(&net));
    ck_assert_str_eq(net.placement.name, "groups");
    ck_assert_uint_eq(2 * net.placement.local_count, net.topology->nodes);
}

/* Blocks would cut nearly all edges. */
START_TEST(a_large_kautz_graph_on_two_hosts_gets_its_groups)
{
    hop_options options = {.scope = test_scope};
    assert_ok(options_declare(&options, run_options));
    comm ranks = *test_ranks;
    ranks.machine = machine_imagine(test_scope, 8, 4);
    const hop_topology *const graph = test_topology("kautz:2x30");
    network net = {.scope = test_scope, .ranks = &ranks, .topology = graph};
    placing_plan(&options, &net);
    assert_ok(placing_divide(&net));
    ck_assert_str_eq(net.placement.name, "groups");
    enum { SAMPLES = 1000 };
    unsigned cut = 0;
    for (unsigned i = 0; i < SAMPLES; i++) {
        const hop_id node = hop_random_below(hop_stream_for(1, "cut"), i, 0, graph->nodes);
        cut += placement_locate(&net.placement, node).rank !=
               placement_locate(&net.placement, topology_neighbor(graph, node, i % 2)).rank;
    }
    ck_assert_uint_lt(cut, SAMPLES / 5);
    ck_assert_str_ne(place("kautz:2x6", "auto", ranks.machine).name, "groups");
}

START_TEST(a_rule_counts_and_lists_its_parts)
{
    static const char *const specs[] = {
        "kautz:2x8", "kautz:3x5", "torus:9x7x5", "ring:3",      "tree:6", "mot:4x4x4",
        "mct:6",     "fattree:6", "dragonfly:2", "butterfly:3", "star:4", "double-rooted-tree:5"};
    enum { PARTS = 7 };
    for (unsigned variant = 0; variant < 4 * HOP_COUNT_OF(specs); variant++) {
        const hop_topology *graph = test_topology(specs[variant / 4]);
        hop_topology *changed = NULL;
        if (variant & 1 && topology_switch_count(graph) == 0) {
            assert_ok(topology_with_terminals(test_scope, graph, 3, &changed));
            graph = changed;
        }
        if (variant & 2) {
            assert_ok(topology_with_faults(test_scope, graph, "random:30%", NULL, 1, &changed));
            graph = changed;
        }
        const part_rule *const rule =
            part_rule_create(test_scope, graph, &(partition_request){.parts = PARTS});
        hop_id *const listed = hop_alloc(test_scope, graph->nodes, sizeof *listed), total = 0;
        bool agrees = true;
        for (int part = 0; part < PARTS; part++) {
            hop_id count = 0;
            part_rule_list(rule, part, listed);
            for (hop_id node = 0; node < graph->nodes; node++) {
                agrees &= part_rule_below(rule, part, node) == count;
                agrees &= part_rule_part(rule, node) != part || listed[count++] == node;
            }
            total += part_rule_below(rule, part, graph->nodes);
        }
        ck_assert_msg(agrees && total == graph->nodes, "%s, variant %u", graph->spec, variant % 4);
    }
}

/* No table: the ranks' nodes are found by the rule alone. */
START_TEST(many_ranks_get_computed_tiles)
{
    const outcome found = place("torus:72x64x64", "auto", hosts_of_packages(2, 1, 4));
    ck_assert_str_eq(found.name, "tiles");
    ck_assert(found.computed && found.most == found.least);
    ck_assert_uint_eq(found.total, 2 * (64 * 64 + 2 * 72 * 64));
}

START_TEST(ranks_are_ordered_by_host_then_package)
{
    const site sites[] = {{0, 1}, {1, 0}, {0, 0}, {1, 1}, {0, 1}, {1, 0}, {0, 0}};
    const int expected[] = {0, 4, 2, 6, 3, 1, 5};
    int order[HOP_COUNT_OF(sites)];
    assert_ok(machine_order(test_scope, sites, HOP_COUNT_OF(sites), order));
    ck_assert_mem_eq(order, expected, sizeof order);
}

static int usable_processors(void)
{
    cpu_set_t set;
    ck_assert_int_eq(sched_getaffinity(0, sizeof set, &set), 0);
    return CPU_COUNT(&set);
}

START_TEST(a_binding_ends_with_its_scope)
{
    hop_scope scope = {0};
    binding *own = NULL;
    const int before = usable_processors();
    ck_assert_int_eq(binding_open(&scope, &own), HOP_OK);
    ck_assert(!binding_take_share(&scope, own, 0, before + 1));
    if (binding_is_free(own) && before > 1) {
        ck_assert(binding_take_share(&scope, own, 1, 2));
        ck_assert_int_lt(usable_processors(), before);
    }
    scope_close(&scope);
    ck_assert_int_eq(usable_processors(), before);
}

static void remove_path(void *path)
{
    remove(path);
}

static void put_file(const char *root, const char *name, const char *text)
{
    char *const path = hop_format(test_scope, "%s/%s", root, name);
    for (const char *end = path + strlen(root); (end = strchr(end + 1, '/'));) {
        char *const folder = hop_format(test_scope, "%.*s", (int)(end - path), path);
        if (mkdir(folder, 0700) == 0)
            scope_defer(test_scope, remove_path, folder);
    }
    FILE *const file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    scope_defer(test_scope, remove_path, path);
}

START_TEST(the_lowest_limit_of_a_control_group_counts)
{
    char *const root = mkdtemp(hop_format(test_scope, "cgroup-XXXXXX"));
    ck_assert_ptr_nonnull(root);
    scope_defer(test_scope, remove_path, root);
    ck_assert(isinf(memory_group_limit(root)));
    put_file(root, "proc/self/cgroup", "0::/job/step/task\n");
    put_file(root, "sys/fs/cgroup/job/step/task/memory.max", "max\n");
    ck_assert(isinf(memory_group_limit(root)));
    put_file(root, "sys/fs/cgroup/job/step/memory.max", "9000000000\n");
    put_file(root, "sys/fs/cgroup/job/memory.max", "5000000000\n");
    ck_assert(memory_group_limit(root) == 5e9);

    put_file(root, "proc/self/cgroup", "5:cpu,cpuacct:/job\n4:memory:/docker/4f2a\n0::/\n");
    put_file(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000000\n");
    ck_assert(memory_group_limit(root) == 7e6);
}

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, families_nest_in_the_machine);
    tcase_add_test(tests, hosts_are_cut_first);
    tcase_add_test(tests, auto_cuts_no_more_than_blocks);
    tcase_add_test(tests, bisection_balances_exactly);
    tcase_add_test(tests, a_large_graph_is_cut_well);
    tcase_add_test(tests, a_dense_family_gets_its_groups);
    tcase_add_test(tests, a_large_kautz_graph_on_two_hosts_gets_its_groups);
    tcase_add_test(tests, a_rule_counts_and_lists_its_parts);
    tcase_add_test(tests, many_ranks_get_computed_tiles);
    tcase_add_test(tests, ranks_are_ordered_by_host_then_package);
    tcase_add_test(tests, a_binding_ends_with_its_scope);
    tcase_add_test(tests, the_lowest_limit_of_a_control_group_counts);
}

HOP_BUILTIN const test_suite placing_suite = {.name = "placing", .add_tests = add_tests};
