#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/schedules/link_schedules.h"
#include "algorithms/collectives/values.h"
#include "run/driver.h"
#include "unit.h"

static const hop_algorithm *collective_named(const char *name)
{
    const hop_algorithm *const *algorithm = collective_algorithms;
    while (strcmp((*algorithm)->name, name) != 0)
        algorithm++;
    return *algorithm;
}

/* Sets up a run. `settings` has options' names and values in turn, and ends with NULL. */
static driver *prepare(const char *name, const hop_topology *topology, const char *const *settings)
{
    hop_options *const options = hop_alloc(test_scope, 1, sizeof *options);
    options->scope = test_scope;
    const run_request request = {.ranks = test_ranks,
                                 .algorithm = collective_named(name),
                                 .topology = topology,
                                 .options = options};
    assert_ok(options_declare(options, request.algorithm->options));
    assert_ok(options_declare(options, run_options));
    for (; *settings; settings += 2)
        assert_ok(options_set(options, settings[0], settings[1]));
    driver *const run = hop_alloc(test_scope, 1, sizeof *run);
    assert_ok(driver_estimate(run, &request));
    assert_ok(driver_setup(run));
    return run;
}

typedef struct outcome {
    uint64_t steps, packets, lower;
    bool cheap;
} outcome;

/* A run must be right, keep its promise, and not beat its bound. */
static outcome perform(const char *name, const hop_topology *topology, const char *const *settings)
{
    driver *const run = prepare(name, topology, settings);
    assert_ok(driver_execute(run));
    assert_ok(run->run.algorithm->check(&run->run, run->data));
    assert_ok(driver_verdict(run));
    const collective *const self = run->data;
    const hop_cost spent = hop_run_cost(&run->run);
    ck_assert_msg(self->lower_steps <= spent.steps, "%s %s beats its bound", name, topology->spec);
    if (self->expected_steps != HOP_UNKNOWN && hop_run_model(&run->run).plain)
        ck_assert_msg(spent.steps == self->expected_steps, "%s %s: %" PRIu64 ", not %" PRIu64, name,
                      topology->spec, spent.steps, self->expected_steps);
    return (outcome){spent.steps, spent.packets, self->lower_steps, self->cheap};
}

#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PLAIN ((const char *const[]){NULL})

static outcome from_root(const char *name, const hop_topology *topology, hop_id root)
{
    return perform(name, topology, WITH("root", hop_format(test_scope, "%" PRIu64, root)));
}

static const hop_topology *member(const char *family, int size)
{
    return test_topology(hop_format(test_scope, "%s:%d", family, size));
}

static void assert_optimal(outcome run, uint64_t steps)
{
    ck_assert_uint_eq(run.steps, steps);
    ck_assert_uint_eq(run.lower, steps);
}

static void assert_rooted(const hop_topology *topology, hop_id root, uint64_t one, uint64_t each)
{
    assert_optimal(from_root("broadcast", topology, root), one);
    assert_optimal(from_root("reduce", topology, root), one);
    assert_optimal(from_root("scatter", topology, root), each);
    assert_optimal(from_root("gather", topology, root), each);
}

static void assert_unrooted(const hop_topology *topology, uint64_t all, uint64_t exchange)
{
    assert_optimal(perform("allgather", topology, PLAIN), all);
    assert_optimal(perform("reduce-scatter", topology, PLAIN), all);
    assert_optimal(perform("alltoall", topology, PLAIN), exchange);
}

START_TEST(lines_are_optimal)
{
    const hop_topology *const line = member("line", _i);
    const uint64_t p = line->nodes;
    for (hop_id root = 0; root < p; root++)
        assert_rooted(line, root, hop_max(root, p - 1 - root), hop_max(root, p - 1 - root));
    assert_unrooted(line, p - 1, p * p / 4);
    assert_optimal(perform("scan", line, PLAIN), p - 1);
}
END_TEST

START_TEST(rings_are_optimal)
{
    const hop_topology *const ring = member("ring", _i);
    const uint64_t p = ring->nodes;
    assert_rooted(ring, p / 3, p / 2, p / 2);
    assert_unrooted(ring, p / 2, hop_ceil_div(p * p - 1, 8));
}
END_TEST

START_TEST(hypercubes_are_optimal)
{
    static const uint64_t each[] = {0, 1, 2, 3, 4, 7, 11, 19, 32, 57, 103};
    const hop_topology *const cube = member("hypercube", _i);
    assert_rooted(cube, cube->nodes * 2 / 3, (uint64_t)_i, each[_i]);
    assert_unrooted(cube, each[_i], cube->nodes / 2);
    assert_optimal(perform("allreduce", cube, PLAIN), (uint64_t)_i);
    assert_optimal(perform("scan", cube, PLAIN), (uint64_t)_i);
}
END_TEST

