/* Delay, bandwidth and overhead: the engine against a simulator that looks at every link in every
 * step, on random graphs whose links all differ. */
#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/routed.h>

#include "engine/fixture.h"
#include "run/outcome.h"
#include "scratch.h"

enum { MOST = 9, MESSAGES = 40 };

typedef struct letter {
    hop_id from, to;
    hop_time due;
    uint64_t bytes, priority;
} letter;

/* A node's port to another is that one's id. */
typedef struct world {
    hop_id nodes;
    uint64_t delay[MOST][MOST], bits[MOST][MOST]; /* a step; 0 without a link */
    hop_port next[MOST][MOST];
    hop_time overhead;
    bool store, one_port, prioritized, as_routed;
    letter letters[MESSAGES]; /* by their time */
} world;

typedef struct findings {
    uint64_t arrival[MESSAGES], sent[MESSAGES];
    uint64_t propagation, transmission;
    uint64_t steps, max_queue, critical_words;
} findings;

static uint64_t draw(uint64_t seed, uint64_t bound)
{
    static uint64_t counter;
    return hop_random_below(hop_stream_for(seed, "links"), 0, counter++, bound);
}

static void find_routes(world *w)
{
    for (hop_id to = 0; to < w->nodes; to++) {
        hop_id found[MOST] = {to};
        uint64_t seen = hop_power_of_2((unsigned)to);
        for (size_t done = 0, count = 1; done < count; done++)
            for (hop_id at = 0; at < w->nodes; at++)
                if (w->bits[at][found[done]] && !(seen >> at & 1)) {
                    seen |= hop_power_of_2((unsigned)at);
                    w->next[at][to] = (hop_port)found[done];
                    found[count++] = at;
                }
    }
}

static void draw_world(uint64_t seed, world *w)
{
    *w = (world){.nodes = 2 + draw(seed, MOST - 1), .store = seed % 3 == 0, .as_routed = seed % 2};
    w->overhead = draw(seed, 2) * draw(seed, 6);
    w->one_port = draw(seed, 4) == 0;
    w->prioritized = draw(seed, 3) == 0 && !w->as_routed;
    const uint64_t least_delay = 1 + draw(seed, 4);
    for (hop_id one = 1; one < w->nodes; one++)
        for (hop_id other = 0, parent = draw(seed, one); other < one; other++)
            if (other == parent || draw(seed, 8) == 0) {
                w->delay[one][other] = w->delay[other][one] = least_delay + draw(seed, 7);
                w->bits[one][other] = w->bits[other][one] = 30 + draw(seed, 200);
            }
    find_routes(w);
    for (size_t i = 0; i < MESSAGES; i++) {
        const hop_id from = draw(seed, w->nodes);
        w->letters[i] = (letter){from, (from + 1 + draw(seed, w->nodes - 1)) % w->nodes,
                                 i > 0 ? w->letters[i - 1].due + draw(seed, 2) * draw(seed, 6) : 0,
                                 i > 0 && w->as_routed ? w->letters[0].bytes : 1 + draw(seed, 120),
                                 w->prioritized ? draw(seed, 3) : 0};
    }
}

/* The simulator. */

typedef struct traveller {
    hop_id at;
    hop_time ready, tail; /* when it joins a queue at that node, and when it is whole there */
    uint64_t turn;        /* among those that join in one step: by port, and then the node's own */
    bool has_left;
} traveller;

typedef struct simulation {
    const world *w;
    traveller packets[MESSAGES];
    hop_time free_at[MOST][MOST], port_free_at[MOST];
    findings found;
} simulation;

static hop_port port_of(const simulation *s, size_t i)
{
    return s->w->next[s->packets[i].at][s->w->letters[i].to];
}

static bool waits(const simulation *s, size_t i, hop_time now)
{
    return s->packets[i].at != s->w->letters[i].to && s->packets[i].ready <= now;
}

