/* One token that goes round a ring: the least work that a step can have. */
#include <inttypes.h>
#include <stdio.h>

#include <hopstep/bits.h>
#include <hopstep/names.h>
#include <hopstep/node.h>

typedef struct token_run {
    uint64_t hops;
    hop_port first_port; /* from node 0 to node 1 */
    hop_port turn;       /* flips the port of arrival into the onward one; a ring of 2 has none */
    hop_word *last_seen; /* each node's state: the token's count at its last visit, or 0 */
} token_run;

static void pass_on(hop_node *node, hop_port port, hop_word count)
{
    hop_send(node, port, &(hop_message){.words = &count, .count = 1});
}

static void start(hop_node *node, void *state)
{
    (void)state;
    const token_run *const self = hop_node_user(node);
    if (hop_node_id(node) == 0 && self->hops > 0)
        pass_on(node, self->first_port, 1);
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    const token_run *const self = hop_node_user(node);
    const hop_word count = packet->words[0];
    *(hop_word *)state = count;
    if (count < self->hops)
        pass_on(node, packet->port ^ self->turn, count + 1);
}

static void describe(const void *user, const void *state, char *text, size_t size)
{
    (void)user;
    snprintf(text, size, "last hop %" PRIu64, *(const hop_word *)state);
}

static hop_status token_plan(hop_run *run, void *data)
{
    token_run *const self = data;
    const hop_topology *const ring = hop_run_topology(run);
    const hop_id nodes = hop_topology_nodes(ring);
    const hop_options *const options = hop_run_options(run);
    if (!hop_topology_is(ring, "ring") || nodes < 2)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "token needs a whole ring of 2 or more nodes, not %s; to use another "
                        "network, run it on ring:N with --on",
                        hop_topology_facts(ring).spec);
    self->hops = hop_option_given(options, "hops") ? hop_option_count(options, "hops") : nodes;
    self->first_port = hop_topology_port_to(ring, 0, 1);
    self->turn = nodes > 2;
    /* The states of the nodes that the token never reaches stay untouched. */
    hop_run_expect_memory(run, (double)hop_min(self->hops, nodes) * sizeof(hop_word), 0);
    hop_run_expect_packets(run, 1, 1, false);
    return HOP_OK;
}

static hop_status token_setup(hop_run *run, void *data)
{
    token_run *const self = data;
    self->last_seen = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(hop_word));
    return self->last_seen ? HOP_OK : HOP_NO_RESOURCE;
}

static hop_status token_go(hop_run *run, void *data)
{
    static const char *const types[] = {"token", NULL};
    const token_run *const self = data;
    const hop_program program = {.size = sizeof program,
                                 .user = self,
                                 .states = self->last_seen,
                                 .state_size = sizeof(hop_word),
                                 .max_words = 1,
                                 .start = start,
                                 .receive = receive,
                                 .type_names = types,
                                 .describe = describe};
    return hop_run_program(run, &program);
}

/* Hop h ends on node h mod N. */
static hop_status token_check(hop_run *run, void *data)
{
    const token_run *const self = data;
    const hop_topology *const ring = hop_run_topology(run);
    const hop_id nodes = hop_topology_nodes(ring);
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        const hop_id node = hop_run_local_node(run, i);
        const uint64_t due = node > self->hops ? 0 : self->hops - (self->hops - node) % nodes;
        if (self->last_seen[i] != due)
            hop_run_reject(run, "node %s last saw the token after %" PRIu64 " hops, not %" PRIu64,
                           hop_topology_name(ring, node).text, self->last_seen[i], due);
        hop_run_digest(run, node, self->last_seen[i]);
    }
    hop_result_count(run, "hops", self->hops);
    hop_result_count(run, "holder", self->hops % nodes);
    hop_run_bounds(run, self->hops, self->hops);
    return HOP_OK;
}

HOP_BUILTIN const hop_algorithm token_algorithm = {
    .size = sizeof(hop_algorithm),
    .name = "token",
    .summary = "pass one token round a ring",
    .help = "The token starts on node 0 and crosses one link in each step, towards the higher "
            "numbers. A packet is one word: the hops so far. H hops take H steps. Since so "
            "little moves, the time of a run shows what a step itself costs.",
    .examples = (const char *const[]){"ring:8 --hops 20", "ring:2 --hops 5", "ring:5", NULL},
    .options = (const hop_option[]){{.name = "hops",
                                     .kind = HOP_COUNT,
                                     .value = "H",
                                     .help = "links to cross; once round unless given"},
                                    {0}},
    .data_size = sizeof(token_run),
    .plan = token_plan,
    .setup = token_setup,
    .run = token_go,
    .check = token_check,
};
