/* The topologies of the ns-3 simulators for RDMA: a line of counts, the ids of the switches, and a
 * row such as "0 2 100Gbps 0.001ms 0" for each link. The other nodes are terminals.
 *
 *     HPCC, ASTRA-sim   nodes switches links
 *     PowerTCP          nodes switches ToRs links
 *     Reverie           the same, and two rates
 *     SimAI             nodes GPUs-per-server NVSwitches switches links GPU-type
 */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "topology/formats/format.h"
#include "topology/formats/words.h"

enum { MOST_COUNTS = 6 };

typedef struct ns3_reader {
    word_reader in;
    uint64_t nodes, switches, links;
} ns3_reader;

static hop_status read_counts(ns3_reader *ns3)
{
    word_reader *const in = &ns3->in;
    uint64_t numbers[MOST_COUNTS] = {0};
    size_t words = 0, whole = 0; /* so many of the first words are whole numbers */
    const char *last = "";
    HOP_TRY(words_next_line(in, "#", true));
    for (; words_left(in) && words < MOST_COUNTS; words++)
        whole +=
            parse_unsigned(last = words_take(in), &numbers[words]) == NUMBER_OK && whole == words;
    const bool is_simai = words == 6 && whole == 5 && isalpha((unsigned char)*last);
    if (words_left(in) || words == 5 || whole < 3 || (words > 3 && whole == 3))
        return draft_fail(in->draft, "an ns-3 topology begins with the numbers of its nodes, "
                                     "switches and links, or with SimAI's or PowerTCP's counts");
    ns3->nodes = numbers[0];
    ns3->switches = is_simai ? numbers[2] + numbers[3] : numbers[1];
    ns3->links = numbers[is_simai ? 4 : words == 3 ? 2 : 3];
    if (ns3->switches >= ns3->nodes)
        return draft_fail(in->draft, "%" PRIu64 " switches leave no host among %" PRIu64 " nodes",
                          ns3->switches, ns3->nodes);
    return draft_require_fit(in->draft, ns3->nodes, ns3->links);
}

/* The simulators read words, whatever lines they are in. */
static hop_status reach_word(word_reader *in)
{
    return words_left(in) ? HOP_OK : words_next_line(in, "#", true);
}

static hop_status read_switches(ns3_reader *ns3)
{
    graph_draft *const draft = ns3->in.draft;
    HOP_TRY(draft_number_nodes(draft, 0, (uint32_t)ns3->nodes));
    if (!draft_facts(draft, (uint32_t)ns3->nodes - 1))
        return HOP_NO_RESOURCE;
    node_facts *const facts = draft->facts.items;
    for (uint64_t node = 0; node < ns3->nodes; node++)
        facts[node].terminal = true;
    for (uint64_t i = 0, node = 0; i < ns3->switches; i++) {
        HOP_TRY(reach_word(&ns3->in));
        HOP_TRY(words_number(&ns3->in, "a switch's id", 0, ns3->nodes - 1, &node));
        if (!facts[node].terminal)
            return draft_fail(draft, "the switch %" PRIu64 " is listed twice", node);
        facts[node].terminal = false;
    }
    return HOP_OK;
}

static hop_status read_value(word_reader *in, edge_facts *link, const char *name, const char *unit)
{
    const char *const word = words_take(in);
    double number = 0;
    char text[64];
    snprintf(text, sizeof text, "%.50s%s", word,
             parse_real(word, &number) == NUMBER_OK ? unit : "");
    return *word ? draft_edge_attribute(in->draft, link, name, text)
                 : draft_fail(in->draft, "the link's %s is missing", name);
}

static hop_status read_link(ns3_reader *ns3)
{
    word_reader *const in = &ns3->in;
    uint64_t from = 0, to = 0;
    edge_facts link = {0};
    HOP_TRY(words_number(in, "a link's first node", 0, ns3->nodes - 1, &from));
    HOP_TRY(words_number(in, "a link's second node", 0, ns3->nodes - 1, &to));
    HOP_TRY(read_value(in, &link, "bandwidth", "b/s"));
    HOP_TRY(read_value(in, &link, "delay", "s"));
    const char *const errors = words_take(in);
    double error_rate = 0;
    if (parse_real(errors, &error_rate) != NUMBER_OK)
        return draft_fail(in->draft, "a link ends with its rate of errors, such as 0");
    if (error_rate != 0)
        HOP_TRY(draft_edge_attribute(in->draft, &link, "error rate", errors));
    return draft_edge_add(in->draft, (uint32_t)from, (uint32_t)to, &link);
}