static bool goes_before(const simulation *s, size_t i, size_t k)
{
    const traveller *const one = &s->packets[i], *const other = &s->packets[k];
    if (s->w->letters[i].priority != s->w->letters[k].priority)
        return s->w->letters[i].priority < s->w->letters[k].priority;
    return one->ready != other->ready ? one->ready < other->ready : one->turn < other->turn;
}

static void cross(simulation *s, size_t i, hop_time now)
{
    const world *const w = s->w;
    traveller *const packet = &s->packets[i];
    const hop_id at = packet->at, next = port_of(s, i);
    const hop_time occupancy = hop_ceil_div(8 * w->letters[i].bytes, w->bits[at][next]);
    const hop_time end = hop_max(now + occupancy, packet->tail + 1), delay = w->delay[at][next];
    s->free_at[at][next] = end;
    s->port_free_at[at] = w->one_port ? end : 0;
    if (!packet->has_left)
        s->found.sent[i] = end;
    const hop_time tail = end - 1 + delay;
    *packet = (traveller){next, w->store || next == w->letters[i].to ? tail : now + delay, tail, at,
                          true};
    s->found.arrival[i] = tail;
    s->found.steps = hop_max(s->found.steps, tail);
    s->found.propagation += delay;
    s->found.transmission += packet->ready - now - delay;
}

/* The first of the packets that can enter a link now; MESSAGES for none. */
static size_t next_to_cross(const simulation *s, hop_time now)
{
    size_t best = MESSAGES;
    for (size_t i = 0; i < MESSAGES; i++)
        if (waits(s, i, now) && s->free_at[s->packets[i].at][port_of(s, i)] <= now &&
            s->port_free_at[s->packets[i].at] <= now &&
            (best == MESSAGES || goes_before(s, i, best)))
            best = i;
    return best;
}

/* False once all have arrived. */
static bool play_step(simulation *s, hop_time now)
{
    uint64_t largest = 0, waiting[MOST][MOST] = {{0}};
    for (size_t i; (i = next_to_cross(s, now)) < MESSAGES; cross(s, i, now))
        largest = hop_max(largest, hop_ceil_div(s->w->letters[i].bytes, 8));
    s->found.critical_words += largest;
    bool goes_on = false;
    for (size_t i = 0; i < MESSAGES; i++) {
        goes_on |= s->packets[i].at != s->w->letters[i].to;
        if (waits(s, i, now))
            s->found.max_queue =
                hop_max(s->found.max_queue, ++waiting[s->packets[i].at][port_of(s, i)]);
    }
    return goes_on;
}

static findings simulate(const world *w)
{
    simulation s = {.w = w};
    hop_time prepared[MOST] = {0};
    for (size_t i = 0; i < MESSAGES; i++) {
        const letter *const message = &w->letters[i];
        prepared[message->from] = hop_max(prepared[message->from], message->due) + w->overhead;
        s.packets[i] = (traveller){message->from, prepared[message->from], .turn = MOST + i};
    }
    for (hop_time now = 0; play_step(&s, now); now++)
        continue;
    return s.found;
}

/* The same for the engine. */

static hop_id neighbor(const void *data, hop_id node, hop_port port)
{
    return ((const world *)data)->bits[node][port] ? port : HOP_NO_NODE;
}

static hop_port route(const void *data, hop_id at, hop_id to)
{
    return ((const world *)data)->next[at][to];
}

/* A step is 2 ns. */
static hop_link_speed link_speed(const void *data, hop_id node, hop_port port)
{
    const world *const w = data;
    if ((node + port) % 2)
        return (hop_link_speed){{w->delay[node][port], HOP_STEPS},
                                {w->bits[node][port] * 1000, HOP_MILLIBITS_PER_STEP}};
    return (hop_link_speed){{w->delay[node][port] * 2000 - 1999, HOP_PICOSECONDS},
                            {w->bits[node][port] * 500000000, HOP_BITS_PER_SECOND}};
}

