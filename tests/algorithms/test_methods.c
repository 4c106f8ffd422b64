/* The collectives' methods: their costs, their answers on any number of terminals, and the check.
 */
#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/collectives/methods/methods.h"
#include "algorithms/collectives/values.h"
#include "base/catalog.h"
#include "run/driver.h"
#include "scratch.h"
#include "topology/faults.h"
#include "unit.h"

typedef struct outcome {
    hop_status status;
    hop_cost cost;
    hop_time lower;
    const char *method;
    char message[MESSAGE_SIZE];
} outcome;

static hop_status perform(driver *run, const run_request *request)
{
    HOP_TRY(driver_estimate(run, request));
    HOP_TRY(driver_setup(run));
    HOP_TRY(driver_execute(run));
    HOP_TRY(run->run.algorithm->check(&run->run, run->data));
    return driver_verdict(run);
}

/* `settings` has options' names and values in turn, between spaces. */
static outcome attempt(const hop_algorithm *function, const hop_topology *topology,
                       const catalog *known, const char *settings)
{
    hop_scope scope = {0};
    comm ranks = *test_ranks;
    ranks.scope = &scope;
    hop_options options = {.scope = &scope};
    options_declare(&options, run_options);
    options_declare_algorithm(&options, function->options, NULL);
    for (char *rest = hop_format(&scope, "%s", settings); rest;) {
        const char *const name = strsep(&rest, " ");
        options_set(&options, name, strsep(&rest, " "));
    }
    driver *const run = hop_alloc(&scope, 1, sizeof *run);
    const run_request request = {.ranks = &ranks,
                                 .algorithm = function,
                                 .topology = topology,
                                 .options = &options,
                                 .catalog = known};
    outcome result = {.status = scope.status == HOP_OK ? perform(run, &request) : scope.status};
    if (result.status == HOP_OK) {
        result.cost = hop_run_cost(&run->run);
        result.lower = ((const collective *)run->data)->lower_steps;
        result.method = ((const collective *)run->data)->method_name;
    }
    memcpy(result.message, scope.message, sizeof result.message);
    scope_close(&scope);
    return result;
}

static const hop_algorithm *named(const char *name)
{
    return catalog_find(NULL, HOP_ALGORITHM_KIND, &(suggestion){.typed = name});
}

static outcome sound(const hop_algorithm *function, const hop_topology *topology,
                     const char *settings)
{
    const outcome result = attempt(function, topology, NULL, settings);
    if (result.status != HOP_OK || result.lower > result.cost.steps)
        ck_abort_msg("%s %s %s: %s", function->name, topology->spec, settings,
                     result.status != HOP_OK ? result.message : "beats its bound");
    return result;
}

#define TEXT(...) hop_format(test_scope, __VA_ARGS__)

/* With T(m) = m / 16 + 99 for m words: 2(N-1) T(n/N) for the first, and so on. */
static const struct {
    const char *function, *method;
    hop_time steps;
} textbook[] = {
    {"allreduce", "ring", 15722},          {"allreduce", "recursive-doubling", 24873},
    {"allreduce", "rabenseifner", 14930},  {"broadcast", "binomial", 24873},
    {"reduce", "binomial", 24873},         {"broadcast", "chain segments 64", 9653},
    {"reduce", "chain segments 64", 9653}, {"allgather", "ring", 58037},
    {"reduce-scatter", "ring", 58037},     {"allgather", "recursive-doubling", 57641},
    {"allgather", "bruck", 57641},         {"reduce-scatter", "recursive-halving", 57641},
    {"alltoall", "pairwise", 58037},       {"alltoall", "bruck", 98601},
    {"gather", "binomial", 57641},         {"scatter", "binomial", 57641},
    {"allreduce", "bucket", 8554},         {"broadcast", "scatter-allgather", 15326},
};

START_TEST(costs_are_the_textbooks)
{
    const outcome result =
        sound(named(textbook[_i].function), test_topology("complete:8"),
              TEXT("method %s bytes 1MiB bandwidth 16 delay 100", textbook[_i].method));
    ck_assert_uint_eq(result.cost.steps, textbook[_i].steps);
}
END_TEST

