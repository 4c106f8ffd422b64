#include <inttypes.h>

#include <hopstep/bits.h>

#include "algorithms/lines.h"
#include "algorithms/workload/check.h"
#include "algorithms/workload/goal.h"
#include "scratch.h"

extern const hop_algorithm workload_algorithm;

static hop_run *run_file(const char *options, const char *name, const char *text)
{
    return RUN_LINE(workload_algorithm, "%s input=%s", options, scratch_file(name, text));
}

#define TWO(first, second) "num_ranks 2\nrank 0 {\n" first "\n}\nrank 1 {\n" second "\n}"
#define SLOW "line:5 bandwidth=10 delay=3" /* 800 bytes take 12 steps a link, and 21 over four */

static const struct {
    const char *options, *text;
    uint64_t finish, messages, bytes;
} examples[] = {
    {SLOW " bytes=800", "0 4\n", 21, 1, 800},
    {SLOW, "from,to,bytes,count\n0,4,800,2\n1,2,8,0\n", 31, 2, 1600},
    {SLOW, "Size;Time;Dst;Src\r\n800;100;4;0\r\n0,8kB;7;4;0\r\n", 121, 2, 1600},
    {SLOW, "src dst time_us size(KiB)\n0 1 0.5 1\n", 515, 1, 1024},
    {SLOW, "from,to,bytes\n2,2,0\n0,1,0\n", 3, 2, 0},
    {SLOW, TWO("a: calc 500\nb: send 800b to 1 tag 7\nb requires a", "recv 1b from -1 tag -1"), 512,
     1, 800},
    {SLOW " step=100ns", "/* c */ num_ranks 1 // c\nrank 0{\n  calc 450 /* c\n*/\n}", 5, 0, 0},
    /* A send ends when it has entered the link, and irequires does not wait for that. */
    {SLOW, TWO("a: send 800b to 1\nb: calc 50\nb requires a", "recv 8b from 0"), 60, 1, 800},
    {SLOW, TWO("b: calc 50\na: send 800b to 1\nb irequires a", "recv 8b from 0"), 50, 1, 800},
    {SLOW, TWO("calc 30\ncalc 40\ncalc 60 cpu 1", "calc 0"), 70, 0, 0},
    /* The tag chooses among messages that wait, and a wildcard takes the earliest that is left. */
    {SLOW,
     TWO("a: send 8b to 1 tag 1\nw: calc 100\nb: send 8b to 1 tag 2\nb requires w",
         "x: recv 8b from 0 tag 2\ny: recv 8b from -1 tag -1\nz: calc 5\ny requires x\nz requires "
         "y"),
     108, 2, 16},
    /* Of two receives that fit, the one that was posted first gets the message. */
    {SLOW,
     TWO("send 8b to 1\nw: calc 100\nb: send 8b to 1\nb requires w",
         "x: recv 8b from -1\nrecv 8b from 0\nz: calc 1000\nz requires x"),
     1003, 2, 16},
    {SLOW,
     TWO("send 8b to 1\nw: calc 100\nb: send 8b to 1\nb requires w",
         "recv 8b from 0\nx: recv 8b from -1\nz: calc 1000\nz requires x"),
     1103, 2, 16},
    /* A message that has left through one pattern is not there for another. */
    {SLOW,
     TWO("send 8b to 1\nw: calc 100\nb: send 8b to 1\nb requires w",
         "v: calc 10\nx: recv 8b from -1\ny: recv 8b from 0\nz: calc 7\nx requires v\ny requires "
         "x\nz requires y"),
     110, 2, 16},
};

START_TEST(worked_examples)
{
    const hop_run *const run = run_file(examples[_i].options, "w", examples[_i].text);
    ck_assert_uint_eq(recorded(run, "result.finish"), examples[_i].finish);
    ck_assert_uint_eq(recorded(run, "result.messages"), examples[_i].messages);
    ck_assert_uint_eq(recorded(run, "result.bytes"), examples[_i].bytes);
}
END_TEST