static const hop_family family = {.size = sizeof family,
                                  .name = "drawn",
                                  .neighbor = neighbor,
                                  .route = route,
                                  .extras = &(hop_family_extras){.link_speed = link_speed}};

typedef struct trial {
    const world *w;
    const hop_run *run;
    size_t taken[MOST]; /* a node's next letter is at least this */
    findings found;
} trial;

static void start(hop_node *node, void *state)
{
    (void)state;
    const letter *const letters = ((const trial *)hop_node_user(node))->w->letters;
    for (size_t i = 0; i < MESSAGES; i++)
        if (letters[i].from == hop_node_id(node))
            hop_set_timer(node, letters[i].due, i);
}

static void post(hop_node *node, void *state, uint64_t i)
{
    (void)state;
    const letter *const message = &((const trial *)hop_node_user(node))->w->letters[i];
    hop_send_to(node, message->to,
                &(hop_message){&i, 1, .priority = message->priority, .bytes = message->bytes,
                               .sent_tag = i + 1});
}

static void note_sent(hop_node *node, void *state, uint64_t tag)
{
    ((findings *)state)->sent[tag - 1] += hop_node_time(node);
}

static void note_arrival(hop_node *node, void *state, const hop_packet *packet)
{
    ((findings *)state)->arrival[packet->words[0]] += hop_node_time(node);
}

static hop_time next_due(void *user, size_t index)
{
    trial *const self = user;
    for (size_t *const i = &self->taken[index]; *i < MESSAGES; ++*i)
        if (self->w->letters[*i].from == hop_run_local_node(self->run, index))
            return self->w->letters[*i].due;
    return HOP_UNKNOWN;
}

static hop_time take(void *user, size_t index, hop_id *to, hop_word *words)
{
    trial *const self = user;
    words[0] = self->taken[index]++;
    *to = self->w->letters[words[0]].to;
    return next_due(user, index);
}

static void note_outcomes(void *user, const hop_outcome *outcomes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((trial *)user)->found.arrival[outcomes[i].words[0]] += outcomes[i].step;
}

static hop_status send_letters(hop_run *run, void *user)
{
    trial *const self = user;
    self->run = run;
    if (!self->w->as_routed)
        return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                                   .user = self,
                                                   .states = &self->found,
                                                   .max_words = 1,
                                                   .routed = true,
                                                   .prioritized = self->w->prioritized,
                                                   .start = start,
                                                   .receive = note_arrival,
                                                   .timer = post,
                                                   .sent = note_sent});
    hop_transit transit = {.last = UINT64_MAX};
    HOP_TRY(hop_run_routed(run, &(hop_routed){.size = sizeof(hop_routed),
                                              .user = self,
                                              .words = 1,
                                              .bytes = self->w->letters[0].bytes,
                                              .first_due = next_due,
                                              .take = take,
                                              .end = note_outcomes,
                                              .transit = &transit}));
    self->found.propagation = transit.propagation;
    self->found.transmission = transit.transmission;
    return HOP_OK;
}

static const hop_run *emulate(world *w, trial *self)
{
    hop_topology *topology = NULL;
    assert_ok(topology_create(test_scope, &family,
                              &(hop_shape){w, w->nodes, HOP_UNKNOWN, (hop_port)w->nodes}, "drawn",
                              &topology));
    const char *const line =
        hop_format(test_scope, "drawn step=2ns overhead=%d switching=%s ports=%s", (int)w->overhead,
                   w->store ? "store" : "cut-through", w->one_port ? "one" : "all");
    const hop_run *const run = run_phases_on(topology, line, send_letters, self);
    assert_ok(comm_reduce(test_ranks, HOP_SUM, (uint64_t *)&self->found,
                          sizeof self->found / sizeof(uint64_t)));
    return run;
}

