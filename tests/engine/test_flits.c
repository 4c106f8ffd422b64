/* Flow control: its exact cases, and random networks against the plain implementation. */
#include <inttypes.h>

#include <hopstep/routed.h>

#include "engine/fixture.h"
#include "engine/plain_flits.h"
#include "run/outcome.h"

extern const hop_router greedy_router, valiant_router;

enum { SCRIPT_NODES = 64 };

/* A list of packets as a routed program. A packet's word is its place in the list. */
typedef struct script {
    const hop_router *router;
    unsigned flits;
    plain_packet *packets;
    size_t count;
    unsigned later_flits; /* of another phase that the plan declares, or 0 */

    hop_run *run;
    hop_routed program;
    size_t next[SCRIPT_NODES];
    uint64_t *arrivals, *times_arrived; /* for each packet, over all ranks after the run */
    uint64_t missing_credits;           /* as the probe has seen them */
    hop_transit transit;
} script;

static hop_time next_due(void *user, size_t index)
{
    script *const self = user;
    size_t *const next = &self->next[index];
    while (*next < self->count && self->packets[*next].from != hop_run_local_node(self->run, index))
        ++*next;
    return *next < self->count ? self->packets[*next].birth : HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *word)
{
    script *const self = user;
    *word = self->next[index]++;
    *to = self->packets[*word].to;
    return next_due(user, index);
}

static void end(void *user, const hop_outcome *outcomes, size_t count)
{
    script *const self = user;
    for (const hop_outcome *each = outcomes; each < outcomes + count; each++) {
        self->arrivals[each->words[0]] = each->step;
        self->times_arrived[each->words[0]] += each->at == self->packets[each->words[0]].to;
    }
}

static hop_status plan(hop_run *run, void *data)
{
    (void)data;
    script *const self = (script *)hop_run_user(run);
    void *const router_data = hop_alloc(test_scope, 1, self->router->data_size);
    if (self->router->plan)
        HOP_TRY(self->router->plan(run, router_data));
    self->run = run;
    self->transit.last = UINT64_MAX;
    self->program = (hop_routed){sizeof(hop_routed),
                                 self,
                                 .words = 1,
                                 .first_due = next_due,
                                 .take = take,
                                 .end = end,
                                 .bytes = self->flits * sizeof(hop_word),
                                 .router = self->router,
                                 .router_data = self->router->data_size ? router_data : self,
                                 .transit = &self->transit,
                                 .takes_buffers = true};
    hop_routed_expect_packets(run, &self->program, (double)self->count);
    hop_routed later = self->program;
    later.bytes = self->later_flits * sizeof(hop_word);
    if (later.bytes > 0)
        hop_routed_expect_packets(run, &later, 1);
    return HOP_OK;
}

static hop_status go(hop_run *run, void *data)
{
    (void)data;
    return hop_run_routed(run, &((script *)hop_run_user(run))->program);
}

static hop_status gather(hop_run *run, void *data)
{
    (void)data;
    script *const self = (script *)hop_run_user(run);
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &self->missing_credits, 1));
    return hop_run_reduce(run, HOP_SUM, self->arrivals, 2 * self->count);
}

static hop_run *play(const char *line, script *self)
{
    self->arrivals = hop_alloc(test_scope, 2 * self->count, sizeof(uint64_t));
    self->times_arrived = self->arrivals + self->count;
    self->router = self->router ? self->router : &greedy_router;
    hop_algorithm *const algorithm = hop_alloc(test_scope, 1, sizeof *algorithm);
    *algorithm =
        (hop_algorithm){.name = "script", .user = self, .plan = plan, .run = go, .check = gather};
    return run_algorithm(line, algorithm);
}

/* Takes the topology's routes, and looks at the credits of each link between routers. */
static hop_port probe(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)tag;
    script *const self = (script *)data;
    const hop_topology *const topology = hop_run_topology(self->run);
    const hop_id at = hop_junction_node(junction);
    const hop_port port = hop_junction_route(junction, to);
    if (port != HOP_NO_PORT &&
        !topology_is_terminal_link(topology, at, topology_neighbor(topology, at, port)))
        self->missing_credits += hop_junction_queue(junction, port);
    return port;
}

static const hop_router probe_router = {.name = "probe", .choose = probe, .follows_routes = true};