/* Of an allgather only the plan, since it would take too long to run. */
START_TEST(larger_hypercubes_have_optimal_plans)
{
    const hop_topology *const cube = member("hypercube", _i);
    const uint64_t steps = hop_ceil_div(cube->nodes - 1, cube->ports);
    if (_i <= 13) {
        assert_optimal(from_root("scatter", cube, 5), steps);
        assert_optimal(from_root("gather", cube, 5), steps);
    }
    cube_broadcast from_zero;
    assert_ok(cube_plan_broadcast(test_scope, cube->ports, &from_zero));
    uint64_t informed = 1;
    for (hop_port bit = 0; bit < cube->ports; bit++) {
        ck_assert_uint_le(from_zero.counts[bit], steps);
        informed += from_zero.counts[bit];
    }
    ck_assert_uint_eq(informed, cube->nodes);
}
END_TEST

START_TEST(bounds_are_the_known_ones)
{
    static const struct {
        const char *spec;
        uint64_t scatter, allgather, by_distance;
    } known[] = {{"mct:3", 2, 4, 6},
                 {"mct:7", 12, 24, 56},
                 {"bsn-mot:2", 11, 11, 35},
                 {"bsn-mot:3", 33, 54, 219},
                 {"mot:4", 20, 20, 77}};
    const hop_topology *const topology = test_topology(known[_i].spec);
    ck_assert_uint_eq(perform("scatter", topology, PLAIN).lower, known[_i].scatter);
    ck_assert_uint_eq(perform("allgather", topology, PLAIN).lower, known[_i].allgather);
    const outcome exchange = perform("alltoall", topology, PLAIN);
    ck_assert_uint_eq(hop_ceil_div(exchange.packets, 2 * topology->edges), known[_i].by_distance);
    ck_assert_uint_ge(exchange.lower, known[_i].by_distance);
}
END_TEST

static void assert_within(outcome run, double ratio, const char *what, const hop_topology *topology)
{
    ck_assert_msg((double)run.steps <= ratio * (double)run.lower && !run.cheap,
                  "%s %s takes %" PRIu64 " steps against a bound of %" PRIu64, what, topology->spec,
                  run.steps, run.lower);
}

static const char *const near_bounds[] = {
    "torus:3x3",  "torus:5x7",  "torus:4x4x4", "torus:12x12", "mesh:2x3",  "mesh:4x4",
    "mesh:5x9",   "mesh:3x4x5", "mesh:12x12",  "ccc:3",       "ccc:4",     "ccc:5",
    "debruijn:3", "debruijn:5", "debruijn:7",  "bsn-mot:2",   "bsn-mot:3", "mot:2",
    "mot:4",      "mot:8",      "mesh:2x32",   "torus:3x11"};

START_TEST(heuristics_come_near_the_bounds)
{
    enum { ROOT_WORK = 1 << 13 }; /* every root of a network of up to 90 nodes */
    const hop_topology *const topology = test_topology(near_bounds[_i]);
    const hop_id stride = hop_ceil_div(topology->nodes * topology->nodes, ROOT_WORK) | 1;
    for (hop_id root = 0; root < topology->nodes; root += stride) {
        const outcome scatter = from_root("scatter", topology, root);
        assert_optimal(scatter, scatter.lower);
        if (root % 4 == 0)
            ck_assert_uint_eq(from_root("gather", topology, root).steps, scatter.steps);
    }
    const outcome allgather = perform("allgather", topology, PLAIN);
    assert_within(allgather, 1.1, "allgather", topology);
    ck_assert_uint_eq(allgather.packets, topology->nodes * (topology->nodes - 1));
    ck_assert_uint_eq(perform("reduce-scatter", topology, PLAIN).steps, allgather.steps);
    assert_within(perform("alltoall", topology, PLAIN), 1.35, "alltoall", topology);
}
END_TEST

/* In each the first loads cannot be timed within the bound, which is (N-1)/degree, rounded up.
 * The exact search mends the first, and later attempts the second. */
START_TEST(hard_scatters_reach_their_bounds)
{
    static const struct {
        const char *spec;
        hop_id root;
        uint64_t steps;
    } hard[] = {{"mesh:5x9", 28, 11}, {"mct:70", 1081, 817}};
    const hop_topology *const topology = test_topology(hard[_i].spec);
    assert_optimal(from_root("scatter", topology, hard[_i].root), hard[_i].steps);
    assert_optimal(from_root("gather", topology, hard[_i].root), hard[_i].steps);
}
END_TEST

static const char *const varied[] = {"hypercube:4",        "line:1",      "line:2",  "mesh:3x5",
                                     "shuffle-exchange:4", "butterfly:2", "omult:2", "debruijn:4",
                                     "complete:5",         "tree:3",      "mot:4",   "bsn-mot:2",
                                     "fattree:4",          "dragonfly:1"};

