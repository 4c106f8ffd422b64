/* Mutual exclusion on the network, and its check. */
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/mutex.h>

#include "algorithms/lines.h"

extern const hop_algorithm mutex_algorithm;

static const char *const protocols[] = {
    "bae", "gupta", "maekawa", "lamport", "ricart-agrawala", "raymond", "suzuki-kasami"};
static const char *const deliveries[] = {"unicast", "tree"};

/* Bae's and Gupta's, for one requester. */
static const struct {
    unsigned dimension;
    uint64_t size[2], tree_packets[2], unicast_packets[2];
    double blocking[2];
} costs[] = {
    {2, {3, 3}, {6, 6}, {6, 6}, {1.333, 1.333}},
    {3, {5, 6}, {12, 15}, {15, 24}, {2.286, 3.429}},
    {4, {7, 10}, {18, 27}, {24, 45}, {2.667, 3.467}},
    {5, {11, 20}, {30, 57}, {48, 135}, {3.290, 5.484}},
    {6, {15, 35}, {42, 102}, {72, 252}, {3.619, 5.492}},
    {7, {23, 70}, {66, 207}, {132, 672}, {4.110, 7.496}},
    {8, {31, 126}, {90, 375}, {192, 1260}, {4.455, 7.498}},
};

START_TEST(one_requester_costs_what_the_table_says)
{
    const unsigned dimension = costs[_i].dimension;
    for (size_t p = 0; p < 2; p++) {
        const char *const line = "hypercube:%u protocol=%s requesters=3 delivery=%s";
        const hop_run *const alone =
            RUN_LINE(mutex_algorithm, line, dimension, protocols[p], "unicast");
        const hop_run *const tree =
            RUN_LINE(mutex_algorithm, line, dimension, protocols[p], "tree");
        ck_assert_uint_eq(recorded(alone, "result.quorum_size"), costs[_i].size[p]);
        ck_assert_uint_eq(recorded(alone, "cost.packets"), costs[_i].unicast_packets[p]);
        ck_assert_uint_eq(recorded(alone, "result.max_hops_per_access"),
                          costs[_i].unicast_packets[p]);
        ck_assert_uint_eq(recorded(tree, "cost.packets"), costs[_i].tree_packets[p]);
        ck_assert_uint_eq(recorded(tree, "result.max_hops_per_access"), costs[_i].tree_packets[p]);
        ck_assert_uint_eq(recorded(tree, "result.wait.max"), 2 * hop_ceil_div(dimension, 2));
        ck_assert(recorded_real(tree, "result.messages_per_access") ==
                  3.0 * (double)(costs[_i].size[p] - 1));
        ck_assert_double_eq_tol(recorded_real(alone, "result.pair_blocking_delay"),
                                costs[_i].blocking[p], 0.0005);
    }
}
END_TEST

START_TEST(asking_everyone_costs_the_same_under_contention)
{
    const char *const line = "%s protocol=%s requesters=%s delivery=%s accesses=2";
    for (size_t i = 0; i < 8; i++) {
        const char *const spec = i & 1 ? "hypercube:4" : "mesh:2x8";
        const char *const who = i & 2 ? "all" : "5";
        const hop_run *run =
            RUN_LINE(mutex_algorithm, line, spec, "lamport", who, deliveries[i / 4]);
        ck_assert(recorded_real(run, "result.messages_per_access") == 3 * 15);
        run = RUN_LINE(mutex_algorithm, line, spec, "ricart-agrawala", who, deliveries[i / 4]);
        ck_assert(recorded_real(run, "result.messages_per_access") == 2 * 15);
    }
}
END_TEST

/* A multicast crosses each link of the routes once, whether or not its mask fits one word. */
START_TEST(a_tree_follows_the_routes_of_any_network)
{
    const hop_run *run =
        RUN_LINE(mutex_algorithm, "mesh:10x13 protocol=lamport requesters=0 delivery=tree");
    ck_assert_uint_eq(recorded(run, "cost.packets"), 3 * 129);
    ck_assert_uint_eq(recorded(run, "result.wait.max"), 2 * (9 + 12));
    run = RUN_LINE(mutex_algorithm, "line:9 protocol=maekawa requesters=0 delivery=tree");
    ck_assert_uint_eq(recorded(run, "cost.packets"), 3 * 6);
    ck_assert_uint_eq(recorded(run, "result.messages.grant"), 4);
}
END_TEST

/* On a square mesh the grid is the mesh: the crossings lie on shortest paths, but in a shared row
 * or column the farthest arbiter is at one of its ends. */
