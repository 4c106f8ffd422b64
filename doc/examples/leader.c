/* A node program: leader election on any connected network. Every node announces its own id and
 * passes on each higher one that it hears of, until all know the highest. */
#include <hopstep/node.h>
#include <hopstep/plugin.h>

static void adopt(hop_node *node, hop_word *leader, hop_word candidate, hop_port heard_on)
{
    const hop_topology *const network = hop_node_topology(node);
    const hop_id id = hop_node_id(node);
    *leader = candidate;
    for (hop_port port = 0; port < hop_topology_ports(network, id); port++)
        if (port != heard_on && hop_topology_neighbor(network, id, port) != HOP_NO_NODE)
            hop_send(node, port, &(hop_message){.words = leader, .count = 1});
}

static void start(hop_node *node, void *leader)
{
    adopt(node, leader, hop_node_id(node), HOP_NO_PORT);
}

static void receive(hop_node *node, void *leader, const hop_packet *packet)
{
    if (packet->words[0] > *(hop_word *)leader)
        adopt(node, leader, packet->words[0], packet->port);
}

/* The algorithm's data is one pointer, to the states of this rank's nodes. */
static hop_status elect(hop_run *run, void *data)
{
    hop_word **const leaders = data;
    if (!(*leaders = hop_alloc(hop_run_scope(run), hop_run_local_nodes(run), sizeof(hop_word))))
        return HOP_NO_RESOURCE;
    const hop_program program = {.size = sizeof program,
                                 .states = *leaders,
                                 .state_size = sizeof(hop_word),
                                 .max_words = 1,
                                 .start = start,
                                 .receive = receive};
    return hop_run_program(run, &program);
}

static hop_status check(hop_run *run, void *data)
{
    const hop_word *const leaders = *(hop_word **)data;
    for (size_t i = 0; i < hop_run_local_nodes(run); i++) {
        if (leaders[i] != hop_topology_nodes(hop_run_topology(run)) - 1)
            hop_run_reject(run, "a node does not know the highest id");
        hop_run_digest(run, hop_run_local_node(run, i), leaders[i]);
    }
    return HOP_OK;
}

static const hop_algorithm leader = {
    .size = sizeof leader,
    .name = "leader",
    .summary = "elect a leader by flooding the highest id",
    .needs_connected = true,
    .data_size = sizeof(hop_word *),
    .run = elect,
    .check = check,
};

static const hop_algorithm *const algorithms[] = {&leader, NULL};
HOP_PLUGIN(.algorithms = algorithms);
