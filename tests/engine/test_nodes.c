/* The model, as node programs see it. A scenario is a script of what some nodes do at the start,
 * and the log of what one node is given. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>

#include "engine/fixture.h"

typedef enum verb { END, SEND, SEND_TO, TIMER, WAIT, SEND_TOO_MUCH, SEND_NULL, LOOP } verb;

typedef struct action {
    hop_id node;
    verb what;
    uint64_t argument; /* a port, a node or a delay */
    char mark;
    uint64_t priority;
} action;

typedef struct scenario {
    const char *line;
    action script[8];
    hop_id watched;
    const char *expected; /* "mark@step ...", or a failure's message */
    uint64_t steps, packets, max_queue;
    bool prioritized;
} scenario;

typedef struct stage {
    const scenario *play;
    char log[256];
} stage;

static void act(hop_node *node, const action *step)
{
    const hop_word words[] = {(hop_word)step->mark, 0};
    const hop_message message = {
        .words = words, .count = step->what == SEND_TOO_MUCH ? 2 : 1, .priority = step->priority};
    if (step->what == SEND || step->what == SEND_TOO_MUCH)
        hop_send(node, (hop_port)step->argument, &message);
    else if (step->what == SEND_NULL)
        hop_send(node, (hop_port)step->argument, &(hop_message){.count = 1});
    else if (step->what == SEND_TO)
        hop_send_to(node, step->argument, &message);
    else if (step->what == WAIT)
        hop_set_waiting(node, true);
    else
        hop_set_timer(node, step->argument, step->what == LOOP ? 0 : words[0]);
}

static void start(hop_node *node, void *state)
{
    (void)state;
    const stage *const self = hop_node_user(node);
    for (const action *step = self->play->script; step->what != END; step++)
        if (step->node == hop_node_id(node))
            act(node, step);
}

static void note(hop_node *node, void *state, uint64_t mark)
{
    (void)state;
    stage *const self = (stage *)hop_node_user(node);
    const size_t length = strlen(self->log);
    if (mark == 0)
        hop_set_timer(node, 1, 0);
    else if (hop_node_id(node) == self->play->watched)
        snprintf(self->log + length, sizeof self->log - length, "%s%c@%" PRIu64, length ? " " : "",
                 (char)mark, hop_node_time(node));
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    note(node, state, packet->words[0]);
}

static hop_status perform(hop_run *run, void *user)
{
    const stage *const self = user;
    return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                               .user = self,
                                               .max_words = 1,
                                               .routed = true,
                                               .prioritized = self->play->prioritized,
                                               .start = start,
                                               .receive = receive,
                                               .timer = note});
}

static const scenario scenarios[] = {
    /* Arrivals by port, then timers in the order set. */
    {"hypercube:3",
     {{0, TIMER, 1, 'x'},
      {4, SEND, 2, 'c'},
      {1, SEND, 0, 'a'},
      {0, TIMER, 1, 'y'},
      {2, SEND, 1, 'b'}},
     0,
     "a@1 b@1 c@1 x@1 y@1",
     1,
     3,
     0},
    /* Timers without a delay, then packets to oneself, which are free. */
    {"hypercube:3",
     {{5, SEND_TO, 5, 'b'}, {5, TIMER, 0, 'a'}, {5, SEND_TO, 5, 'c'}},
     5,
     "a@0 b@0 c@0",
     0,
     0,
     0},
    /* Idle time is skipped. */
    {"hypercube:3",
     {{7, TIMER, 1000000000000, 'c'}, {7, TIMER, 5, 'a'}, {7, TIMER, 5, 'b'}, {0, TIMER, 9, 'z'}},
     7,
     "a@5 b@5 c@1000000000000",
     0,
     0,
     0},
    /* A link takes one packet a step, in the order sent or by priority. */
    {"hypercube:3",
     {{0, SEND, 2, 'a', 3}, {0, SEND, 2, 'b', 1}, {0, SEND, 2, 'c', 1}},
     4,
     "a@1 b@2 c@3",
     3,
     3,
     2},
    {"hypercube:3",
     {{0, SEND, 2, 'a', 3}, {0, SEND, 2, 'b', 1}, {0, SEND, 2, 'c', 1}},
     4,
     "b@1 c@2 a@3",
     3,
     3,
     2,
     true},
    /* Routed packets meet at node 0, where the lower port wins; nobody on the way sees them. */
    {"hypercube:3", {{4, SEND_TO, 1, 'b'}, {2, SEND_TO, 1, 'a'}}, 1, "a@2 b@3", 3, 4, 1},
    {"hypercube:3", {{4, SEND_TO, 1, 'b'}, {2, SEND_TO, 1, 'a'}}, 0, "", 3, 4, 1},
    /* One port: the oldest packet of the node goes first. */
    {"hypercube:3 ports=one",
     {{0, SEND, 0, 'x'}, {0, SEND, 1, 'y'}, {0, SEND, 2, 'a'}, {0, SEND, 2, 'b'}},
     4,
     "a@3 b@4",
     4,
     4,
     2},
    {"hypercube:3 max-steps=3", {{0, SEND_TO, 7, 'a'}}, 7, "a@3", 3, 3, 0},
};

