/* Faults during a run, and --reliable. */
#include <inttypes.h>

#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/protocol.h>

#include "engine/fixture.h"
#include "run/outcome.h"

#define CHANCE "--loss 0.1 --duplicate 0.1 --jitter 3 --reorder"

/* Node 0 sends to one node in each of the steps 0 to 9. */
typedef struct stream {
    hop_id to;
    uint64_t arrived; /* a bit for each step of sending */
} stream;

static void send_next(hop_node *node, void *state, uint64_t step)
{
    hop_send_to(node, ((stream *)state)->to, &(hop_message){.words = &step, .count = 1});
    if (step < 9)
        hop_set_timer(node, 1, step + 1);
}

static void start_stream(hop_node *node, void *state)
{
    if (hop_node_id(node) == 0)
        send_next(node, state, 0);
}

static void note_arrival(hop_node *node, void *state, const hop_packet *packet)
{
    (void)node;
    ((stream *)state)->arrived += hop_power_of_2((unsigned)packet->words[0]);
}

static hop_status run_stream(hop_run *run, void *self)
{
    return hop_run_program(run, &(hop_program){sizeof(hop_program), .states = self, .max_words = 1,
                                               .routed = true, .start = start_stream,
                                               .receive = note_arrival, .timer = send_next});
}

static const struct {
    const char *line;
    hop_id to;
    uint64_t arrived, lost, steps;
} streams[] = {
    {"line:2 fail-links=0:1@4", 1, 0x00f, 6, 4},
    {"line:2 fail-links=1:0@4-6", 1, 0x3cf, 2, 10},
    {"line:2 fail-links=0:1@4ns-6e-9s,0:1@5-7", 1, 0x38f, 3, 10},
    {"line:2 fail-links=0:1@4-6 delay=3", 1, 0x3c3, 4, 12}, /* two are on the link */
    {"line:2 fail-nodes=1@4-6", 1, 0x3c7, 3, 10},           /* one arrives as the node fails */
    {"line:2 fail-nodes=0@4-50", 1, 0x3ff, 0, 56},          /* its timer waits for the repair */
    {"line:2 fail-nodes=0@0-5", 1, 0x3ff, 0, 15},           /* and so does its start */
    {"line:2 fail-links=0:1@1000", 1, 0x3ff, 0, 10},
    {"ring:5 fail-links=0:1@4", 1, 0x3ff, 0, 13}, /* round the other way */
    {"ring:5 fail-links=0:1@4 delay=3", 1, 0x3f3, 2, 21},
    /* A packet takes two steps. Those that wait for the link are sent round, from step 6. */
    {"ring:3 fail-links=0:1@5 bandwidth=0.5", 1, 0x3fb, 1, 20},
    {"line:2 fail-nodes=0@5-99 bandwidth=0.5", 1, 0x3e3, 3, 109},
    {"line:2 loss=1", 1, 0, 10, 10},
    /* The receipt for the fourth is lost too, and then that packet when it is sent again. */
    {"line:2 fail-links=0:1@4-20 reliable", 1, 0x3ff, 8, 28},
    {"line:2 fail-links=0:1@1000 reliable", 1, 0x3ff, 0, 11},
};

START_TEST(outages_take_exactly_what_they_meet)
{
    stream self = {.to = streams[_i].to};
    const hop_run *const run = run_phases(streams[_i].line, run_stream, &self);
    ck_assert_uint_eq(total_of(self.arrived), streams[_i].arrived);
    ck_assert_uint_eq(recorded(run, "cost.lost_packets"), streams[_i].lost);
    ck_assert_uint_eq(recorded(run, "cost.steps"), streams[_i].steps);
    ck_assert_uint_eq(hop_run_now(run), hop_max(streams[_i].steps, 9));
}
END_TEST

/* Every node sends numbered messages on all its ports, and routed ones to the node opposite. */
enum { MOST_NODES_HERE = 16, MOST_PORTS = 4, ROUTED = MOST_PORTS };

typedef struct chatter {
    uint64_t rounds;
    bool varies_lengths;
    uint64_t next[MOST_NODES_HERE][MOST_PORTS + 1];
    uint64_t sent, received, out_of_turn;
} chatter;

static void chat(hop_node *node, void *state, uint64_t round)
{
    chatter *const self = state;
    const hop_topology *const topology = hop_node_topology(node);
    const hop_id id = hop_node_id(node), nodes = hop_topology_nodes(topology);
    const hop_message message = {&round, 1,
                                 .bytes = self->varies_lengths ? hop_hash(id, round) % 90 : 0};
    for (hop_port port = 0; port < hop_topology_ports(topology, id); port++)
        if (hop_topology_neighbor(topology, id, port) != HOP_NO_NODE) {
            hop_send(node, port, &message);
            self->sent++;
        }
    hop_send_to(node, (id + nodes / 2) % nodes, &message);
    self->sent++;
    if (round + 1 < self->rounds)
        hop_set_timer(node, hop_hash(round, id) % 4, round + 1);
}