START_TEST(all_are_right_on_any_network_and_model)
{
    const hop_topology *const topology = test_topology(varied[_i]);
    for (const hop_algorithm *const *each = collective_algorithms; *each; each++) {
        const char *const name = (*each)->name;
        const collective_kind *const kind = (*each)->user;
        const outcome plain = perform(name, topology, WITH("words", "3"));
        ck_assert_uint_eq(perform(name, topology, WITH("jitter", "3")).packets, plain.packets);
        perform(name, topology, WITH("jitter", "20", "reorder", NULL));
        ck_assert_uint_ge(perform(name, topology, WITH("ports", "one")).steps, plain.lower);
        perform(name, topology, WITH("delay", "5", "bandwidth", "2", "words", "7"));
        if (kind->combines != COMBINES_NONE) {
            perform(name, topology, WITH("op", "min"));
            perform(name, topology, WITH("op", "max", "words", "2"));
        }
        if (has_pieces(kind))
            ck_assert(perform(name, topology, WITH("method", "cheap")).cheap);
    }
}
END_TEST

START_TEST(broadcast_and_reduce_take_the_eccentricity)
{
    const hop_topology *const topology = test_topology(varied[_i]);
    hop_adjacency graph;
    hop_search bfs;
    assert_ok(hop_adjacency_build(test_scope, topology, &graph));
    assert_ok(hop_search_open(test_scope, &graph, &bfs));
    for (uint32_t root = 0; root < graph.nodes; root += 3) {
        if (!hop_topology_is_terminal(topology, root))
            continue;
        uint64_t farthest = 0;
        hop_search_from(&bfs, root);
        for (uint32_t node = 0; node < graph.nodes; node++)
            if (hop_topology_is_terminal(topology, node))
                farthest = hop_max(farthest, bfs.distance[node]);
        assert_optimal(from_root("broadcast", topology, root), farthest);
        assert_optimal(from_root("reduce", topology, root), farthest);
    }
}
END_TEST

START_TEST(a_row_tree_takes_its_wires_delays)
{
    static const int table[][2] = {{2, 2}, {4, 5}, {8, 12}, {16, 18}, {32, 25}, {64, 33}};
    const int n = table[_i][0];
    const char *const root = hop_format(test_scope, "%d", n * n);
    const char *const row = hop_format(test_scope, "0-%d", n - 1);
    const outcome down =
        perform("broadcast", member("mot", n), WITH("root", root, "to", row, "wire-delay", "log"));
    assert_optimal(down, (uint64_t)table[_i][1]);
    ck_assert_int_eq(down.packets, 2 * n - 2);
    assert_optimal(
        perform("reduce", member("mot", n), WITH("root", root, "from", row, "wire-delay", "log")),
        down.steps);
}
END_TEST

START_TEST(runs_repeat_and_wrong_answers_are_rejected)
{
    static const char *const specs[] = {"mesh:3x3", "hypercube:3"};
    for (size_t i = 0; i < HOP_COUNT_OF(specs); i++) {
        driver *const run =
            prepare(collective_algorithms[_i]->name, test_topology(specs[i]), WITH("words", "2"));
        const collective *const self = run->data;
        assert_ok(driver_execute(run));
        const uint64_t steps = hop_run_cost(&run->run).steps;
        values_spoil_outputs(&self->values, self->words);
        assert_ok(driver_execute(run));
        ck_assert_uint_eq(hop_run_cost(&run->run).steps, 2 * steps);
        assert_ok(collective_check(&run->run, run->data));
        ck_assert(!run->run.rejected);

        const size_t holder = held_by_root(self->kind->outputs) ? 0 : 5;
        collective_buffers(self, holder).output[2 * values_held(self, self->kind->outputs) - 1]++;
        assert_ok(collective_check(&run->run, run->data));
        ck_assert(run->run.rejected);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lines_are_optimal, 3, 27);
    tcase_add_loop_test(tests, rings_are_optimal, 3, 27);
    tcase_add_loop_test(tests, hypercubes_are_optimal, 0, 11);
    tcase_add_loop_test(tests, larger_hypercubes_have_optimal_plans, 11, 17);
    tcase_add_loop_test(tests, bounds_are_the_known_ones, 0, 5);
    tcase_add_loop_test(tests, heuristics_come_near_the_bounds, 0, HOP_COUNT_OF(near_bounds));
    tcase_add_loop_test(tests, hard_scatters_reach_their_bounds, 0, 2);
    tcase_add_loop_test(tests, all_are_right_on_any_network_and_model, 0, HOP_COUNT_OF(varied));
    tcase_add_loop_test(tests, broadcast_and_reduce_take_the_eccentricity, 0, HOP_COUNT_OF(varied));
    tcase_add_loop_test(tests, a_row_tree_takes_its_wires_delays, 0, 6);
    tcase_add_loop_test(tests, runs_repeat_and_wrong_answers_are_rejected, 0, 9);
}

HOP_BUILTIN const test_suite collectives_suite = {.name = "collectives", .add_tests = add_tests};
