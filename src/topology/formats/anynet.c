/* BookSim's anynet: lines such as "router 0 node 0 router 1 15", which join the first to each of
 * the others, with an optional latency. Router 3 gets the name 3, and the terminal "node 3" n3. */
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

static hop_status read_end(word_reader *in, uint32_t *node, bool *terminal)
{
    const char *const kind = words_take(in);
    *terminal = strcasecmp(kind, "node") == 0;
    if (!*terminal && strcasecmp(kind, "router") != 0)
        return draft_fail(in->draft, "'%s' stands where 'router' or 'node' should",
                          excerpt_of(kind).text);
    uint64_t number = 0;
    HOP_TRY(words_number(in, *terminal ? "the node's number" : "the router's number", 0, INT32_MAX,
                         &number));
    char name[32];
    snprintf(name, sizeof name, "%s%" PRIu64, *terminal ? "n" : "", number);
    HOP_TRY(draft_node(in->draft, name, node));
    node_facts *const facts = draft_facts(in->draft, *node);
    if (!facts)
        return HOP_NO_RESOURCE;
    facts->terminal = *terminal;
    return HOP_OK;
}

static hop_status read_line(word_reader *in)
{
    uint32_t head = 0, other = 0;
    bool head_is_terminal = false, other_is_terminal = false;
    HOP_TRY(read_end(in, &head, &head_is_terminal));
    while (words_left(in)) {
        HOP_TRY(read_end(in, &other, &other_is_terminal));
        if (head_is_terminal && other_is_terminal)
            return draft_fail(in->draft, "a node can be joined to a router, but not to a node");
        edge_facts link = {0};
        const char *const latency = in->rest;
        if (isdigit((unsigned char)*latency)) {
            HOP_TRY(words_number(in, "a latency", 0, UINT64_MAX, &(uint64_t){0}));
            HOP_TRY(draft_edge_attribute(in->draft, &link, "latency", latency));
        }
        HOP_TRY(draft_edge_add(in->draft, head, other, &link));
    }
    return HOP_OK;
}

static hop_status read_anynet(graph_draft *draft)
{
    word_reader in = words_begin(draft);
    draft->direction = BOTH_WAYS;
    if (!draft->options || !hop_option_given(draft->options, "delay"))
        draft->usual_delay = (hop_quantity){1, HOP_STEPS};
    for (;;) {
        HOP_TRY(words_next_line(&in, "#%/", true));
        if (!in.rest)
            return HOP_OK;
        HOP_TRY(read_line(&in));
    }
}

/* BookSim's terminals hang on exactly one router; any other is written as a router. */
static bool is_leaf_terminal(const hop_topology *topology, hop_id node)
{
    if (!graph_marks_terminal(topology, node) || hop_topology_degree(topology, node) != 1)
        return false;
    hop_id router = HOP_NO_NODE;
    for (hop_port port = 0; router == HOP_NO_NODE; port++)
        router = topology_neighbor(topology, node, port);
    return !graph_marks_terminal(topology, router);
}

static hop_status write_anynet(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    struct {
        uint32_t number;
        bool terminal;
    } *const nodes = hop_alloc(scope, topology->nodes, sizeof *nodes);
    if (!nodes)
        return HOP_NO_RESOURCE;
    uint32_t counts[2] = {0}; /* routers and terminals are both numbered from 0, without gaps */
    for (hop_id node = 0; node < topology->nodes; node++) {
        nodes[node].terminal = is_leaf_terminal(topology, node);
        nodes[node].number = counts[nodes[node].terminal]++;
    }
    for (hop_id node = 0; graph_writes_node(topology, node); node++) {
        if (nodes[node].terminal)
            continue;
        fprintf(out, "router %" PRIu32, nodes[node].number);
        for (hop_port port = 0; port < topology_ports(topology, node); port++) {
            const hop_id other = topology_neighbor(topology, node, port);
            if (other == HOP_NO_NODE)
                continue;
            /* To BookSim, a latency between routers is for one direction. */
            const hop_time latency = timing_steps(network, timing_speed(network, node, port).delay);
            if (other > node || nodes[other].terminal || latency > 1)
                fprintf(out, latency > 1 ? " %s %" PRIu32 " %" PRIu64 : " %s %" PRIu32,
                        nodes[other].terminal ? "node" : "router", nodes[other].number, latency);
        }
        fputc('\n', out);
    }
    hop_free(scope, nodes);
    if (counts[true] == 0)
        hop_warn(scope, "BookSim cannot run a network without terminals, and this one has only "
                        "routers; to give each one, append ' node R' to the line of router R, "
                        "as awk '{print $0, \"node\", $2}' does");
    return HOP_OK;
}

HOP_BUILTIN const graph_format anynet_format = {
    .name = "anynet",
    .extensions = ".anynet",
    .summary = "BookSim: routers and their terminals",
    .bare = true,
    .keeps = KEEPS_TERMINALS | KEEPS_DELAYS,
    .read = read_anynet,
    .write = write_anynet,
};