static void start_chat(hop_node *node, void *state)
{
    chat(node, state, 0);
}

static void listen(hop_node *node, void *state, const hop_packet *packet)
{
    chatter *const self = state;
    uint64_t *const next =
        &self->next[hop_node_id(node)][packet->source == HOP_NO_NODE ? packet->port : ROUTED];
    self->out_of_turn += packet->words[0] != *next;
    *next = packet->words[0] + 1;
    self->received++;
}

static hop_status run_chatter(hop_run *run, void *self)
{
    return hop_run_program(run, &(hop_program){sizeof(hop_program), .states = self, .max_words = 1,
                                               .routed = true, .start = start_chat,
                                               .receive = listen, .timer = chat});
}

START_TEST(chance_strikes_at_its_rate_and_is_counted)
{
    chatter self = {.rounds = 1000};
    const hop_run *const run = run_phases("complete:4 loss=0.2 duplicate=0.5", run_chatter, &self);
    const uint64_t sent = total_of(self.sent), lost = recorded(run, "cost.lost_packets"),
                   copies = recorded(run, "cost.duplicated_packets");
    ck_assert_uint_eq(recorded(run, "cost.packets"), sent);
    ck_assert_uint_eq(total_of(self.received), sent - lost + copies);
    ck_assert_double_eq_tol((double)lost / (double)sent, 0.2, 0.015);
    ck_assert_double_eq_tol((double)copies / (double)(sent - lost), 0.5, 0.02);
}
END_TEST

START_TEST(only_reorder_lets_packets_overtake)
{
    chatter self = {.rounds = 50};
    run_phases(_i ? "ring:4 jitter=5 reorder" : "ring:4 jitter=5", run_chatter, &self);
    assert_ok(test_scope->status);
    ck_assert_uint_eq(total_of(self.received), total_of(self.sent));
    ck_assert_int_eq(total_of(self.out_of_turn) > 0, _i);
}
END_TEST

static const char *one_of(uint64_t *dice, const char *const *choices, size_t count)
{
    *dice = hop_hash(*dice, count);
    return choices[(*dice >> 32) % count];
}