static const struct {
    hop_status status;
    const char *text, *message;
} mistakes[] = {
    {HOP_FAILED, TWO("recv 8b from 1", "a: recv 8b from 0 tag 3\nb: send 8b to 0\nb requires a"),
     "w:6; no send matches"},
    {HOP_FAILED, TWO("send 8b to 1", "recv 8b from 0\nrecv 8b from 0"), "rank 1 waits at"},
    {HOP_FAILED,
     TWO("a: recv 8b from 1\nb: send 8b to 1\nb requires a",
         "a: recv 8b from 0\nb: send 8b to 0\nb requires a"),
     "w:3; this receive waits for a send"},
    {HOP_FAILED, TWO("recv 8b from 1", "a: calc 1\nb: send 8b to 0\nb requires a\na requires b"),
     "w:6; this operation never starts"},
    {HOP_BAD_INPUT, TWO("send 8b to 2", ""), "w:3: a rank is at most 1"},
    {HOP_BAD_INPUT, TWO("send 8b to -1", ""), "'-1' stands where a rank"},
    {HOP_BAD_INPUT, TWO("send 8 to 1", ""), "a size such as 8b"},
    {HOP_BAD_INPUT, TWO("send 8b to 1 cpu 0 tag 1", ""), "'tag' stands where"},
    {HOP_BAD_INPUT, TWO("a: put 8b to 1", ""), "'put' belongs to a dialect"},
    {HOP_BAD_INPUT, TWO("calc 1 # note", ""), "not with #"},
    {HOP_BAD_INPUT, TWO("calc 99999999999999999999", ""), "is at most"},
    {HOP_BAD_INPUT, TWO("a: calc 1", "b: calc 1\nb requires a"), "w:7: rank 1 has no label 'a'"},
    {HOP_BAD_INPUT, TWO("a: calc 1\na: calc 2", ""), "w:4: line 3 has the label 'a' too"},
    {HOP_BAD_INPUT, "num_ranks 2\nrank 0 {\ncalc 1\n", "w:2: this block is never closed"},
    {HOP_BAD_INPUT, "num_ranks 2\nrank 0 {\n}\nrank 0 {\n}", "has a block already"},
    {HOP_BAD_INPUT, "0 1\n0 5\n", "6 ranks, but line:5 only 5 terminals"},
    {HOP_BAD_INPUT, "0 1 5\n0 2 7\n", "name those columns"},
    {HOP_BAD_INPUT, "from,to,time\n0,1,0.002\n", "w:2: 0.002 is no whole number of steps"},
    {HOP_BAD_INPUT, "from;to;bytes\n0;1;2.000\n", "w:2: between semicolons, the point in"},
    {HOP_BAD_INPUT, "from,to,size_mb\n0,1,2\n", "the unit of 'size_mb'"},
    {HOP_BAD_INPUT, "from,to,rate\n0,1,2\n", "might change the answer"},
    {HOP_BAD_INPUT, "from,to,count\n0,1,9999999999\n", "a table has at most"},
    {HOP_BAD_INPUT, "from,to\n", "has no messages"},
};

START_TEST(a_mistake_names_its_place)
{
    run_file("line:5", "w", mistakes[_i].text);
    ck_assert_int_eq(test_scope->status, mistakes[_i].status);
    ck_assert_msg(strstr(test_scope->message, mistakes[_i].message), "%s", test_scope->message);
}
END_TEST

START_TEST(only_the_extension_names_a_schedule)
{
    ck_assert(goal_recognises("a.GOAL", "") && goal_recognises("a.goal.gz", ""));
    ck_assert(!goal_recognises("a.goal/b.csv", "0 1\n") && !goal_recognises("a.goal.csv", "0 1\n"));
}
END_TEST

enum { RANKS = 7, STEPS = 60, DELAY = 5, BYTES_A_STEP = 16 };

/* A schedule that grows in an order that its dependencies keep, so that times follow at once. No
 * link carries two messages, and no processor two calcs. */
typedef struct oracle {
    hop_stream stream;
    uint64_t draws;
    const char *operations[RANKS], *requirements[RANKS];
    interval intervals[RANKS][2 * STEPS];
    unsigned counts[RANKS];
    bool used[RANKS][RANKS];
    hop_time finish;
} oracle;

