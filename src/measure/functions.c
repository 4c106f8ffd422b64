#include "measure/functions.h"

#include "algorithms/collectives/values.h"
#include "engine/run.h"

typedef struct exchanging_node {
    buffers own;
    size_t received; /* packets arrive in the order of the ports */
} exchanging_node;

static void send_to_neighbors(hop_node *node, void *state)
{
    const uint32_t words = *(const uint32_t *)hop_node_user(node);
    const hop_topology *const topology = hop_node_topology(node);
    const hop_id id = hop_node_id(node);
    exchanging_node *const me = state;
    const hop_word *value = me->own.input;
    me->received = 0;
    for (hop_port port = 0, ports = topology_ports(topology, id); port < ports; port++) {
        if (topology_neighbor(topology, id, port) == HOP_NO_NODE)
            continue;
        hop_send(node, port, &(hop_message){.words = value, .count = words});
        value += words;
    }
}

static void keep_value(hop_node *node, void *state, const hop_packet *packet)
{
    (void)node;
    exchanging_node *const me = state;
    memcpy(me->own.output + me->received++ * packet->count, packet->words,
           packet->count * sizeof(hop_word));
}

static hop_status plan_exchange(hop_run *run, void *data)
{
    neighbor_exchange *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    const double links = 2 * (double)topology->edges;
    self->words = (uint32_t)hop_option_count(hop_run_options(run), "words");
    hop_run_expect_memory(run,
                          (double)topology->nodes * sizeof(exchanging_node) +
                              2 * links * self->words * sizeof(hop_word),
                          0);
    hop_run_expect_packets(run, links, self->words, false);
    return HOP_OK;
}

/* This rank's links, in the order of its values. Start with {.run = ..., .port = HOP_NO_PORT}. */
typedef struct link_walk {
    const hop_run *run;
    size_t index;
    hop_id node, neighbor;
    hop_port port;
} link_walk;

static bool next_link(link_walk *at)
{
    const hop_topology *const topology = hop_run_topology(at->run);
    for (; at->index < hop_run_local_nodes(at->run); at->index++, at->port = HOP_NO_PORT) {
        at->node = hop_run_local_node(at->run, at->index);
        while (++at->port < topology_ports(topology, at->node))
            if ((at->neighbor = topology_neighbor(topology, at->node, at->port)) != HOP_NO_NODE)
                return true;
    }
    return false;
}

static void draw_value(const hop_run *run, hop_id from, hop_id to, uint32_t words, hop_word *value)
{
    hop_random_fill(hop_run_stream(run, "values"), from, to * words, value, words);
}

static hop_status setup_exchange(hop_run *run, void *data)
{
    neighbor_exchange *const self = data;
    size_t links = 0;
    for (link_walk at = {.run = run, .port = HOP_NO_PORT}; next_link(&at);)
        links++;
    exchanging_node *const states =
        hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof *states);
    if (!states)
        return HOP_NO_RESOURCE;
    HOP_TRY(values_allocate(hop_run_scope(run), links, links, self->words, &self->values));
    size_t offset = 0;
    for (link_walk at = {.run = run, .port = HOP_NO_PORT}; next_link(&at); offset += self->words) {
        if (!states[at.index].own.input)
            states[at.index].own =
                (buffers){self->values.inputs + offset, self->values.outputs + offset};
        draw_value(run, at.node, at.neighbor, self->words, self->values.inputs + offset);
    }
    self->program = (hop_program){.size = sizeof(hop_program),
                                  .user = &self->words,
                                  .states = states,
                                  .state_size = sizeof *states,
                                  .max_words = self->words,
                                  .start = send_to_neighbors,
                                  .receive = keep_value};
    return HOP_OK;
}

static hop_status run_exchange(hop_run *run, void *data)
{
    return hop_run_program(run, &((neighbor_exchange *)data)->program);
}

static hop_status check_exchange(hop_run *run, void *data)
{
    const neighbor_exchange *const self = data;
    const hop_topology *const topology = hop_run_topology(run);
    hop_word *const expected = hop_alloc(hop_run_scope(run), self->words, sizeof *expected);
    if (!expected)
        return HOP_NO_RESOURCE;
    const hop_word *value = self->values.outputs;
    for (link_walk at = {.run = run, .port = HOP_NO_PORT}; next_link(&at); value += self->words) {
        draw_value(run, at.neighbor, at.node, self->words, expected);
        if (memcmp(value, expected, self->words * sizeof *value) != 0)
            hop_run_reject(run, "node %s has a wrong value from node %s",
                           hop_topology_name(topology, at.node).text,
                           hop_topology_name(topology, at.neighbor).text);
        for (uint32_t i = 0; i < self->words; i++)
            hop_run_digest(run, (at.node * topology->ports + at.port) * self->words + i, value[i]);
    }
    hop_free(hop_run_scope(run), expected);
    hop_run_bounds(run, topology->edges > 0, topology->edges > 0);
    return HOP_OK;
}

/* The run of `link` and `bandwidth` is one message over the first edge, from which the engine
 * counts the cost. The timed messages, and the check of their data, are in time_links.c. */
typedef struct serve {
    hop_id node;
    hop_port port;
    hop_message ball;
} serve;