#define ONE_OF(dice, ...)                            \
    one_of(dice, (const char *const[]){__VA_ARGS__}, \
           sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

/* The parts that stay down leave the network connected. */
static const char *draw_trouble(uint64_t seed)
{
    const char *line = hop_format(test_scope, "seed=%" PRIu64 " reliable", seed);
    const char *parts[8];
    parts[0] = ONE_OF(&seed, "", "loss=0.1", "loss=0.5");
    parts[1] = ONE_OF(&seed, "", "duplicate=0.4");
    parts[2] = ONE_OF(&seed, "", "jitter=2", "jitter=9 reorder");
    parts[3] = ONE_OF(&seed, "", "delay=4", "bandwidth=2", "bandwidth=1 switching=store delay=2");
    parts[4] = ONE_OF(&seed, "", "", "ports=one", "overhead=2");
    parts[5] =
        ONE_OF(&seed, "", "fail-links=0:1@7", "fail-links=random:3@5-40,0:1@20-21,2:3@30-90");
    parts[6] = ONE_OF(&seed, "", "", "fail-nodes=2@0-9,3@12-13,random:2@25-300");
    parts[7] = ONE_OF(&seed, "ring:6", "hypercube:3", "torus:4x4");
    for (size_t i = 0; i < HOP_COUNT_OF(parts); i++)
        line = hop_format(test_scope, "%s %s", parts[i], line);
    return line;
}

START_TEST(reliable_messages_arrive_once_and_in_order)
{
    const uint64_t cases = test_setting("RELIABLE_CASES", test_ranks->size > 1 ? 12 : 80);
    for (uint64_t seed = 0; seed < cases; seed++) {
        chatter self = {.rounds = 12, .varies_lengths = true};
        const char *const line = draw_trouble(seed);
        run_phases(line, run_chatter, &self);
        ck_assert_msg(test_scope->status == HOP_OK, "%s: %s", line, test_scope->message);
        ck_assert_msg(total_of(self.received) == total_of(self.sent), "%s", line);
        ck_assert_msg(total_of(self.out_of_turn) == 0, "%s", line);
    }
}
END_TEST

START_TEST(nothing_is_resent_where_nothing_is_lost)
{
    static const char *const lines[] = {"torus:4x4", "torus:4x4 delay=7 bandwidth=0.3 jitter=2",
                                        "hypercube:3 ports=one"};
    chatter bare = {.rounds = 20}, self = bare;
    const uint64_t crossings = recorded(run_phases(lines[_i], run_chatter, &bare), "cost.packets");
    const hop_run *const run =
        run_phases(hop_format(test_scope, "%s reliable", lines[_i]), run_chatter, &self);
    const uint64_t acknowledgements = recorded(run, "cost.acknowledgements");
    ck_assert_uint_eq(recorded(run, "cost.resent_packets"), 0);
    ck_assert_uint_eq(recorded(run, "cost.packets"), crossings + acknowledgements);
    ck_assert_uint_gt(acknowledgements, crossings / 2);
}
END_TEST

static const struct {
    const char *line;
    hop_status status;
    const char *text;
} verdicts[] = {
    {"token ring:4 --fail-links 2:3@1", HOP_FAILED,
     "in step 1 link 2:3 failed; in step 2 a packet"},
    {"token ring:4 --fail-links 2:3@1 --reliable", HOP_OK, "\"lost_packets\": 0"},
    {"token ring:4 --fail-nodes 1@3", HOP_FAILED, "node 1 is down"}, /* with the right value */
    {"token ring:4 --fail-nodes 1@5", HOP_OK, "\"verified\": true"},
    {"token ring:4 --fail-nodes 1@3-99", HOP_OK, "\"verified\": true"},
    {"bitonic-sort butterfly:2 --fail-links 4:8@0", HOP_FAILED, "waits for a packet of its column"},
    {"bitonic-sort butterfly:3 --fail-nodes random:9@0-9,random:9@20-40 --reliable", HOP_OK,
     "resent"},
    {"pram ring:6 --program access --pram-model crcw-sum --fail-nodes 1,2@0-50 --reliable", HOP_OK,
     "resent"},
    {"traffic ring:7 --load 1.5 --warmup-steps 9 --measure-steps 40 --queue-limit 3 --reliable "
     "--fail-nodes 2@6-32",
     HOP_OK, "\"dropped\": 0"},
    {"workload ring:4 --pattern stencil --compute 5 --fail-nodes 2@3-30 --reliable", HOP_OK,
     "resent"},
    {"token ring:4 --loss 1", HOP_FAILED, "token from node 0 to 1 was lost (--loss)"},
    {"token ring:2 --loss 1 --reliable", HOP_FAILED, "gives up"},
    {"token ring:100 --duplicate 0.5", HOP_FAILED, "duplicates multiply"},
    {"mutex hypercube:3 --fail-nodes 3@1", HOP_FAILED, "node 3 failed"},
    {"mutex line:4 --protocol raymond --requesters 0,1 --fail-nodes 3@1", HOP_OK, "lost_packets"},
    {"route fattree:4 --packets-per-node 8 --fail-nodes 25@3", HOP_FAILED, "node 25 failed"},
    {"route fattree:4 --packets-per-node 8 --fail-nodes 25@3 --reliable", HOP_OK,
     "\"delivered\": 128"},
    {"route torus:4x4 --router valiant --fail-links 0:1,random:4@2,5:6@1-3 --reliable " CHANCE,
     HOP_OK, "\"lost_edges\": 1"},
    {"route ccc:3 --router multipath --fail-links random:3@0", HOP_OK, "\"lost_packets\": 0"},
    /* Packets that wait for the link have already taken its port off their tags. */
    {"route ring:5 --router multipath --pattern tornado --packets-per-node 9 --fail-links 0:1@2",
     HOP_OK, "\"delivered\": 45"},
    {"route torus:4x4 --router adaptive --packets-per-node 9 --fail-links random:5@0", HOP_OK,
     "\"lost_packets\": 0"},
    {"token ring:8 --on hypercube:3 --fail-links 3:4@2 --reliable " CHANCE, HOP_OK,
     "resent_packets"},
    {"token ring:4 --fail-nodes 1@soon", HOP_BAD_INPUT, "@100-200"},
    {"token ring:4 --fail-nodes 1@5-5", HOP_BAD_INPUT, "after the failure"},
    {"token ring:4 --fail-links 0:2@5", HOP_BAD_INPUT, "no link 0:2"},
    {"token ring:4 --loss 10", HOP_BAD_INPUT, "from 0 to 1"},
    {"token ring:4 --reorder", HOP_BAD_INPUT, "--jitter"},
};

static const team *whole_team(void)
{
    return team_join((const int[]){0}, &(size_t){0});
}

START_TEST(a_run_says_what_it_met)
{
    const outcome got = outcome_of_rank_0(
        team_execute(whole_team(), NULL, hop_format(test_scope, "run %s", verdicts[_i].line)));
    ck_assert_msg(got.status == verdicts[_i].status && strstr(got.text, verdicts[_i].text),
                  "%s: %s", verdicts[_i].line, got.text);
}
END_TEST

/* One seed needs no more than a rank. */
static void try_seeds(const team *alone, const char *line)
{
    const uint64_t seeds = test_setting("FAULT_SEEDS", 200);
    const outcome all = team_execute(
        alone, NULL,
        hop_format(test_scope, "run %s " CHANCE " --reliable --explore %" PRIu64, line, seeds));
    ck_assert_msg(all.status == HOP_OK, "%s: %s", line, all.text);
    for (uint64_t seed = 1; seed <= seeds / 10; seed++) {
        const outcome bare = team_execute(
            alone, NULL, hop_format(test_scope, "run %s " CHANCE " --seed %" PRIu64, line, seed));
        ck_assert_msg(bare.status == HOP_OK ||
                          (bare.status == HOP_FAILED && strstr(bare.text, "Faults met")),
                      "%s --seed %" PRIu64 ": %s", line, seed, bare.text);
    }
}

START_TEST(reliable_links_carry_protocols_sorts_and_collectives)
{
    static const char *const others[] = {"bitonic-sort", "broadcast", "reduce",         "scatter",
                                         "gather",       "allgather", "reduce-scatter", "alltoall",
                                         "allreduce",    "scan"};
    const team *const alone = whole_team();
    for (size_t i = 0; i < HOP_COUNT_OF(others); i++)
        try_seeds(alone, hop_format(test_scope, "%s hypercube:3", others[i]));
    const hop_protocol *protocol;
    for (size_t i = 0; (protocol = catalog_at(NULL, HOP_PROTOCOL_KIND, i)); i++)
        try_seeds(alone,
                  hop_format(test_scope, "mutex hypercube:3 --requesters 1,2,4,7 --protocol %s",
                             protocol->name));
}
END_TEST

/* A loss that is too unlikely to happen brings in the default limit, as a plug-in does. */
static void bounce(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    if (packet->words[0] > 0)
        hop_send(node, packet->port, &(hop_message){&(hop_word){packet->words[0] - 1}, .count = 1});
}

static void serve_ball(hop_node *node, void *state, uint64_t hops)
{
    (void)state;
    hop_send(node, hop_node_route(node, 1), &(hop_message){&(hop_word){hops - 1}, .count = 1});
}

static const struct rally {
    const char *line;
    hop_time pause;
    uint64_t hops;
    hop_time steps; /* 0 if it is stopped */
} rallies[] = {
    {"line:2 loss=1e-18 delay=500ns", 1, 5000, 2500001},
    {"line:2 loss=1e-18 delay=2ns", 1000000000, 10, 1000000020},
    {"line:2 loss=1e-18 delay=500ns", 1000000000, UINT64_MAX, 0},
};

static void start_rally(hop_node *node, void *state)
{
    (void)state;
    const struct rally *const rally = hop_node_user(node);
    if (hop_node_id(node) == 0)
        hop_set_timer(node, rally->pause, rally->hops);
}

static hop_status run_rally(hop_run *run, void *row)
{
    return hop_run_program(run, &(hop_program){sizeof(hop_program), &rallies[*(int *)row],
                                               .max_words = 1, .start = start_rally,
                                               .receive = bounce, .timer = serve_ball});
}

START_TEST(the_default_limit_stops_only_endless_programs)
{
    int row = _i;
    const hop_run *const run = run_phases(rallies[row].line, run_rally, &row);
    if (rallies[row].steps > 0)
        ck_assert_uint_eq(recorded(run, "cost.steps"), rallies[row].steps);
    else
        ck_assert_msg(strstr(test_scope->message, "not over after --max-steps 1499999"), "%s",
                      test_scope->message);
}
END_TEST

static void add_tests(TCase *tests)
{
    const bool alone = test_ranks->size == 1;
    tcase_add_loop_test(tests, outages_take_exactly_what_they_meet, 0, HOP_COUNT_OF(streams));
    tcase_add_test(tests, chance_strikes_at_its_rate_and_is_counted);
    tcase_add_loop_test(tests, only_reorder_lets_packets_overtake, 0, 2);
    tcase_add_test(tests, reliable_messages_arrive_once_and_in_order);
    tcase_add_loop_test(tests, nothing_is_resent_where_nothing_is_lost, 0, 3);
    tcase_add_loop_test(tests, a_run_says_what_it_met, 0, HOP_COUNT_OF(verdicts));
    tcase_add_loop_test(tests, the_default_limit_stops_only_endless_programs, 0,
                        HOP_COUNT_OF(rallies) - !alone);
    if (alone)
        tcase_add_test(tests, reliable_links_carry_protocols_sorts_and_collectives);
}

HOP_BUILTIN const test_suite faults_suite = {"faults", true, add_tests};