START_TEST(nodes_see_the_model)
{
    const scenario *const play = &scenarios[_i / 2];
    stage self = {play};
    const char *const line = hop_format(test_scope, "%s %s", play->line,
                                        _i % 2 ? "placement=cyclic transport=p2p link-loads" : "");
    const hop_run *const run = run_phases(line, perform, &self);
    assert_all(recorded(run, "cost.steps") == play->steps);
    assert_all(recorded(run, "cost.packets") == play->packets);
    assert_all(recorded(run, "cost.words") == play->packets);
    assert_all(recorded(run, "cost.max_queue") == play->max_queue);
    const bool watches = hop_run_local_index(run, play->watched) != HOP_NOT_LOCAL;
    ck_assert_msg(on_all_ranks(!watches || strcmp(self.log, play->expected) == 0), "%s", self.log);
}
END_TEST

START_TEST(jitter_delays_without_overtaking)
{
    const scenario play = {.script = {{0, SEND, 2, 'a'}, {0, SEND, 2, 'b'}, {0, SEND, 2, 'c'}},
                           .watched = 4};
    stage self = {&play};
    const hop_run *const run =
        run_phases(hop_format(test_scope, "hypercube:3 jitter=50 seed=%d", _i), perform, &self);
    const uint64_t steps = recorded(run, "cost.steps");
    assert_all(steps > 3 && steps <= 53);
    const char *const b = strchr(self.log, 'b');
    assert_all(total_of(self.log[0] == 'a' && b && strchr(b, 'c')) == 1);
}
END_TEST

static const scenario mistakes[] = {
    {"ring:8",
     {{6, WAIT}, {3, WAIT}, {0, SEND_TO, 2, 'a'}},
     .expected = "deadlock at step 2: nothing can move, and 2 nodes wait: 3, 6"},
    {"ring:8",
     {{7, SEND, 2, 'a'}, {5, SEND, 9, 'a'}},
     .expected = "node 5, step 0: it sends on port 9, which has no link"},
    {"ring:8",
     {{7, SEND_TOO_MUCH, 0, 'a'}},
     .expected = "node 7, step 0: it sends 2 words, but the program's max_words is 1"},
    {"ring:8",
     {{2, SEND_NULL}},
     .expected = "node 2, step 0: it sends a message that has a count but no words"},
    {"ring:8",
     {{1, SEND_TO, 8, 'a'}},
     .expected = "node 1, step 0: it sends to node 8, which does not exist"},
    {"ring:8 max-steps=1000",
     {{6, LOOP, 1}},
     .expected = "the run is not over after --max-steps 1000: node 6, for one, still has a packet "
                 "or a timer"},
    {"ring:8 max-steps=2",
     {{0, SEND_TO, 3, 'a'}},
     .expected = "the run is not over after --max-steps 2: node 3, for one, still has a packet "
                 "or a timer"},
};