static unsigned draw(oracle *self, unsigned bound)
{
    return (unsigned)hop_random_below(self->stream, 0, self->draws++, bound);
}

/* The operation takes so long from its start, and does not end before `least_end`. */
static hop_time add_operation(oracle *self, unsigned rank, const char *text, hop_time length,
                              hop_time least_end)
{
    const unsigned own = self->counts[rank]++;
    hop_time start = 0;
    for (unsigned i = own ? draw(self, 4) : 0; i > 0; i--) {
        const unsigned awaited = draw(self, own), on_start = draw(self, 4) == 0;
        start = hop_max(start, on_start ? self->intervals[rank][awaited].start
                                        : self->intervals[rank][awaited].end);
        self->requirements[rank] =
            hop_format(test_scope, "%sl%u %srequires l%u\n", self->requirements[rank], own,
                       on_start ? "i" : "", awaited);
    }
    self->operations[rank] =
        hop_format(test_scope, "l%u: %s\n%s", own, text, self->operations[rank]);
    self->intervals[rank][own] = (interval){start, hop_max(start + length, least_end)};
    self->finish = hop_max(self->finish, self->intervals[rank][own].end);
    return start;
}

START_TEST(without_contention_the_finish_is_the_longest_path)
{
    oracle self = {.stream = hop_stream_for(_i, "schedule")};
    for (unsigned rank = 0; rank < RANKS; rank++)
        self.operations[rank] = self.requirements[rank] = "";
    for (unsigned i = 0; i < STEPS; i++) {
        const unsigned from = draw(&self, RANKS), to = draw(&self, RANKS),
                       amount = draw(&self, 300);
        if (from == to || self.used[from][to]) {
            add_operation(&self, from, hop_format(test_scope, "calc %u cpu %u", amount / 8, i),
                          amount / 8, 0);
            continue;
        }
        self.used[from][to] = true;
        const hop_time entering = hop_max(1, hop_ceil_div(amount, BYTES_A_STEP));
        const hop_time start = add_operation(
            &self, from, hop_format(test_scope, "send %ub to %u tag %u", amount, to, i), entering,
            0);
        const unsigned wild = draw(&self, 3);
        add_operation(&self, to,
                      hop_format(test_scope, "recv 1b from %d tag %d", wild == 1 ? -1 : (int)from,
                                 wild == 2 ? -1 : (int)i),
                      0, start + entering - 1 + DELAY);
    }
    const char *text = hop_format(test_scope, "num_ranks %d\n", RANKS);
    for (unsigned rank = 0; rank < RANKS; rank++)
        text = hop_format(test_scope, "%srank %u {\n%s%s}\n", text, rank, self.operations[rank],
                          self.requirements[rank]);
    const char *const options = hop_format(test_scope, "complete:9 delay=%d bandwidth=%dB%s", DELAY,
                                           BYTES_A_STEP, _i % 2 ? " map=random" : "");
    ck_assert_uint_eq(recorded(run_file(options, "w", text), "result.finish"), self.finish);
}
END_TEST

START_TEST(a_stencil_on_its_own_grid_takes_one_hop_an_iteration)
{
    const hop_run *run = RUN_LINE(
        workload_algorithm, "torus:3x4x3 iterations=5 compute=88 bytes=800 bandwidth=10 delay=3");
    ck_assert_uint_eq(recorded(run, "result.finish"), 5 * (88 + 12));
    ck_assert_uint_eq(recorded(run, "result.messages"), 5 * 36 * 6);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 5 * 36 * 6);
    ck_assert_uint_eq(recorded(run, "result.latency.max"), 12);
    ck_assert_double_eq_tol(recorded_real(run, "result.waiting.mean"), 0.12, 1e-12);
    run = RUN_LINE(workload_algorithm, "mesh:3x4");
    ck_assert_uint_eq(recorded(run, "cost.packets"), 2 * 17);
    run = RUN_LINE(workload_algorithm, "fattree:4");
    ck_assert_uint_eq(recorded(run, "result.messages"), 16 * 4);
}
END_TEST