START_TEST(segments_pipeline_a_tree)
{
    const hop_topology *const mot = test_topology("mot:16");
    const char *const line = "root 256 to 0-15 wire-delay log bandwidth 1bit";
    const hop_algorithm *const broadcast = named("broadcast");
    ck_assert_uint_eq(sound(broadcast, mot, TEXT("%s bytes 8", line)).cost.steps, 270);
    ck_assert_uint_eq(sound(broadcast, mot, TEXT("%s bytes 8 segments 8", line)).cost.steps, 102);
    ck_assert_uint_eq(sound(broadcast, mot, TEXT("%s words 1 segments 8", line)).cost.steps, 102);
}
END_TEST

/* One that any network has. */
static const char *usual_schedule(const collective_kind *kind)
{
    return has_pieces(kind) ? "best" : "tree";
}

static void assert_equal_costs(const hop_algorithm *function, const hop_topology *topology,
                               const char *method, uint64_t variety)
{
    const collective_kind *const kind = function->user;
    const uint64_t terminals = hop_topology_facts(topology).terminals;
    const uint64_t words = 1 + variety % (has_pieces(kind) ? 4 : 3 * terminals);
    const hop_id root = hop_topology_terminal(topology, variety / 3 % terminals);
    const bool is_cut = !has_pieces(kind) || strcmp(method, usual_schedule(kind)) != 0;
    const char *const common = TEXT("method %s segments %d bandwidth 2 delay 3 overhead %d%s%s",
                                    method, is_cut ? 1 + (int)(variety / 7 % 3) : 1,
                                    (int)(variety / 5 % 2), is_rooted(kind) ? " root " : "",
                                    is_rooted(kind) ? hop_topology_name(topology, root).text : "");
    const outcome real = sound(function, topology, TEXT("%s words %" PRIu64, common, words));
    const outcome sampled = sound(function, topology, TEXT("%s bytes %" PRIu64, common, 8 * words));
    ck_assert_mem_eq(&real.cost, &sampled.cost, sizeof real.cost);
}

/* Each terminal hangs on one of two switches, by a link of its own speed. */
static const hop_topology *cluster_of(int terminals)
{
    const char *text = "graph [ node [ id 100 terminal 0 ] node [ id 101 terminal 0 ]\n";
    for (int i = 0; i < terminals; i++)
        text = TEXT("%snode [ id %d terminal 1 ]\n", text, i);
    for (int i = 0; i < terminals; i++)
        text = TEXT("%sedge [ source %d target %d delay %d ]\n", text, i, 100 + i % 2, 1 + i % 5);
    return test_topology(
        scratch_file("cluster.gml", TEXT("%sedge [ source 100 target 101 ] ]\n", text)));
}

/* The smallest that has so many, less the others. */
static const hop_topology *fat_tree_of(int terminals)
{
    const hop_topology *const whole = test_topology(terminals <= 16 ? "fattree:4" : "fattree:6");
    const hop_id last = hop_topology_facts(whole).terminals - 1;
    hop_topology *part;
    assert_ok(topology_with_faults(test_scope, whole,
                                   terminals == 16 ? NULL : TEXT("%d-%" PRIu64, terminals, last),
                                   NULL, 1, &part));
    return part;
}

START_TEST(every_method_is_right_on_any_number_of_terminals)
{
    const hop_topology *const networks[] = {
        test_topology(TEXT("ring:%d", _i)), cluster_of(_i), fat_tree_of(_i),
        test_topology(TEXT("mesh:%dx%dx2", 1 + _i % 3, 1 + _i % 4))};
    ck_assert_uint_eq(hop_topology_facts(networks[1]).terminals, _i);
    ck_assert_uint_eq(hop_topology_facts(networks[2]).terminals, _i);
    const size_t count = _i <= 12 ? 4 : 3; /* the meshes then repeat */
    uint64_t serial = 0;
    for (const hop_algorithm *const *function = collective_algorithms; *function; function++) {
        const collective_kind *const kind = (*function)->user;
        for (size_t net = 0; net < count && kind->function; net++) {
            assert_equal_costs(*function, networks[net], usual_schedule(kind),
                               hop_hash((uint64_t)_i, serial++));
            const hop_method *method;
            for (size_t i = 0; (method = catalog_at(NULL, HOP_METHOD_KIND, i)); i++)
                if (method->functions & kind->function)
                    assert_equal_costs(*function, networks[net], method->name,
                                       hop_hash((uint64_t)_i, serial++));
        }
    }
}
END_TEST