START_TEST(two_packets_share_a_link)
{
    static const hop_time arrivals[][2] = {{18, 30}, {20, 24}};
    script self = {.flits = 4, (plain_packet[]){{0, 1, 2}, {0, 0, 2}}, 2};
    const hop_run *const run =
        play(hop_format(test_scope, "line:3 buffer=2 vcs=%d max-steps=%d link-loads", _i + 1,
                        (int)arrivals[_i][1]),
             &self);
    ck_assert_uint_eq(recorded(run, "cost.steps"), arrivals[_i][1]);
    ck_assert_uint_eq(self.arrivals[0], arrivals[_i][0]);
    ck_assert_uint_eq(self.arrivals[1], arrivals[_i][1]);
    ck_assert_uint_eq(recorded(run, "cost.packets"), 3);
    ck_assert_uint_eq(recorded(run, "cost.words"), 3 * 4);
    ck_assert_uint_eq(recorded(run, "cost.max_link_load"), 2);
}
END_TEST

START_TEST(a_phase_has_its_own_flits)
{
    script self = {.flits = 4, (plain_packet[]){{0, 1, 2}, {0, 0, 2}}, 2, .later_flits = 9};
    const hop_run *const run = play("line:3 buffer=2 vcs=1", &self);
    ck_assert_uint_eq(recorded(run, "cost.steps"), 30);
    ck_assert_uint_eq(recorded(run, "cost.words"), 3 * 4);
}
END_TEST

START_TEST(max_steps_names_a_busy_node)
{
    play("line:3 buffer=2 vcs=1 max-steps=29",
         &(script){.flits = 4, (plain_packet[]){{0, 1, 2}, {0, 0, 2}}, 2});
    ck_assert_str_eq(test_scope->message, "the run is not over after --max-steps 29: node 2, for "
                                          "one, still has a packet or a timer");
}
END_TEST

static script round_the_ring(const hop_router *router)
{
    static plain_packet packets[] = {{0, 0, 2}, {0, 1, 3}, {0, 2, 4}, {0, 3, 0}, {0, 4, 1}};
    return (script){router, 4, packets, HOP_COUNT_OF(packets)};
}

START_TEST(a_ring_without_classes_deadlocks)
{
    script self = round_the_ring(NULL);
    play("ring:5 buffer=2 vcs=1 vc-classes=none", &self);
    ck_assert_int_eq(test_scope->status, HOP_FAILED);
    ck_assert_str_eq(test_scope->message,
                     "deadlock after step 7: each of these 10 buffers (router,port,VC) waits for "
                     "the next: (0,1,0) (0,2,0) (1,1,0) (1,2,0) (2,1,0) (2,2,0) (3,1,0) (3,2,0) "
                     "(4,1,0) (4,2,0)");
}
END_TEST

static hop_port go_up(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)data, (void)junction, (void)to, (void)tag;
    return 0;
}

static uint64_t two_classes(const void *data, uint64_t longest_route)
{
    (void)data, (void)longest_route;
    return 2;
}

static uint64_t past_dateline(const void *data, hop_id at, hop_port port, hop_id to,
                              const hop_tag *tag)
{
    (void)data, (void)port, (void)tag;
    return at < to;
}

static uint64_t always_first(const void *data, hop_id at, hop_port port, hop_id to,
                             const hop_tag *tag)
{
    (void)data, (void)at, (void)port, (void)to, (void)tag;
    return 0;
}

START_TEST(a_router_chooses_its_classes)
{
    const hop_router one_way = {.name = "one-way",
                                .oblivious = true,
                                .choose = go_up,
                                .classes = two_classes,
                                .choose_class = _i ? always_first : past_dateline};
    script self = round_the_ring(&one_way);
    play("ring:5 buffer=2", &self);
    ck_assert_int_eq(test_scope->status, _i ? HOP_FAILED : HOP_OK);
    ck_assert(!_i || strstr(test_scope->message, "deadlock after step 7"));
}
END_TEST

static const struct {
    const char *line;
    const hop_router *router;
    unsigned classes;
} needs[] = {
    {"mesh:4x4", &valiant_router, 2},  {"hypercube:4", &valiant_router, 2},
    {"fattree:4", &valiant_router, 2}, {"torus:4x4", &greedy_router, 2},
    {"ring:9", &valiant_router, 4},    {"dragonfly:2", &greedy_router, 2},
    {"ccc:3", &greedy_router, 6},      {"ccc:3", &valiant_router, 12},
    {"debruijn:4", &greedy_router, 4},
};

START_TEST(too_few_channels_are_refused)
{
    play(hop_format(test_scope, "%s buffer=4 vcs=%u", needs[_i].line, needs[_i].classes - 1),
         &(script){needs[_i].router, 1});
    ck_assert_int_eq(test_scope->status, HOP_BAD_INPUT);
    ck_assert_msg(strstr(test_scope->message,
                         hop_format(test_scope, "needs %u virtual channels", needs[_i].classes)),
                  "%s", test_scope->message);
}
END_TEST

/* Draws from the test's case. */
typedef struct dice {
    uint64_t number, thrown;
} dice;