START_TEST(a_map_places_the_ranks)
{
    /* All talk to all, but only the pairs i, i + 4 much. */
    const char *text = "from,to,bytes\n";
    for (unsigned from = 0; from < 8; from++)
        for (unsigned to = from + 1; to < 8; to++)
            text = hop_format(test_scope, "%s%u,%u,%u\n", text, from, to,
                              to == from + 4 ? 8000000 : 8);
    ck_assert_uint_eq(recorded(run_file("line:8", "w", text), "cost.words") / 1000000, 4 * 4);
    ck_assert_uint_eq(recorded(run_file("line:8 map=optimized", "w", text), "cost.words") / 1000000,
                      4);
    const char *const shared =
        hop_format(test_scope, "line:8 map=%s", scratch_file("m", "rank node\n0 7\n1 7\n2 2\n"));
    ck_assert_uint_eq(recorded(run_file(shared, "w", "0 1\n1 2\n"), "cost.packets"), 5);
}
END_TEST

/* A right log for rank 0: a calc, a send to itself that requires it, and the receive. */
static hop_status check_spoilt_log(hop_run *run, void *data)
{
    (void)data;
    operation operations[] = {{0, CALC, .amount = 5, .line = 1},
                              {0, SEND, 0, 7, 8, 2},
                              {0, RECEIVE, ANY, 7, 8, 3},
                              {0, CALC, .amount = 2, .line = 4}};
    interval intervals[] = {{0, 5}, {5, 6}, {0, 5}, {5, 7}};
    arrival arrivals[2] = {
        {.send = 1, .receive = 2, .tag = 7, .bytes = 8, .time = 5, .received = 5}};
    arrivals[1] = arrivals[0];
    const bool is_here = hop_run_local_index(run, 0) != HOP_NOT_LOCAL;
    const schedule work = {"w",
                           true,
                           1,
                           (hop_id[]){0},
                           (uint32_t[]){0, 4},
                           {operations, is_here ? 4 : 0},
                           {&(dependency){.waiter = 1}, is_here}};
    event_log log = {intervals, {arrivals, is_here}};
    const int flaw = *(const int *)hop_run_user(run);
    intervals[1].start -= flaw == 1;
    log.arrivals.count *= flaw == 2 ? 0 : flaw == 3 ? 2 : 1;
    arrivals[0].bytes += flaw == 4;
    operations[2].tag += flaw == 5;
    intervals[2].end -= flaw == 6;
    intervals[3] = flaw == 7 ? (interval){4, 6} : flaw == 8 ? (interval){5, 6} : intervals[3];
    operations[1].not_before = flaw == 9 ? 6 : 0;
    return log_check(run, &work, &log, &(delivery *){NULL});
}

static hop_status do_nothing(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static const char *const flaws[] = {
    NULL,         "before what it requires", "never arrived", "more than once", "another message",
    "not for it", "did not end when",        "that was busy", "another time",   "too early"};

START_TEST(the_check_notices_each_flaw)
{
    const hop_algorithm spoilt = {
        .name = "spoilt", .user = &_i, .run = do_nothing, .check = check_spoilt_log};
    const hop_run *const run = run_algorithm("line:1", &spoilt);
    if (flaws[_i])
        assert_rejected(run, flaws[_i]);
    else
        assert_ok(test_scope->status);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_extension_names_a_schedule);
    tcase_add_loop_test(tests, worked_examples, 0, HOP_COUNT_OF(examples));
    tcase_add_loop_test(tests, a_mistake_names_its_place, 0, HOP_COUNT_OF(mistakes));
    tcase_add_loop_test(tests, without_contention_the_finish_is_the_longest_path, 0, 40);
    tcase_add_test(tests, a_stencil_on_its_own_grid_takes_one_hop_an_iteration);
    tcase_add_test(tests, a_map_places_the_ranks);
    tcase_add_loop_test(tests, the_check_notices_each_flaw, 0, HOP_COUNT_OF(flaws));
}

HOP_BUILTIN const test_suite workload_suite = {"workload", true, add_tests};