/* On so many terminals a sample has fewer words than there are parts. */
START_TEST(a_thin_sample_keeps_the_lengths)
{
    static const uint64_t sizes[] = {3, 8 * 100, 8 * 999 + 5, UINT64_C(1) << 30};
    collective thin = {
        .facts.terminals = 1 << 20, .bytes = sizes[_i], .segments = 1, .parts = 1000};
    collective full = thin;
    full.facts.terminals = 1000;
    thin.words = (uint32_t)values_sample_words(&thin);
    full.words = (uint32_t)values_sample_words(&full);
    ck_assert_uint_eq(thin.words, _i == 0 ? 1 : 64);
    slice all = {0};
    for (uint64_t i = 0; i < thin.parts; i++) {
        const slice part = collective_slice(&thin, i, 1), whole = collective_slice(&full, i, 1);
        ck_assert(part.first == all.words && part.bytes == whole.bytes);
        ck_assert(part.words <= whole.words && whole.words == (whole.bytes > 0));
        all.words += part.words;
        all.bytes += part.bytes;
    }
    ck_assert(all.words == thin.words && all.bytes == thin.bytes);
}
END_TEST

typedef enum defect {
    WRONG_PIECE,
    NO_SUM,
    NO_MESSAGE,
    WRONG_PARTNER,
    NO_SUCH_PIECE,
    DEFECTS
} defect;

/* One terminal makes one mistake in a ring. */
static hop_round broken_ring(const hop_call *call, hop_id me, uint64_t channel, uint64_t round)
{
    hop_round next = ring_method.round(call, me, channel, round);
    const defect chosen = me == 3 && round == 2 ? *(const defect *)call->user : DEFECTS;
    next.first = chosen == WRONG_PIECE     ? (next.first + 1) % call->parts
                 : chosen == NO_SUCH_PIECE ? call->parts
                                           : next.first;
    next.combines &= chosen != NO_SUM;
    next.to = chosen == NO_MESSAGE ? HOP_NO_NODE : chosen == WRONG_PARTNER ? 0 : next.to;
    return next;
}

START_TEST(a_broken_method_is_caught)
{
    static const char *const messages[] = {"check of", "check of", "deadlock", "does not wait for",
                                           "does not exist"};
    const defect chosen = (defect)_i;
    hop_method broken = ring_method;
    broken.name = "broken";
    broken.user = &chosen;
    broken.round = broken_ring;
    const catalog known = {&(catalog_entry){HOP_METHOD_KIND, &broken}, 1};
    static const char *const sizes[] = {"method broken words 100", "method broken bytes 1GiB"};
    for (size_t i = 0; i < HOP_COUNT_OF(sizes); i++) {
        const outcome result =
            attempt(named("allreduce"), test_topology("ring:7"), &known, sizes[i]);
        ck_assert_int_eq(result.status, HOP_FAILED);
        ck_assert_msg(strstr(result.message, messages[_i]), "%s", result.message);
    }
}
END_TEST

static const char *const compared[] = {"torus:4x6",  "fattree:4",   "hypercube:5",
                                       "complete:8", "dragonfly:1", "tree:4"};

/* Four hosts of four terminals, with a fast switch in each, and a slow one between them. */
static const hop_topology *hosts_with_fast_links(void)
{
    const char *text = "graph [";
    for (int i = 0; i < 21; i++)
        text = TEXT("%s node [ id %d terminal %d ]\n", text, i, i < 16);
    for (int i = 0; i < 16; i++)
        text = TEXT("%s edge [ source %d target %d delay 20 bandwidth 64 ]\n"
                    "edge [ source %d target 20 delay 500 bandwidth 4 ]\n",
                    text, i, 16 + i / 4, i);
    return test_topology(scratch_file("hosts.gml", TEXT("%s ]\n", text)));
}

START_TEST(the_default_sees_which_links_are_fast)
{
    const hop_topology *const hosts = hosts_with_fast_links();
    const outcome chosen = sound(named("allreduce"), hosts, "bytes 64MiB");
    ck_assert_str_eq(chosen.method, "rabenseifner");
    ck_assert_uint_lt(3 * chosen.cost.steps / 2,
                      sound(named("allreduce"), hosts, "bytes 64MiB method bucket").cost.steps);
}
END_TEST

/* 64 values of 100 words leave each half of the terminals on one link. */
START_TEST(the_busiest_link_bounds_links_that_differ)
{
    const outcome exchange =
        sound(named("alltoall"), cluster_of(16), "words 100 bandwidth 1 delay 1 method best");
    ck_assert_uint_eq(exchange.lower, 6400);
}
END_TEST

