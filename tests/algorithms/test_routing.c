/* The looping algorithm, the token, and that the checks of routing can fail. */
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/plugin.h>

#include "algorithms/routing/delivery_check.h"
#include "algorithms/routing/looping.h"
#include "engine/fixture.h"

enum { MOST_DIMENSION = 3, MOST_COLUMNS = 1 << MOST_DIMENSION };

/* The permutation of this number in the factorial system. */
static void numbered_permutation(uint64_t number, size_t count, hop_parcel *parcels)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = number % (i + 1);
        number /= i + 1;
        parcels[i] = (hop_parcel){.from = i, .to = other < i ? parcels[other].to : i};
        parcels[other].to = i;
    }
}

static bool paths_are_disjoint_and_right(unsigned dimension, const hop_parcel *parcels,
                                         const bool *crosses)
{
    const size_t columns = hop_power_of_2(dimension);
    bool used[2 * MOST_DIMENSION][MOST_COLUMNS] = {{false}};
    for (size_t i = 0; i < columns; i++) {
        hop_id column = parcels[i].from;
        for (unsigned row = 0; row < 2 * dimension; row++) {
            if (used[row][column])
                return false;
            used[row][column] = true;
            column ^= crosses[row * columns + column] ? benes_bit_below(dimension, row) : 0;
        }
        if (column != parcels[i].to)
            return false;
    }
    return true;
}

START_TEST(benes_routes_every_permutation)
{
    static const uint64_t permutations[] = {1, 2, 24, 40320};
    const unsigned dimension = (unsigned)_i;
    uint64_t right = 0;
    for (uint64_t number = 0; number < permutations[dimension]; number++) {
        hop_parcel parcels[MOST_COLUMNS];
        bool crosses[2 * MOST_DIMENSION * MOST_COLUMNS];
        numbered_permutation(number, hop_power_of_2(dimension), parcels);
        benes_set_switches(test_scope, dimension, parcels, hop_power_of_2(dimension), crosses);
        right += paths_are_disjoint_and_right(dimension, parcels, crosses);
    }
    ck_assert_uint_eq(right, permutations[dimension]);
}
END_TEST

/* Node 0 sends the words 10 and 11 to the nodes 1 and 2. */
static const struct {
    size_t count;
    struct {
        hop_id at, to;
        hop_word word;
    } ends[3];
    const char *reason;
} mishaps[] = {
    {1, {{1, 1, 10}}, "2 packets were sent, but 1 left"},
    {3, {{1, 1, 10}, {2, 2, 11}, {2, 2, 11}}, "but 3 left"},
    {2, {{1, 1, 10}, {1, 2, 11}}, "should have reached their nodes, but 1 did"},
    {2, {{1, 1, 10}, {2, 2, 12}}, "was changed"},
    {2, {{1, 1, 11}, {2, 2, 10}}, "another's node"},
    {2, {{1, 1, 10}, {1, 1, 10}}, "was changed"},
};