START_TEST(mistakes_name_the_node_and_the_step)
{
    run_phases(mistakes[_i].line, perform, &(stage){&mistakes[_i]});
    ck_assert_msg(on_all_ranks(strcmp(test_scope->message, mistakes[_i].expected) == 0), "%s",
                  test_scope->message);
    assert_all(test_scope->status == HOP_FAILED);
}
END_TEST

enum { CHATTER_STEPS = 6000, LOUD_FROM = 3000, LOUD_EVERY = 7 };

/* Node 0 sends one word in every step. The last node joins in late, now and then, with three. */
static void chatter(hop_node *node, void *state, uint64_t tag)
{
    (void)state, (void)tag;
    const hop_word words[3] = {0};
    const bool loud = hop_node_id(node) > 0;
    const hop_time now = hop_node_time(node), pause = loud ? LOUD_EVERY : 1;
    hop_send(node, 0, &(hop_message){.words = words, .count = loud ? 3 : 1});
    if (now + pause < CHATTER_STEPS)
        hop_set_timer(node, pause, 0);
}

static void start_chatter(hop_node *node, void *state)
{
    (void)state;
    if (hop_node_id(node) == 0 || hop_node_id(node) == hop_node_topology(node)->nodes - 1)
        hop_set_timer(node, hop_node_id(node) ? LOUD_FROM : 0, 0);
}

static hop_status chat(hop_run *run, void *user)
{
    (void)user;
    const hop_program program = {
        .size = sizeof program, .max_words = 3, .start = start_chatter, .timer = chatter};
    return hop_run_program(run, &program);
}

START_TEST(long_windows_count_each_steps_largest_packet)
{
    const hop_run *const run = run_phases("hypercube:4", chat, NULL);
    const uint64_t loud_steps = hop_ceil_div(CHATTER_STEPS - LOUD_FROM, LOUD_EVERY);
    assert_all(recorded(run, "cost.critical_words") == CHATTER_STEPS + 2 * loud_steps);
}
END_TEST

enum { LONG_BYTES = 8001, LONG_WORDS = 1001 };

/* Two messages wait for the same link, so the second passes a queue. */
static void send_long(hop_node *node, void *state)
{
    (void)state;
    const hop_word words[] = {7, 8};
    const hop_message message = {.words = words, .count = 2, .bytes = LONG_BYTES};
    if (hop_node_id(node) > 0)
        return;
    hop_send(node, hop_node_route(node, 7), &message);
    hop_send_to(node, 7, &message);
    hop_send_to(node, 0, &message);
}

static void receive_long(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    *(uint64_t *)hop_node_user(node) += packet->bytes == LONG_BYTES && packet->count == 2 &&
                                        packet->words[0] == 7 && packet->words[1] == 8;
}

/* With room for max_words in each packet, this would not fit any memory. */
static hop_status pass_long_messages(hop_run *run, void *received)
{
    return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                               .user = received,
                                               .max_words = UINT32_MAX,
                                               .routed = true,
                                               .start = send_long,
                                               .receive = receive_long});
}

START_TEST(a_length_is_counted_and_takes_no_memory)
{
    static const char *const lines[] = {"hypercube:3", "hypercube:3 placement=cyclic jitter=5",
                                        "hypercube:3 on=hypercube:3"};
    uint64_t received = 0;
    const hop_run *const run = run_phases(lines[_i], pass_long_messages, &received);
    assert_ok(test_scope->status);
    assert_all(total_of(received) == 3);
    assert_all(recorded(run, "cost.packets") == 4);
    assert_all(recorded(run, "cost.words") == 4 * (uint64_t)LONG_WORDS);
    assert_all(recorded(run, "cost.critical_words") == 4 * (uint64_t)LONG_WORDS);
}
END_TEST

enum { RELAY_STEPS = 20, RELAY_WORDS = 5000 };

typedef struct relay {
    const exchange *transport;
    uint64_t received, overlapped;
    hop_word words[RELAY_WORDS];
} relay;

