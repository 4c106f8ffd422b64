/* A plug-in that declares no memory. For a few steps, the first ports of every node are busy. */
#include <hopstep/node.h>
#include <hopstep/plugin.h>

enum { PORTS = 16, STEPS = 3 };

static void start(hop_node *node, void *state)
{
    (void)state;
    const hop_word id = hop_node_id(node);
    for (hop_port port = 0; port < PORTS; port++)
        if (hop_topology_neighbor(hop_node_topology(node), id, port) != HOP_NO_NODE)
            hop_send(node, port, &(hop_message){.words = &id, .count = 1});
}

static void receive(hop_node *node, void *state, const hop_packet *packet)
{
    (void)state;
    if (hop_node_time(node) < STEPS)
        hop_send(node, packet->port, &(hop_message){.words = packet->words, .count = 1});
}

static hop_status run_echo(hop_run *run, void *data)
{
    (void)data;
    return hop_run_program(
        run, &(hop_program){
                 .size = sizeof(hop_program), .max_words = 1, .start = start, .receive = receive});
}

static hop_status check(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static const hop_algorithm echo = {
    .size = sizeof echo,
    .name = "echo",
    .summary = "send words to and fro",
    .run = run_echo,
    .check = check,
};

static const hop_algorithm *const algorithms[] = {&echo, NULL};
HOP_PLUGIN(.algorithms = algorithms);
