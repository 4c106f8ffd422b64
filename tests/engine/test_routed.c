/* The fast executor of routed programs against the reference engine, on networks of several
 * regions. These runs begin with a bin for each port, and end with few packets, which are sorted.
 */
#include <hopstep/routed.h>

#include "engine/fixture.h"

extern const hop_algorithm route_algorithm;

static const char *const crowds[] = {
    "hypercube:14",
    "hypercube:13 pattern=bit-reversal packets-per-node=2 placement=cyclic",
    "crossbar:300 pattern=uniform packets-per-node=200",
    "hypercube:13 router=valiant packets-per-node=2",
    "hypercube:13 router=adaptive pattern=uniform packets-per-node=4 placement=cyclic",
    "torus:9x8 router=valiant pattern=hotspot packets-per-node=40",
    "bsn-mot:2 queue=farthest-first pattern=uniform packets-per-node=90",
    "mesh:7x7 router=multipath pattern=transpose packets-per-node=9",
};

static const hop_run *route(const char *line, const char *engine)
{
    return run_algorithm(hop_format(test_scope, "%s engine=%s", line, engine), &route_algorithm);
}

START_TEST(many_packets_keep_the_order_of_the_model)
{
    const hop_run *const fast = route(crowds[_i], "fast");
    const hop_run *const reference = route(crowds[_i], "reference");
    assert_ok(test_scope->status);
    ck_assert(fast->network.ran_fast && !reference->network.ran_fast);
    ck_assert_uint_gt(recorded(fast, "cost.max_queue"), 0);
    static const char *const parts[] = {"cost", "result"};
    for (size_t i = 0; i < HOP_COUNT_OF(parts); i++)
        assert_all(json_equal(json_at(fast->record.root, parts[i]),
                              json_at(reference->record.root, parts[i])));
}
END_TEST

/* Every node sends node 0 a packet in each of the steps 3 and 400. */
enum { NODES = 5, PAYLOAD = 5, FIRST_STEP = 3, SECOND_STEP = 400 };

typedef struct senders {
    hop_run *run;
    hop_id destination;
    bool has_sent[NODES];
    uint64_t intact, steps;
} senders;

static hop_time first_due(void *user, size_t index)
{
    (void)user, (void)index;
    return FIRST_STEP;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *words)
{
    senders *const self = user;
    *to = self->destination;
    words[0] = hop_run_local_node(self->run, index);
    for (hop_word i = 1; i <= PAYLOAD; i++)
        words[i] = hop_hash(words[0], i);
    self->has_sent[index] ^= true;
    return self->has_sent[index] ? SECOND_STEP : HOP_UNKNOWN;
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    senders *const self = user;
    for (const hop_outcome *each = outcomes; each < outcomes + count; each++) {
        bool intact = each->at == 0 && each->to == 0 && !each->dropped;
        for (hop_word i = 1; i <= PAYLOAD; i++)
            intact &= each->words[i] == hop_hash(each->words[0], i);
        self->intact += intact;
        self->steps += each->step;
    }
}

static hop_status send_long_packets(hop_run *run, void *user)
{
    ((senders *)user)->run = run;
    return hop_run_routed(run, &(hop_routed){sizeof(hop_routed), user, .header_words = 1,
                                             .words = PAYLOAD, .first_due = first_due, .take = take,
                                             .end = end});
}

static const char *const lines[] = {"line:5", "line:5 engine=reference"};

START_TEST(long_packets_arrive_whole_and_only_their_payload_counts)
{
    enum { HOPS = 0 + 1 + 2 + 3 + 4 };
    senders self = {0};
    const hop_run *const run = run_phases(lines[_i], send_long_packets, &self);
    ck_assert_uint_eq(recorded(run, "cost.steps"), SECOND_STEP + 4);
    ck_assert_uint_eq(recorded(run, "cost.words"), 2 * HOPS * PAYLOAD);
    ck_assert_uint_eq(recorded(run, "cost.critical_words"), 2 * 4 * PAYLOAD);
    ck_assert_uint_eq(total_of(self.intact), 2 * NODES);
    ck_assert_uint_eq(total_of(self.steps), NODES * (FIRST_STEP + SECOND_STEP) + 2 * HOPS);
}
END_TEST

START_TEST(a_destination_that_does_not_exist_is_reported)
{
    run_phases(lines[_i], send_long_packets, &(senders){.destination = NODES});
    ck_assert_str_eq(test_scope->message,
                     "node 0, step 3: it sends to node 5, which does not exist");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, many_packets_keep_the_order_of_the_model, 0, HOP_COUNT_OF(crowds));
    tcase_add_loop_test(tests, long_packets_arrive_whole_and_only_their_payload_counts, 0, 2);
    tcase_add_loop_test(tests, a_destination_that_does_not_exist_is_reported, 0, 2);
}

HOP_BUILTIN const test_suite routed_suite = {
    .name = "routed", .parallel = true, .add_tests = add_tests};