static hop_status read_ns3(graph_draft *draft)
{
    ns3_reader ns3 = {.in = words_begin(draft)};
    draft->direction = TWO_WAY;
    HOP_TRY(read_counts(&ns3));
    HOP_TRY(read_switches(&ns3));
    for (uint64_t link = 0; link < ns3.links; link++) {
        HOP_TRY(reach_word(&ns3.in));
        if (!ns3.in.rest)
            return draft_fail(draft, "the file ends after %" PRIu64 " of its %" PRIu64 " links",
                              link, ns3.links);
        HOP_TRY(read_link(&ns3));
    }
    HOP_TRY(reach_word(&ns3.in));
    if (ns3.in.rest)
        hop_warn(draft->scope,
                 "%s:%" PRIu64 ": stopped here, as ns-3 does, after the first line's %" PRIu64
                 " links",
                 draft->path, draft->line, ns3.links);
    return HOP_OK;
}

/* Whether the text begins with a number and a unit of time. */
static bool is_time(const char *text)
{
    const char *const unit = text + strspn(text, "0123456789.e-");
    return unit > text && word_is_among(unit, strcspn(unit, " \t\n"), "s ms us ns ps");
}

/* Counts, and then nothing but numbers up to the first link's rate and delay. */
static bool has_counts_and_rates(const char *text)
{
    text = first_statement(text);
    int end = 0;
    (void)sscanf(text, "%*[0-9]%*[ \t]%*[0-9]%*[ \t]%*[0-9]%n", &end);
    const char *const second_line = text + strcspn(text, "\n");
    if (end == 0 || !isspace((unsigned char)text[end]) ||
        is_time(text + end + strspn(text + end, " \t")))
        return false;
    const char *word = second_line + strspn(second_line, "0123456789.e+ \t\n");
    if (!*word) /* the switches may go on past what can be seen */
        return !strchr(second_line + 1, '\n') && strlen(second_line) > 1 << 15;
    while (!isspace((unsigned char)word[-1]))
        word--;
    const char *const after = word + strcspn(word, " \t\n");
    return is_time(word) || is_time(after + strspn(after, " \t"));
}

static hop_status write_link(hop_scope *scope, const link_timing *network, const edge_walk *edge,
                             FILE *out)
{
    enum { GIGA = 1000000000, PER_NANOSECOND = 1000 };
    const hop_link_speed speed = timing_speed(network, edge->from, edge->port);
    if (!hop_quantity_is_physical(speed.delay) || !hop_quantity_is_physical(speed.bandwidth))
        return hop_fail(scope, HOP_BAD_INPUT,
                        "ns-3 needs a rate and a time for each link, and %s:%s lacks one; give "
                        "them as in --bandwidth 100Gb/s --delay 1us",
                        hop_topology_name(edge->topology, edge->from).text,
                        hop_topology_name(edge->topology, edge->to).text);
    fprintf(out, "%" PRIu64 " %" PRIu64 " %.15gGbps %.15gns 0\n", edge->from, edge->to,
            (double)speed.bandwidth.amount / GIGA, (double)speed.delay.amount / PER_NANOSECOND);
    return HOP_OK;
}

static hop_status write_ns3(hop_scope *scope, const link_timing *network, FILE *out)
{
    const hop_topology *const topology = network->topology;
    fprintf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", topology->nodes,
            topology->nodes - topology_terminal_count(topology), topology->edges);
    for (hop_id node = 0; node < topology->nodes; node++)
        if (!hop_topology_is_terminal(topology, node))
            fprintf(out, "%" PRIu64 " ", node);
    fputc('\n', out);
    for (edge_walk edge = {.topology = topology}; graph_writes_edge(&edge);)
        HOP_TRY(write_link(scope, network, &edge, out));
    return HOP_OK;
}

HOP_BUILTIN const graph_format ns3_format = {
    .name = "ns3",
    .extensions = ".ns3",
    .summary = "ns-3 (HPCC, ASTRA-sim, SimAI): hosts, switches, and links with rates and delays",
    .bare = true,
    .keeps = KEEPS_ALL & ~KEEPS_CLASSES,
    .recognises = has_counts_and_rates,
    .read = read_ns3,
    .write = write_ns3,
};
