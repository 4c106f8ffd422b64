/* Random normal programs give what a plain loop over the columns gives, on every host and
 * executor, and both executors count alike. */
#include <string.h>

#include <hopstep/bits.h>

#include "engine/fixture.h"
#include "engine/lockstep/executors.h"

enum { OPERATIONS = 12 };

typedef struct trial {
    uint64_t seed;
    size_t state_words, sent_words;
    hop_operation operations[OPERATIONS];
    bool wanders; /* makes its own moves */
    hop_outer_row start_row, end_row;
    bool right;
} trial;

/* Depends on all that it is given, and on the order of the calls. */
static void mix(void *user, const hop_operation *operation, hop_id column, hop_word *state,
                const hop_word *received)
{
    const trial *const self = user;
    for (size_t i = 0; i < self->state_words; i++)
        state[i] = hop_hash(state[i] + column + operation->kind, received[i % self->sent_words]);
}

static void draw_operations(trial *self, unsigned dimension)
{
    const hop_stream stream = hop_stream_for(self->seed, "operations");
    for (hop_id i = 0; i < OPERATIONS; i++) {
        const unsigned bit = (unsigned)hop_random_below(stream, i, 0, dimension);
        const hop_id mask = hop_power_of_2(hop_random_below(stream, i, 1, 2 * dimension)) &
                            (hop_power_of_2(dimension) - 1) & ~hop_power_of_2(bit);
        self->operations[i] = (hop_operation){bit, mask, mask & hop_random(stream, i, 2), 0, i};
    }
}

static const hop_word *by_plain_loop(trial *self, hop_id columns)
{
    const size_t words = self->state_words;
    hop_word *const now = hop_alloc(test_scope, columns, words * sizeof *now);
    hop_word *const before = hop_alloc(test_scope, columns, words * sizeof *now);
    for (size_t i = 0; i < columns * words; i++)
        now[i] = i;
    for (const hop_operation *at = self->operations; at < self->operations + OPERATIONS; at++) {
        memcpy(before, now, columns * words * sizeof *now);
        for (hop_id x = 0; x < columns; x++)
            if ((x & at->mask) == at->match)
                mix(self, at, x, now + x * words, before + (x ^ hop_power_of_2(at->bit)) * words);
    }
    return now;
}

/* A random walk over the rows, which does each operation as soon as it can. Then it goes home. */
static hop_status wander(hop_run *run, hop_columns *columns, hop_normal normal)
{
    const hop_rows rows = hop_columns_rows(hop_run_topology(run));
    const int last = (int)hop_columns_dimension(hop_run_topology(run));
    const hop_stream stream = hop_stream_for(((const trial *)normal.user)->seed, "moves");
    hop_vector moves = {0};
    int row = last;
    for (size_t done = 0, draw = 0; done < normal.operation_count; draw++) {
        hop_move move = {(int)hop_random_below(stream, 0, draw, 3) - 1, NULL};
        if (rows.cyclic && row == (move.rows > 0 ? last : 0))
            row = last - row;
        const int to = row + move.rows, wanted = last - (int)normal.operations[done].bit;
        if (to < 0 || to > last)
            continue;
        const bool on_row = to == row && row == wanted;
        const bool on_the_way = to != row && (to > row ? to : row) == wanted;
        if (rows.crossing == HOP_CROSS_ON_ROW       ? on_row
            : rows.crossing == HOP_CROSS_ON_THE_WAY ? on_the_way
                                                    : true)
            move.operation = &normal.operations[done++];
        HOP_TRY(hop_vector_append(test_scope, &moves, &move, sizeof move));
        row = to;
    }
    HOP_TRY(hop_run_moves(run, columns, &normal, moves.items, moves.count));
    normal.operation_count = 0;
    return hop_run_normal(run, columns, &normal);
}

static hop_status run_trial(hop_run *run, void *user)
{
    trial *const self = user;
    const unsigned dimension = hop_columns_dimension(hop_run_topology(run));
    const size_t words = self->state_words;
    draw_operations(self, dimension);
    hop_columns *const columns = hop_columns_create_on(run, words, self->start_row);
    for (size_t i = 0; i < hop_columns_local(columns) * words; i++)
        hop_columns_states(columns)[i] = hop_columns_id(columns, i / words) * words + i % words;
    const hop_normal normal = {.size = sizeof normal,
                               .user = self,
                               .operations = self->operations,
                               .operation_count = OPERATIONS,
                               .sent_words = self->sent_words,
                               .combine = mix,
                               .end_row = self->end_row};
    HOP_TRY(self->wanders ? wander(run, columns, normal) : hop_run_normal(run, columns, &normal));
    const hop_word *const expected = by_plain_loop(self, hop_power_of_2(dimension));
    const hop_id home = hop_column_home(hop_run_topology(run), 1);
    const bool away =
        self->end_row == HOP_ROW_0 && hop_topology_is(hop_run_topology(run), "butterfly");
    self->right = hop_columns_node(columns, 1) == (away ? 1 : home);
    for (size_t i = 0; i < hop_columns_local(columns); i++)
        self->right &=
            memcmp(hop_columns_states(columns) + i * words,
                   expected + hop_columns_id(columns, i) * words, words * sizeof *expected) == 0;
    return HOP_OK;
}