static unsigned from_to(dice *self, unsigned least, unsigned most)
{
    return least + hop_random_below(hop_stream_for(1, "flits"), self->number, self->thrown++,
                                    most - least + 1);
}

static int cases(int usual)
{
    return (int)test_setting("FLITS_CASES", test_ranks && test_ranks->size > 1 ? 10 : usual);
}

START_TEST(a_lone_packet_takes_the_time_of_the_formula)
{
    for (int number = 0; number < cases(300); number++) {
        dice die = {number};
        const unsigned buffer = from_to(&die, 1, 12), flits = from_to(&die, 1, 20),
                       router_delay = from_to(&die, 0, 7), marked = from_to(&die, 0, 1),
                       delay = number % 10 ? from_to(&die, 1, 5) : from_to(&die, 995, 1030),
                       terminal_delay = marked ? from_to(&die, 1, 6) : 1,
                       routers = marked ? 2 * from_to(&die, 0, 2) + 1 : from_to(&die, 1, 5);
        const hop_time birth = from_to(&die, 0, 2000);
        script self = {.flits = flits, &(plain_packet){birth, 0, routers - 1}, 1};
        const char *const network =
            marked ? hop_format(test_scope, "fattree:4 terminal-delay=%u", terminal_delay)
                   : "line:5";
        play(hop_format(test_scope, "%s buffer=%u router-delay=%u delay=%u vcs=%u", network, buffer,
                        router_delay, delay, from_to(&die, 1, 3)),
             &self);
        assert_ok(test_scope->status);
        const unsigned b = hop_min(router_delay, 1), c = hop_min(router_delay, 2);
        const unsigned longest = hop_max(terminal_delay, routers > 1 ? delay : 0);
        const unsigned head =
            2 * terminal_delay + (routers - 1) * delay + routers * router_delay + b;
        const unsigned stalls =
            (flits - 1) / buffer * (hop_max(2 * longest + b + c, buffer) - buffer);
        ck_assert_uint_eq(self.arrivals[0] - birth, head + flits - 1 + stalls);
        ck_assert_uint_eq(total_of(self.transit.propagation), head);
        ck_assert_uint_eq(total_of(self.transit.transmission), flits - 1);
    }
}
END_TEST

static const struct {
    const char *line;
    plain_classes rule;
    unsigned classes;
} networks[] = {
    {"line:4", PLAIN_ONE, 1},
    {"mesh:3x4", PLAIN_ONE, 1},
    {"hypercube:3", PLAIN_ONE, 1},
    {"fattree:4x2", PLAIN_ONE, 1},
    {"fattree:4 terminal-delay=2", PLAIN_ONE, 1},
    {"tree:3", PLAIN_ONE, 1},
    {"ring:6", PLAIN_TORUS, 2},
    {"ring:9", PLAIN_TORUS, 2},
    {"torus:5x4", PLAIN_TORUS, 2},
    {"dragonfly:1x2x2 inter-delay=9", PLAIN_DRAGONFLY, 2},
    {"dragonfly:2x3x1", PLAIN_DRAGONFLY, 2},
    {"dragonfly:1x2x1 inter-bandwidth=27bit", PLAIN_DRAGONFLY, 2},
    {"fattree:4x2 terminal-bandwidth=50bit", PLAIN_ONE, 1},
    {"debruijn:3", PLAIN_HOPS, 3},
    {"complete:4", PLAIN_HOPS, 1},
    {"mot:2", PLAIN_HOPS, 4},
};

static plain_settings draw_settings(dice *die, size_t network)
{
    plain_settings drawn = {.rule = networks[network].rule, .classes = networks[network].classes};
    drawn.flits = from_to(die, 0, 2) ? from_to(die, 2, 6) : 1;
    drawn.cut_through = from_to(die, 0, 3) == 0;
    drawn.buffer = from_to(die, drawn.cut_through ? drawn.flits : 1, 7);
    drawn.router_delay = from_to(die, 0, 5);
    drawn.valiant = from_to(die, 0, 2) == 0;
    drawn.classless = from_to(die, 0, 2) == 0;
    drawn.vcs = drawn.classless ? from_to(die, 1, 4) / 4 + 1
                                : drawn.classes * (drawn.valiant ? 2 : 1) + from_to(die, 0, 2);
    return drawn;
}

/* Half of the cases are at load 1, or in a batch. */
static void draw_packets(dice *die, const hop_topology *topology, script *self)
{
    const unsigned sources = topology_terminal_count(topology), each = from_to(die, 1, 16);
    const unsigned longest_gap = from_to(die, 0, 1) * from_to(die, 1, 8) * self->flits;
    self->packets = hop_alloc(test_scope, sources * each, sizeof *self->packets);
    for (hop_id from = 0; from < sources; from++)
        for (hop_time i = 0, birth = 0; i < each; i++, birth += from_to(die, 0, longest_gap))
            self->packets[self->count++] =
                (plain_packet){birth, from, from_to(die, 0, sources - 1), HOP_NO_NODE};
}

