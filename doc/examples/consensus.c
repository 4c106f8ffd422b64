/* Consensus despite crashes, on a complete graph. Every node proposes its id, and in each round
 * tells the others the lowest that it knew before. It tells one a step, so a crash may leave some
 * told and others not. Of F + 1 rounds one has none of F crashes, and after it all agree.
 * That counts on links of one step: with --delay or --jitter they may not. */
#include <hopstep/bits.h>
#include <hopstep/node.h>
#include <hopstep/plugin.h>

typedef struct voter {
    hop_word lowest, telling; /* now, and when this round began */
} voter;

typedef struct consensus {
    hop_port others;
    uint64_t rounds;
    voter *voters; /* this rank's nodes */
} consensus;

static void tell_next(hop_node *node, void *state, uint64_t told)
{
    const consensus *const self = hop_node_user(node);
    voter *const me = state;
    if (told == self->rounds * self->others)
        return;
    const hop_port port = (hop_port)(told % self->others);
    if (port == 0)
        me->telling = me->lowest;
    hop_send(node, port, &(hop_message){.words = &me->telling, .count = 1});
    hop_set_timer(node, 1, told + 1);
}

static void start(hop_node *node, void *state)
{
    ((voter *)state)->lowest = hop_node_id(node);
    tell_next(node, state, 0);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)node;
    voter *const me = state;
    me->lowest = hop_min(me->lowest, packet->words[0]);
}

static hop_status plan(hop_run *run, void *data)
{
    consensus *const self = data;
    if (!hop_topology_is(hop_run_topology(run), "complete"))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "consensus needs all of complete:N");
    self->others = (hop_port)(hop_topology_nodes(hop_run_topology(run)) - 1);
    self->rounds = hop_option_count(hop_run_options(run), "tolerate") + 1;
    return HOP_OK;
}

static hop_status agree(hop_run *run, void *data)
{
    consensus *const self = data;
    self->voters = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(voter));
    if (!self->voters)
        return HOP_NO_RESOURCE;
    const hop_program program = {.size = sizeof program,
                                 .user = self,
                                 .states = self->voters,
                                 .state_size = sizeof(voter),
                                 .max_words = 1,
                                 .start = start,
                                 .receive = receive,
                                 .timer = tell_next};
    return hop_run_program(run, &program);
}

/* The survivors must decide alike, and on a value that some node has proposed. */
static hop_status check(hop_run *run, void *data)
{
    const consensus *const self = data;
    hop_word least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        if (hop_run_has_crashed(run, hop_run_local_node(run, i)))
            continue;
        least = hop_min(least, self->voters[i].lowest);
        most = hop_max(most, self->voters[i].lowest);
        hop_run_digest(run, hop_run_local_node(run, i), self->voters[i].lowest);
    }
    HOP_TRY(hop_run_reduce(run, HOP_MIN, &least, 1));
    HOP_TRY(hop_run_reduce(run, HOP_MAX, &most, 1));
    if (least != most || most > self->others)
        hop_run_reject(run, "the survivors have not agreed on one proposal");
    else
        hop_result_count(run, "decision", least);
    return HOP_OK;
}

static const hop_option options[] = {
    {.name = "tolerate",
     .kind = HOP_COUNT,
     .value = "F",
     .fallback = "1",
     .most = 1000,
     .help = "how many nodes may crash"},
    {0},
};

static const hop_algorithm flooding = {
    .size = sizeof flooding,
    .name = "consensus",
    .summary = "agree on one value although nodes crash",
    .options = options,
    .judges_crashes = true,
    .data_size = sizeof(consensus),
    .plan = plan,
    .run = agree,
    .check = check,
};

static const hop_algorithm *const algorithms[] = {&flooding, NULL};
HOP_PLUGIN(.algorithms = algorithms);
