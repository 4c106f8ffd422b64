/* The meaning of a routed program, as a node program, and the choice of its executor. */
#include "engine/routed.h"

#include "engine/program.h"
#include "engine/routes.h"
#include "engine/run.h"

/* A packet's header. With an oblivious router it is the destination alone. */
enum { HEADER_TO, HEADER_NOTE_0, HEADER_NOTE_1, HEADER_PRIORITY, HEADER_WORDS };

typedef struct adapter {
    const routed_program *program;
    const network *network;
} adapter;

hop_id hop_junction_node(const hop_junction *junction)
{
    return junction->at;
}

hop_port hop_junction_route(const hop_junction *junction, hop_id to)
{
    if (to == junction->at || to >= junction->network->topology->nodes)
        return HOP_NO_PORT;
    return routes_next(junction->network, junction->index, junction->at, to);
}

uint64_t hop_junction_queue(const hop_junction *junction, hop_port port)
{
    return junction->queues ? hop_queue_length(junction->queues, port) : 0;
}

hop_port routed_choose(const routed_program *program, const hop_junction *junction, hop_id to,
                       hop_tag *tag)
{
    const hop_router *const router = program->router;
    if (!router->choose || (router->oblivious && junction->at == to))
        return hop_junction_route(junction, to);
    return router->choose(program->router_data, junction, to, tag);
}

void routed_count_use(const network *net, queue_use *use, size_t index, hop_port port)
{
    const bool one_port = net->model.one_port;
    if (!use->packets) {
        const size_t queues = one_port ? net->placement.local_count : net->local_links;
        if (!(use->packets = hop_alloc(net->scope, queues, sizeof *use->packets)))
            return;
        use->queues = queues;
    }
    use->packets[one_port ? index : network_link(net, index, port)]++;
}

/* False if the queue is full. Its length includes the packet that leaves in this step, but at a
 * node with one port none is sure to. */
static bool joins_queue(const adapter *self, const hop_node *node, hop_port port)
{
    const routed_program *const program = self->program;
    const bool one_port = self->network->model.one_port;
    const uint64_t length = hop_queue_length(node, port);
    if (program->use && (length > 0 || one_port))
        routed_count_use(self->network, program->use, hop_node_index(node), port);
    return !program->queue_limit || length + one_port <= program->queue_limit;
}

static void pass_on(hop_node *node, hop_id to, hop_word word, hop_tag tag)
{
    const adapter *const self = hop_node_user(node);
    const routed_program *const program = self->program;
    const hop_junction junction = {self->network, hop_node_id(node), hop_node_index(node),
                                   program->router->oblivious ? NULL : node};
    const hop_port port = routed_choose(program, &junction, to, &tag);
    if (port == HOP_NO_PORT || !joins_queue(self, node, port)) {
        program->end(program->user, &(journey_end){junction.at, to, word, hop_node_time(node),
                                                   .dropped = port != HOP_NO_PORT});
        return;
    }
    const hop_word header[HEADER_WORDS] = {to, tag.notes[0], tag.notes[1], tag.priority};
    hop_message message = {.words = &word, .count = 1, .header = header};
    if (program->hops_to_go)
        message.priority = UINT64_MAX - program->hops_to_go(program->ruler, junction.at, to);
    else if (program->router->prioritized)
        message.priority = tag.priority;
    hop_send(node, port, &message);
}

static void hand_over(hop_node *node, hop_time due)
{
    const routed_program *const program = ((const adapter *)hop_node_user(node))->program;
    const hop_router *const router = program->router;
    const hop_time now = hop_node_time(node);
    while (due <= now) {
        hop_parcel parcel;
        hop_tag tag = {0};
        due = program->take(program->user, hop_node_index(node), &parcel);
        if (router->launch && !router->oblivious)
            router->launch(program->router_data, &parcel, &tag);
        pass_on(node, parcel.to, parcel.word, tag);
    }
    if (due != HOP_UNKNOWN)
        hop_set_timer(node, due - now, 0);
}

static void on_start(hop_node *node, void *state)
{
    (void)state;
    const routed_program *const program = ((const adapter *)hop_node_user(node))->program;
    hand_over(node, program->first_due(program->user, hop_node_index(node)));
}

static void on_timer(hop_node *node, void *state, uint64_t tag)
{
    (void)state, (void)tag;
    hand_over(node, hop_node_time(node));
}

static void on_receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    const adapter *const self = hop_node_user(node);
    const hop_word *const header = packet->header;
    hop_tag tag = {0};
    if (!self->program->router->oblivious)
        tag = (hop_tag){{header[HEADER_NOTE_0], header[HEADER_NOTE_1]}, header[HEADER_PRIORITY]};
    pass_on(node, header[HEADER_TO], packet->words[0], tag);
}

static uint32_t header_words(const routed_program *program)
{
    return program->router->oblivious ? 1 : HEADER_WORDS;
}

static bool is_prioritized(const routed_program *program)
{
    return program->router->prioritized || program->hops_to_go;
}

static bool runs_fast(const hop_run *run, const routed_program *program)
{
    return program->router->oblivious && !is_prioritized(program) &&
           routed_fast_fits(hop_run_topology(run)) && network_allows_fast(&run->network);
}

void routed_expect_memory(hop_run *run, const routed_program *program, phase_size size)
{
    if (runs_fast(run, program)) {
        run_expect_passing(run, routed_fast_bytes(run, size), 0);
        return;
    }
    size.words = 1 + header_words(program);
    size.scattered = true;
    size.prioritized = is_prioritized(program);
    expect_phase(run, size);
}

hop_status routed_prepare(hop_run *run, routed_program *program, size_t packets)
{
    return runs_fast(run, program) ? routed_fast_prepare(&run->network, program, packets) : HOP_OK;
}

hop_status routed_run(hop_run *run, const routed_program *program)
{
    network *const net = &run->network;
    HOP_TRY(routes_prepare(net));
    if (runs_fast(run, program))
        return routed_fast_run(net, program);

    const adapter self = {program, net};
    const hop_program nodes = {
        .size = sizeof nodes,
        .user = &self,
        .max_words = 1,
        .header_words = header_words(program),
        .prioritized = is_prioritized(program),
        .start = on_start,
        .receive = on_receive,
        .timer = on_timer,
    };
    return hop_run_program(run, &nodes);
}