START_TEST(the_blocking_delay_uses_the_networks_distances)
{
    const hop_run *const run = RUN_LINE(mutex_algorithm, "mesh:3x3 requesters=0");
    const double in_line = 6 * 2 * (3 + 3 + 2), across = 16 * 2 + 16 * 3 + 4 * 4;
    ck_assert_double_eq_tol(recorded_real(run, "result.pair_blocking_delay"),
                            (in_line + across) / 72, 1e-12);
}
END_TEST

START_TEST(full_contention_under_jitter)
{
    static const char *const others[] = {"ring:7", "tree:3", "debruijn:3", "mesh:2x3", "fattree:2"};
    enum { SEEDS = 20 };
    uint64_t yields = 0;
    for (unsigned i = 0; i < SEEDS * HOP_COUNT_OF(protocols); i++) {
        const unsigned p = i % HOP_COUNT_OF(protocols),
                       seed = (unsigned)_i * SEEDS + i / (unsigned)HOP_COUNT_OF(protocols);
        const unsigned dimension = seed % 16 == 0 ? 5 : seed % 8 == 1 ? 4 : seed % 4 == 2 ? 2 : 3;
        const char *const spec = p < 2 ? hop_format(test_scope, "hypercube:%u", dimension)
                                       : others[seed % HOP_COUNT_OF(others)];
        const hop_run *const run =
            RUN_LINE(mutex_algorithm,
                     "%s protocol=%s delivery=%s accesses=2 hold=%u think=%u jitter=%u seed=%u",
                     spec, protocols[p], deliveries[p == 5 ? 0 : seed / 16 % 2], seed % 3,
                     seed % 11, 1 + seed % 13, seed);
        ck_assert_uint_eq(recorded(run, "result.accesses"),
                          2 * hop_topology_facts(hop_run_topology(run)).terminals);
        yields += p < 3 ? recorded(run, "result.messages.yield") : 0;
    }
    ck_assert_uint_gt(yields, 0);
}
END_TEST

/* The token starts at node 0, and stays with the node that has used it last. */
START_TEST(a_token_costs_messages_only_when_it_moves)
{
    const hop_run *run =
        RUN_LINE(mutex_algorithm, "mesh:4x5 protocol=raymond requesters=19 accesses=3");
    ck_assert_uint_eq(recorded(run, "result.messages.request"), 3 + 4);
    ck_assert_uint_eq(recorded(run, "result.messages.token"), 3 + 4);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 2 * (3 + 4));
    run = RUN_LINE(mutex_algorithm, "mesh:4x5 protocol=suzuki-kasami requesters=19 accesses=3");
    ck_assert_uint_eq(recorded(run, "result.messages.request"), 19);
    ck_assert_uint_eq(recorded(run, "result.messages.token"), 1);
    ck_assert_uint_eq(recorded(run, "result.wait.min"), 0);
}
END_TEST

/* Under a heavy load Raymond's token crosses each edge twice for a visit to all nodes, and Suzuki
 * and Kasami's queue serves all in turn. */
START_TEST(tokens_under_a_heavy_load)
{
    const char *const line = "hypercube:4 protocol=%s accesses=20 hold=10";
    const hop_run *run = RUN_LINE(mutex_algorithm, line, "raymond");
    ck_assert_double_eq_tol(recorded_real(run, "result.messages_per_access"), 4 * 15 / 16.0, 0.05);
    run = RUN_LINE(mutex_algorithm, line, "suzuki-kasami");
    ck_assert_uint_eq(recorded(run, "result.messages.request"),
                      15 * recorded(run, "result.messages.token"));
    ck_assert_uint_eq(recorded(run, "result.messages.token"), 16 * 20 - 1);
    ck_assert_uint_lt(recorded(run, "result.max_bypass"), 16);
}
END_TEST

START_TEST(contention_adds_hops_to_an_access)
{
    const hop_run *run = RUN_LINE(mutex_algorithm, "hypercube:4 protocol=bae accesses=3 jitter=2");
    const uint64_t most = recorded(run, "result.max_hops_per_access");
    ck_assert_uint_gt(most, 24);
    ck_assert_uint_ge(most * 48, recorded(run, "cost.packets"));
}
END_TEST

/* An end of line:4 is 1 + 2 + 3 hops from the others, and a multicast from it crosses 3 links. */
static const struct {
    const char *line;
    uint64_t hops;
} dearest[] = {
    {"line:4 protocol=ricart-agrawala", 6 + 6},
    {"line:4 protocol=ricart-agrawala delivery=tree", 3 + 6},
    {"line:4 protocol=lamport jitter=9", 6 + 6 + 6},
    {"line:4 protocol=lamport loss=0.2 duplicate=0.2 reliable", 6 + 6 + 6},
    {"line:4 protocol=lamport jitter=9 delivery=tree", 3 + 6 + 3},
    {"line:4 protocol=lamport requesters=0 delivery=tree", 3 + 3 + 3},
    {"line:4 protocol=suzuki-kasami requesters=0,3 delivery=tree", 3 + 3},
    {"line:4 protocol=raymond requesters=0,3", 3 + 3},
    {"line:4 protocol=raymond hold=9", 3 + 3}, /* the token returns from 3 to 0 */
    {"line:4 protocol=raymond hold=9 accesses=1", 1 + 1},
    {"fattree:4 protocol=lamport", 3 * (1 * 2 + 2 * 4 + 12 * 6)},
    {"random-regular:6x5 protocol=lamport", 3 * 5}, /* complete, but without a rule */
};