static void find_stops(script *self)
{
    for (size_t i = 0; i < self->count; i++) {
        plain_packet *const packet = &self->packets[i];
        hop_tag tag = {0};
        valiant_router.launch(self->program.router_data, &(hop_parcel){packet->from, packet->to, i},
                              &tag);
        packet->stop = tag.notes[0];
    }
}

static void assert_same_deadlock(const char *line, plain_result expected)
{
    const char *const step = hop_format(test_scope, "after step %" PRIu64 ":", expected.last_move);
    const char *const cycle = strstr(test_scope->message, "next:");
    ck_assert_msg(test_scope->status == HOP_FAILED && strstr(test_scope->message, step) && cycle &&
                      !strncmp(cycle + 5, expected.deadlock, strcspn(cycle + 5, ".") - 1),
                  "%s: %s%s, not '%s'", line, step, expected.deadlock, test_scope->message);
}

static void assert_same_run(const char *line, const hop_run *run, const script *self,
                            plain_result expected)
{
    ck_assert_msg(test_scope->status == HOP_OK, "%s: %s", line, test_scope->message);
    uint64_t missing_credits = 0;
    for (size_t i = 0; i < self->count; i++) {
        missing_credits += self->packets[i].missing_credits;
        if (self->times_arrived[i] != 1 || self->arrivals[i] != self->packets[i].arrival)
            ck_abort_msg("%s: packet %zu arrives at %" PRIu64 ", not %" PRIu64, line, i,
                         self->arrivals[i], self->packets[i].arrival);
    }
    ck_assert_uint_eq(recorded(run, "cost.packets"), expected.crossings);
    ck_assert_uint_eq(recorded(run, "cost.max_queue"), expected.fullest);
    if (self->router == &probe_router)
        ck_assert_uint_eq(self->missing_credits, missing_credits);
}

/* Returns whether the case ended in a deadlock. */
static bool compare_with_plain(int number)
{
    dice die = {number};
    const size_t network = number % HOP_COUNT_OF(networks);
    plain_settings settings = draw_settings(&die, network);
    const unsigned delay = from_to(&die, 1, 3);
    const char *const line = hop_format(
        test_scope, "%s buffer=%u vcs=%u router-delay=%u delay=%u switching=%s placement=%s%s",
        networks[network].line, settings.buffer, settings.vcs, settings.router_delay, delay,
        settings.cut_through ? "cut-through" : "wormhole", number % 3 ? "auto" : "cyclic",
        settings.classless ? " vc-classes=none" : "");
    script self = {settings.valiant ? &valiant_router
                   : number % 2     ? &probe_router
                                    : &greedy_router,
                   settings.flits};
    settings.topology =
        test_topology(hop_format(test_scope, "%.*s", (int)strcspn(line, " "), line));
    draw_packets(&die, settings.topology, &self);

    const hop_run *const run = play(line, &self);
    ck_assert_msg(test_scope->status <= HOP_FAILED, "%s: %s", line, test_scope->message);
    settings.timing = &run->network.model.timing;
    if (settings.valiant)
        find_stops(&self);
    const plain_result expected = plain_flits(&settings, self.packets, self.count);
    ck_assert_msg(settings.classless || !expected.deadlock, "%s deadlocks with classes", line);
    if (expected.deadlock)
        assert_same_deadlock(line, expected);
    else
        assert_same_run(line, run, &self, expected);
    test_scope->status = HOP_OK;
    return expected.deadlock;
}

START_TEST(random_runs_are_those_of_the_plain_implementation)
{
    int deadlocks = 0;
    for (int number = 0; number < cases(260); number++)
        deadlocks += compare_with_plain(number);
    ck_assert(deadlocks >= cases(260) / 100);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, two_packets_share_a_link, 0, 2);
    tcase_add_test(tests, a_phase_has_its_own_flits);
    tcase_add_test(tests, max_steps_names_a_busy_node);
    tcase_add_test(tests, a_ring_without_classes_deadlocks);
    tcase_add_loop_test(tests, a_router_chooses_its_classes, 0, 2);
    tcase_add_loop_test(tests, too_few_channels_are_refused, 0, HOP_COUNT_OF(needs));
    tcase_add_test(tests, a_lone_packet_takes_the_time_of_the_formula);
    tcase_add_test(tests, random_runs_are_those_of_the_plain_implementation);
}

HOP_BUILTIN const test_suite flits_suite = {
    .name = "flits", .parallel = true, .add_tests = add_tests};