START_TEST(the_engine_agrees_with_a_simulator)
{
    const uint64_t cases = test_setting("LINK_CASES", test_ranks->size > 1 ? 24 : 120);
    for (uint64_t seed = 0; seed < cases; seed++) {
        world w;
        draw_world(seed, &w);
        const findings expected = simulate(&w);
        trial got = {.w = &w};
        const hop_run *const run = emulate(&w, &got);
        ck_assert_mem_eq(got.found.arrival, expected.arrival, sizeof expected.arrival);
        ck_assert_uint_eq(recorded(run, "cost.steps"), expected.steps);
        ck_assert_uint_eq(recorded(run, "cost.max_queue"), expected.max_queue);
        ck_assert_uint_eq(recorded(run, "cost.critical_words"), expected.critical_words);
        if (w.as_routed) {
            ck_assert_uint_eq(got.found.propagation, expected.propagation);
            ck_assert_uint_eq(got.found.transmission, expected.transmission);
        } else {
            ck_assert_mem_eq(got.found.sent, expected.sent, sizeof expected.sent);
        }
    }
}
END_TEST

/* One or two messages from the first node to the last, from a node program and by `route`. */
static const struct {
    const char *line;
    hop_id to;
    uint64_t bytes, messages, steps;
} worked[] = {
    {"line:5 bandwidth=10 delay=3", 4, 800, 1, 21},
    {"line:5 bandwidth=10 delay=3 switching=store", 4, 800, 1, 48},
    {"line:5 bandwidth=10 delay=3 overhead=4", 4, 800, 1, 25},
    {"line:5 bandwidth=10 delay=3", 4, 800, 2, 31},
    {"line:5 bandwidth=10 delay=3 switching=store", 4, 800, 2, 58},
    {"fattree:4 bandwidth=400Gb/s delay=500ns", 15, 1 << 20, 1, 23971},
    {"fattree:4 delay=2 terminal-delay=10 terminal-bandwidth=1bit", 15, 8, 1, 28 + 63},
    {"line:2 bandwidth=1b/s delay=1s", 1, 1000, 1, UINT64_C(8001000000000) - 1},
    {"line:2 on=line:2 bandwidth=10 delay=3 overhead=4", 1, 800, 2, 16 + 16},
};

static void send_worked(hop_node *node, void *state)
{
    (void)state;
    const int row = *(const int *)hop_node_user(node);
    for (uint64_t i = 0; hop_node_id(node) == 0 && i < worked[row].messages; i++)
        hop_send_to(node, worked[row].to, &(hop_message){.bytes = worked[row].bytes});
}

static hop_status run_worked(hop_run *run, void *row)
{
    return hop_run_program(
        run, &(hop_program){sizeof(hop_program), row, .routed = true, .start = send_worked});
}

START_TEST(worked_values_hold)
{
    int row = _i;
    ck_assert_uint_eq(recorded(run_phases(worked[row].line, run_worked, &row), "cost.steps"),
                      worked[row].steps);
    if (strstr(worked[row].line, " on="))
        return;
    const char *const pair = hop_format(test_scope, "0 %d\n", (int)worked[row].to);
    const char *const input = scratch_file(
        "pairs.txt", hop_format(test_scope, "%s%s", pair, worked[row].messages > 1 ? pair : ""));
    const hop_run *const route =
        run_algorithm(hop_format(test_scope, "%s input=%s bytes=%d", worked[row].line, input,
                                 (int)worked[row].bytes),
                      catalog_find(NULL, HOP_ALGORITHM_KIND, &(suggestion){.typed = "route"}));
    ck_assert_uint_eq(recorded(route, "cost.steps"), worked[row].steps);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_engine_agrees_with_a_simulator);
    tcase_add_loop_test(tests, worked_values_hold, 0, HOP_COUNT_OF(worked));
}

HOP_BUILTIN const test_suite links_suite = {"links", true, add_tests};