START_TEST(the_dearest_access)
{
    const char *const line = dearest[_i].line;
    const hop_run *const run =
        RUN_LINE(mutex_algorithm, "%s%s", line, strstr(line, "accesses") ? "" : " accesses=5");
    ck_assert_uint_eq(recorded(run, "result.max_hops_per_access"), dearest[_i].hops);
}
END_TEST

START_TEST(only_terminals_are_asked)
{
    const hop_run *const run =
        RUN_LINE(mutex_algorithm, "fattree:4 protocol=ricart-agrawala requesters=5 delivery=%s",
                 deliveries[_i]);
    ck_assert_uint_eq(recorded(run, "result.messages.request"), 15);
    ck_assert_uint_eq(recorded(run, "result.quorum_size"), 16);
}
END_TEST

typedef struct history {
    hop_access accesses[4];
    size_t count;
} history;

static hop_status do_nothing(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static hop_status check_history(hop_run *run, void *data)
{
    (void)data;
    const history *const given = hop_run_user(run);
    return hop_check_mutex(run, given->accesses, given->count);
}

static const hop_run *judged(const history *given)
{
    const hop_algorithm algorithm = {
        .name = "test", .user = given, .run = do_nothing, .check = check_history};
    return run_algorithm("ring:4", &algorithm);
}

START_TEST(the_figures_follow_from_the_times)
{
    const hop_run *const run =
        judged(&(history){{{0, 0, 20, 21}, {1, 0, 3, 5}, {2, 1, 12, 14}, {3, 2, 5, 8}}, 4});
    ck_assert_uint_eq(recorded(run, "result.max_bypass"), 2);
    ck_assert_uint_eq(recorded(run, "result.wait.min"), 3);
    ck_assert_uint_eq(recorded(run, "result.wait.max"), 20);
    ck_assert(recorded_real(run, "result.wait.mean") == (20 + 3 + 11 + 3) / 4.0);
    ck_assert(recorded_real(run, "result.handover") == (0 + 4 + 6) / 3.0);
}
END_TEST

static const struct {
    history history;
    const char *reason;
} flawed[] = {
    {{{{0, 0, 2, 9}, {1, 0, 9, 10}, {2, 0, 8, 8}}, 3}, "nodes 0 and 2 are both"},
    {{{{0, 0, 4, 4}, {3, 0, 4, 4}}, 2}, "nodes 0 and 3 are both in the critical section in step 4"},
    {{{{0, 0, 2, 3}, {1, 0, HOP_UNKNOWN, HOP_UNKNOWN}}, 2}, "node 1 never enters"},
    {{{{2, 0, 2, HOP_UNKNOWN}}, 1}, "node 2 never leaves"},
    {{{{2, 5, 2, 3}}, 1}, "in that order"},
    {{{{4, 0, 2, 3}}, 1}, "does not exist"},
    {{.count = 0}, "no access"},
};

START_TEST(the_check_can_fail)
{
    assert_rejected(judged(&flawed[_i].history), flawed[_i].reason);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_requester_costs_what_the_table_says, 0, HOP_COUNT_OF(costs));
    tcase_add_test(tests, asking_everyone_costs_the_same_under_contention);
    tcase_add_test(tests, a_tree_follows_the_routes_of_any_network);
    tcase_add_test(tests, the_blocking_delay_uses_the_networks_distances);
    tcase_add_loop_test(tests, full_contention_under_jitter, 0, 30); /* 4,200 runs */
    tcase_add_test(tests, a_token_costs_messages_only_when_it_moves);
    tcase_add_test(tests, contention_adds_hops_to_an_access);
    tcase_add_loop_test(tests, the_dearest_access, 0, HOP_COUNT_OF(dearest));
    tcase_add_test(tests, tokens_under_a_heavy_load);
    tcase_add_loop_test(tests, only_terminals_are_asked, 0, HOP_COUNT_OF(deliveries));
    tcase_add_test(tests, the_figures_follow_from_the_times);
    tcase_add_loop_test(tests, the_check_can_fail, 0, HOP_COUNT_OF(flawed));
}

HOP_BUILTIN const test_suite mutex_suite = {.name = "mutex", .add_tests = add_tests};