bool link_uses_transport(const hop_options *options)
{
    return hop_option_given(options, "transport") || hop_option_given(options, "native");
}

static hop_status plan_link(hop_run *run, void *data)
{
    serve *const self = data;
    const hop_options *const options = hop_run_options(run);
    const hop_topology *const topology = hop_run_topology(run);
    const int ranks = run->network.ranks->size;
    if (ranks == 1 && (hop_option_given(options, "all-pairs") ||
                       hop_run_algorithm(run) == bench_functions[BANDWIDTH_FUNCTION]))
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT,
                        "this needs links between ranks; start two or more, as with mpirun -np 2");
    if (topology->edges == 0)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "%s has no link to time",
                        topology->spec);
    if (hop_option_given(options, "all-pairs") && hop_option_real(options, "slow-factor") <= 1)
        return hop_fail(hop_run_scope(run), HOP_BAD_INPUT, "--slow-factor must be above 1");
    if (!hop_option_given(options, "all-pairs"))
        HOP_TRY(hop_run_refuse_option(run, "slow-factor", "without --all-pairs"));
    self->ball.bytes = hop_option_count(options, "bytes");
    /* What is sent, what the check expects, and an inbox for each peer. */
    const double peers = hop_option_given(options, "all-links")
                             ? (double)hop_min((uint64_t)ranks - 1, topology->ports)
                             : 1;
    hop_run_expect_packets(run, 0, 0, false);
    hop_run_expect_memory(run, 0, (2 + peers) * (double)self->ball.bytes);
    return HOP_OK;
}

static hop_status setup_link(hop_run *run, void *data)
{
    serve *const self = data;
    edge_walk first = {.topology = hop_run_topology(run)};
    edge_walk_next(&first);
    self->node = first.from;
    self->port = first.port;
    return HOP_OK;
}

static void send_ball(hop_node *node, void *state)
{
    (void)state;
    const serve *const self = hop_node_user(node);
    if (hop_node_id(node) == self->node)
        hop_send(node, self->port, &self->ball);
}

static hop_status rehearse_link(hop_run *run, void *data)
{
    return hop_run_program(
        run, &(hop_program){.size = sizeof(hop_program), .user = data, .start = send_ball});
}

static hop_status leave_unchecked(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

#define LINK_OPTIONS                                                                               \
    {"bytes", HOP_COUNT, .value = "B"},                                                            \
    {                                                                                              \
        "per-link", HOP_FLAG, .help = "time every pair of ranks that an edge joins, one at a time" \
    }
#define LINK_STAGES                                                                           \
    .data_size = sizeof(serve), .plan = plan_link, .setup = setup_link, .run = rehearse_link, \
    .check = leave_unchecked

static const hop_option link_options[] = {
    LINK_OPTIONS,
    {"all-pairs", HOP_FLAG, .help = "time every pair of hosts, and name the slow ones"},
    {"slow-factor", HOP_REAL, "F", "1.4",
     .help = "a slow pair takes so many times a good one's time"},
    {0},
};

static const hop_algorithm link_function = {
    .size = sizeof(hop_algorithm),
    .name = "link",
    .summary = "ping-pong along an edge of each kind, or between all hosts",
    .help =
        "Sends a message to and fro along one edge within a rank, one within a host and one "
        "between hosts, as far as the placement has them. The time is that of one way, with "
        "MPI_Send and MPI_Recv; with --transport or --native, through the emulator's transport.",
    .examples = (const char *const[]){"ring:8 -m 8:1024", NULL},
    .options = link_options,
    LINK_STAGES,
};

static const hop_option bandwidth_options[] = {
    LINK_OPTIONS,
    {"window", HOP_COUNT, "N", "64", "messages that are sent at once", .least = 1, .most = 1 << 16},
    {"bidirectional", HOP_FLAG, .help = "stream both ways at once"},
    {"all-links", HOP_FLAG, .help = "stream between all ranks that an edge joins, at once"},
    {0},
};

static const hop_algorithm bandwidth_function = {
    .size = sizeof(hop_algorithm),
    .name = "bandwidth",
    .summary = "a stream of messages along an edge of each kind, or along all",
    .help = "Sends a window of messages and waits for one answer, as osu_bw does, along one edge "
            "within a host and one between hosts. The time is that of a window over its messages; "
            "the rates are sums over the streams.",
    .examples = (const char *const[]){"line:2 -m 8:1024", NULL},
    .options = bandwidth_options,
    LINK_STAGES,
};

static const hop_algorithm exchange_function = {
    .size = sizeof(hop_algorithm),
    .name = "exchange",
    .summary = "every node with all its neighbours",
    .help = "In one step, every node sends a different value over each of its links.",
    .examples = (const char *const[]){"torus:4x4 -m 8:1024", NULL},
    .options = (const hop_option[]){{"words", HOP_COUNT, .value = "W"}, {0}},
    .data_size = sizeof(neighbor_exchange),
    .plan = plan_exchange,
    .setup = setup_exchange,
    .run = run_exchange,
    .check = check_exchange,
};

const hop_algorithm *const bench_functions[] = {[LINK_FUNCTION] = &link_function,
                                                [BANDWIDTH_FUNCTION] = &bandwidth_function,
                                                [EXCHANGE_FUNCTION] = &exchange_function,
                                                NULL};