static hop_status no_phases(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static hop_status check_mishap(hop_run *run, void *data)
{
    (void)data;
    const int which = *(const int *)hop_run_user(run);
    delivery_check books;
    HOP_TRY(delivery_check_setup(run, &books));
    for (hop_id to = 1; to <= 2 && test_ranks->rank == 0; to++)
        delivery_check_sent(&books, &(hop_parcel){0, to, 9 + to});
    for (size_t i = 0; i < mishaps[which].count && test_ranks->rank == test_ranks->size - 1; i++)
        delivery_check_ended(run, &books,
                             &(hop_outcome){mishaps[which].ends[i].at, mishaps[which].ends[i].to,
                                            .words = &mishaps[which].ends[i].word});
    return delivery_check_close(run, &books);
}

START_TEST(the_check_notices_each_mishap)
{
    const hop_algorithm faulty = {.size = sizeof faulty,
                                  .name = "faulty",
                                  .user = &_i,
                                  .run = no_phases,
                                  .check = check_mishap};
    assert_rejected(run_algorithm("line:3", &faulty), mishaps[_i].reason);
}
END_TEST

static hop_port give_up_at_3(const void *data, const hop_junction *junction, hop_id to,
                             hop_tag *tag)
{
    (void)data, (void)tag;
    return hop_junction_node(junction) == 3 ? HOP_NO_PORT : hop_junction_route(junction, to);
}

static hop_port take_port_9(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    return hop_junction_node(junction) == 3 ? 9 : give_up_at_3(data, junction, to, tag);
}

static const hop_router quitter = {
    .size = sizeof quitter, .name = "quitter", .oblivious = true, .choose = give_up_at_3};
static const hop_router stray = {
    .size = sizeof stray, .name = "stray", .oblivious = true, .choose = take_port_9};

extern const hop_algorithm route_algorithm, traffic_algorithm, token_algorithm;

static hop_status plan_with_broken_routers(hop_run *run, void *data)
{
    static const catalog_entry routers[] = {{HOP_ROUTER_KIND, &quitter}, {HOP_ROUTER_KIND, &stray}};
    static const catalog with_routers = {routers, HOP_COUNT_OF(routers)};
    run->catalog = &with_routers;
    return ((const hop_algorithm *)hop_run_user(run))->plan(run, data);
}

static hop_run *run_broken(const hop_algorithm *real, const char *options, int engine)
{
    hop_algorithm *const changed = hop_alloc(test_scope, 1, sizeof *changed);
    *changed = *real;
    changed->user = real;
    changed->plan = plan_with_broken_routers;
    return run_algorithm(
        hop_format(test_scope, "ring:8 %s engine=%s", options, engine ? "reference" : "fast"),
        changed);
}

START_TEST(route_rejects_a_router_that_gives_up)
{
    assert_rejected(run_broken(&route_algorithm, "router=quitter pattern=tornado", _i),
                    "8 packets should have reached their nodes, but 5 did");
}
END_TEST

START_TEST(traffic_rejects_a_router_that_gives_up)
{
    assert_rejected(
        run_broken(&traffic_algorithm, "router=quitter warmup-steps=9 measure-steps=40", _i),
        "should have reached their nodes");
}
END_TEST

START_TEST(a_port_without_a_link_is_reported)
{
    run_broken(&route_algorithm, "router=stray pattern=tornado", _i);
    assert_all(test_scope->status == HOP_FAILED && strstr(test_scope->message, "port 9") &&
               strstr(test_scope->message, "node 3, step 0"));
}
END_TEST

START_TEST(the_token_takes_a_step_a_hop)
{
    static const char *const rings[] = {"ring:2", "ring:3", "ring:10 placement=cyclic"};
    for (unsigned hops = 0; hops < 24; hops += 1 + hops / 3) {
        const char *const line = hop_format(test_scope, "%s hops=%u", rings[_i], hops);
        const hop_run *const run = run_algorithm(line, &token_algorithm);
        ck_assert_uint_eq(recorded(run, "cost.steps"), hops);
        ck_assert_uint_eq(recorded(run, "cost.packets"), hops);
    }
    hop_algorithm idle = token_algorithm;
    idle.run = no_phases;
    assert_rejected(run_algorithm(rings[_i], &idle), "last saw the token");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, benes_routes_every_permutation, 1, MOST_DIMENSION + 1);
    tcase_add_loop_test(tests, the_check_notices_each_mishap, 0, HOP_COUNT_OF(mishaps));
    tcase_add_loop_test(tests, route_rejects_a_router_that_gives_up, 0, 2);
    tcase_add_loop_test(tests, traffic_rejects_a_router_that_gives_up, 0, 2);
    tcase_add_loop_test(tests, a_port_without_a_link_is_reported, 0, 2);
    tcase_add_loop_test(tests, the_token_takes_a_step_a_hop, 0, 3);
}

HOP_BUILTIN const test_suite routing_suite = {
    .name = "routing", .parallel = true, .add_tests = add_tests};