static const hop_run *run_checked(trial self, const char *spec, const char *options)
{
    const char *const line = hop_format(test_scope, "%s %s", spec, options);
    const hop_run *const run = run_phases(line, run_trial, &self);
    assert_ok(test_scope->status);
    ck_assert_msg(on_all_ranks(self.right), "wrong states on %s", line);
    return run;
}

static const char *const hosts[] = {"hypercube", "butterfly", "wrapped-butterfly",
                                    "debruijn",  "ccc",       "shuffle-exchange"};

START_TEST(executors_agree_with_a_plain_loop)
{
    static const unsigned dimensions[] = {1, 2, 3, 5, 8, 12};
    for (size_t i = 0; i < HOP_COUNT_OF(dimensions); i++) {
        const char *const spec = hop_format(test_scope, "%s:%u", hosts[_i], dimensions[i]);
        const trial self = {i + 100 * _i, 1 + 2 * ((i + _i) % 2), .sent_words = 1 + (i + _i) % 2};
        const hop_run *const fast = run_checked(self, spec, "");
        const hop_run *const slow = run_checked(self, spec, "engine=reference placement=cyclic");
        assert_all(!slow->network.ran_fast);
        assert_all(memcmp(&fast->network.cost, &slow->network.cost, sizeof(hop_cost)) == 0);
    }
}
END_TEST

START_TEST(any_moves_give_the_same_states)
{
    for (unsigned dimension = 1; dimension <= 5; dimension++) {
        const char *const spec = hop_format(test_scope, "%s:%u", hosts[_i], dimension);
        const trial self = {dimension + 100 * _i, 2, 1 + dimension % 2, .wanders = true};
        const hop_run *const fast = run_checked(self, spec, "");
        const hop_run *const slow = run_checked(self, spec, "engine=reference placement=cyclic");
        assert_all(memcmp(&fast->network.cost, &slow->network.cost, sizeof(hop_cost)) == 0);
    }
    run_checked((trial){_i, 2, 1, .wanders = true}, "mesh:3x4", "");
}
END_TEST

START_TEST(columns_start_and_end_on_either_outer_row)
{
    for (unsigned rows = 1; rows < 4; rows++) {
        const char *const spec = hop_format(test_scope, "%s:%u", hosts[_i], rows + 1);
        const trial self = {rows, 2, 1, .start_row = rows % 2, .end_row = rows / 2};
        const hop_run *const fast = run_checked(self, spec, "");
        const hop_run *const slow = run_checked(self, spec, "engine=reference placement=cyclic");
        assert_all(memcmp(&fast->network.cost, &slow->network.cost, sizeof(hop_cost)) == 0);
    }
}
END_TEST

START_TEST(blocks_of_a_cube_run_fast_on_any_number_of_ranks)
{
    assert_all(run_checked((trial){1, 1, 1}, "hypercube:17", "placement=block")->network.ran_fast);
    assert_all(run_checked((trial){2, 1, 1}, "debruijn:13", "placement=block")->network.ran_fast);
    assert_all(run_checked((trial){3, 40000, 7}, "hypercube:3", "")->network.ran_fast);
}
END_TEST

START_TEST(routed_operations_cost_the_same_on_both_executors)
{
    static const char *const graphs[] = {"mesh:9x7", "ring:11", "complete:20", "bsn-mot:2"};
    const trial self = {_i, 1 + 3 * (_i % 2), .sent_words = 1 + 2 * (_i % 2)};
    const hop_run *const fast = run_checked(self, graphs[_i], "");
    const hop_run *const slow = run_checked(self, graphs[_i], "engine=reference");
    assert_all(fast->network.ran_fast && !slow->network.ran_fast);
    assert_all(memcmp(&fast->network.cost, &slow->network.cost, sizeof(hop_cost)) == 0);
}
END_TEST

START_TEST(variants_and_other_graphs_change_only_the_cost)
{
    const trial self = {7, 2, 1};
    const uint64_t plain = recorded(run_checked(self, "debruijn:4", ""), "cost.steps");
    assert_all(recorded(run_checked(self, "debruijn:4", "jitter=3"), "cost.steps") > plain);
    assert_all(recorded(run_checked(self, "debruijn:4", "ports=one"), "cost.steps") > plain);
    assert_all(recorded(run_checked(self, "ring:11", ""), "cost.steps") > OPERATIONS);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, executors_agree_with_a_plain_loop, 0, HOP_COUNT_OF(hosts));
    tcase_add_loop_test(tests, any_moves_give_the_same_states, 0, HOP_COUNT_OF(hosts));
    tcase_add_loop_test(tests, columns_start_and_end_on_either_outer_row, 0, HOP_COUNT_OF(hosts));
    tcase_add_test(tests, blocks_of_a_cube_run_fast_on_any_number_of_ranks);
    tcase_add_loop_test(tests, routed_operations_cost_the_same_on_both_executors, 0, 4);
    tcase_add_test(tests, variants_and_other_graphs_change_only_the_cost);
}

HOP_BUILTIN const test_suite lockstep_suite = {
    .name = "lockstep", .parallel = true, .add_tests = add_tests};
