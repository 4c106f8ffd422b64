/* A plug-in whose callbacks make the mistake that the variable BLUNDER names, or do something that
 * only looks like one. Each node tells its neighbour a number, and then waits for a step. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hopstep/node.h>
#include <hopstep/plugin.h>
#include <hopstep/router.h>

enum { CULPRIT = 3, MOST_NODES = 64 };

typedef struct state {
    hop_word heard, *own, input, entry;
} state;

typedef struct common {
    hop_word *heap, board;
    state *states;
} common;

static hop_word global, scratch, calls, slots[MOST_NODES], *table;

static bool does(const char *blunder)
{
    const char *const chosen = getenv("BLUNDER");
    return chosen && strcmp(chosen, blunder) == 0;
}

static int descend(int depth)
{
    volatile int frame[64] = {depth};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

/* The sanitizer would end the program before the fault does. */
__attribute__((no_sanitize("undefined"))) static void go_wrong(const char *where)
{
    const char *const place = getenv("WHERE");
    if (!place || strcmp(place, where) != 0)
        return;
    volatile bool loops = does("loop");
    while (loops)
        continue;
    volatile int *volatile nowhere = NULL;
    if (does("null"))
        *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
    if (does("recursion"))
        descend(0);
    if (does("exit"))
        exit(0);
    assert(!does("assert"));
}

static void start(hop_node *node, void *memory)
{
    state *const self = memory;
    common *const all = (common *)hop_node_user(node);
    const hop_id id = hop_node_id(node);
    if (id == CULPRIT)
        go_wrong("start");
    if (id == 0) {
        global = all->board = *all->heap = self->heard = 7;
        table = hop_alloc(hop_node_scope(node), 1, sizeof *table);
    }
    scratch = does("rand") ? (hop_word)rand() : id; /* NOLINT(cert-msc30-c,cert-msc50-cpp) */
    calls++;
    self->entry = does("pool") || does("numbering") ? calls : id;
    slots[self->entry % MOST_NODES] = id;
    if (does("pool"))
        scratch = self->entry;
    self->own = hop_alloc(hop_node_scope(node), 1, sizeof *self->own);
    if (does("print"))
        fprintf(stderr, "node starts\n");
    hop_send(node, 0, &(hop_message){.words = &scratch, .count = 1});
}

static void receive(hop_node *node, void *memory, const hop_packet *packet)
{
    state *const self = memory;
    const common *const all = hop_node_user(node);
    *self->own = slots[self->entry % MOST_NODES];
    hop_set_timer(node, 1, does("pointer") ? (uintptr_t)self->own : *self->own);
    if (hop_node_id(node) != CULPRIT)
        return;
    go_wrong("receive");
    self->heard = does("global")     ? global
                  : does("user")     ? all->board
                  : does("heap")     ? *all->heap
                  : does("state")    ? all->states[0].heard
                  : does("input")    ? all->states[0].input
                  : does("table")    ? *table
                  : does("overread") ? packet->words[1]
                                     : packet->words[0];
    if (does("overwrite"))
        self[1].heard = 0;
    if (does("overwrite-input"))
        self[1].input = 1;
}

static void timer(hop_node *node, void *memory, uint64_t tag)
{
    state *const self = memory;
    if (does("pointer"))
        tag = *(const hop_word *)(uintptr_t)tag; /* NOLINT(performance-no-int-to-ptr) */
    self->heard = self->input + tag;
    if (hop_node_id(node) == CULPRIT)
        go_wrong("timer");
}

static void describe(const void *user, const void *memory, char *text, size_t size)
{
    (void)user, (void)memory;
    go_wrong("describe");
    snprintf(text, size, "busy");
}

static hop_status setup(hop_run *run, void *data)
{
    common *const all = data;
    go_wrong("setup");
    all->states = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(state));
    all->heap = hop_alloc(hop_run_scope(run), 1, sizeof *all->heap);
    return hop_scope_status(hop_run_scope(run));
}

static hop_status gossip(hop_run *run, void *data)
{
    const common *const all = data;
    HOP_TRY(hop_run_program(run, &(hop_program){.size = sizeof(hop_program)}));
    return hop_run_program(run, &(hop_program){.size = sizeof(hop_program),
                                               .user = all,
                                               .states = all->states,
                                               .state_size = sizeof(state),
                                               .max_words = 2,
                                               .start = start,
                                               .receive = receive,
                                               .timer = timer,
                                               .describe = describe});
}

static hop_status check(hop_run *run, void *data)
{
    const state *const states = ((const common *)data)->states;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++)
        hop_run_digest(run, hop_run_local_node(run, i),
                       does("numbering") ? states[i].entry : slots[states[i].entry % MOST_NODES]);
    HOP_TRY(hop_run_reduce(run, HOP_SUM, &calls, 1));
    hop_result_count(run, "starts", calls);
    return HOP_OK;
}

static hop_port choose(const void *data, const hop_junction *junction, hop_id to, hop_tag *tag)
{
    (void)data;
    if (hop_junction_node(junction) == CULPRIT)
        go_wrong("choose");
    if (does("rand") && tag->notes[0]++ == 0)
        return (hop_port)rand() % 3; /* NOLINT(cert-msc30-c,cert-msc50-cpp) */
    return hop_junction_route(junction, to);
}

static const hop_algorithm blunder = {.size = sizeof blunder,
                                      .name = "blunder",
                                      .data_size = sizeof(common),
                                      .setup = setup,
                                      .run = gossip,
                                      .check = check};
static const hop_router stray = {.size = sizeof stray, .name = "stray", .choose = choose};

static const hop_algorithm *const algorithms[] = {&blunder, NULL};
static const hop_router *const routers[] = {&stray, NULL};
HOP_PLUGIN(.algorithms = algorithms, .routers = routers);
