/* Properties that every member of every family must have, against a search of the graph. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>

#include "analysis/bisection.h"
#include "analysis/connectivity.h"
#include "topology/names.h"
#include "topology/spec.h"
#include "topology/verify.h"
#include "unit.h"

/* Check's own assertions write to a pipe even when they hold, which is slow in a loop. */
#define require(condition)                                   \
    do {                                                     \
        if (!(condition))                                    \
            ck_abort_msg("%s: %s", graph->spec, #condition); \
    } while (0)

/* Sizes with spaces between them, from the smallest up. */
static const struct {
    const char *family, *sizes;
} members[] = {
    {"hypercube", "0 1 2 3 6"},
    {"butterfly", "1 2 3 4 5"},
    {"wrapped-butterfly", "1 2 3 4 5 6"},
    {"benes", "1 2 3 4"},
    {"ccc", "1 2 3 4 5 6"},
    {"shuffle-exchange", "1 2 3 4 5 6 7"},
    {"debruijn", "1 2 3 4 5 6 7"},
    {"line", "1 2 3 4 9"},
    {"ring", "1 2 3 4 5 6 9 16"},
    {"mesh", "1 1x1 5 1x4 2x2 3x2 3x4 5x5 2x3x4 3x1x3 3x3x3 2x2x2x2 49x3"},
    {"torus", "1 2 1x3 2x2 2x3 2x4 3x3 4x4 6x5 2x3x4 3x3x3 4x2x1x6 2x49"},
    {"tree", "1 2 3 4 7"},
    {"double-rooted-tree", "1 2 3 4 7"},
    {"complete", "1 2 3 8"},
    {"crossbar", "1 2 3 8"},
    {"mot", "2 4 8 2x2x2 4x4x4 2x2x2x2 2x2x2x2x2"},
    {"mct", "2 3 4 5 6 7 8 11 12"},
    {"mmt", "2 3 4"},
    {"omult", "2 4"},
    {"bsn-mot", "2 3"},
    {"bsn", "line:2 ring:5 hypercube:3 debruijn:3 fattree:2 omult:2 otis:line:3"},
    {"otis", "line:2 line:7 ring:6 mesh:3x3 hypercube:3 mot:2 butterfly:2 shuffle-exchange:3"},
    {"fattree", "2 2x2 4x2 4 6 4x4 4x5"},
    {"dragonfly", "1 2 1x1x1 2x1x3 1x3x1 3x2x2"},
    {"hyperx", "1 2 5 1x3 2x2x2 3x4 4x4 3x1x2 3x4x5"},
    {"slimfly", "2 3 4 5 7 8 9 11"},
    {"kautz", "2x1 2x2 2x3 2x6 3x1 3x2 3x4 5x3 27x1"},
    {"star", "1 2 3 4 5"},
    {"random-regular", "2x1 4x3 10x1 9x2 16x3 12x10 101x4"},
};

enum { MOST_SMALL = 512 };

static const hop_topology *with_terminals(const char *spec, const char *each)
{
    hop_options *const options = hop_alloc(test_scope, 1, sizeof *options);
    const hop_topology *graph = NULL;
    options->scope = test_scope;
    options_declare(options, topology_options);
    options_set(options, "terminals", each);
    topology_load(&(topology_loader){.scope = test_scope, .options = options}, spec, &graph);
    ck_assert_msg(test_scope->status == HOP_OK, "%s", test_scope->message);
    return graph;
}

static void for_each_member(int row, void (*check)(const hop_topology *graph))
{
    for (const char *size = members[row].sizes; *size;) {
        const int length = (int)strcspn(size, " ");
        const char *const spec =
            hop_format(test_scope, "%s:%.*s", members[row].family, length, size);
        const hop_topology *const graph = test_topology(spec);
        check(graph);
        if (graph->nodes <= 40) {
            check(with_terminals(spec, "1"));
            check(with_terminals(spec, "3"));
        }
        size += length + (size[length] == ' ');
    }
}

static void find_distances(const hop_topology *graph, hop_id source, uint64_t *distances)
{
    require(graph->nodes <= MOST_SMALL);
    hop_id queue[MOST_SMALL] = {source};
    memset(distances, 0xff, graph->nodes * sizeof *distances);
    distances[source] = 0;
    for (size_t head = 0, tail = 1; head < tail; head++)
        for (hop_port port = topology_ports(graph, queue[head]); port-- > 0;) {
            const hop_id next = topology_neighbor(graph, queue[head], port);
            if (next != HOP_NO_NODE && distances[next] == HOP_UNKNOWN) {
                distances[next] = distances[queue[head]] + 1;
                queue[tail++] = next;
            }
        }
}

static uint64_t degree(const hop_topology *graph, hop_id node, hop_id_range among)
{
    uint64_t count = 0;
    for (hop_port port = topology_ports(graph, node); port-- > 0;)
        count += topology_neighbor(graph, node, port) - among.first < among.end - among.first;
    return count;
}

static void check_graph(const hop_topology *graph)
{
    ck_assert_msg(topology_verify(test_scope, graph) == HOP_OK, "%s", test_scope->message);
    const hop_stream stream = hop_stream_for(1, graph->spec);
    for (uint64_t trial = 0; graph->extras->edges_between && trial < 50; trial++) {
        const hop_id middle = hop_random_below(stream, trial, 0, graph->nodes + 1);
        const hop_id end = graph->nodes - hop_random_below(stream, trial, 1, graph->nodes - middle);
        const hop_id_range low = {hop_random_below(stream, trial, 2, middle), middle};
        const hop_id_range high = {hop_min(middle + trial % 2, end), end};
        uint64_t edges = 0;
        for (hop_id node = low.first; node < low.end; node++)
            edges += degree(graph, node, high);
        require(graph->extras->edges_between(graph->data, low, high) == edges);
        require(graph->extras->edges_between(graph->data, high, low) == edges);
    }
}

static void check_batch(const hop_topology *graph, uint32_t at, uint32_t to)
{
    enum { COUNT = 19 }; /* fills a vector, and leaves a remainder */
    uint32_t ats[COUNT], tos[COUNT], next[COUNT] = {0};
    hop_port ports[COUNT] = {0}, back[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++)
        ats[i] = at, tos[i] = to;
    graph->extras->route_many(graph->data, &(hop_route_batch){COUNT, ats, tos, ports, back, next});
    const hop_port port = graph->family->route(graph->data, at, to);
    for (size_t i = 0; i < COUNT; i += COUNT - 1) {
        require(ports[i] == port && next[i] == topology_neighbor(graph, at, port));
        require(back[i] == topology_return_port(graph, at, port));
    }
}

static uint64_t route_length(const hop_topology *graph, hop_id at, hop_id to, uint64_t most)
{
    uint64_t hops = 0;
    for (; at != to; hops++) {
        const hop_port port = graph->family->route(graph->data, at, to);
        const hop_id next = hop_topology_neighbor(graph, at, port);
        require(next < graph->nodes && hops < most);
        require(topology_neighbor(graph, next, topology_return_port(graph, at, port)) == at);
        at = next;
    }
    return hops;
}

/* No rule is longer than the diameter, where a formula gives that. */
static void check_route(const hop_topology *graph, hop_id from, hop_id to, uint64_t distance,
                        uint64_t most)
{
    const uint64_t hops = route_length(graph, from, to, most);
    require(!graph->extras->shortest_routes || distance == HOP_UNKNOWN || hops == distance);
    require(!graph->extras->distance || graph->extras->distance(graph->data, from, to) == hops);
    if (graph->extras->route_many && from != to && graph->nodes <= UINT32_MAX)
        check_batch(graph, (uint32_t)from, (uint32_t)to);
    if (!graph->extras->whole_route)
        return;
    hop_id path[HOP_LONGEST_WHOLE_ROUTE];
    const size_t count = graph->extras->whole_route(graph->data, from, to, path);
    require(path[0] == from && path[count - 1] == to && count - 1 <= most);
    for (size_t i = 1; i < count; i++)
        require(hop_topology_port_to(graph, path[i - 1], path[i]) != HOP_NO_PORT);
}

static void check_routes(const hop_topology *graph)
{
    const uint64_t most = hop_min(topology_formulas(graph).diameter, graph->nodes);
    uint64_t distances[MOST_SMALL];
    for (hop_id to = 0; graph->family->route && to < graph->nodes; to++) {
        find_distances(graph, to, distances);
        for (hop_id from = 0; from < graph->nodes; from++)
            check_route(graph, from, to, distances[from], most);
    }
}

static bool agrees(uint64_t formula, uint64_t computed)
{
    return formula == HOP_UNKNOWN || formula == computed;
}

static void check_among(const hop_topology *graph, bool switches, uint64_t known_diameter,
                        double known_mean)
{
    uint64_t diameter = 0, sum = 0, pairs = 0, links = 0, distances[MOST_SMALL];
    for (hop_id node = 0; node < graph->nodes; node++) {
        if (hop_topology_is_switch(graph, node) != switches)
            continue;
        links += hop_topology_degree(graph, node);
        find_distances(graph, node, distances);
        for (hop_id other = 0; other < graph->nodes; other++)
            if (other != node && hop_topology_is_switch(graph, other) == switches) {
                diameter = hop_max(diameter, distances[other]);
                sum += distances[other];
                pairs++;
            }
    }
    require(agrees(known_diameter, diameter));
    require(isnan(known_mean) || fabs(known_mean * (double)pairs - (double)sum) < 1e-6);
    require(switches || agrees(topology_formulas(graph).terminal_edges, links));
}

static void check_formulas(const hop_topology *graph)
{
    uint64_t least = UINT64_MAX, most = 0, diameter = 0, sum = 0, distances[MOST_SMALL];
    for (hop_id node = 0; node < graph->nodes; node++) {
        least = hop_min(least, degree(graph, node, (hop_id_range){0, graph->nodes}));
        most = hop_max(most, degree(graph, node, (hop_id_range){0, graph->nodes}));
        find_distances(graph, node, distances);
        for (hop_id other = 0; other < graph->nodes; other++) {
            diameter = hop_max(diameter, distances[other]);
            sum += distances[other];
        }
    }
    const hop_formulas known = topology_formulas(graph);
    const double pairs = (double)(graph->nodes * (graph->nodes - 1));
    require(agrees(known.min_degree, least) && agrees(known.max_degree, most));
    require(agrees(known.diameter, diameter));
    require(isnan(known.mean_distance) || fabs(known.mean_distance * pairs - (double)sum) < 1e-6);
    require(!graph->extras->connected || diameter != HOP_UNKNOWN);
    if (topology_switch_count(graph) == 0)
        return;
    check_among(graph, false, known.terminal_diameter, known.terminal_mean_distance);
    check_among(graph, true, known.switch_diameter, known.switch_mean_distance);
}

static void check_cuts(const hop_topology *graph)
{
    const hop_formulas known = topology_formulas(graph);
    hop_adjacency arrays;
    require(hop_adjacency_build(test_scope, graph, &arrays) == HOP_OK);
    if (known.edge_connectivity != HOP_UNKNOWN && graph->nodes > 1) {
        interval nodes, edges;
        connectivity_measure(test_scope, &arrays, DISJOINT_NODES, USUAL_BUDGET, &nodes);
        connectivity_measure(test_scope, &arrays, DISJOINT_EDGES, USUAL_BUDGET, &edges);
        require(nodes.lower == known.vertex_connectivity && nodes.upper == nodes.lower);
        require(edges.lower == known.edge_connectivity && edges.upper == edges.lower);
    }
    bisection best = {.upper = HOP_UNKNOWN};
    if (known.bisection != HOP_UNKNOWN && graph->nodes > 1)
        require(bisection_bound(test_scope, graph, &arrays, 1 << 18, &best) == HOP_OK);
    require(best.lower <= known.bisection && known.bisection <= best.upper);
}

static void check_appearance(const hop_topology *graph)
{
    enum { PARTS = 5 };
    hop_id counts[PARTS] = {0};
    hop_topology labelled = *graph;
    require(topology_use_labels(test_scope, &labelled) == HOP_OK);
    for (hop_id node = 0; node < graph->nodes; node++) {
        require(topology_find_node(&labelled, hop_topology_name(&labelled, node).text) == node);
        double xy[2] = {0, 0};
        if (graph->family->position)
            graph->family->position(graph->data, node, xy);
        require(isfinite(xy[0]) && isfinite(xy[1]));
        const int part = graph->extras->part ? graph->extras->part(graph->data, node, PARTS) : 0;
        require(part >= 0 && part < PARTS);
        counts[part]++;
        for (int each = 0; graph->extras->part_below && each < PARTS; each++)
            require(graph->extras->part_below(graph->data, each, PARTS, node + 1) == counts[each]);
    }
    require(!graph->extras->period || graph->nodes % graph->extras->period(graph->data) == 0);
}

START_TEST(graphs_are_simple_and_counted)
{
    for_each_member(_i, check_graph);
}
END_TEST

START_TEST(routes_end_and_are_as_short_as_claimed)
{
    for_each_member(_i, check_routes);
}
END_TEST

START_TEST(formulas_match_the_graph)
{
    for_each_member(_i, check_formulas);
    for_each_member(_i, check_cuts);
}
END_TEST

START_TEST(nodes_have_labels_places_and_parts)
{
    for_each_member(_i, check_appearance);
}
END_TEST

START_TEST(every_family_is_tested_and_has_an_example)
{
    const hop_family *family;
    for (size_t i = 0; (family = catalog_at(NULL, HOP_FAMILY_KIND, i)); i++) {
        bool listed = false;
        for (size_t row = 0; row < HOP_COUNT_OF(members); row++)
            listed |= strcmp(members[row].family, family->name) == 0;
        ck_assert_msg(listed, "%s", family->name);
        ck_assert(hop_topology_is(test_topology(family->example), family->name));
    }
}
END_TEST

/* The largest member or a huge one, and one that is too large. */
static const char *const extremes[][2] = {
    {"hypercube:57", "hypercube:58"},
    {"butterfly:55", "butterfly:56"},
    {"wrapped-butterfly:55", "wrapped-butterfly:56"},
    {"benes:55", "benes:56"},
    {"ccc:56", "ccc:57"},
    {"shuffle-exchange:62", "shuffle-exchange:63"},
    {"debruijn:62", "debruijn:63"},
    {"ring:4611686018427387904", "ring:4611686018427387905"},
    {"mesh:2147483648x2147483648", "mesh:4294967296x4294967296"},
    {"torus:1000x1000x1000x1000x1000x1000", "torus:2147483648x2147483648"},
    {"torus:1290x1290x1290", "torus:99999999999999999999x2"},
    {"tree:62", "tree:63"},
    {"double-rooted-tree:62", "double-rooted-tree:63"},
    {"mot:1073741824", "mot:2147483648"},
    {"mct:2147483647", "mct:2147483648"},
    {"mmt:32768", "mmt:32769"},
    {"omult:1048576", "omult:2097152"},
    {"bsn-mot:32768", "bsn-mot:32769"},
    {"bsn:hypercube:29", "bsn:hypercube:30"},
    {"otis:debruijn:30", "otis:hypercube:32"},
    {"fattree:8x28", "fattree:8x32"},
    {"mot:524288x524288x524288", "mot:2097152x2097152x2097152"},
    {"hyperx:1000x1000x1000x1000", "hyperx:1000000x1000000x1000000"},
    {"slimfly:6561", "slimfly:65537"},
    {"kautz:2x61", "kautz:2x62"},
    {"star:19", "star:20"},
    {"dragonfly:1000", "dragonfly:65536x65536x65536"},
};

START_TEST(huge_members_do_not_overflow)
{
    const hop_topology *graph = test_topology(extremes[_i][0]);
    require(graph->edges <= INT64_MAX && graph->edges >= graph->nodes - 1);
    const uint64_t diameter = topology_formulas(graph).diameter;
    const hop_stream stream = hop_stream_for(1, graph->spec);
    for (uint64_t trial = 0; trial < 30; trial++) {
        const hop_id node = graph->nodes - 1 - hop_random_below(stream, trial, 0, graph->nodes);
        const hop_id to =
            trial ? hop_random_below(stream, trial, 1, graph->nodes) : graph->nodes - 1;
        for (hop_port port = topology_ports(graph, to); port-- > 0;) {
            const hop_id next = topology_neighbor(graph, to, port);
            require(next == HOP_NO_NODE ||
                    hop_topology_neighbor(graph, next, topology_return_port(graph, to, port)) ==
                        to);
        }
        if (graph->family->route && (diameter < 10000 || diameter == HOP_UNKNOWN))
            check_route(graph, node, to, HOP_UNKNOWN, hop_min(diameter, 10000));
    }
    const topology_loader loader = {.scope = test_scope};
    ck_assert_int_eq(topology_load(&loader, extremes[_i][1], &graph), HOP_BAD_INPUT);
}
END_TEST

static const char *const hosts[] = {"hypercube", "butterfly",        "wrapped-butterfly",
                                    "debruijn",  "shuffle-exchange", "ccc"};

static bool within_a_hop(const hop_topology *graph, hop_id one, hop_id other)
{
    return one == other || hop_topology_port_to(graph, one, other) != HOP_NO_PORT;
}

static hop_id node_of(const hop_topology *graph, unsigned row, hop_id column)
{
    const hop_column_map at = graph->extras->normal->map(graph->data, row);
    return at.base +
           hop_rotate_left(column, at.rotation, graph->extras->normal->dimension(graph->data));
}

START_TEST(columns_move_and_cross_along_edges)
{
    for (unsigned bits = 1; bits <= 5; bits++) {
        const hop_topology *graph = test_topology(hop_format(test_scope, "%s:%u", hosts[_i], bits));
        const hop_normal_host *const host = graph->extras->normal;
        for (hop_id column = 0; column < hop_power_of_2(bits); column++)
            for (unsigned row = 1; row <= bits; row++) {
                const hop_id node = node_of(graph, row, column);
                const unsigned partner_row = row - (host->style == HOP_CROSS_ON_THE_WAY);
                require(within_a_hop(graph, node, node_of(graph, row - 1, column)));
                require(within_a_hop(
                    graph, node, node_of(graph, partner_row, column ^ hop_power_of_2(bits - row))));
                require(!host->cyclic || node_of(graph, 0, column) == node_of(graph, bits, column));
            }
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, graphs_are_simple_and_counted, 0, HOP_COUNT_OF(members));
    tcase_add_loop_test(tests, routes_end_and_are_as_short_as_claimed, 0, HOP_COUNT_OF(members));
    tcase_add_loop_test(tests, formulas_match_the_graph, 0, HOP_COUNT_OF(members));
    tcase_add_loop_test(tests, nodes_have_labels_places_and_parts, 0, HOP_COUNT_OF(members));
    tcase_add_test(tests, every_family_is_tested_and_has_an_example);
    tcase_add_loop_test(tests, huge_members_do_not_overflow, 0, HOP_COUNT_OF(extremes));
    tcase_add_loop_test(tests, columns_move_and_cross_along_edges, 0, HOP_COUNT_OF(hosts));
}

HOP_BUILTIN const test_suite families_suite = {.name = "families", .add_tests = add_tests};