static void start_relay(hop_node *node, void *state)
{
    (void)state;
    relay *const self = (relay *)hop_node_user(node);
    self->words[RELAY_WORDS - 1] = hop_node_time(node);
    if (hop_node_time(node) < RELAY_STEPS)
        hop_send(node, 0, &(hop_message){.words = self->words, .count = RELAY_WORDS});
}

static void receive_relay(hop_node *node, void *state, const hop_packet *packet)
{
    relay *const self = (relay *)hop_node_user(node);
    self->received += packet->words[RELAY_WORDS - 1] + 1 == hop_node_time(node);
    self->overlapped += self->transport->under_way;
    start_relay(node, state);
}

static hop_status run_relay(hop_run *run, void *user)
{
    ((relay *)user)->transport = &run->network.exchange;
    return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                               .user = user,
                                               .max_words = RELAY_WORDS,
                                               .start = start_relay,
                                               .receive = receive_relay});
}

START_TEST(inner_nodes_play_while_long_packets_change_ranks)
{
    relay *const self = hop_alloc(test_scope, 1, sizeof *self);
    run_phases(_i ? "ring:64 transport=p2p" : "ring:64", run_relay, self);
    assert_ok(test_scope->status);
    assert_all(total_of(self->received) == 64 * (uint64_t)RELAY_STEPS);
    assert_all((self->overlapped > 0) == (test_ranks->size > 1));
}
END_TEST

static hop_status ask_for_the_model(hop_run *run, void *right)
{
    const hop_model variants = hop_run_model(run);
    /* Node 0 of bsn-mot:2 has its swap link to node 16, and another to node 1. */
    const hop_topology *const topology = hop_run_topology(run);
    *(bool *)right = !variants.plain && variants.slow_links && !variants.one_port &&
                     variants.jitter == 2 &&
                     hop_run_link_delay(run, 0, hop_topology_port_to(topology, 0, 16)) == 7 &&
                     hop_run_link_delay(run, 0, hop_topology_port_to(topology, 0, 1)) == 1 &&
                     hop_run_link_delay(run, 0, HOP_NO_PORT) == HOP_UNKNOWN;
    return HOP_OK;
}

START_TEST(an_algorithm_can_ask_for_delays)
{
    bool right = false;
    run_phases("bsn-mot:2 inter-delay=7 jitter=2", ask_for_the_model, &right);
    assert_all(right);
}
END_TEST

static hop_status cheat(hop_run *run, void *user)
{
    return hop_run_reduce(run, HOP_SUM, user, 1);
}

START_TEST(global_collectives_are_refused_during_the_run)
{
    run_phases("ring:8", cheat, &(uint64_t){1});
    assert_all(strstr(test_scope->message, "only move on links") != NULL);
}
END_TEST

START_TEST(phases_are_refused_after_the_run)
{
    stage self = {&scenarios[0]};
    assert_all(perform(run_phases("hypercube:3", perform, &self), &self) == HOP_FAILED);
    assert_all(strstr(test_scope->message, "outside its run stage") != NULL);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nodes_see_the_model, 0, 2 * HOP_COUNT_OF(scenarios));
    tcase_add_loop_test(tests, jitter_delays_without_overtaking, 0, 8);
    tcase_add_loop_test(tests, mistakes_name_the_node_and_the_step, 0, HOP_COUNT_OF(mistakes));
    tcase_add_test(tests, long_windows_count_each_steps_largest_packet);
    tcase_add_loop_test(tests, a_length_is_counted_and_takes_no_memory, 0, 3);
    tcase_add_loop_test(tests, inner_nodes_play_while_long_packets_change_ranks, 0, 2);
    tcase_add_test(tests, an_algorithm_can_ask_for_delays);
    tcase_add_test(tests, phases_are_refused_after_the_run);
    tcase_add_test(tests, global_collectives_are_refused_during_the_run);
}

HOP_BUILTIN const test_suite nodes_suite = {
    .name = "nodes", .parallel = true, .add_tests = add_tests};