/* Six links, and one terminal's overhead on the way. */
START_TEST(a_switch_has_no_overhead)
{
    const char *const line = "overhead 100 delay 10";
    ck_assert_uint_eq(sound(named("broadcast"), test_topology("fattree:4"), line).cost.steps, 160);
    ck_assert_uint_eq(sound(named("allreduce"), test_topology("fattree:4"), line).cost.steps, 160);
}
END_TEST

/* All of a value passes a terminal's one link, so a pipeline can come close to the bound. */
START_TEST(a_long_value_is_pipelined)
{
    const hop_topology *const tree = test_topology("fattree:4");
    const hop_algorithm *const function = named(_i ? "reduce" : "broadcast");
    const outcome chosen = sound(function, tree, "bytes 1GiB bandwidth 16 delay 100");
    ck_assert_str_eq(chosen.method, "pipeline");
    ck_assert_uint_le(chosen.cost.steps, chosen.lower + chosen.lower / 40);
    ck_assert_str_eq(sound(function, tree, "bytes 8 bandwidth 1bit delay 100 root 1").method,
                     "tree");
    ck_assert_uint_eq(sound(function, tree, "words 160 bandwidth 16 method tree").cost.steps, 60);
}
END_TEST

static const struct {
    const char *function, *topology, *settings, *quickest;
} busy_senders[] = {
    {"reduce-scatter", "fattree:4", "ports one terminal-bandwidth 10Gb/s bytes 20KiB", "best"},
    {"gather", "slimfly:5", "overhead 300ns bytes 1000", "best"},
    {"alltoall", "fattree:4", "terminal-bandwidth 800Gb/s bytes 5MiB", "pairwise"},
};

START_TEST(the_default_sees_what_holds_a_sender_up)
{
    ck_assert_str_eq(sound(named(busy_senders[_i].function),
                           test_topology(busy_senders[_i].topology),
                           TEXT("%s bandwidth 100Gb/s delay 50ns", busy_senders[_i].settings))
                         .method,
                     busy_senders[_i].quickest);
}
END_TEST

START_TEST(the_default_suits_the_size)
{
    static const char *const sizes[] = {"8", "64KiB", "64MiB"};
    const hop_topology *const topology = test_topology(compared[_i]);
    for (const hop_algorithm *const *function = collective_algorithms; *function; function++) {
        const collective_kind *const kind = (*function)->user;
        for (size_t size = 0; size < HOP_COUNT_OF(sizes) && kind->function; size++) {
            const char *const line = TEXT("bytes %s bandwidth 400Gb/s delay 1us", sizes[size]);
            const outcome chosen = sound(*function, topology, line);
            const hop_method *method;
            for (size_t i = 0;; i++) {
                method = catalog_at(NULL, HOP_METHOD_KIND, i);
                if (method && !(method->functions & kind->function))
                    continue;
                const outcome other =
                    sound(*function, topology,
                          TEXT("%s method %s", line, method ? method->name : usual_schedule(kind)));
                ck_assert_uint_eq(other.lower, chosen.lower);
                ck_assert_msg(2 * chosen.cost.steps <= 3 * other.cost.steps,
                              "%s %s %s takes %s, not %s", (*function)->name, topology->spec, line,
                              chosen.method, other.method);
                if (!method)
                    break;
            }
        }
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, costs_are_the_textbooks, 0, HOP_COUNT_OF(textbook));
    tcase_add_test(tests, segments_pipeline_a_tree);
    tcase_add_loop_test(tests, every_method_is_right_on_any_number_of_terminals, 1, 34);
    tcase_add_loop_test(tests, a_thin_sample_keeps_the_lengths, 0, 4);
    tcase_add_loop_test(tests, a_broken_method_is_caught, 0, DEFECTS);
    tcase_add_test(tests, the_default_sees_which_links_are_fast);
    tcase_add_loop_test(tests, a_long_value_is_pipelined, 0, 2);
    tcase_add_loop_test(tests, the_default_sees_what_holds_a_sender_up, 0,
                        HOP_COUNT_OF(busy_senders));
    tcase_add_test(tests, the_busiest_link_bounds_links_that_differ);
    tcase_add_test(tests, a_switch_has_no_overhead);
    tcase_add_loop_test(tests, the_default_suits_the_size, 0, HOP_COUNT_OF(compared));
}

HOP_BUILTIN const test_suite methods_suite = {.name = "methods", .add_tests = add_tests};
